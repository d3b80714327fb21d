// Package polytope provides exact convex polyhedra, which may be empty, flat
// or unbounded.
package polytope

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Polyhedron is the set of x in R^Dim where every row is >= 0. The inequality
// a·x <= b is the row b - a·x. Without rows it is all of R^Dim.
type Polyhedron struct {
	Dim  int
	Rows []linear.Form
}

// AtMost returns the row that means a·x <= b.
func AtMost(a []rat.Rat, b rat.Rat) linear.Form { return linear.FromDense(a, b.Neg()).Neg() }

// FromBox returns box as a polyhedron.
func FromBox(box interval.Box) Polyhedron {
	p := Polyhedron{Dim: len(box)}
	for v, side := range box {
		if side.HasLo {
			p.Rows = append(p.Rows, linear.Variable(v).Shift(side.Lo.Neg()))
		}
		if side.HasHi {
			p.Rows = append(p.Rows, linear.Variable(v).Neg().Shift(side.Hi))
		}
	}
	return p
}

// With returns p cut by further rows.
func (p Polyhedron) With(rows ...linear.Form) Polyhedron {
	return Polyhedron{p.Dim, slices.Concat(p.Rows, rows)}
}

// Contains reports whether x lies in p.
func (p Polyhedron) Contains(x []rat.Rat) bool {
	return !slices.ContainsFunc(p.Rows, func(row linear.Form) bool { return row.Eval(x).Sign() < 0 })
}

// Preimage returns the t in R^dim that the affine map sends into p.
func (p Polyhedron) Preimage(dim int, affine []linear.Form) Polyhedron {
	return Polyhedron{dim, linear.SubstituteAll(p.Rows, affine)}
}

// AsBox returns the box that the rows of one variable describe, and whether that is all of p.
func (p Polyhedron) AsBox() (box interval.Box, whole bool) {
	box, others := interval.SplitBounds(p.Dim, p.Rows)
	return box, !slices.ContainsFunc(others, func(i int) bool {
		return !p.Rows[i].IsConstant() || p.Rows[i].Const.Sign() < 0
	})
}
