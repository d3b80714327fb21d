package spline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// MaxKnots bounds the knots held at one time while a circuit is taken apart, beside a few for each
// of its gates. So many take about a gigabyte.
const MaxKnots = 1 << 23

// ErrTooManyKnots reports that a circuit needs more than MaxKnots.
var ErrTooManyKnots = errors.New("the function has millions of knots or more")

// knot is a place where a gate bends. The gates that inherit the bend share it.
type knot struct {
	at       rat.Rat
	rounded  float64 // rounding keeps the order, so only knots with equal floats are compared exactly
	change   rat.Sum // in the sum that is being formed
	listed   bool    // in that sum
	reported bool    // to the observer
}

// formula is intercept + slope x plus hinges, by ascending knot. It has no values at the knots,
// since in a deep network those are far longer fractions than the slopes.
type formula struct {
	intercept, slope rat.Rat
	hinges           []hinge
}

type hinge struct {
	*knot
	coef rat.Rat
}

// Observer hears of each gate: how many knots it has, and which of them no earlier gate had.
// It may end the work with an error.
type Observer func(gate, knots int, added []rat.Rat) error

// FromCircuit returns splines that agree with the outputs of a one-input circuit on an interval.
func FromCircuit(ctx context.Context, c *circuit.Circuit, on interval.Exact) ([]*Spline, error) {
	return Observe(c, on, func(int, int, []rat.Rat) error { return ctx.Err() })
}

// Observe is FromCircuit with an observer.
func Observe(c *circuit.Circuit, on interval.Exact, observer Observer) ([]*Spline, error) {
	values := append(make([]formula, 0, c.Vars()), formula{slope: rat.One})
	readers := make([]int, c.Vars()) // still to come; a value without any is forgotten
	for _, g := range c.Gates {
		eachVariable(g.Args, func(v int) { readers[v]++ })
	}
	eachVariable(c.Outputs, func(v int) { readers[v]++ })
	room := MaxKnots + 4*len(c.Gates)
	for i, g := range c.Gates {
		f := extremum(g.Op.Sense(), g.Args, values).within(on)
		values = append(values, f)
		room -= len(f.hinges)
		if room < 0 {
			return nil, ErrTooManyKnots
		}
		eachVariable(g.Args, func(v int) {
			readers[v]--
			if readers[v] == 0 {
				room += len(values[v].hinges)
				values[v] = formula{}
			}
		})
		var added []rat.Rat
		for _, h := range f.hinges {
			if !h.reported {
				h.reported, added = true, append(added, h.at)
			}
		}
		if err := observer(i, len(f.hinges), added); err != nil {
			return nil, err
		}
	}
	outputs := make([]*Spline, len(c.Outputs))
	for o, out := range c.Outputs {
		f := combine(out, values)
		hinges := make([]Hinge, len(f.hinges))
		for j, h := range f.hinges {
			hinges[j] = Hinge{h.at, h.coef}
		}
		outputs[o] = FromHinges(f.intercept, f.slope, hinges)
	}
	return outputs, nil
}

func eachVariable(forms []linear.Form, visit func(v int)) {
	for _, f := range forms {
		for _, t := range f.Terms {
			visit(t.Var)
		}
	}
}

// extremum returns the largest of the forms for sense 1, and the smallest for sense -1, by max(a, b) = a + relu(b - a).
func extremum(sense rat.Rat, args []linear.Form, values []formula) formula {
	if len(args) == 1 {
		return combine(args[0], values)
	}
	a, b := extremum(sense, args[:len(args)/2], values), extremum(sense, args[len(args)/2:], values)
	lead := combine(linear.FromDense([]rat.Rat{sense.Neg(), sense}, rat.Zero), []formula{a, b})
	return combine(linear.FromDense([]rat.Rat{rat.One, sense}, rat.Zero), []formula{a, lead.relu()})
}

// combine returns the form with values in place of its variables.
func combine(form linear.Form, values []formula) formula {
	f := formula{intercept: form.Const}
	for _, t := range form.Terms {
		value := &values[t.Var]
		f.intercept, f.slope = f.intercept.Add(t.Coef.Mul(value.intercept)), f.slope.Add(t.Coef.Mul(value.slope))
		f.hinges = slices.Grow(f.hinges, len(value.hinges))
		for _, h := range value.hinges {
			h.change.AddProduct(t.Coef, h.coef)
			if !h.listed {
				h.listed, f.hinges = true, append(f.hinges, h)
			}
		}
	}
	slices.SortFunc(f.hinges, func(a, b hinge) int {
		if a.rounded != b.rounded {
			return cmp.Compare(a.rounded, b.rounded)
		}
		return a.at.Cmp(b.at)
	})
	merged := f.hinges[:0]
	for _, h := range f.hinges {
		h.coef = h.change.Total()
		h.change, h.listed = rat.Sum{}, false
		last := len(merged) - 1
		if last >= 0 && merged[last].at.Equal(h.at) {
			h.coef, merged = h.coef.Add(merged[last].coef), merged[:last]
		}
		if !h.coef.IsZero() {
			merged = append(merged, h)
		}
	}
	f.hinges = merged
	return f
}

// relu returns max(f, 0). It walks from left to right with the law of the current piece of f.
func (f formula) relu() formula {
	intercept, slope := f.intercept, f.slope
	positive := slope.Sign() < 0 || slope.IsZero() && intercept.Sign() > 0
	out := formula{hinges: make([]hinge, 0, len(f.hinges)+1)}
	if positive {
		out.intercept, out.slope = intercept, slope
	}
	crossTo := func(sign int) {
		if sign != 0 && positive != (sign > 0) {
			root := intercept.Div(slope).Neg()
			out.hinges = append(out.hinges, hinge{&knot{at: root, rounded: root.Float64()}, slope.Abs()})
			positive = !positive
		}
	}
	for _, h := range f.hinges {
		sign := signAt(intercept, slope, h.knot)
		crossTo(sign)
		before := slope
		intercept, slope = intercept.Sub(h.coef.Mul(h.at)), slope.Add(h.coef)
		if sign == 0 { // only a falling piece before the knot and a rising piece after it are above 0
			h.coef = rat.Max(slope, rat.Zero).Sub(rat.Min(before, rat.Zero))
			positive = slope.Sign() > 0
		}
		if sign >= 0 && !h.coef.IsZero() {
			out.hinges = append(out.hinges, h)
		}
	}
	crossTo(slope.Sign())
	return out
}

// signAt returns the sign of intercept + slope x at a knot. Floats answer where they can.
func signAt(intercept, slope rat.Rat, k *knot) int {
	a, b := slope.Approx(), intercept.Approx()
	mass := float64((math.Abs(a)+interval.Tiny)*(math.Abs(k.rounded)+interval.Tiny)) + math.Abs(b)
	value := float64(a*k.rounded) + b
	if math.Abs(value) > float64(mass*interval.Rounding(2))+interval.Tiny {
		return cmp.Compare(value, 0)
	}
	return slope.Mul(k.at).Cmp(intercept.Neg())
}

// within returns a formula that agrees with f on the nonempty interval and has knots only strictly inside it.
func (f formula) within(on interval.Exact) formula {
	for on.HasLo && len(f.hinges) > 0 && !on.Lo.Less(f.hinges[0].at) {
		h := f.hinges[0]
		f = formula{f.intercept.Sub(h.coef.Mul(h.at)), f.slope.Add(h.coef), f.hinges[1:]}
	}
	for on.HasHi && len(f.hinges) > 0 && !f.hinges[len(f.hinges)-1].at.Less(on.Hi) {
		f.hinges = f.hinges[:len(f.hinges)-1]
	}
	return f
}

// Form adds s(u) to c, as its hinge formula.
func (s *Spline) Form(c *circuit.Circuit, u linear.Form) linear.Form {
	var sum linear.Sum
	sum.Add(s.Slopes[0], u)
	for j, t := range s.Knots {
		sum.Add(s.Change(j), c.Relu(u.Shift(t.Neg())))
	}
	return sum.Form().Shift(s.Intercept)
}
