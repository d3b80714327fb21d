package partition

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
)

// Intrudes reports whether hole has a point in the relative interior of the nonempty shape.
func Intrudes(shape, hole polytope.Polyhedron) bool {
	x := shape.Inside()
	walls := slices.DeleteFunc(slices.Clone(shape.Rows), func(row linear.Form) bool { return row.Eval(x).IsZero() })
	_, ok := shape.With(hole.Rows...).Strictly(walls)
	return ok
}

// Without yields the closures of convex sets that make up what a hole leaves of a shape.
// The hole intrudes on none of them.
func Without(shape, hole polytope.Polyhedron) iter.Seq[polytope.Polyhedron] {
	return func(yield func(polytope.Polyhedron) bool) {
		rest := shape
		for _, row := range hole.Rows {
			if rest.Implies(row) {
				continue
			}
			if !yield(rest.With(row.Neg())) {
				return
			}
			rest = rest.With(row)
		}
	}
}

// Visible yields the closures of convex sets that make up what the earlier regions leave of a nonempty shape.
func Visible(shape polytope.Polyhedron, earlier []Region) iter.Seq[polytope.Polyhedron] {
	return func(yield func(polytope.Polyhedron) bool) {
		i := slices.IndexFunc(earlier, func(r Region) bool { return Intrudes(shape, r.Shape) })
		if i < 0 {
			yield(shape)
			return
		}
		for rest := range Without(shape, earlier[i].Shape) {
			later := earlier[i+1:]
			if _, solid := rest.Interior(); !solid { // a flat rest may lie in a region that only touched the shape
				later = earlier
			}
			for part := range Visible(rest, later) {
				if !yield(part) {
					return
				}
			}
		}
	}
}
