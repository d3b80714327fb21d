// Package ridge approximates a function of several inputs by following its expression.
//
// A ridge is a part of the expression that depends on one value only, such as sin(y) or tanh(w x + b). Each becomes a
// spline with the fewest knots, and so one layer with a neuron per knot. A product becomes two such splines, by
// a b = ((a + b)^2 - (a - b)^2) / 4. The errors of the splines, each times the slopes after it, add up to the bound.
package ridge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Result is a circuit without smooth gates, and the step that leads to it.
type Result struct {
	Circuit *circuit.Circuit
	Rule    proof.Smooth
	Bounds  []rat.Rat // by output
	Relays  bool      // some arguments pass through a neuron of their own, which a layout should keep
}

// Task is a circuit without calls, on a bounded domain.
type Task struct {
	Circuit  *circuit.Circuit
	Box      interval.Box
	Domain   []linear.Form
	Errors   []rat.Rat // by output: what is allowed
	AnyDepth bool      // layers may be added to save weights
}

// Applies reports whether c has a part that Fit would approximate.
func Applies(c *circuit.Circuit) bool { return len(decompose(c.Prune()).Curves) > 0 }

// errNoRange says that intervals give a value no bounds, or take it across a pole.
var errNoRange = errors.New("no range")

// Fit returns a circuit with few gates that is within the errors of the task's.
func Fit(ctx context.Context, t Task) (_ *Result, err error) {
	defer evidence.Recover(&err)
	rule := decompose(t.Circuit.Prune())
	if err := refuseChoices(rule.Outer); err != nil {
		return nil, err
	}
	// Ranges from more parts are tighter. The first number of parts serves unless a divisor comes near 0.
	const work = 1 << 17 // terms times parts, in the first try
	for _, parts := range []int{256, 4096, 65536} {
		rule.Divisions = divisions(t.Box, min(parts, parts/256*work/terms(rule.Outer)))
		result, err := fitOnRanges(ctx, rule, smooth.Ranges(ctx, rule, t.Box, t.Domain), t)
		if !errors.Is(err, errNoRange) {
			return result, err
		}
	}
	return nil, fault.Inputf("a part of this function jumps, or intervals cannot keep a divisor or the argument of " +
		"a logarithm away from 0; narrow the domain, or write that part so that each input stands in it once")
}

// refuseChoices refuses conditionals whose pieces would no longer meet once they were approximated.
func refuseChoices(outer *circuit.Circuit) error {
	inexact := make([]bool, outer.Vars())
	reads := func(f linear.Form) bool {
		return slices.ContainsFunc(f.Terms, func(t linear.Term) bool { return inexact[t.Var] })
	}
	for i, g := range outer.Gates {
		inexact[outer.Inputs+i] = g.Op >= circuit.Call || slices.ContainsFunc(g.Args, reads)
		if g.Op == circuit.Choice && inexact[outer.Inputs+i] {
			return fault.Inputf("a conditional with smooth parts must depend on one value only, as in " +
				`"if x < 0 then exp(x) - 1 else x"; write this one with max, min or relu`)
		}
	}
	return nil
}

func terms(c *circuit.Circuit) int {
	n := 1
	for _, g := range c.Gates {
		for _, a := range g.Args {
			n += len(a.Terms)
		}
	}
	return n
}

// divisions cuts the inputs in two by turns, into at most so many parts in all.
func divisions(box interval.Box, parts int) []int {
	counts := slices.Repeat([]int{1}, len(box))
	for cut := true; cut; {
		cut = false
		for k, side := range box {
			if parts >= 2 && side.Lo.Less(side.Hi) {
				counts[k] *= 2
				parts /= 2
				cut = true
			}
		}
	}
	return counts
}

func fitOnRanges(ctx context.Context, rule proof.Smooth, ranges [][]enclose.Interval, t Task) (*Result, error) {
	for i, g := range rule.Outer.Gates {
		unbounded := slices.ContainsFunc(ranges[i], func(a enclose.Interval) bool { return !smooth.Exact(a).Bounded() })
		switch {
		case g.Op >= circuit.Call && unbounded:
			return nil, errNoRange
		case g.Op == circuit.Product:
			rule.Products[i] = balanced(rule.Products[i].Curve, ranges[i][0], ranges[i][1])
		}
	}
	b := newBudget(ctx, rule, ranges, t.Errors)
	relays := t.AnyDepth && b.addRelays()
	best, err := b.search()
	if _, jumps := errors.AsType[*approximate.Break](err); jumps {
		return nil, errNoRange
	}
	if err != nil {
		return nil, err
	}
	for i := range best.Rule.Curves {
		curve := &best.Rule.Curves[i]
		curve.Points, err = approximate.Evidence(ctx, b.functions[i], curve.Spline, best.on[i], curve.Bound)
		if err != nil {
			return nil, err
		}
	}
	best.Relays = relays
	return &best.Result, nil
}

// balanced centres two factors, and scales the first to the range of the second. That takes the fewest knots.
func balanced(curve int, a, b enclose.Interval) proof.Product {
	const digits = 3
	centre := func(r enclose.Interval) rat.Rat {
		middle, play := rat.FromFloat(r.Middle()), rat.FromFloat((float64(r.Hi/2)-float64(r.Lo/2))/256)
		return literal.Shortest(middle.Sub(play), middle.Add(play))
	}
	// A factor that is about constant still has rounding for a width.
	width := func(r enclose.Interval) float64 {
		return max(float64(r.Hi/2)-float64(r.Lo/2), r.Magnitude()*0x1p-20, 0x1p-200)
	}
	scale := decimal.Round(rat.FromFloat(min(width(b)/width(a), math.MaxFloat64)), digits, decimal.Up)
	return proof.Product{Curve: curve, Centres: [2]rat.Rat{centre(a), centre(b)}, Scale: scale}
}
