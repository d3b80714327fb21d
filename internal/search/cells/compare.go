package cells

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Comparer compares many laws with one law on one body.
type Comparer struct {
	body           *Body
	own            *Law
	by             rat.Rat
	limit          float64
	centre, radius []float64 // of a box around the body; nil unless all its vertices are known
	size           float64   // the largest magnitude of a coordinate
	excess         []float64
}

// Against prepares to compare laws with own, allowing a difference of by.
func (b *Body) Against(own *Law, by rat.Rat) *Comparer {
	c := &Comparer{body: b, own: own, by: by, limit: by.Approx(), size: slices.Max(b.sizes)}
	if points, _ := b.Points(); !b.complete || len(points) < b.generators {
		return c
	}
	for _, side := range append(b.Enclosure(), interval.Float{Lo: 1, Hi: 1}) {
		c.centre = append(c.centre, (side.Lo+side.Hi)/2)
		c.radius = append(c.radius, (side.Hi-side.Lo)/2)
	}
	c.excess = make([]float64, len(c.centre))
	return c
}

// Compare reports whether a law rises above own + by somewhere on the body, and whether it dips below own - by.
func (c *Comparer) Compare(law *Law) (rises, dips bool) {
	if c.centre == nil {
		return c.body.Exceeds(law, c.own, c.by), c.body.Exceeds(c.own, law, c.by)
	}
	excess, own := c.excess, c.own.floats[:len(c.excess)]
	middle, spread := 0.0, 0.0
	for k, coef := range law.floats[:len(excess)] {
		excess[k] = coef - own[k]
		middle += float64(excess[k] * c.centre[k])
		spread += float64(math.Abs(excess[k]) * c.radius[k])
	}
	mass := float64((law.norm+c.own.norm)*c.size) + c.limit
	noise := float64(2*mass*interval.Rounding(len(excess)+8)) + guard(mass) + interval.Tiny
	beyond := c.limit + noise
	if math.Abs(middle) > spread+beyond { // most laws are far from most bodies
		return middle > 0, middle < 0
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for rest := c.body.floats; len(rest) > 0; rest = rest[len(excess):] {
		value := 0.0
		for k, x := range rest[:len(excess)] {
			value += float64(excess[k] * x)
		}
		if value < lo {
			lo = value
		}
		if value > hi {
			hi = value
		}
		if hi > beyond && lo < -beyond {
			return true, true
		}
	}
	rises = hi > beyond || !(hi < c.limit-noise) && c.body.Exceeds(law, c.own, c.by)
	dips = lo < -beyond || !(lo > noise-c.limit) && c.body.Exceeds(c.own, law, c.by)
	return rises, dips
}
