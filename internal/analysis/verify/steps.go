package verify

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/curves"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// prepare rids both sides of calls and conditionals, and turns regions of one input into splines where it can.
func (v *verifier) prepare() error {
	sides := [2]*function.Func{v.Left, v.Right}
	for side, f := range sides {
		from := v.derivation.Then(func(d evidence.Derivation) evidence.Derivation { return d.On(side) })
		prepared, _, err := compile.Prepare(v.ctx, compile.Derived{Func: f, Derivation: from})
		if err == nil {
			prepared, err = compile.Straighten(v.ctx, prepared)
		}
		if err != nil {
			return err
		}
		sides[side] = prepared.Func
		v.derivation = prepared.Derivation
	}
	domain := sides[0].Domain.With(sides[1].Domain.Rows...).Tidy()
	v.Left, v.Right = sides[0].On(domain), sides[1].On(domain)
	if !v.Left.Defined() || !v.Right.Defined() {
		return function.Disjoint(sides[0], sides[1])
	}
	return nil
}

// bySplines compares functions of one input at every knot, unless there are too many to list.
func (v *verifier) bySplines() error {
	if !v.Left.IsCurve() || !v.Right.IsCurve() {
		return nil
	}
	var splines [2][]*spline.Spline
	for side, f := range []*function.Func{v.Left, v.Right} {
		own, err := curves.Of(v.ctx, f)
		if fault.KindOf(err) == fault.TooLarge {
			return nil
		}
		if err != nil {
			return err
		}
		splines[side] = own
	}
	on := v.Left.Domain.Bounds()[0]
	for _, s := range splines[0] {
		for _, y := range append(slices.Clip(s.Values), s.Eval(on.Clamp(on.Lo)), s.Eval(on.Clamp(on.Hi))) {
			v.scale = max(v.scale, math.Abs(y.Approx()))
		}
	}
	v.byKnots = true
	v.decide(v.widestBand(splines), Knots)
	return nil
}

// byNormalForms serves functions that differ only in how they are written.
func (v *verifier) byNormalForms() error {
	a, b := v.Left, v.Right
	switch {
	case a.HasRegions() || b.HasRegions():
		if slices.EqualFunc(a.Regions(), b.Regions(), sameRegion) {
			v.decideEqual(SameAsRead)
		}
	case a.Piecewise() == b.Piecewise() && sameForm(a.AsCircuit(), b.AsCircuit()):
		v.decideEqual(NormalForms)
	}
	return nil
}

// bySampling takes a quick look for a witness.
func (v *verifier) bySampling() error {
	const rounds = 2 // most differences show at once; more rounds come before the complete search
	v.sampler = witness.NewSampler(v.ctx, v.Left, v.Right)
	v.sample(rounds)
	return nil
}

// byRays looks far out in an unbounded domain, where the least difference of slopes exceeds any tolerance.
func (v *verifier) byRays() error {
	const randomRays = 3 // besides that through the best point; each costs two exact evaluations
	if v.Left.Piecewise() || v.Right.Piecewise() || intervalops.Bounded(v.sampler.Box) {
		return nil
	}
	if v.Shard.Partial() { // the ray might leave the share
		return nil
	}
	a, b := v.Left.AsCircuit(), v.Right.AsCircuit()
	diverges := func(ray []rat.Rat) bool {
		return !slices.EqualFunc(witness.AsymptoticSlopes(a, ray), witness.AsymptoticSlopes(b, ray), rat.Rat.Equal)
	}
	ray := v.sampler.FindRay(v.ctx, v.Gap.Point, randomRays, diverges)
	if ray != nil {
		start := witness.Shorten(v.ctx, witness.SomePoint(v.Left), v.sampler.Box, v.Left.Domain.Contains)
		v.decide(extremum.Peak{Point: start, Ray: ray}, Rays)
	}
	return nil
}

// byWeights serves networks of one shape whose weights are nearly the same.
func (v *verifier) byWeights() error {
	const splits = 16 // of the box; few, since the networks may well be unrelated
	a, b := v.Left.Network(), v.Right.Network()
	if a == nil || b == nil || v.Worst || v.Tolerance.IsZero() || !slices.Equal(a.Widths(), b.Widths()) {
		return nil
	}
	if floaterror.Within(v.ctx, a, b, v.sampler.Box, v.Tolerance.FloatBelow(), splits) {
		v.decideWithin(v.Tolerance, Weights)
	}
	return nil
}

// byPruning serves networks that differ only in neurons that are always on, or always off, on the domain.
func (v *verifier) byPruning() error {
	if v.Left.Piecewise() || v.Right.Piecewise() || len(v.Left.Domain.Rows) == 0 {
		return nil
	}
	if sameForm(pruned(v.Left.AsCircuit(), v.sampler.Box), pruned(v.Right.AsCircuit(), v.sampler.Box)) {
		v.decideEqual(Pruning)
	}
	return nil
}

// byCells always decides, given time.
func (v *verifier) byCells() error { return v.search(v.Left, v.Right, Cells) }

// search is the complete search, on two functions whose difference is that of the sources.
// It may take long, so a longer look for a witness comes first.
func (v *verifier) search(f, g *function.Func, method Method) error {
	v.sample(v.sampler.Rounds)
	if v.Verdict != Unknown {
		return nil
	}
	return v.searchAtOnce(f, g, method)
}

func (v *verifier) searchAtOnce(f, g *function.Func, method Method) error {
	s := extremum.Search{F: f, G: g, Signs: []int{1, -1}, Options: v.Options}
	s.Goal = cells.Goal{Floor: v.Tolerance, AnyPoint: true}
	if v.Worst {
		s.Goal = cells.Goal{Floor: v.Gap.Value}
	}
	err := v.searchShare(&s)
	v.Ceiling = min(v.Ceiling, s.Ceiling)
	found := s.Best.Point != nil
	if found {
		v.Gap, v.Limit = s.Best, s.Limit
	}
	switch {
	case err != nil && (v.Worst || !found):
		return err
	case !s.Met:
		return function.Disjoint(v.Left, v.Right)
	case v.Worst || v.Tolerance.IsZero() && !found:
		v.decide(v.Gap, method)
	case found:
		v.decideDifferent(method)
	default:
		v.decideWithin(v.Tolerance, method)
	}
	return nil
}

// byTwins takes two trained networks of one shape straight to the complete search, which bounds like neurons
// together. Once a sample has shown that they are not equal, the steps between have nothing to offer.
func (v *verifier) byTwins() error {
	const mostNeurons = 2000 // the cost of a box grows with the square
	a, b := v.Left.Network(), v.Right.Network()
	if a == nil || b == nil || v.Tolerance.IsZero() || !slices.Equal(a.Widths(), b.Widths()) {
		return nil
	}
	compiled := v.Left.Hint != "" || v.Right.Hint != ""
	if compiled || a.Neurons() > mostNeurons || !extremum.HasManyCells(a.Neurons(), v.Left.Domain) {
		return nil
	}
	v.sampler = witness.NewSampler(v.ctx, v.Left, v.Right)
	v.sample(1)
	if v.Verdict != Unknown || v.Gap.Value.IsZero() {
		return nil
	}
	return v.searchAtOnce(v.Left, v.Right, Cells)
}
