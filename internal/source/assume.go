package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/condition"
)

// assume narrows the domain by the values of --assume. They do not fit a source that lacks one of their names.
func (s *Source) assume(ctx context.Context, r *request) error {
	texts := r.all("assume")
	if texts == nil {
		return nil
	}
	domain := s.Domain
	for _, text := range texts {
		rows, err := s.inequalities(ctx, text)
		if errors.Is(err, formula.ErrUnknownName) {
			r.misfits["assume"] = inFlag("assume", text, err)
			return nil
		}
		if err != nil {
			return inFlag("assume", text, err)
		}
		domain = domain.With(rows...)
	}
	narrowed := s.On(domain.Tidy())
	if !narrowed.Defined() {
		return fault.Inputf("--assume: no point of the domain, %s, satisfies the assumptions", s.DomainText())
	}
	s.Func = narrowed
	return nil
}

// inFlag puts a flag and its condition before an error in that condition.
func inFlag(flag, text string, err error) error {
	if err == nil || fault.KindOf(err) == fault.Timeout {
		return err
	}
	return fmt.Errorf("--%s %.60q: %w", flag, text, err)
}

// inequalities reads a condition that describes a closed polyhedron of inputs.
func (s *Source) inequalities(ctx context.Context, text string) (rows []linear.Form, err error) {
	values := circuit.New(len(s.Inputs) + len(s.Outputs))
	c, err := formula.ParseCondition(ctx, text, s.Inputs, s.Outputs, values)
	if err != nil {
		return nil, err
	}
	for _, part := range c.OpenGates(values).Operands(condition.And) {
		if cause := s.notInequality(part, values); cause != "" {
			for !part.IsComparison() {
				part = part.Parts[len(part.Parts)-1]
			}
			return nil, fault.Inputf("%s: %s; only hinge prove takes any condition", fault.Place(text, part.At), cause)
		}
		rows = append(rows, part.Value)
	}
	return rows, nil
}

// notInequality says why c cannot bound a domain, or returns "".
func (s *Source) notInequality(c condition.Condition, values *circuit.Circuit) string {
	_, others := c.Value.Split(len(s.Inputs))
	switch {
	case !c.IsComparison():
		return "this leaves a choice between alternatives, but a domain is one convex polytope"
	case !others.IsConstant() && others.Terms[0].Var < values.Inputs:
		return s.Outputs[others.Terms[0].Var-len(s.Inputs)] + " is an output, but a domain is a set of inputs"
	case !others.IsConstant():
		return "this comparison is not affine in the inputs"
	case c.Kind == condition.AboveZero:
		return "this comparison is strict, but a domain includes its border: write <= or >="
	}
	return ""
}
