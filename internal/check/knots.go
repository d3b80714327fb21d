package check

import (
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// knots returns the largest gap between two functions of one input, by output.
func (r *replay) knots(from, to *proof.Body) []rat.Rat {
	require.That(r.dim == 1, "the functions do not have one input")
	a, b := r.splines(from), r.splines(to)
	gaps := make([]rat.Rat, r.outputs)
	for o := range gaps {
		gaps[o] = largestGap(a[o].Within(r.box[0]), b[o].Within(r.box[0]), r.box[0])
	}
	return gaps
}

// largestGap takes splines whose knots lie in an interval. Their difference is
// linear between those, so it is largest at one of them or at an end, unless it grows for ever.
func largestGap(s, t *spline.Spline, on interval.Exact) (gap rat.Rat) {
	if s.Equal(t) {
		return rat.Zero
	}
	require.That(on.HasLo || s.Slopes[0].Equal(t.Slopes[0]), "the gap has no bound")
	require.That(on.HasHi || s.Slopes[len(s.Knots)].Equal(t.Slopes[len(t.Knots)]), "the gap has no bound")
	ends := []rat.Rat{on.Clamp(on.Lo), on.Clamp(on.Hi)} // for a missing end, some point of the interval
	for _, x := range ends {
		gap = rat.Max(gap, s.Eval(x).Sub(t.Eval(x)).Abs())
	}
	for j, x := range s.Knots {
		gap = rat.Max(gap, s.Values[j].Sub(t.Eval(x)).Abs())
	}
	for j, x := range t.Knots {
		gap = rat.Max(gap, t.Values[j].Sub(s.Eval(x)).Abs())
	}
	return gap
}

// splines takes a function of one input apart, on the domain.
func (r *replay) splines(body *proof.Body) (splines []*spline.Spline) {
	if body.Splines != nil {
		return body.Splines
	}
	if n := body.Network; n != nil && len(n.Layers) == 2 {
		for o, out := range n.Layers[1] {
			var direct linear.Form
			if n.Skip != nil {
				direct = n.Skip[o]
			}
			splines = append(splines, spline.FromLayer(n.Layers[0], out.Shift(direct.Const), direct.Coef(0)))
		}
		return splines
	}
	splines, err := spline.FromCircuit(r.ctx, continuous(body, 1), r.box[0])
	if err != nil {
		panic(err)
	}
	return splines
}
