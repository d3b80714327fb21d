package verify

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// finish makes the witness short, and replays it.
func (v *verifier) finish() error {
	box := v.Left.Domain.Bounds()
	if v.Gap.Ray = witness.Normalize(v.Gap.Ray); v.Gap.Ray != nil {
		v.followRay()
	}
	switch {
	case v.Worst && v.Gap.Point == nil:
		v.Gap.Point = witness.SomePoint(v.Left, v.Right)
		fallthrough
	case v.Worst:
		v.Gap.Point = witness.Shorten(v.ctx, v.Gap.Point, box, func(x []rat.Rat) bool {
			gap, ok := v.gapAt(witness.ValueAt, x)
			return ok && v.Gap.Ray == nil && gap.Equal(v.Gap.Value)
		})
	case v.Verdict == Different:
		v.suggestTolerance()
		// A short point should still show a fair share of the gap, for its distance from the origin.
		share := v.Gap.Value.Div(witness.Radius(v.Gap.Point, box)).Div(rat.Int(16))
		shows := func(at witness.Evaluation, x []rat.Rat) bool {
			gap, ok := v.gapAt(at, x)
			return ok && rat.Max(share.Mul(witness.Radius(x, box)), v.Tolerance).Less(gap)
		}
		short := v.sampler.Shorten(v.ctx, v.Gap.Point, box, shows)
		if v.Limit, v.Gap.Ray = false, nil; short != nil {
			v.Gap.Point = v.sampler.Simplest(v.ctx, short, box, shows)
		}
	default:
		v.Gap = extremum.Peak{}
	}
	claimed := v.Gap.Value
	v.replay()
	if v.Worst && v.Verdict == Different {
		v.suggestTolerance()
	}
	if !v.Limit && (v.Verdict == Different && !v.Tolerance.Less(v.Gap.Value) || v.Worst && v.Gap.Ray == nil && !claimed.Equal(v.Gap.Value)) {
		v.Verdict = Unknown
		return fault.Internalf("the witness %s did not replay", literal.Point(v.Gap.Point))
	}
	return nil
}

// leaveOff tidies the best point so far, when there is no verdict.
func (v *verifier) leaveOff() {
	if most := v.Gap.Value.Mul(rat.New(99, 100)); most.IsZero() {
		v.Gap = extremum.Peak{}
	} else if !v.Limit {
		short := witness.Shorten(context.WithoutCancel(v.ctx), v.Gap.Point, v.sampler.Box, func(x []rat.Rat) bool {
			gap, ok := v.gapAt(v.sampler.Estimate, x)
			return ok && most.Less(gap)
		})
		if gap, ok := v.gapAt(witness.ValueAt, short); ok && most.Less(gap) && (v.Worst || !v.Tolerance.Less(gap)) {
			v.Gap.Point = short
		}
	}
	v.replay()
}

// followRay moves the witness along its ray until the gap exceeds the tolerance.
func (v *verifier) followRay() {
	start := v.Gap.Point
	for k := 0; k < 1<<18; k += 1 + k/4 {
		if v.Gap.Value, _ = v.gapAt(witness.ValueAt, v.Gap.Point); v.Tolerance.Less(v.Gap.Value) {
			return
		}
		v.Gap.Point = slices.Clone(start)
		for i, step := range v.Gap.Ray {
			v.Gap.Point[i] = start[i].Add(step.Mul(rat.Int(10).Pow(k)))
		}
	}
}

func (v *verifier) replay() {
	if v.Gap.Point == nil {
		return
	}
	v.Values = [2][]rat.Rat{witness.ValueAt(v.Left, v.Gap.Point), witness.ValueAt(v.Right, v.Gap.Point)}
	if !v.Limit {
		v.Gap.Value, _ = v.gapAt(witness.ValueAt, v.Gap.Point)
	}
}

// suggestTolerance guesses whether the gap is float rounding. RoundingTolerance starts from the guess.
func (v *verifier) suggestTolerance() {
	gap := v.Gap.Value.Approx()
	if v.sampler != nil {
		gap /= witness.Radius(v.Gap.Point, v.sampler.Box).Approx()
	}
	if !v.Left.Neural && !v.Right.Neural || !(gap <= v.scale*0x1p-13) || gap == 0 || v.Gap.Ray != nil && gap > v.scale*0x1p-20 {
		return
	}
	if len(v.Left.Inputs) > 1 {
		gap *= 30 // the search may have missed the largest, and a loose tolerance is quicker to prove
	}
	v.Rounding = rat.Int(10).Pow(int(math.Floor(math.Log10(gap))) + 1)
}
