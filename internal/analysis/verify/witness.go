package verify

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// gapAt returns the gap at x, unless x is outside a domain or the shard's share.
func (v *verifier) gapAt(at witness.Evaluation, x []rat.Rat) (gap rat.Rat, ok bool) {
	if !v.share.Contains(x) {
		return rat.Zero, false
	}
	a, b := at(v.Left, x), at(v.Right, x)
	if a == nil || b == nil {
		return rat.Zero, false
	}
	for o := range a {
		gap = rat.Max(gap, a[o].Sub(b[o]).Abs())
	}
	return gap, true
}

// sample looks for a large gap in floats, and keeps the best point if exact values confirm it.
func (v *verifier) sample(rounds int) {
	const candidates = 3 // the best in floats may be just outside the domain, or its gap mere rounding
	records := v.sampler.Maximize(v.ctx, rounds, v.sampledGaps)
	for _, record := range slices.Backward(records[max(0, len(records)-candidates):]) {
		x := v.sampler.Exact(record)
		gap, ok := v.gapAt(witness.ValueAt, x)
		if ok && (v.Gap.Point == nil || v.Gap.Value.Less(gap)) {
			v.Gap = extremum.Peak{Value: gap, Point: x}
		}
		if v.Gap.Point != nil && !v.Gap.Value.IsZero() {
			break
		}
	}
	if !v.Worst && v.Tolerance.Less(v.Gap.Value) {
		v.decideDifferent(Sampling)
	}
}

// sampledGaps returns the gap at n points in floats, and notes the scale of the outputs.
func (v *verifier) sampledGaps(points []float64, n int) []float64 {
	dim, width := len(v.Left.Inputs), len(v.Left.Outputs)
	a, b := v.sampler.Values(0, points, n), v.sampler.Values(1, points, n)
	gaps := make([]float64, n)
	inShare := v.share.Floats()
	for p := range gaps {
		x := points[p*dim:][:dim]
		if !inShare(x) {
			gaps[p] = math.NaN() // as outside the domain
			continue
		}
		radius := v.sampler.Radius(x)
		for i := p * width; i < (p+1)*width; i++ {
			gaps[p] = max(gaps[p], math.Abs(a[i]-b[i]))
			scale := math.Abs(a[i]) / radius
			if scale > v.scale { // unlike max, this passes over the NaN of a point outside the domain
				v.scale = scale
			}
		}
	}
	return gaps
}

// replayWitness makes the witness short, and evaluates both functions there exactly.
func (v *verifier) replayWitness() error {
	if v.Gap.Ray != nil {
		v.Gap.Ray = witness.Normalize(v.Gap.Ray)
		v.followRay()
	}
	switch {
	case v.Worst:
		v.shortenWorst()
	case v.Verdict == Different:
		v.guessRounding()
		v.shortenWitness()
	default:
		v.Gap = extremum.Peak{}
	}
	claimed := v.Gap.Value
	v.evaluate()
	if v.Worst && v.Verdict == Different {
		v.guessRounding()
	}
	tooSmall := v.Verdict == Different && !v.Tolerance.Less(v.Gap.Value)
	notAsClaimed := v.Worst && v.Gap.Ray == nil && !claimed.Equal(v.Gap.Value)
	if !v.Limit && (tooSmall || notAsClaimed) {
		v.Verdict = Unknown
		return fault.Internalf("the witness %s did not replay", literal.Point(v.Gap.Point))
	}
	return nil
}

// shortenWorst moves to a short point with the very same gap.
func (v *verifier) shortenWorst() {
	if v.Gap.Point == nil {
		v.Gap.Point = v.somePoint()
	}
	if v.Gap.Point == nil { // the shard's share has no point of the domain
		return
	}
	v.Gap.Point = witness.Shorten(v.ctx, v.Gap.Point, v.Left.Domain.Bounds(), func(x []rat.Rat) bool {
		gap, ok := v.gapAt(witness.ValueAt, x)
		return ok && v.Gap.Ray == nil && gap.Equal(v.Gap.Value)
	})
}

// shortenWitness moves to a simple point that still shows a fair share of the gap, for its distance from the origin.
func (v *verifier) shortenWitness() {
	const mostLoss = 16 // as a factor: the gap shown keeps about its order of magnitude
	box := v.Left.Domain.Bounds()
	share := v.Gap.Value.Div(witness.Radius(v.Gap.Point, box)).Div(rat.Int(mostLoss))
	shows := func(at witness.Evaluation, x []rat.Rat) bool {
		gap, ok := v.gapAt(at, x)
		return ok && rat.Max(share.Mul(witness.Radius(x, box)), v.Tolerance).Less(gap)
	}
	short := v.sampler.Shorten(v.ctx, v.Gap.Point, box, shows)
	if short != nil {
		v.Gap.Point = v.sampler.Simplest(v.ctx, short, box, shows)
	}
	v.Gap.Ray = nil
	v.Limit = false
}

// keepBestPoint shortens and evaluates the best point so far, when there is no verdict.
func (v *verifier) keepBestPoint() {
	if v.Gap.Value.IsZero() {
		v.Gap = extremum.Peak{}
		return
	}
	if !v.Limit {
		enough := v.Gap.Value.Mul(rat.New(99, 100)) // the gap is reported as a lower bound, so little may be lost
		short := witness.Shorten(context.WithoutCancel(v.ctx), v.Gap.Point, v.sampler.Box, func(x []rat.Rat) bool {
			gap, ok := v.gapAt(v.sampler.Estimate, x)
			return ok && enough.Less(gap)
		})
		gap, ok := v.gapAt(witness.ValueAt, short)
		if ok && enough.Less(gap) && (v.Worst || !v.Tolerance.Less(gap)) {
			v.Gap.Point = short
		}
	}
	v.evaluate()
}

// followRay moves the witness along its ray, by ever larger powers of ten, until the gap exceeds the tolerance.
func (v *verifier) followRay() {
	const mostDigits = 1 << 18 // far beyond the exponents that a source may be written with
	start := v.Gap.Point
	for digits := 0; digits < mostDigits; digits += 1 + digits/4 {
		v.Gap.Value, _ = v.gapAt(witness.ValueAt, v.Gap.Point)
		if v.Tolerance.Less(v.Gap.Value) {
			return
		}
		v.Gap.Point = slices.Clone(start)
		for i, step := range v.Gap.Ray {
			v.Gap.Point[i] = start[i].Add(step.Mul(ratops.Pow(rat.Int(10), digits)))
		}
	}
}

// evaluate fills in the exact values and the gap at the witness, if there is one.
func (v *verifier) evaluate() {
	if v.Gap.Point == nil {
		return
	}
	v.Values = [2][]rat.Rat{witness.ValueAt(v.Left, v.Gap.Point), witness.ValueAt(v.Right, v.Gap.Point)}
	if !v.Limit {
		v.Gap.Value, _ = v.gapAt(witness.ValueAt, v.Gap.Point)
	}
}

// guessRounding guesses whether the gap is float rounding. RoundingTolerance starts from the guess.
func (v *verifier) guessRounding() {
	// The limits are shares of the largest output.
	const (
		limit    = 0x1p-13 // a thousand roundings in float32, as in a large network
		rayLimit = 0x1p-20 // a gap that grows for ever must be nearer to a single rounding
		headroom = 30      // sampling may have missed the largest gap, and a loose tolerance is quicker to prove
	)
	gap := v.Gap.Value.Approx()
	if v.sampler != nil {
		gap /= witness.Radius(v.Gap.Point, v.sampler.Box).Approx()
	}
	small := gap <= v.scale*limit && (v.Gap.Ray == nil || gap <= v.scale*rayLimit)
	if !v.Left.Neural && !v.Right.Neural || !small || gap == 0 {
		return
	}
	if len(v.Left.Inputs) > 1 {
		gap *= headroom
	}
	v.Rounding = ratops.Pow(rat.Int(10), floatops.FloorLog10(gap)+1)
}
