package verify

import (
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/curves"
)

// byEnclosures compares a smooth formula of one input with the splines of the other side, piece by piece.
// It is not done if it does not apply.
func (v *verifier) byEnclosures() (done bool, err error) {
	side := 0 // the smooth one
	if !v.Left.Smooth() {
		side = 1
	}
	formula, other := v.matched[side], v.matched[1-side]
	if len(other.Inputs) != 1 || other.Smooth() || formula.Expression() == nil || v.Shard.Partial() {
		return false, nil
	}
	prepared, deviation, err := compile.Prepare(v.ctx, compile.Derived{Func: other, Derivation: v.start.On(1 - side).Lazy()})
	if err == nil {
		prepared, err = compile.Straighten(v.ctx, prepared)
	}
	if err != nil || !prepared.IsCurve() {
		return false, err
	}
	splines, err := curves.Of(v.ctx, prepared.Func)
	if err != nil {
		return false, err
	}
	if prepared.Piecewise() { // a line through a grid
		_, prepared.Derivation = prepared.Gates(true)
	}

	accuracy := 0.01
	if v.Worst {
		accuracy = 1e-7
	}
	on := formula.Domain.Bounds()[0]
	rule := proof.Smooth{Curves: make([]proof.Curve, len(splines))}
	bounds := make([]rat.Rat, len(splines))
	within, ceiling := true, 0.0
	for o, g := range compile.OutputsOf(formula) {
		bounds[o] = v.Tolerance.Sub(deviation[o])
		gap, err := approximate.Subdivide(v.ctx, g, splines[o], on, bounds[o], accuracy)
		if err == nil && gap.Proved && v.Worst {
			points := gap.Points
			gap, err = approximate.Subdivide(v.ctx, g, splines[o], on, rat.Zero, accuracy)
			gap.Points, gap.Proved = points, true
		}
		v.witnessAt([]rat.Rat{gap.At})
		if err != nil && (v.Verdict != Different || fault.KindOf(err) != fault.TooLarge) {
			return true, err
		}
		if err != nil {
			return true, nil
		}
		rule.Curves[o] = proof.Curve{Points: gap.Points, Bound: bounds[o]}
		within, ceiling = within && gap.Proved, max(ceiling, interval.Up(gap.Most+deviation[o].FloatAbove()))
	}
	if rat.Finite(ceiling) {
		v.Ceiling = ceiling
	}
	if !within {
		return true, v.tooClose()
	}
	v.decideWithin(v.Tolerance, Enclosures)
	if !v.Certify {
		return true, nil
	}
	d := prepared.Derivation().Step(proof.Knots{}, &proof.Body{Splines: splines})
	return true, v.closeWith(d.On(side).Step(rule, nil, bounds...), v.Tolerance)
}
