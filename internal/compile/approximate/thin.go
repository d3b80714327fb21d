package approximate

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Thin returns splines with the fewest knots that differ from the given ones by no more than the leeway.
// To keep anything, the interval must be bounded.
func Thin(
	ctx context.Context, splines []*spline.Spline, on interval.Exact, leeway Leeway, keep Keep,
) ([]*spline.Spline, error) {
	tubes, nearest := make([]Tube, len(splines)), make([]*spline.Spline, len(splines))
	middles, radii := leeway.Middles(), leeway.Radii()
	for o, s := range splines {
		s = s.Within(on)
		nearest[o] = splineops.Raise(s, leeway[o].Clamp(rat.Zero))
		if keep == (Keep{}) || on.Lo.Equal(on.Hi) {
			middle := splineops.Raise(s, middles[o])
			tubes[o] = Tube{middle, middle, radii[o]}
			continue
		}
		if !intervalops.Contains(leeway[o], rat.Zero) {
			return nil, fault.Inputf("the regions jump by rounding, so no result both keeps a side and touches them; " +
				"leave out --keep or --side")
		}
		tubes[o] = keepingTube(s, on, leeway[o], keep)
	}
	thinned, err := Through(ctx, tubes, on)
	if err == nil && len(splineops.Knots(thinned)) >= len(splineops.Knots(nearest)) {
		return nearest, nil
	}
	return thinned, err
}

func keepingTube(s *spline.Spline, on, leeway interval.Exact, keep Keep) Tube {
	x := slices.Concat([]rat.Rat{on.Lo}, s.Knots, []rat.Rat{on.Hi})
	y := slices.Concat([]rat.Rat{s.Eval(on.Lo)}, s.Values, []rat.Rat{s.Eval(on.Hi)})
	c := corridor{x: x}
	for _, value := range y {
		c.add(value.Add(leeway.Lo), value.Add(leeway.Hi))
	}
	if keep.Ends {
		c.pin(y[0], y[len(y)-1])
	}
	var within interval.Exact
	if keep.Range {
		within = interval.Between(slices.MinFunc(y, rat.Rat.Cmp), slices.MaxFunc(y, rat.Rat.Cmp))
	}
	return c.tube(within)
}

// corridor is a tube, station by station.
type corridor struct{ x, floor, ceiling []rat.Rat }

func (c *corridor) add(floor, ceiling rat.Rat) {
	c.floor, c.ceiling = append(c.floor, floor), append(c.ceiling, ceiling)
}

// pin narrows both ends to a point. That costs no knot which the ends do not: a path from an end that leaves
// the narrower first stretch can follow its border instead, until it comes back.
func (c *corridor) pin(first, last rat.Rat) {
	n := len(c.x) - 1
	c.floor[0], c.ceiling[0] = first, first
	c.floor[n], c.ceiling[n] = last, last
}

// tube returns the part of the corridor whose values lie in an interval, which has both ends or none.
func (c *corridor) tube(within interval.Exact) Tube {
	t := Tube{Floor: splineops.FromPoints(c.x, c.floor), Ceiling: splineops.FromPoints(c.x, c.ceiling)}
	if !within.Bounded() {
		return t
	}
	on := interval.Between(c.x[0], c.x[len(c.x)-1])
	t.Floor = atLeast(t.Floor, within.Lo).Within(on)
	t.Ceiling = atMost(t.Ceiling, within.Hi).Within(on)
	return t
}
