// Package witness proposes points by sampling in floats, evaluates them exactly, and makes them easy to read.
package witness

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// ValueAt returns the outputs of f at x, or nil unless x is truly in its domain.
func ValueAt(f *function.Func, x []rat.Rat) []rat.Rat {
	if x == nil || !f.Domain.Contains(x) {
		return nil
	}
	if !f.HasRegions() {
		y, _ := f.Eval(x)
		return y
	}
	if i := partition.Find(f.Regions(), x); i >= 0 {
		return linear.EvalAll(f.Regions()[i].Laws, x)
	}
	return nil
}

// Between returns a + t (b - a).
func Between(a, b []rat.Rat, t rat.Rat) []rat.Rat {
	x := make([]rat.Rat, min(len(a), len(b)))
	for k := range x {
		x[k] = a[k].Add(b[k].Sub(a[k]).Mul(t))
	}
	return x
}

// Reach returns the largest magnitude among the coordinates of x that the box does not bound, or 1 if that is more.
func Reach(x []rat.Rat, box interval.Box) rat.Rat {
	size := rat.One
	for k, v := range x {
		if !box[k].Bounded() {
			size = rat.Max(size, v.Abs())
		}
	}
	return size
}

// rounded returns v to a number of decimal digits: of the side's length if it has one, and otherwise of v.
func rounded(v rat.Rat, side interval.Exact, digits int) rat.Rat {
	size := rat.Max(v.Abs(), rat.One)
	if side.Bounded() && !side.Lo.Equal(side.Hi) {
		size = side.Hi.Sub(side.Lo)
	}
	return side.Clamp(v.RoundTo(rat.Int(10).Pow(size.Log2()*3/10 - digits)))
}

// Shorten returns a point with few digits for which good holds as it does for x, or x itself.
// It tries whole numbers nearer the origin, then x rounded, then each long coordinate on its own.
func Shorten(ctx context.Context, x []rat.Rat, box interval.Box, good func([]rat.Rat) bool) []rat.Rat {
	const longBits, mostSingly = 12, 16
	var failed []rat.Rat
	try := func(coordinate func(k int) rat.Rat) bool {
		short := make([]rat.Rat, len(x))
		for k := range x {
			short[k] = coordinate(k)
		}
		if slices.EqualFunc(short, x, rat.Rat.Equal) {
			return true
		}
		if ctx.Err() != nil || slices.EqualFunc(short, failed, rat.Rat.Equal) || !good(short) {
			failed = short
			return false
		}
		x = short
		return true
	}
	if far := Reach(x, box); rat.Int(2).Less(far) {
		for _, radius := range []int64{1, 2, 4, 9, 30, 100, 1000, 10_000, 100_000} {
			if rat.Int(radius).Less(far) && try(func(k int) rat.Rat {
				if box[k].Bounded() {
					return x[k]
				}
				return box[k].Clamp(x[k].Mul(rat.Int(radius)).Div(far).RoundTo(rat.One))
			}) {
				break
			}
		}
	}
	ladder := []int{-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 24, 40}
	for _, digits := range ladder {
		if try(func(k int) rat.Rat { return rounded(x[k], box[k], digits) }) {
			break
		}
	}
	for long := 0; long < len(x) && 1 < len(x) && len(x) <= mostSingly; long++ {
		for i := 0; i < 4 && x[long].Bits() > longBits; i++ {
			try(func(k int) rat.Rat {
				if k != long {
					return x[k]
				}
				return rounded(x[k], box[k], ladder[i])
			})
		}
	}
	return x
}

// Evaluation is at, or an estimate of it.
type Evaluation func(f *function.Func, x []rat.Rat) []rat.Rat

// Estimate is at in floats, for one of the sampler's functions.
func (s *Sampler) Estimate(f *function.Func, x []rat.Rat) []rat.Rat {
	var y []rat.Rat
	for _, v := range s.Values(slices.Index(s.fs, f), rat.Approxes(x), 1) {
		if !rat.Finite(v) {
			return nil
		}
		y = append(y, rat.FromFloat(v))
	}
	return y
}

// Shorten is the function of that name for a test that evaluates. Exact values
// are slow, so it first lets estimates choose, and checks only their choice. It returns nil if x itself fails.
func (s *Sampler) Shorten(ctx context.Context, x []rat.Rat, box interval.Box, good func(Evaluation, []rat.Rat) bool) []rat.Rat {
	if s != nil && len(x) > 0 && good(s.Estimate, x) {
		if short := Shorten(ctx, x, box, func(x []rat.Rat) bool { return good(s.Estimate, x) }); good(ValueAt, short) {
			return short
		}
	}
	if !good(ValueAt, x) {
		return nil
	}
	return Shorten(ctx, x, box, func(x []rat.Rat) bool { return good(ValueAt, x) })
}

// Unit returns a direction scaled to short whole numbers if it has such, and otherwise to a largest magnitude of 1.
func Unit(ray []rat.Rat) []rat.Rat {
	if ray == nil {
		return nil
	}
	size := slices.MaxFunc(ray, func(a, b rat.Rat) int { return a.Abs().Cmp(b.Abs()) }).Abs()
	ray = Between(make([]rat.Rat, len(ray)), ray, size.Inv())
	if _, den := linear.CommonDenominator(ray); den.BitLen() <= 10 {
		return Between(make([]rat.Rat, len(ray)), ray, rat.FromInt(den))
	}
	return ray
}

// FarSlopes returns the slopes that the outputs of c end with along a direction, from any point:
// they are the outputs of c without its constants.
func FarSlopes(c *circuit.Circuit, direction []rat.Rat) []rat.Rat {
	values := slices.Grow(slices.Clone(direction), len(c.Gates))
	for _, g := range c.Gates {
		best := g.Args[0].Linear().Eval(values)
		for _, a := range g.Args[1:] {
			if v := a.Linear().Eval(values); best.Less(v) == (g.Op == circuit.Max) {
				best = v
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

// Escape returns a short direction that never leaves the domain and for which good holds, or nil.
// It tries the direction of a promising point, if there is one, and then others at random.
func (s *Sampler) Escape(ctx context.Context, promising []rat.Rat, others int, good func(direction []rat.Rat) bool) []rat.Rat {
	cone := slices.Clone(s.Box)
	for k := range cone {
		cone[k].Lo, cone[k].Hi = rat.Zero, rat.Zero
	}
	fits := func(d []rat.Rat) bool {
		leaves := func(row linear.Form) bool { return row.Linear().Eval(d).Sign() < 0 }
		return slices.ContainsFunc(d, func(v rat.Rat) bool { return !v.IsZero() }) && !slices.ContainsFunc(s.fs[0].Domain.Rows, leaves) && good(d)
	}
	for try := 0; try <= others && ctx.Err() == nil; try++ {
		d := make([]rat.Rat, len(cone))
		for k, side := range cone {
			if d[k] = rat.Int(int64(math.Round(s.rng.NormFloat64() * 20))); try == 0 && promising != nil {
				d[k] = promising[k].Mul(rat.Int(1000)).Div(Reach(promising, s.Box)).RoundTo(rat.One)
			}
			d[k] = side.Clamp(d[k])
		}
		if fits(d) {
			return Unit(Shorten(ctx, d, cone, fits))
		}
	}
	return nil
}
