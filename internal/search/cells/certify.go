package cells

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// certifier compares laws on a bounded body without known vertices. A float
// program proposes a point or multipliers, and error bounds accept either.
type certifier struct {
	box   []interval.Float // around the body
	walls []*Law
	rows  [][]float64
}

// certifier returns nil until so many exact programs were needed that those for a box around the body pay.
func (b *Body) certifier() *certifier {
	if b.asked++; b.asked != b.Shape.Dim || b.floatPrograms != nil {
		return b.floatPrograms
	}
	if box := b.Shape.Bounds(); intervalops.Bounded(box) {
		b.certifyWithin(box.Outward())
	}
	return b.floatPrograms
}

func (b *Body) certifyWithin(box []interval.Float) {
	c := &certifier{box: box}
	for _, row := range b.Shape.Rows {
		wall := NewLaw(row, b.Shape.Dim)
		c.walls, c.rows = append(c.walls, wall), append(c.rows, wall.floats)
	}
	b.floatPrograms = c
}

// Cut returns the part of the body where row >= 0, or nil if there is none.
func (b *Body) Cut(row linear.Form) *Body {
	part := BodyOf(b.cell.Cut([]linear.Form{row}, 0))
	if part != nil && !part.complete && b.floatPrograms != nil {
		part.certifyWithin(b.floatPrograms.box)
	}
	return part
}

// exceeds reports whether f > g + by somewhere, if floats can tell.
func (c *certifier) exceeds(f, g *Law, by rat.Rat) (exceeds, sure bool) {
	dim := len(c.box)
	sum, masses := make([]float64, dim+1), make([]float64, dim+1)
	add := func(factor float64, coefs []float64) {
		for k, x := range coefs {
			sum[k], masses[k] = sum[k]+float64(factor*x), masses[k]+math.Abs(factor*x)+interval.Tiny
		}
	}
	add(1, f.floats)
	add(-1, g.floats)
	point, multipliers := lp.Guess(c.box, c.rows, sum, margin)

	outside := func(wall *Law) bool { lo, _ := wall.Enclose(point); return !(lo > 0) }
	least, _ := f.Enclose(point)
	_, most := g.Enclose(point)
	if (least-most)/inflation > by.FloatAbove() && by.Sign() >= 0 && !math.IsInf(least-most, 0) && !slices.ContainsFunc(c.walls, outside) {
		return true, true
	}
	// On the body f - g is at most itself plus the multiples of the walls. As in floats.go,
	// that sum and its maximum over the box are off by a rounding of their magnitudes.
	for i, m := range multipliers {
		if m > 0 {
			add(m, c.rows[i])
		}
	}
	bound, mass := sum[dim], masses[dim]
	for k, side := range c.box {
		bound, mass = bound+max(sum[k]*side.Lo, sum[k]*side.Hi), mass+float64(masses[k]*side.Magnitude())
	}
	bound += float64(mass * interval.Rounding(len(c.rows)+dim+8))
	return false, bound+guard(mass) < by.FloatBelow()
}
