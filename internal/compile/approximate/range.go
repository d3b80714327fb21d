package approximate

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// innerRange returns an interval within the range of a function, or one value if that is about constant.
func innerRange(samples []sample) interval.Exact {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, p := range samples {
		lo, hi = min(lo, p.y.Hi), max(hi, p.y.Lo)
	}
	if hi < lo {
		value := shortValue(enclose.Interval{Lo: hi, Hi: lo})
		return interval.Between(value, value)
	}
	// Ten digits of the range's width are as good as all, and much quicker.
	spare := rat.FromFloat(hi - lo).Mul(rat.New(1, 1e10))
	inner := interval.Between(rat.FromFloat(lo), rat.FromFloat(hi))
	return interval.Between(
		literal.Shortest(inner.Lo, inner.Lo.Add(spare)), literal.Shortest(inner.Hi.Sub(spare), inner.Hi))
}

// touchingRange returns the tube for a result that keeps both a side and the range. One that stays below the function
// must come down to its least value, which the corridor's ceiling misses by the sag. So the ceiling is raised to a level
// just below that value. Above the function, the same goes for the floor and the largest value.
func (s Smooth) touchingRange(
	ctx context.Context, enclosed *sampler, c *corridor, within, leeway interval.Exact,
) (Tube, error) {
	below := leeway.Hi.Sign() <= 0
	rough := interval.Between(
		rat.Min(within.Lo, slices.MinFunc(c.ceiling, rat.Rat.Cmp)), rat.Max(within.Hi, slices.MaxFunc(c.floor, rat.Rat.Cmp)))
	from, sense := within.Lo, rat.One
	if below {
		from, sense = within.Hi, rat.Int(-1)
	}
	reach, err := s.reach(ctx, enclosed.g, from, leeway)
	if fault.KindOf(err) == fault.TooLarge { // enclosures cannot find the extreme so closely
		return c.tube(rough), nil
	}
	if err != nil {
		return Tube{}, err
	}
	level := rough.Clamp(from.Add(reach.Mul(sense)).Add(leeway.Clamp(rat.Zero)))
	if below {
		within.Lo = rat.Min(within.Lo, level)
		t := c.tube(within)
		t.Ceiling = atLeast(t.Ceiling, within.Lo).Within(s.On)
		return t, nil
	}
	within.Hi = rat.Max(within.Hi, level)
	t := c.tube(within)
	t.Floor = atMost(t.Floor, within.Hi).Within(s.On)
	return t, nil
}

// reach returns a distance from a value that g nowhere comes up to, with enough to spare for a proof of that.
func (s Smooth) reach(ctx context.Context, g *enclose.Circuit, from rat.Rat, leeway interval.Exact) (rat.Rat, error) {
	const accuracy = 1e-12 // of the numbers involved: some thousand roundings
	gap, err := Subdivide(ctx, g, splineops.Line(from, rat.Zero), s.On, rat.Zero, accuracy)
	if err != nil {
		return rat.Zero, err
	}
	spare := accuracy * (gap.Most + math.Abs(from.Approx()) + leeway.Hi.Sub(leeway.Lo).Approx())
	if !rat.Finite(spare) {
		return rat.Zero, fault.TooLargef("the function has no bound in float64")
	}
	most, more := rat.FromFloat(gap.Most), rat.FromFloat(spare)
	return literal.Shortest(most.Add(more), most.Add(more).Add(more)), nil
}

func atLeast(s *spline.Spline, level rat.Rat) *spline.Spline {
	return splineops.Raise(splineops.Relu(splineops.Raise(s, level.Neg())), level)
}

func atMost(s *spline.Spline, level rat.Rat) *spline.Spline {
	highest := splineops.Line(level, rat.Zero)
	return splineops.Sub(highest, splineops.Relu(splineops.Sub(highest, s)))
}

// RangeWidths returns a width that the range of each function has at least. It is short by 0.01% at most.
func RangeWidths(ctx context.Context, functions []*enclose.Circuit, on interval.Exact) (widths []rat.Rat, err error) {
	const accuracy = 2e-5 // of each extreme
	for _, g := range functions {
		start := smooth.Exact(g.At(enclose.Jet{Value: enclose.Of(on.Lo)}).Value)
		// The value that is furthest from any other is one extreme, and the one furthest from that is the other.
		var gap Gap
		var from interval.Exact
		for range 2 {
			from = start
			if gap, err = Subdivide(ctx, g, splineops.Line(start.Lo, rat.Zero), on, rat.Zero, accuracy); err != nil {
				return nil, err
			}
			start = smooth.Exact(g.At(enclose.Jet{Value: enclose.Of(gap.At)}).Value)
		}
		width := rat.FromFloat(min(gap.Least, math.MaxFloat64)).Sub(from.Hi.Sub(from.Lo))
		widths = append(widths, rat.Max(width, rat.Zero))
	}
	return widths, nil
}
