package vnnlib

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
)

// ReadDomain returns the polyhedron that the assumptions of a .vnnlib file describe. A strict bound includes its end.
// Of alternatives, one must hold all the others, as when they repeat one box with different conditions on the outputs.
func ReadDomain(text string) (polytope.Polyhedron, error) {
	r, err := read(text, true)
	if err != nil {
		return polytope.Polyhedron{}, located(text, err)
	}
	domain, err := r.domain()
	return domain, located(text, err)
}

func (r *reader) domain() (widest polytope.Polyhedron, err error) {
	const remedy = "but a domain is one box or polytope; keep one alternative per file, " +
		"or write its ranges as LO:HI,... in place of the file. hinge prove takes the file as it is"
	alternatives, ok := r.Assumed.Alternatives(r.inputs)
	if !ok {
		return widest, r.firstChoice().errorf("the inputs may lie in a great many boxes, %s", remedy)
	}
	var parts []polytope.Polyhedron
	for _, rows := range alternatives {
		part := tidied(r.inputs, rows)
		if part.Empty() {
			continue
		}
		if parts == nil || holds(part, widest) {
			widest = part
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return widest, fault.Inputf("no input satisfies the assertions")
	}
	if slices.ContainsFunc(parts, func(part polytope.Polyhedron) bool { return !holds(widest, part) }) {
		return widest, r.firstChoice().errorf("the inputs may lie in several boxes (%d alternatives), %s",
			len(parts), remedy)
	}
	return widest, nil
}

// tidied returns a polyhedron with its bounds first, in the order of the inputs.
func tidied(dim int, rows []linear.Form) polytope.Polyhedron {
	box, _ := polytope.Polyhedron{Dim: dim, Rows: rows}.AsBox()
	return polytope.FromBox(box).With(rows...).Tidy()
}

// holds reports whether the nonempty inner is a subset of outer.
func holds(outer, inner polytope.Polyhedron) bool {
	box, isBox := inner.AsBox()
	return !slices.ContainsFunc(outer.Rows, func(row linear.Form) bool {
		return !box.Range(row).NotNegative() && (isBox || !inner.Implies(row))
	})
}

// firstChoice returns the place of the first assertion that leaves the inputs a choice.
func (r *reader) firstChoice() expr {
	for _, assertion := range r.Assumed.Parts {
		if assertion.IsComparison() {
			continue
		}
		if alternatives, _ := assertion.Alternatives(r.inputs); len(alternatives) != 1 {
			return expr{at: assertion.At}
		}
	}
	return expr{}
}
