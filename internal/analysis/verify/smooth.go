package verify

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// verifySmooth compares functions of which at least one is smooth. The deviation is that of the regions which the
// other calls. A gap is then a proved lower bound, and a gap that equals the tolerance cannot be decided.
func (v *verifier) verifySmooth(deviation rat.Rat) (*Comparison, error) {
	if err := v.frameSmooth(); err != nil {
		return nil, err
	}
	v.Smooth = true
	if v.asRead[0].Equal(&v.asRead[1].Body) && !v.Worst {
		v.decideEqual(SameAsRead)
		return &v.Comparison, v.closeWith(v.start.On(0).Step(proof.Same{}, nil), rat.Zero)
	}
	done, err := v.byGrids()
	if !done && err == nil {
		done, err = v.byEnclosures()
	}
	if !done && err == nil {
		err = v.byApproximations(deviation)
	}
	if fault.KindOf(err) == fault.Input && err != nil {
		return nil, err
	}
	if v.Verdict == Within && !v.Worst {
		v.Gap, v.Values = extremum.Peak{}, [2][]rat.Rat{}
	}
	if err != nil {
		v.Verdict = Unknown
	}
	return &v.Comparison, err
}

// frameSmooth puts both sides on a bounded domain, on which they have a value everywhere.
func (v *verifier) frameSmooth() error {
	box := commonBox(v.Left, v.Right)
	for side, f := range v.matched {
		if v.Tolerance.IsZero() && f.Smooth() {
			return f.RefuseSmooth("add --tol E, to decide whether the two are within E of each other")
		}
		if intervalops.Bounded(box) {
			v.matched[side] = f.On(f.Domain.With(polytope.FromBox(box).Rows...).Tidy())
		}
		if err := compile.VetSmooth(v.ctx, v.matched[side]); err != nil {
			return err
		}
	}
	v.Left, v.Right = v.matched[0], v.matched[1]
	v.start = v.start.NarrowTo(box)
	v.derivation = v.start.Lazy()
	return v.start.Err()
}

// byApproximations compares ever closer piecewise-linear stand-ins, until their error leaves no doubt.
func (v *verifier) byApproximations(deviation rat.Rat) error {
	const (
		refinement = 8    // by which the error falls each time, so that the knots about triple
		finest     = 4096 // parts of the tolerance
		worstShare = 100  // --worst ends with an error of at most one in so many parts of the gap
	)
	if v.sampleSmooth(); v.Verdict == Different && !v.Worst {
		return nil
	}
	if !v.Worst {
		if err := v.byOwnApproximation(deviation); err != nil || v.Verdict != Unknown {
			return err
		}
	}
	// A coarse stand-in shows a large gap, also where the tolerance is too small for a fine one.
	e := rat.Max(v.Tolerance.Div(rat.Int(2)), v.roughError())
	for ; !e.Mul(rat.Int(finest)).Less(v.Tolerance); e = e.Div(rat.Int(refinement)) {
		if v.Tolerance.Less(e.Add(e)) && e.Less(v.Tolerance.Mul(rat.Int(refinement/2))) {
			e = v.Tolerance.Div(rat.Int(2))
		}
		if v.Worst && v.Verdict != Unknown { // no finer than it has to be
			e = rat.Max(e, v.Gap.Value.Div(rat.Int(worstShare+1)))
		}
		e = decimal.Round(e, 2, decimal.Down)
		if err := v.compareWithin(approximate.Goal{MaxError: &e}, compile.AnyDepth, deviation); err != nil {
			return err
		}
		if v.Verdict != Unknown && (!v.Worst || e.Mul(rat.Int(worstShare)).Less(v.Gap.Value)) {
			return nil
		}
	}
	return v.tooClose()
}

// sampleSmooth looks for a witness in floats, which is much quicker than any stand-in.
func (v *verifier) sampleSmooth() {
	const rounds = 8
	quick := *v
	quick.sampler = witness.NewSampler(v.ctx, v.Left, v.Right)
	if records := quick.sampler.Maximize(v.ctx, rounds, quick.sampledGaps); len(records) > 0 {
		v.witnessAt(quick.sampler.Exact(records[len(records)-1]))
	}
}

func (v *verifier) tooClose() error {
	if v.Verdict != Unknown {
		return nil
	}
	return fault.TooLargef("the largest gap is so near the tolerance that enclosures of the smooth function " +
		"cannot tell which is larger; change --tol a little")
}

// roughError returns about a hundredth of what the first function's values differ by.
func (v *verifier) roughError() rat.Rat {
	const points = 64
	f := v.Left
	if !f.Smooth() {
		f = v.Right
	}
	s := witness.NewSampler(v.ctx, f)
	values := slices.DeleteFunc(s.Values(0, s.Random(points), points), func(y float64) bool { return !rat.Finite(y) })
	if len(values) == 0 {
		return rat.Zero
	}
	return rat.FromFloat(slices.Max(values)/100 - slices.Min(values)/100)
}

// byOwnApproximation serves a file that hinge compiled from the smooth side: with the errors that the file
// records, the stand-in is the very function that it was made from.
func (v *verifier) byOwnApproximation(deviation rat.Rat) error {
	for side, f := range v.matched {
		recipe, ok := compile.ParseRecipe(v.matched[1-side].Hint, len(f.Inputs))
		if !ok || !f.Smooth() || len(recipe.Radii) != len(f.Outputs) {
			continue
		}
		// The stand-in may be nearer than its radii, so it is tried even if those are above the tolerance.
		if slices.MinFunc(recipe.Radii, rat.Rat.Cmp).Sign() <= 0 {
			continue
		}
		goal, _ := recipe.StandIn(len(f.Outputs))
		return v.compareWithin(goal, recipe.Depth, deviation)
	}
	return nil
}

// compareWithin compares stand-ins that meet a goal. It may leave the verdict as it is.
func (v *verifier) compareWithin(goal approximate.Goal, depth int, deviation rat.Rat) error {
	near, err := v.withStandIns(goal, depth)
	if err != nil {
		return err
	}
	slack := near.start.Bound().Add(deviation)
	tolerances := []rat.Rat{v.Tolerance.Sub(slack), v.Tolerance.Add(slack)}
	for _, tolerance := range tolerances {
		if tolerance.Sign() < 0 {
			continue
		}
		try := *near
		try.Tolerance = tolerance
		if err := try.run(); err != nil {
			return err
		}
		if try.Gap.Point != nil && (try.Verdict == Different || v.Worst) {
			v.witnessAt(try.Gap.Point)
		}
		v.Ceiling = min(v.Ceiling, interval.Up(try.Ceiling+slack.FloatAbove()))
		switch {
		case v.Verdict == Different:
			return nil
		case try.Verdict != Different && !v.Tolerance.Less(tolerance):
			v.decideWithin(v.Tolerance, Approximations)
			return v.certifyFrom(&try)
		case v.Worst || goal.ByOutput != nil:
			return nil
		}
	}
	return nil
}

func (v *verifier) certifyFrom(near *verifier) error {
	if !v.Certify || v.Proved != nil {
		return nil
	}
	err := near.certify(v.Tolerance)
	v.Proved = near.Proved
	return err
}

// withStandIns returns a comparison with a piecewise-linear function in the place of each smooth one.
func (v *verifier) withStandIns(goal approximate.Goal, depth int) (*verifier, error) {
	near := *v
	near.Comparison = Comparison{Matching: v.Matching, Ceiling: math.Inf(1)}
	for side, f := range v.matched {
		if !f.Smooth() {
			continue
		}
		own := goal
		if side == 0 && v.Right.Smooth() { // the second gets what the first leaves
			own = approximate.Goal{MaxError: new(goal.MaxError.Div(rat.Int(2)))}
		}
		from := compile.Derived{Func: f, Derivation: near.start.On(side).Lazy()}
		standIn, _, err := compile.Derive(v.ctx, from, compile.Options{Goal: own, Depth: depth, Options: v.Options})
		if err != nil {
			return nil, err
		}
		near.matched[side], near.start = standIn.Func, standIn.Derivation()
	}
	near.Left, near.Right = near.matched[0], near.matched[1]
	near.derivation = near.start.Lazy()
	return &near, near.start.Err()
}

// witnessAt keeps a short point near x if its gap is the largest so far, and decides if that passes the tolerance.
func (v *verifier) witnessAt(x []rat.Rat) {
	gap, _, ok := v.enclosedGap(x)
	if !ok || v.Gap.Point != nil && !v.Gap.Value.Less(gap) {
		return
	}
	enough := gap.Mul(rat.New(9, 10))
	if v.Worst {
		enough = gap.Mul(rat.New(99_999_999, 100_000_000))
	}
	x = witness.Shorten(v.ctx, x, v.Left.Domain.Bounds(), func(x []rat.Rat) bool {
		own, _, ok := v.enclosedGap(x)
		return ok && !own.Less(enough) && v.Tolerance.Less(own) == v.Tolerance.Less(gap)
	})
	v.Gap.Point = x
	v.Gap.Value, v.Values, _ = v.enclosedGap(x)
	if v.Tolerance.Less(v.Gap.Value) {
		v.decideDifferent(Enclosures)
	}
}

// enclosedGap returns a lower bound on the gap at x, and the outputs of each side there to about 15 digits.
func (v *verifier) enclosedGap(x []rat.Rat) (gap rat.Rat, values [2][]rat.Rat, ok bool) {
	const digits = 12
	if x == nil || !v.share.Contains(x) {
		return gap, values, false
	}
	var y [2][]interval.Exact
	for side, f := range []*function.Func{v.Left, v.Right} {
		if y[side] = witness.EnclosureAt(f, x); y[side] == nil {
			return gap, values, false
		}
		for _, a := range y[side] {
			values[side] = append(values[side], literal.Shortest(a.Lo, a.Hi))
		}
	}
	for o, a := range y[0] {
		gap = rat.Max(gap, rat.Max(a.Lo.Sub(y[1][o].Hi), y[1][o].Lo.Sub(a.Hi)))
	}
	short := decimal.Round(gap, digits, decimal.Down)
	if v.Tolerance.Less(gap) && !v.Tolerance.Less(short) {
		short = literal.Shortest(ratops.Mid(v.Tolerance, gap), gap)
	}
	return short, values, true
}
