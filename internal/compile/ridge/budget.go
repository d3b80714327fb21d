package ridge

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// budget shares the error out among the curves. A curve with the error e needs about c / sqrt(e) knots, and adds
// w e to the total, so the knots are fewest with e in proportion to (c / w)^(2/3). Floats only guide this.
type budget struct {
	ctx       context.Context
	rule      proof.Smooth
	ranges    [][]enclose.Interval
	allowed   []rat.Rat
	functions []*enclose.Circuit

	costs, slopes []float64 // by curve: c, and the steepest slope
}

// attempt is the splines for one choice of errors.
type attempt struct {
	Result
	on    []interval.Exact // by curve
	knots int
	used  float64 // the largest share of its allowed error that an output takes
}

func newBudget(ctx context.Context, rule proof.Smooth, ranges [][]enclose.Interval, allowed []rat.Rat) *budget {
	b := &budget{ctx: ctx, rule: rule, ranges: ranges, allowed: allowed}
	b.costs, b.slopes = make([]float64, len(rule.Curves)), make([]float64, len(rule.Curves))
	for _, c := range rule.Curves {
		b.functions = append(b.functions, enclose.NewCircuit(c.Function))
	}
	for i, g := range rule.Outer.Gates {
		switch g.Op { //nolint:exhaustive // the others have no curve
		case circuit.Call:
			curve, _ := g.Callee()
			b.estimate(curve, ranges[i][2])
		case circuit.Product:
			reach := ranges[i][1].Hi - ranges[i][1].Lo
			b.estimate(rule.Products[i].Curve, enclose.Interval{Lo: -reach, Hi: reach})
			b.costs[rule.Products[i].Curve] *= 2
		}
	}
	return b
}

// estimate guesses a curve's cost and slope from a few of its values. A piece of width h is within
// |g"| h^2 / 16 of a line.
func (b *budget) estimate(curve int, on enclose.Interval) {
	const steps = 64
	step := (on.Hi - on.Lo) / steps
	var y [steps + 1]float64
	for k := range y {
		y[k] = b.functions[curve].At(enclose.Jet{Value: enclose.Point(on.Lo + float64(float64(k)*step))}).Value.Middle()
		if k > 0 && math.Abs(y[k]-y[k-1]) > b.slopes[curve]*step {
			b.slopes[curve] = math.Abs(y[k]-y[k-1]) / step
		}
		if k > 1 && rat.Finite(y[k]+y[k-1]+y[k-2]) {
			b.costs[curve] += float64(math.Sqrt(math.Abs(y[k]-y[k-1]-y[k-1]+y[k-2])) / 4)
		}
	}
}

// search fits the curves again and again, each time with the costs and slopes that the last fit showed.
func (b *budget) search() (best *attempt, err error) {
	const (
		mostRounds = 30
		fewRounds  = 4    // after which any result that fits is good enough
		nearlyAll  = 0.97 // of the error: using the rest would save 1.5% of the knots
	)
	aim, correction := 0.995, 1.0
	for round := 1; round <= mostRounds; round++ {
		errors := b.share(aim * correction)
		if err := b.admit(errors); err != nil {
			return nil, err
		}
		a, err := b.try(errors)
		if err != nil {
			return nil, err
		}
		if a.used <= 1 && b.fits(a) && (best == nil || a.knots < best.knots) {
			best = a
		}
		// A curve that took far more knots than was estimated, as one with a spike does, is worth another round.
		settled := b.knots(b.share(aim*correction)) >= nearlyAll*b.knots(errors)
		if best != nil && (round >= fewRounds || best.used >= nearlyAll && settled || best.knots == 0) {
			return best, nil
		}
		// Sums overstate what passes through a maximum, or to several outputs.
		predicted := 0.0
		for i, w := range b.weights() {
			predicted += float64(w * errors[i])
		}
		correction = max(predicted/a.used, 1)
		if round > 1 && a.used > 1 {
			aim *= nearlyAll
		}
	}
	return nil, fault.TooLargef("the errors of the parts of this function could not be brought within the total")
}

// knots estimates the knots that some errors take.
func (b *budget) knots(errors []float64) (knots float64) {
	for i, e := range errors {
		knots += b.costs[i] / math.Sqrt(e)
	}
	return knots
}

// admit refuses errors that would take minutes to fit, before that work is done.
func (b *budget) admit(errors []float64) error {
	const mostKnots = 200_000
	if knots := b.knots(errors); knots > mostKnots && rat.Finite(knots) {
		return fault.TooLargef("this error would take about %.1g knots, above the limit of %d; allow a larger error, "+
			"narrow the domain, or write the formula so that no steep function comes after another smooth one",
			knots, mostKnots)
	}
	return nil
}

func (b *budget) fits(a *attempt) bool {
	for o, bound := range a.Bounds {
		if b.allowed[o].Less(bound) {
			return false
		}
	}
	return true
}

// weights returns, by curve, how much of the allowed error one unit of its own takes.
func (b *budget) weights() []float64 {
	outer := b.rule.Outer
	byVariable, byCurve := make([]float64, outer.Vars()), make([]float64, len(b.costs))
	spread := func(f linear.Form, weight float64) {
		for _, t := range f.Terms {
			byVariable[t.Var] += float64(weight * math.Abs(t.Coef.Approx()))
		}
	}
	for o, f := range outer.Outputs {
		spread(f, 1/max(b.allowed[o].Approx(), interval.Tiny))
	}
	for i, g := range slices.Backward(outer.Gates) {
		weight := byVariable[outer.Inputs+i]
		switch g.Op { //nolint:exhaustive // the others pass an error on as it is
		case circuit.Call:
			curve, _ := g.Callee()
			byCurve[curve] = weight
			spread(g.Args[2], weight*b.slopes[curve])
		case circuit.Product:
			product := b.rule.Products[i]
			byCurve[product.Curve] = weight / (2 * product.Scale.Approx())
			spread(g.Args[0], weight*b.ranges[i][1].Magnitude())
			spread(g.Args[1], weight*b.ranges[i][0].Magnitude())
		default:
			for _, a := range g.Args {
				spread(a, weight)
			}
		}
	}
	return byCurve
}

// share returns an error for each curve, such that their weighted sum is the total.
func (b *budget) share(total float64) []float64 {
	const straight = 0.001 // the part that goes to all curves alike, for those that seem to need none
	weights := b.weights()
	parts, sum := make([]float64, len(weights)), interval.Tiny
	for i, w := range weights {
		parts[i] = floatops.Cbrt(w * b.costs[i] * b.costs[i])
		sum += parts[i]
	}
	for i, w := range weights {
		part := straight/float64(len(parts)) + float64((1-straight)*parts[i]/sum)
		parts[i] = min(total*part/w, 1/interval.Tiny)
	}
	return parts
}

// failure carries an error out of smooth.Replace.
type failure struct{ err error }

func (b *budget) try(errors []float64) (a *attempt, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	a = &attempt{on: make([]interval.Exact, len(errors))}
	a.Rule = b.rule
	a.Rule.Curves = slices.Clone(b.rule.Curves)
	a.Circuit, a.Bounds = smooth.Replace(b.rule, b.ranges, func(i int, on interval.Exact) proof.Curve {
		if err := b.fit(a, i, on, errors[i]); err != nil {
			panic(failure{err})
		}
		return a.Rule.Curves[i]
	})
	for o, bound := range a.Bounds {
		a.used = max(a.used, bound.Approx()/max(b.allowed[o].Approx(), interval.Tiny))
	}
	return a, nil
}

// fit gives a curve its spline, and learns from it.
func (b *budget) fit(a *attempt, i int, on interval.Exact, e float64) error {
	const digits = 3
	if !(e > 0) {
		return approximate.ErrTooFine
	}
	bound := decimal.Round(rat.FromFloat(e), digits, decimal.Down)
	source := approximate.Smooth{Functions: b.functions[i : i+1], On: on, Share: approximate.Coarse}
	splines, err := source.Fit(b.ctx, approximate.Leeway{interval.Between(bound.Neg(), bound)})
	if err != nil {
		return err
	}
	// Slopes that are exact would have a denominator each, and the sums of the next layer all of those.
	s := splineops.Shorten(splines[0].Within(on), on, bound.Mul(approximate.Spare))
	a.Rule.Curves[i].Spline, a.Rule.Curves[i].Bound, a.on[i] = s, bound, on
	a.knots += len(s.Knots)
	b.slopes[i] = 0
	for _, slope := range s.Slopes {
		b.slopes[i] = max(b.slopes[i], math.Abs(slope.Approx()))
	}
	b.costs[i] = max(b.costs[i], float64(len(s.Knots))*math.Sqrt(e))
	return nil
}
