package function

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Text writes a form of the inputs.
func (f *Func) Text(form linear.Form) string {
	return form.Text(func(v int) string { return f.Inputs[v] }, rat.Rat.Brief)
}

// DomainText describes the domain.
func (f *Func) DomainText() string {
	text := f.PolyhedronText(f.Domain)
	switch {
	case !f.IsUnion():
		return text
	case len(f.Domain.Rows) == 0:
		return "the union of the regions"
	}
	return "the union of the regions, within " + text
}

// PolyhedronText describes a set of inputs.
func (f *Func) PolyhedronText(p polytope.Polyhedron) string {
	box, others := interval.SplitBounds(p.Dim, p.Rows)
	var items []string
	for v, side := range box {
		if side.HasLo || side.HasHi {
			items = append(items, f.Inputs[v]+" in "+side.String())
		}
	}
	if len(items) == len(box) && len(box) > 2 && !slices.ContainsFunc(box, func(side interval.Exact) bool { return side.String() != box[0].String() }) {
		items = []string{"every input in " + box[0].String()}
	}
	for _, i := range others {
		items = append(items, f.Text(p.Rows[i].Linear().Neg())+" <= "+p.Rows[i].Const.Brief())
	}
	switch {
	case len(items) > 0:
		return phrase.List(items)
	case p.Dim == 1:
		return "all of R"
	}
	return fmt.Sprintf("all of R^%d", p.Dim)
}
