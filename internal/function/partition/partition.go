// Package partition provides functions given region by region. Where regions overlap, the first wins.
package partition

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Region is a polyhedron with one affine law per output.
type Region struct {
	Shape polytope.Polyhedron
	Laws  []linear.Form
}

// GapWidth is the widest gap between regions that counts as rounding, relative to the size of a point.
// It leaves room for a solver that has lost some of the 16 digits of a float64.
var GapWidth = rat.New(1, 1_000_000_000)

// Find returns the number of the first region that contains x, or -1.
func Find(regions []Region, x []rat.Rat) int {
	return slices.IndexFunc(regions, func(r Region) bool { return r.Shape.Contains(x) })
}

// Nearest is Find, except that a point in a rounding gap gets the region whose rows it misses by least.
func Nearest(regions []Region, x []rat.Rat) int {
	first := Find(regions, x)
	if first >= 0 {
		return first
	}
	best := -1
	least := GapWidth
	for i, r := range regions {
		miss, ok := Miss(r.Shape, x, least)
		if ok && (best < 0 || miss.Less(least)) {
			best, least = i, miss
		}
	}
	return best
}

// Miss returns the largest amount by which x violates a row of p, relative to the
// magnitudes that rounding in that row acts on, unless that exceeds limit.
func Miss(p polytope.Polyhedron, x []rat.Rat, limit rat.Rat) (miss rat.Rat, ok bool) {
	size := rat.Pow2(-10) // so that a gap at the origin has some width too
	for _, v := range x {
		size = rat.Max(size, v.Abs())
	}
	for _, row := range p.Rows {
		value := row.Eval(x)
		if value.Sign() >= 0 {
			continue
		}
		miss = rat.Max(miss, value.Neg().Div(Reach(row, size)))
		if limit.Less(miss) {
			return miss, false
		}
	}
	return miss, true
}

// Reach bounds the magnitude of a row at points whose coordinates are at most size.
func Reach(row linear.Form, size rat.Rat) rat.Rat {
	reach := row.Const.Abs()
	for _, t := range row.Terms {
		reach = reach.Add(t.Coef.Abs().Mul(size))
	}
	return reach
}

// Frame is a box rounded outwards, for ruling out that two shapes meet.
type Frame []interval.Float

// FrameOf returns a frame around box.
func FrameOf(box interval.Box) Frame { return box.Outward() }

// Meets reports whether f and g are within distance of each other along every axis.
func (f Frame) Meets(g Frame, distance float64) bool {
	for k := range f {
		if f[k].Lo > g[k].Hi+distance || g[k].Lo > f[k].Hi+distance {
			return false
		}
	}
	return true
}
