package verify

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// attemptTime limits each attempt to prove a tolerance, since the verdict is known and the user waits.
const attemptTime = 2 * time.Second

// ErrNoToleranceInTime says that every gap that was found is as small as rounding, but no bound was proved.
var ErrNoToleranceInTime = errors.New("no tolerance was proved in time")

// RoundingTolerance returns a short tolerance within which a and b are proved to agree, and which is so small that
// the rounding of weights explains it, or 0 if there is none. After a few seconds it gives up, with
// ErrNoToleranceInTime. The comparison c of the two gives its first guess, and may have been made on a wider domain.
func RoundingTolerance(ctx context.Context, a, b *function.Func, c *Comparison, o cells.Options) (rat.Rat, error) {
	left, right, _, err := function.Match(a, b)
	if err != nil || c.Rounding.IsZero() {
		return rat.Zero, err
	}
	box := commonBox(left, right)
	if !intervalops.Bounded(box) {
		return rat.Zero, nil
	}
	limit := decimal.Round(roundingLimit(ctx, c.Left.On(left.Domain), c.Right.On(left.Domain), box), 1, decimal.Up)
	tolerance := c.Rounding
	if rat.Finite(c.Ceiling) {
		tolerance = decimal.Round(rat.FromFloat(c.Ceiling), 1, decimal.Up)
	}
	for {
		tolerance = rat.Min(tolerance, limit)
		attempt, cancel := context.WithTimeout(ctx, attemptTime)
		next, err := Verify(attempt, a, b, Question{Tolerance: tolerance, Options: o})
		cancel()
		switch {
		case err == nil && next.Verdict != Different:
			return tolerance, nil
		case err == nil && next.Gap.Value.Less(limit):
			tolerance = decimal.Round(next.Gap.Value.Mul(rat.Int(4)), 1, decimal.Up) // with room for a larger gap
		case err == nil:
			return rat.Zero, nil
		case fault.KindOf(err) == fault.Internal:
			return rat.Zero, err
		case tolerance.Less(limit): // a looser claim is quicker to prove
			tolerance = limit
		case limit.Less(c.Gap.Value):
			return rat.Zero, nil
		default:
			return rat.Zero, ErrNoToleranceInTime
		}
	}
}

// commonBox returns a box around the points at which two matched functions are both defined.
func commonBox(left, right *function.Func) interval.Box {
	box := left.Domain.Bounds()
	for _, f := range []*function.Func{left, right} {
		if intervalops.Bounded(box) || !f.HasRegions() {
			continue
		}
		box = nil
		for part := range f.Parts(f.Domain) {
			bounds := part.Shape.Bounds()
			for k := range box {
				bounds[k] = bounds[k].Hull(box[k])
			}
			box = bounds
		}
	}
	return box
}

// roundingLimit estimates the largest gap on a box that the rounding of weights explains.
func roundingLimit(ctx context.Context, left, right *function.Func, box interval.Box) rat.Rat {
	// The limits are shares of the largest output.
	const (
		double = 0x1p-30 // float64 weights, or the rounding that regions may have by default
		single = 0x1p-18 // float32 weights, in a graph for which there is no bound: 64 roundings
		most   = 0x1p-13 // bounds for deep networks are loose, so they count only up to this
		margin = 4       // the bound covers the rounding of sums; that of the weights is of the same order
		points = 256     // enough for the order of magnitude of the largest output
	)
	within := left.Domain.With(polytope.FromBox(box).Rows...)
	s := witness.NewSampler(ctx, left.On(within))
	scale := 0.0
	for _, y := range s.Values(0, s.Random(points), points) {
		if rat.Finite(y) {
			scale = max(scale, math.Abs(y))
		}
	}
	limit := scale * double
	for _, f := range []*function.Func{left, right} {
		if !HasRoundedWeights(f) {
			continue
		}
		explained := scale * single
		n := f.Network()
		if n != nil {
			stored, err := n.Store(network.Float32)
			if err == nil {
				explained = min(margin*slices.Max(floaterror.Run(stored, box)), scale*most)
			}
		}
		limit = max(limit, explained)
	}
	return rat.FromFloat(limit)
}

// HasRoundedWeights reports whether f is a network with a weight that looks as if it was rounded to float32: one
// that is a float32, and needs nearly all of its bits.
func HasRoundedWeights(f *function.Func) bool {
	if !f.Neural || f.Piecewise() {
		return false
	}
	const lowBits = 0x3f // of the mantissa; all are 0 in one rounded number in 64
	rounded := func(x rat.Rat) bool {
		near := ratops.Float32(x)
		return math.Float32bits(near)&lowBits != 0 && rat.FromFloat(float64(near)).Equal(x)
	}
	inForm := func(form linear.Form) bool {
		inTerm := func(t linear.Term) bool { return rounded(t.Coef) }
		return rounded(form.Const) || slices.ContainsFunc(form.Terms, inTerm)
	}
	inGate := func(g circuit.Gate) bool { return slices.ContainsFunc(g.Args, inForm) }
	c := f.AsCircuit()
	return slices.ContainsFunc(c.Outputs, inForm) || slices.ContainsFunc(c.Gates, inGate)
}
