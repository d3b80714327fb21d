package hinge

import (
	"context"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Side is where an approximation stays, beside its source.
type Side string

// The sides. The empty one allows both.
const (
	Above Side = "above" // never below the source
	Below Side = "below" // never above it
)

// Fit shapes an approximation. It goes with a MaxError, or stands for one if MaxKnots is set.
type Fit struct {
	Percent  bool // MaxError is a percentage of each output's range
	MaxKnots *int // for one input: the least error that so many knots allow, to within 1%
	// KeepEnds and KeepRange, for one input, keep the source's values at the ends of the domain,
	// and keep all values within the source's range.
	KeepEnds, KeepRange bool
	Side                Side
}

func (fit Fit) goal(maxError *big.Rat) (g approximate.Goal, err error) {
	g.Keep = approximate.Keep{Ends: fit.KeepEnds, Range: fit.KeepRange}
	g.Side = slices.Index([]Side{Below, "", Above}, fit.Side) - 1
	g.MaxKnots = fit.MaxKnots
	switch {
	case g.Side < -1:
		return g, fault.Inputf("the side is %q, and must be %q or %q", fit.Side, Above, Below)
	case number(maxError).Sign() < 0 || fit.MaxKnots != nil && *fit.MaxKnots < 0:
		return g, fault.Inputf("the largest error and the most knots cannot be negative")
	case maxError != nil && fit.Percent:
		g.MaxError, g.Relative = new(number(maxError).Div(rat.Int(100))), true
	case maxError != nil:
		g.MaxError = new(number(maxError))
	}
	return g, nil
}

// Approximate returns a small piecewise-linear function that is proved to be within maxError of f on its domain.
// The function f may be smooth. A table stays a table, and a grid a grid. The result's Deviation is the proved
// bound, which its pieces report too. Without maxError, the fit must give MaxKnots.
func Approximate(ctx context.Context, f *Func, maxError *big.Rat, fit Fit, w Work) (near *Func, err error) {
	defer rescue(&err)
	goal, err := fit.goal(maxError)
	if err != nil {
		return nil, err
	}
	if !goal.Wanted() {
		return nil, fault.Inputf("an approximation needs --max-error or --max-knots")
	}
	return f.approximated(ctx, goal, w)
}

func (f *Func) approximated(ctx context.Context, goal approximate.Goal, w Work) (*Func, error) {
	if err := finite(f); err != nil {
		return nil, err
	}
	near, err := compile.Approximate(ctx, f.src.Func, compile.Options{Goal: goal, Depth: compile.AnyDepth, Options: w.options()})
	if err != nil {
		return nil, f.blame(err)
	}
	src := *f.src
	src.Func = near.Func
	g := newFunc(&src)
	g.near = near
	return g, nil
}

// strayed returns, by output, how far Approximate took f from its source.
func (f *Func) strayed() []rat.Rat {
	if f.near == nil {
		return make([]rat.Rat, len(f.src.Outputs))
	}
	return f.near.Proved.Bounds()
}

// Smooth reports whether f is not piecewise linear. Compile, ExportPieces and Approximate then need a largest
// error, Verify needs a tolerance, and only an Evaluator gives its values.
func (f *Func) Smooth() bool { return f.src.Smooth() }

// piecewiseLinear refuses a function that is smooth, or has infinitely many pieces.
func piecewiseLinear(f *Func) error {
	if err := finite(f); err != nil {
		return err
	}
	return f.blame(f.src.RefuseSmooth(compile.CompileFirst))
}
