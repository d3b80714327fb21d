package check

import (
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// knots returns the largest gap between two functions of one input, by output.
// Their difference is a spline, so it is largest at a knot or at an end.
func (r *replay) knots(from, to *proof.Body) []rat.Rat {
	require.That(r.dim == 1, "the functions do not have one input")
	a, b := r.splines(from), r.splines(to)
	gaps := make([]rat.Rat, r.outputs)
	for o := range gaps {
		left, right := a[o].Within(r.box[0]), b[o].Within(r.box[0])
		if left.Equal(right) {
			continue
		}
		difference := left.Sub(right)
		for _, sense := range []int{1, -1} {
			_, y, ray := difference.Peak(sense, r.box[0])
			require.That(ray == 0, "the gap has no bound")
			gaps[o] = rat.Max(gaps[o], y.Abs())
		}
	}
	return gaps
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
