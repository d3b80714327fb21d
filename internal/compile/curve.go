package compile

import (
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
)

// fitter returns splines with the fewest knots that differ from a source by no more than a leeway.
type fitter func(approximate.Leeway) ([]*spline.Spline, error)

// approximateCurve replaces a source of one input by splines with few knots.
func (j *job) approximateCurve() error {
	if j.source.Smooth() && j.isGrid() {
		if err := j.straightenGrid(); err != nil {
			return err
		}
	}
	if j.source.Smooth() {
		return j.fitSmooth()
	}
	c, err := j.curve()
	if err != nil {
		return err
	}
	j.source.Derivation = c.derivation
	if j.regions != nil {
		j.source.Func = j.source.On(polytope.FromBox(interval.Box{c.on}))
		j.regions = nil
	}
	return j.thin(c)
}

func (j *job) thin(c curve) error {
	if j.Keep != (approximate.Keep{}) && !c.on.Bounded() {
		return fault.Inputf("--keep needs a --domain that is bounded on both sides")
	}
	sources := make([]*spline.Spline, len(c.splines))
	for o, s := range c.splines {
		sources[o] = s.Within(c.on)
	}
	j.facts.ThinnedFrom = new(len(splineops.Knots(c.splines)))
	thinned, gaps, err := j.fewestKnots(func(leeway approximate.Leeway) ([]*spline.Spline, error) {
		return approximate.Thin(j.ctx, sources, c.on, leeway, j.Keep)
	}, len(splineops.Knots(sources)))
	if err != nil {
		return err
	}
	// The checker finds the largest gap itself, but a shift to one side should be no larger than the gaps need.
	for o := 0; j.Side != 0 && o < len(thinned); o++ {
		difference := splineops.Sub(thinned[o], sources[o])
		_, lo, _ := splineops.Peak(difference, -1, c.on)
		_, hi, _ := splineops.Peak(difference, 1, c.on)
		gaps[o] = interval.Between(lo, hi)
	}
	return j.becomeSplines(proof.Knots{}, j.lowered(thinned, gaps, c.on), gaps)
}

func (j *job) fitSmooth() error {
	f := j.source
	on := f.Domain.Bounds()[0]
	source := approximate.Smooth{Functions: OutputsOf(f.Func), On: on, Share: approximate.Fine, Keep: j.Keep}
	fit := func(leeway approximate.Leeway) ([]*spline.Spline, error) { return source.Fit(j.ctx, leeway) }
	fitted, leeway, err := j.fewestKnots(fit, -1)
	if jump, ok := errors.AsType[*approximate.Break](err); ok {
		return fault.Inputf("the function jumps at %s = %s, or is steeper there than float64 can follow, "+
			"and a network is continuous", f.Inputs[0], literal.Brief(decimal.Round(jump.X, decimal.Digits, decimal.Nearest)))
	}
	if err != nil {
		return err
	}
	fitted = j.lowered(fitted, leeway, on)
	rule := proof.Smooth{Curves: make([]proof.Curve, len(fitted))}
	for o, bound := range leeway.Radii() {
		rule.Curves[o].Bound = bound
		rule.Curves[o].Points, err = approximate.Evidence(j.ctx, source.Functions[o], fitted[o], on, bound)
		if fault.KindOf(err) == fault.Internal && j.Side != 0 && j.Ends {
			if j.MaxKnots != nil {
				return j.tooFewKnots()
			}
			return fault.Impossiblef("no result was found that keeps both the ends and the side, as the function " +
				"is too steep at an end; leave out --keep ends or --side")
		}
		if err != nil {
			return err
		}
	}
	return j.becomeSplines(rule, fitted, leeway)
}

// OutputsOf returns each output of a smooth formula as the checker encloses it.
func OutputsOf(f *function.Func) (outputs []*enclose.Circuit) {
	c := f.Expression()
	for _, form := range c.Outputs {
		outputs = append(outputs, enclose.NewCircuit(c.WithOutputs(form).Prune()))
	}
	return outputs
}

// lowered returns splines less the middle of their leeway, and so within its radius of the source.
func (j *job) lowered(splines []*spline.Spline, leeway approximate.Leeway, on interval.Exact) (lowered []*spline.Spline) {
	for o, middle := range leeway.Middles() {
		s := splineops.Raise(splines[o].Within(on), middle.Neg())
		if j.source.Holds && j.source.Extends {
			s = splineops.Hold(s, on)
		}
		lowered = append(lowered, s)
	}
	return lowered
}

// becomeSplines takes a step to splines that were lowered, and raises them again.
func (j *job) becomeSplines(rule proof.Rule, splines []*spline.Spline, leeway approximate.Leeway) error {
	d := j.source.Derivation().Step(rule, &proof.Body{Splines: splines}, leeway.Radii()...)
	j.source = Derived{j.source.With(function.Splines(splines)), d.Lazy()}
	j.source.Neural = false
	return j.shift(leeway.Middles())
}

// fewestKnots fits the source within MaxError, or within the least error that MaxKnots allows.
// A source that is piecewise linear gives the number of its own knots, and any other -1.
func (j *job) fewestKnots(fit fitter, own int) (best []*spline.Spline, leeway approximate.Leeway, err error) {
	if j.MaxError != nil {
		if leeway, err = j.leeway(j.facts.Errors); err == nil {
			best, err = fit(leeway)
		}
		if err != nil || j.MaxKnots == nil {
			return best, leeway, err
		}
		if knots := len(splineops.Knots(best)); knots > *j.MaxKnots {
			return nil, nil, fault.Impossiblef("--max-error %s takes %s, more than --max-knots allows",
				literal.Brief(slices.MaxFunc(j.facts.Errors, rat.Rat.Cmp)), phrase.Plural(knots, "knot"))
		}
	}
	within := leeway
	try := func(e rat.Rat) (int, error) {
		tried := j.leewayBeyondSpent(e, within)
		splines, err := fit(tried)
		if err != nil {
			return 0, err
		}
		knots := len(splineops.Knots(splines))
		if knots <= *j.MaxKnots {
			best, leeway = splines, tried
		}
		return knots, nil
	}
	if 0 <= own && own <= *j.MaxKnots {
		_, err = try(rat.Zero)
		return best, leeway, err
	}
	guess := j.estimateRanges()
	err = approximate.LeastError(*j.MaxKnots, slices.MaxFunc(guess, rat.Rat.Cmp).Approx(), try)
	if errors.Is(err, approximate.ErrTooFewKnots) {
		err = j.tooFewKnots()
	}
	return best, leeway, err
}

func (j *job) tooFewKnots() error {
	knots := phrase.Plural(*j.MaxKnots, "knot")
	if j.Side != 0 && j.Keep != (approximate.Keep{}) {
		return fault.Impossiblef("no function with %s was found that meets both --keep and --side; "+
			"allow more knots, or leave out one of the two", knots)
	}
	return fault.Impossiblef("no function with %s stays within any distance of this one; bound the domain", knots)
}

// leewayBeyondSpent returns the leeway of an error that comes on top of the earlier steps and the room.
// It stays within another, unless that is nil.
func (j *job) leewayBeyondSpent(e rat.Rat, within approximate.Leeway) approximate.Leeway {
	spent := j.source.Derivation().Bounds()
	leeway := j.Leeway(make([]rat.Rat, len(spent)), spent)
	for o, a := range leeway {
		switch {
		case j.Side > 0:
			leeway[o] = interval.Between(a.Lo, a.Lo.Add(e))
		case j.Side < 0:
			leeway[o] = interval.Between(a.Hi.Sub(e), a.Hi)
		default:
			leeway[o] = interval.Between(e.Neg(), e)
		}
		if within != nil {
			leeway[o] = leeway[o].Intersect(within[o])
		}
	}
	return leeway
}
