package witness

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Normalize scales a direction to short whole numbers if it has such, and otherwise to a largest magnitude of 1.
func Normalize(ray []rat.Rat) []rat.Rat {
	const shortBits = 10 // about three digits
	if ray == nil {
		return nil
	}
	largest := slices.MaxFunc(ray, func(a, b rat.Rat) int { return a.Abs().Cmp(b.Abs()) })
	ray = Scaled(ray, largest.Abs().Inv())
	_, denominator := linear.CommonDenominator(ray)
	if denominator.BitLen() <= shortBits {
		return Scaled(ray, rat.FromInt(denominator))
	}
	return ray
}

// AsymptoticSlopes returns the slopes that the outputs of c end with along a direction, from any point.
// They are the outputs of c without its constants.
func AsymptoticSlopes(c *circuit.Circuit, direction []rat.Rat) []rat.Rat {
	values := slices.Grow(slices.Clone(direction), len(c.Gates))
	for _, g := range c.Gates {
		best := g.Args[0].Linear().Eval(values)
		for _, a := range g.Args[1:] {
			rival := a.Linear().Eval(values)
			if best.Less(rival) == (g.Op == circuit.Max) {
				best = rival
			}
		}
		values = append(values, best)
	}
	slopes := make([]rat.Rat, len(c.Outputs))
	for o, out := range c.Outputs {
		slopes[o] = out.Linear().Eval(values)
	}
	return slopes
}

// FindRay returns a short direction that never leaves the domain and for which good holds, or nil.
// It tries the direction of a promising point, if there is one, and then some others at random.
func (s *Sampler) FindRay(ctx context.Context, promising []rat.Rat, others int, good func([]rat.Rat) bool) []rat.Rat {
	const (
		randomLength    = 20   // of a random direction, so that its whole coordinates are short yet varied
		promisingLength = 1000 // keeps three digits of the promising direction
	)
	cone := slices.Clone(s.Box) // the directions in which the box goes on for ever
	for k := range cone {
		cone[k].Lo, cone[k].Hi = rat.Zero, rat.Zero
	}
	fits := func(direction []rat.Rat) bool {
		moves := slices.ContainsFunc(direction, func(v rat.Rat) bool { return !v.IsZero() })
		leaves := func(row linear.Form) bool { return row.Linear().Eval(direction).Sign() < 0 }
		return moves && !slices.ContainsFunc(s.functions[0].Domain.Rows, leaves) && good(direction)
	}
	for try := 0; try <= others && ctx.Err() == nil; try++ {
		direction := make([]rat.Rat, len(cone))
		for k, side := range cone {
			step := rat.Int(int64(math.Round(floatops.Normal(s.rng) * randomLength)))
			if try == 0 && promising != nil {
				step = ratops.RoundTo(promising[k].Mul(rat.Int(promisingLength)).Div(Radius(promising, s.Box)), rat.One)
			}
			direction[k] = side.Clamp(step)
		}
		if fits(direction) {
			return Normalize(Shorten(ctx, direction, cone, fits))
		}
	}
	return nil
}
