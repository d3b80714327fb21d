package compile

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/compile/poles"
	"github.com/hinge-relu/hinge/internal/compile/ridge"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Approximation is the facts about a function that stands in for its source.
type Approximation struct {
	Errors      []rat.Rat // by output: what MaxError allows, or nil
	Side        int
	ThinnedFrom *int       // the knots of a piecewise-linear source of one input
	Radii       []rat.Rat  // by output: what a grid, or the parts of an expression, were fitted within
	Shifts      []rat.Rat  // by output: what was then added, to keep to a side
	Curves      int        // that stand for those parts
	Regridded   *Regridded // for a grid of several inputs
}

// Approximated is a piecewise-linear function that is proved to be near a source.
type Approximated struct {
	*function.Func
	Proved *check.Proved
	Approximation
}

// Approximate runs the passes up to the approximation, and proves its result.
func Approximate(ctx context.Context, f *function.Func, o Options) (*Approximated, error) {
	c := proof.Certificate{Claim: proof.Claim{Side: o.Side}}
	c.Functions[0] = f.Plain()
	near, facts, err := Derive(ctx, Derived{f, evidence.From(ctx, c.Functions[0]).Lazy()}, o)
	if err != nil {
		return nil, err
	}
	d := near.Derivation()
	c.Functions[0] = facts.Regridded.source(c.Functions[0])
	c.Functions[1], c.Claim.Bound = near.Plain(), d.Bound()
	if c.Steps, err = d.Step(proof.Same{}, nil).Steps(); err != nil {
		return nil, err
	}
	proved, err := evidence.Replay(ctx, c)
	return &Approximated{near.Func, proved, facts}, err
}

// Derive is Approximate for a function to which a derivation has led. It proves nothing.
func Derive(ctx context.Context, f Derived, o Options) (Derived, Approximation, error) {
	j := &job{Options: o, ctx: ctx, source: f}
	err := j.run(passes[:sourcePasses])
	return j.source, j.facts.Approximation, err
}

// vetGoal refuses a source that needs a goal and has none, or that its goal does not fit.
func (j *job) vetGoal() error {
	f, keeps := j.source, j.Keep != approximate.Keep{}
	switch {
	case !j.Wanted() && (keeps || j.Side != 0):
		return fault.Inputf("--keep and --side shape an approximation; add --max-error or --max-knots")
	case !j.Wanted():
		return f.RefuseSmooth(AddMaxError)
	case len(f.Inputs) != 1 && (j.MaxKnots != nil || keeps):
		return fault.Inputf("--max-knots and --keep need a function of one input, and this has %s; "+
			"--max-error works alone", phrase.Count(f.Inputs, "input"))
	}
	return VetSmooth(j.ctx, f.Func)
}

// VetSmooth refuses a smooth function that has no bounded domain, or no value somewhere on it.
func VetSmooth(ctx context.Context, f *function.Func) error {
	switch {
	case !f.Smooth():
		return nil
	case !intervalops.Bounded(f.Domain.Bounds()):
		return f.RefuseSmooth("it needs a --domain that bounds every input, as in --domain 0:1")
	case f.Callees() != nil:
		return f.RefuseSmooth("such a formula cannot use regions, so compile them to a .json network first, and use that")
	case f.Expression() == nil:
		return nil
	}
	return poles.Refuse(ctx, f)
}

// approximate replaces the source by a smaller or a piecewise-linear function.
func (j *job) approximate() (err error) {
	if j.MaxError != nil {
		if j.facts.Errors, err = j.allowedErrors(); err != nil {
			return err
		}
	}
	j.facts.Side = j.Side
	if len(j.source.Inputs) == 1 {
		err = j.approximateCurve()
	} else {
		err = j.approximateSeveral()
	}
	if errors.Is(err, approximate.ErrTooFine) {
		return approximate.TooFine()
	}
	return err
}

// leeway returns what some errors leave for the approximation.
func (j *job) leeway(errors []rat.Rat) (approximate.Leeway, error) {
	d := j.source.Derivation()
	if err := d.Err(); err != nil {
		return nil, err
	}
	leeway := j.Leeway(errors, d.Bounds())
	for o, a := range leeway {
		if a.Empty() {
			return nil, fault.Inputf("--max-error %s is below the rounding in the regions themselves, %s",
				literal.Brief(errors[o]), decimal.AtMost(d.Bound()))
		}
	}
	return leeway, nil
}

// approximateSeveral chooses a method for several inputs. Each keeps within a radius of the source, and a shift then
// brings the result to the middle of the leeway. A source that no method applies to stays as it is.
func (j *job) approximateSeveral() error {
	leeway, err := j.leeway(j.facts.Errors)
	if err != nil {
		return err
	}
	before := j.source.Derivation().Bounds()
	if j.isGrid() {
		err = j.fitGrid(leeway.Radii())
	} else if j.hasRidges() {
		err = j.fitRidges(leeway.Radii())
	}
	if err != nil {
		return err
	}
	if j.Side == 0 {
		return j.shift(j.Shifts)
	}
	d := j.source.Derivation()
	by := make([]rat.Rat, len(leeway))
	for o, a := range leeway {
		used := d.Bounds()[o].Sub(before[o])
		by[o] = a.Clamp(rat.Zero).Add(used.Mul(rat.Int(int64(j.Side))))
	}
	j.facts.Shifts = by
	return j.shift(by)
}

func (j *job) hasRidges() bool {
	c := j.source.Expression()
	if c == nil || j.source.Smooth() {
		return c != nil
	}
	return j.MaxError.Sign() > 0 && intervalops.Bounded(j.source.Domain.Bounds()) && ridge.Applies(c)
}

func (j *job) fitRidges(errors []rat.Rat) error {
	f := j.source
	task := ridge.Task{Circuit: f.Expression(), Errors: errors, AnyDepth: j.Depth == AnyDepth}
	d := f.Derivation().NarrowTo(f.Domain.Bounds())
	task.Box, task.Domain = d.Box(), d.Domain()
	result, err := ridge.Fit(j.ctx, task)
	if err != nil {
		return err
	}
	d = d.Step(result.Rule, &proof.Body{Circuit: result.Circuit}, result.Bounds...)
	j.source = Derived{f.WithCircuit(result.Circuit), d.Lazy()}
	j.source.Neural = false
	j.facts.Curves, j.facts.Radii = len(result.Rule.Curves), errors
	j.relays = result.Relays
	if j.hasConditionals() {
		return j.removeConditionals()
	}
	return nil
}

// shift adds a constant to each output of the source.
func (j *job) shift(by []rat.Rat) error {
	if !slices.ContainsFunc(by, func(c rat.Rat) bool { return !c.IsZero() }) {
		return nil
	}
	if j.source.HasRegions() || j.source.isMesh() || j.source.Network() != nil { // the rule takes none of these
		near, err := Continuous(j.ctx, j.source)
		if err != nil {
			return err
		}
		steps := near.Derivation.Step(proof.Normal{}, near.Circuit)
		j.source = Derived{j.source.WithCircuit(near.Circuit).On(near.Hull()), steps}
	}
	sizes := make([]rat.Rat, len(by))
	for o, c := range by {
		sizes[o] = c.Abs()
	}
	shifted := j.source.Shifted(by)
	body := shifted.Plain().Body
	j.source = Derived{shifted, j.source.Derivation().Step(proof.Shift{By: by}, &body, sizes...).Lazy()}
	return nil
}
