package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// smooth returns, by output, how far a piecewise-linear function is from a smooth circuit.
func (r *replay) smooth(from, to *proof.Body, rule proof.Smooth) (bounds []rat.Rat) {
	source := gates(from, r.dim)
	if rule.Outer == nil {
		require.That(r.dim == 1 && to.Splines != nil, "the step does not lead to splines")
		for o, curve := range rule.Curves {
			curve.Spline = to.Splines[o]
			smooth.Curve(r.ctx, enclose.NewCircuit(source.WithOutputs(source.Outputs[o]).Prune()), curve, r.box[0])
			bounds = append(bounds, curve.Bound)
		}
		return bounds
	}
	callees := slices.Repeat([]proof.Function{{Inputs: []string{""}, Outputs: []string{""}}}, len(rule.Curves))
	for _, curve := range rule.Curves {
		validateBody(&proof.Body{Circuit: curve.Function}, 1, 1)
	}
	validateCircuit(rule.Outer, r.dim, callees)
	unfolded := smooth.Unfold(rule)
	r.builds(unfolded, from, unfolded.Outputs)
	ranges := smooth.Ranges(r.ctx, rule, r.box, r.domain)
	replaced, bounds := smooth.Replace(rule, ranges, func(i int, on interval.Exact) proof.Curve {
		smooth.Curve(r.ctx, enclose.NewCircuit(rule.Curves[i].Function), rule.Curves[i], on)
		return rule.Curves[i]
	})
	r.builds(replaced, to, replaced.Outputs)
	return bounds
}

// shift requires to to be from plus a constant for each output, and returns their sizes.
func (r *replay) shift(from, to *proof.Body, rule proof.Shift, side int) (bounds []rat.Rat) {
	require.That(to.Equal(from.Shifted(rule.By)), "the result is not the function plus those constants")
	for o, by := range rule.By {
		r.shifts[o] = r.shifts[o].Add(by.Mul(rat.Int(int64(1 - 2*side)))) // the second function moves the other way
		bounds = append(bounds, by.Abs())
	}
	return bounds
}

// keepsSide requires the shifts to outweigh all other bounds, so that they make up at least half of the total.
func (r *replay) keepsSide(side int) {
	for o, shift := range r.shifts {
		lead := shift.Mul(rat.Int(2 * int64(max(-1, min(side, 1)))))
		require.That(!lead.Less(r.bounds[o]), "the second function may be on the wrong side of the first")
	}
}
