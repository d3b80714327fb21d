package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// A longer property is cut short, with a count of what is left out.
const (
	shownAtoms = 24 // in one conjunction: a box of ten inputs, and a few outputs
	shownTerms = 12
	shownGates = 200 // in all, since a gate is written out at each use
)

// propertyWriter writes the bad case from its circuit and terms. Those may come from a certificate that is invalid.
type propertyWriter struct {
	*proof.Property
	names []string
	gates int // written so far
}

// badCase writes a property as a condition, with the atoms that all its terms share in front.
func badCase(f proof.Function, p *proof.Property) string {
	if len(p.Terms) == 0 || p.Circuit == nil {
		return "false"
	}
	w := &propertyWriter{Property: p, names: slices.Concat(f.Inputs, f.Outputs)}
	shared := map[proof.Atom]int{} // the terms so far, if each has had the atom
	for i, term := range p.Terms {
		for _, atom := range term {
			if shared[atom] == i {
				shared[atom]++
			}
		}
	}
	isShared := func(atom proof.Atom) bool { return shared[atom] == len(p.Terms) }
	common := slices.DeleteFunc(slices.Clone(p.Terms[0]), func(atom proof.Atom) bool { return !isShared(atom) })
	if len(p.Terms) == 1 {
		return w.conjunction(common)
	}
	var alternatives []string
	for _, term := range p.Terms[:min(len(p.Terms), shownTerms)] {
		alternatives = append(alternatives, w.conjunction(slices.DeleteFunc(slices.Clone(term), isShared)))
	}
	if more := len(p.Terms) - shownTerms; more > 0 {
		alternatives = append(alternatives, fmt.Sprintf("%d more alternatives", more))
	}
	if len(common) == 0 {
		return strings.Join(alternatives, " or ")
	}
	return w.conjunction(common) + " and (" + strings.Join(alternatives, " or ") + ")"
}

// conjunction leaves out the middle of a long one, since conditions on the outputs tend to come last.
func (w *propertyWriter) conjunction(atoms []proof.Atom) string {
	var texts []string
	for i, atom := range atoms {
		switch {
		case i < shownAtoms/2 || i >= len(atoms)-shownAtoms/2:
			texts = append(texts, w.comparison(atom))
		case i == shownAtoms/2:
			texts = append(texts, fmt.Sprintf("%d more comparisons", len(atoms)-shownAtoms))
		}
	}
	if texts == nil {
		return "true"
	}
	return strings.Join(texts, " and ")
}

func (w *propertyWriter) comparison(atom proof.Atom) string {
	if atom.Output < 0 || atom.Output >= len(w.Circuit.Outputs) {
		return "?"
	}
	value, relation := w.Circuit.Outputs[atom.Output], ">"
	if !value.IsConstant() && value.Terms[0].Coef.Sign() < 0 {
		value, relation = value.Neg(), "<"
	}
	if !atom.Strict {
		relation += "="
	}
	return fmt.Sprintf("%s %s %s", w.form(value.Linear()), relation, literal.Exact(value.Const.Neg()))
}

func (w *propertyWriter) form(f linear.Form) string {
	return linearops.Text(f, w.variable, literal.Exact)
}

func (w *propertyWriter) variable(v int) string {
	gate := v - len(w.names)
	switch {
	case v < 0 || gate >= len(w.Circuit.Gates):
		return "?"
	case gate < 0:
		return w.names[v]
	case w.gates >= shownGates:
		return "..."
	}
	w.gates++
	g := w.Circuit.Gates[gate]
	args := make([]string, len(g.Args))
	for i, arg := range g.Args {
		args[i] = w.form(arg)
	}
	if g.Op == circuit.Choice && len(args) == 3 {
		return fmt.Sprintf("(if %s >= 0 then %s else %s)", args[0], args[1], args[2])
	}
	return fmt.Sprintf("%s(%s)", g.Op, strings.Join(args, ", "))
}
