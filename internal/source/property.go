package source

import (
	"context"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/format/vnnlib"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/condition"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
)

// PropertySpec says where a property is: in a .vnnlib file, or else in a claim.
type PropertySpec struct {
	File   Spec
	Claim  string
	Assume []string
}

// Property is a property and the story of its reading.
type Property struct {
	Bad, Assumed *proof.Property
	Declarations vnnlib.Declarations // for the result file
	Files        []string
}

// Property reads a property of s.
func (s *Source) Property(ctx context.Context, spec PropertySpec) (*Property, error) {
	p := &Property{}
	values := circuit.New(len(s.Inputs) + len(s.Outputs))
	query, text, err := s.query(ctx, spec, values)
	if err != nil {
		return nil, err
	}
	for _, assumption := range spec.Assume {
		c, err := formula.ParseCondition(ctx, assumption, s.Inputs, s.Outputs, values)
		if err != nil {
			return nil, inFlag("assume", assumption, err)
		}
		query.Assumed = condition.All(query.Assumed, c)
		query.Bad = condition.All(c, query.Bad)
	}
	if p.Bad, err = query.Bad.Property(values, len(s.Inputs)); err != nil {
		return nil, err
	}
	if p.Assumed, err = query.Assumed.Property(values, len(s.Inputs)); err != nil {
		return nil, err
	}
	p.Bad.Text = strings.Join(append([]string{text}, spec.Assume...), ", assuming ")
	p.Declarations = query.Declarations
	if spec.File.Reader != nil {
		p.Files = FilesBehind(spec.File.Reader)
	} else if spec.File.Path != "" {
		p.Files = []string{spec.File.Path}
	}
	return p, nil
}

// query reads the file or the claim, and says which it was.
func (s *Source) query(ctx context.Context, spec PropertySpec, values *circuit.Circuit) (*vnnlib.Query, string, error) {
	switch {
	case spec.File.Path != "" && spec.Claim != "":
		return nil, "", fault.Inputf("give the property as a .vnnlib file or with --claim, but not both")
	case spec.File.Path != "":
		query, err := s.readQuery(spec.File)
		return query, Title(spec.File.Path), err
	case spec.Claim == "":
		return nil, "", fault.Inputf("give a property: a .vnnlib file, or a condition as in --claim 'y1 <= 2'")
	}
	claim, err := formula.ParseCondition(ctx, spec.Claim, s.Inputs, s.Outputs, values)
	query := &vnnlib.Query{Bad: claim.Not(), Declarations: vnnlib.Scalars(len(s.Inputs), len(s.Outputs))}
	return query, spec.Claim, inFlag("claim", spec.Claim, err)
}

func (s *Source) readQuery(file Spec) (*vnnlib.Query, error) {
	text, err := s.loadVNNLIB(file)
	if err != nil {
		return nil, err
	}
	query, err := vnnlib.Read(text)
	if err != nil {
		return nil, named(file, err)
	}
	inputs, outputs := vnnlib.Size(query.Inputs...), vnnlib.Size(query.Outputs...)
	if inputs != len(s.Inputs) || outputs != len(s.Outputs) {
		return nil, named(file, fault.Inputf("it declares %s and %s, but the source has %s and %s",
			phrase.Plural(inputs, "input"), phrase.Plural(outputs, "output"),
			phrase.Count(s.Inputs, "input"), phrase.Count(s.Outputs, "output")))
	}
	return query, nil
}

// Within returns f on the polyhedra that the terms of the assumptions allow, one after the other.
func (p *Property) Within(f *function.Func, visit func(*function.Func) error) error {
	for _, term := range p.Assumed.Terms {
		var rows []linear.Form
		for _, atom := range term {
			rows = append(rows, p.Assumed.Circuit.Outputs[atom.Output])
		}
		rows = slices.DeleteFunc(rows, func(row linear.Form) bool {
			_, others := row.Split(len(f.Inputs))
			return !others.IsConstant()
		})
		if part := f.On(f.Domain.With(rows...).Tidy()); part.Defined() {
			if err := visit(part); err != nil {
				return err
			}
		}
	}
	return nil
}
