package function

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Text writes a form of the inputs.
func (f *Func) Text(form linear.Form) string {
	return linearops.Text(form, func(v int) string { return f.Inputs[v] }, literal.Brief)
}

// DomainText describes the domain.
func (f *Func) DomainText() string {
	whole, rest := "the union of the regions", f.Domain
	switch hull, isWalled := f.Body.(walled); {
	case isWalled && len(f.Inputs) > 1:
		whole, rest.Rows = "the convex hull of the points", hull.cuts(f.Domain)
	case isWalled:
		return f.PolyhedronText(polytope.FromBox(f.Domain.Bounds()))
	case !f.IsUnion():
		return f.PolyhedronText(f.Domain)
	}
	if len(rest.Rows) == 0 {
		return whole
	}
	return whole + ", within " + f.PolyhedronText(rest)
}

// PolyhedronText describes a set of inputs.
func (f *Func) PolyhedronText(p polytope.Polyhedron) string {
	box, others := interval.SplitBounds(p.Dim, p.Rows)
	var items []string
	for v, side := range box {
		if side.HasLo || side.HasHi {
			items = append(items, f.Inputs[v]+" in "+intervalops.Text(side))
		}
	}
	differs := func(side interval.Exact) bool { return intervalops.Text(side) != intervalops.Text(box[0]) }
	if len(items) == len(box) && len(box) > 2 && !slices.ContainsFunc(box, differs) {
		items = []string{"every input in " + intervalops.Text(box[0])}
	}
	for _, i := range others {
		items = append(items, f.Text(p.Rows[i].Linear().Neg())+" <= "+literal.Brief(p.Rows[i].Const))
	}
	switch {
	case len(items) > 0:
		return phrase.List(items)
	case p.Dim == 1:
		return "all of R"
	}
	return fmt.Sprintf("all of R^%d", p.Dim)
}
