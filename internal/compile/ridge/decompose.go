package ridge

import (
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// manyGates is the size from which a piecewise-linear function of one value, such as a table, is worth thinning.
const manyGates = 8

// The numbers of two ridges that are not like the others.
const (
	noRidge   = -1 // of a value of the outer circuit
	constants = 0  // its argument is 0
)

// value is a form of the outer circuit or, on a ridge, a form of the inner one.
type value struct {
	ridge int
	form  linear.Form
}

// ridge is an argument, and the curves of it that the outer circuit calls.
type ridge struct {
	argument linear.Form
	curves   linear.Set    // of the inner circuit
	calls    []linear.Form // by curve: its value in the outer circuit
}

// decomposer sorts the gates of a circuit into those that are a function of one value, and the rest.
type decomposer struct {
	rule       proof.Smooth
	inner      *circuit.Circuit // the gates of all ridges, as functions of their argument
	values     []value          // by variable of the source
	ridges     []*ridge
	directions linear.Set // of the ridges' arguments
}

// decompose writes c by maxima, minima and products of curves, each of which has as many gates as it can.
// The rule that it returns lacks the splines, and all that depends on ranges.
func decompose(c *circuit.Circuit) proof.Smooth {
	d := &decomposer{inner: circuit.New(1), ridges: []*ridge{constants: {}}}
	d.rule.Outer = circuit.New(c.Inputs)
	d.directions.Add(linear.Form{})
	for _, x := range linear.Variables(c.Inputs) {
		d.values = append(d.values, value{noRidge, x})
	}
	for _, g := range c.Gates {
		d.values = append(d.values, d.gate(g))
	}
	for _, f := range c.Outputs {
		outer, _ := d.split(f, noRidge)
		d.rule.Outer.Outputs = append(d.rule.Outer.Outputs, outer)
	}
	return used(d.rule)
}

// gate puts g on the latest ridge that it reads, or else on a new one, or else in the outer circuit.
func (d *decomposer) gate(g circuit.Gate) value {
	latest := constants
	for _, a := range g.Args {
		for _, t := range a.Terms {
			latest = max(latest, d.values[t.Var].ridge)
		}
	}
	if v, ok := d.onRidge(g, latest); ok {
		return v
	}
	args := make([]linear.Form, len(g.Args))
	for i, a := range g.Args {
		args[i], _ = d.split(a, noRidge)
	}
	// Constants go into the curve, so they take no part in its argument.
	for _, a := range g.Args {
		if outer, _ := d.split(a, constants); !outer.IsConstant() {
			if v, ok := d.onRidge(g, d.ridgeOf(outer.Linear())); ok {
				return v
			}
			break
		}
	}
	return value{noRidge, d.rule.Outer.Apply(g.Op, args...)}
}

// onRidge succeeds if all that g reads, beside the gates of a ridge, is a multiple of that ridge's argument.
func (d *decomposer) onRidge(g circuit.Gate, number int) (value, bool) {
	argument := d.ridges[number].argument
	args := make([]linear.Form, len(g.Args))
	for i, a := range g.Args {
		outer, inner := d.split(a, number)
		args[i] = inner.Shift(outer.Const)
		if outer.IsConstant() {
			continue
		}
		if argument.IsConstant() {
			return value{}, false
		}
		multiple := outer.Terms[0].Coef.Div(argument.Terms[0].Coef)
		if !argument.Scale(multiple).Equal(outer.Linear()) {
			return value{}, false
		}
		args[i] = args[i].AddScaled(multiple, linear.Variable(0))
	}
	return value{number, d.inner.Apply(g.Op, args...)}, true
}

func (d *decomposer) ridgeOf(argument linear.Form) int {
	direction, _ := argument.Monic()
	number, added := d.directions.Add(direction)
	if added {
		d.ridges = append(d.ridges, &ridge{argument: argument})
	}
	return number
}

// split returns f as a form of the outer circuit, plus one of the inner circuit for its terms on a ridge and,
// with any ridge, its irrational constants.
func (d *decomposer) split(f linear.Form, keep int) (outer, inner linear.Form) {
	var outerSum, innerSum linear.Sum
	others := map[int]linear.Form{}
	for _, t := range f.Terms {
		switch v := d.values[t.Var]; {
		case v.ridge == noRidge:
			outerSum.Add(t.Coef, v.form)
		case v.ridge == keep || v.ridge == constants && keep != noRidge:
			innerSum.Add(t.Coef, v.form)
		default:
			others[v.ridge] = others[v.ridge].AddScaled(t.Coef, v.form)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(others)) {
		outerSum.Add(rat.One, d.call(d.ridges[number], others[number]))
	}
	return outerSum.Form().Shift(f.Const), innerSum.Form()
}

// call returns the outer circuit's value for a function on a ridge. Multiples of one function share a curve.
func (d *decomposer) call(r *ridge, f linear.Form) linear.Form {
	if f.IsConstant() {
		return f
	}
	monic, lead := f.Linear().Monic()
	i, added := r.curves.Add(monic)
	if added {
		r.calls = append(r.calls, d.newCall(d.inner.WithOutputs(monic).Prune(), r.argument))
	}
	return r.calls[i].Scale(lead).Shift(f.Const)
}

func (d *decomposer) newCall(function *circuit.Circuit, argument linear.Form) linear.Form {
	if !function.Smooth() && (len(function.Gates) < manyGates || function.Conditional()) {
		return d.rule.Outer.Inline(function, []linear.Form{argument})[0]
	}
	d.rule.Curves = append(d.rule.Curves, proof.Curve{Function: function})
	return d.rule.Outer.Apply(circuit.Call, index(len(d.rule.Curves)-1), index(0), argument)
}

func index(i int) linear.Form { return linear.Constant(rat.Int(int64(i))) }

// used keeps the curves that the outputs depend on, in order, and gives each product a square of its own.
func used(all proof.Smooth) proof.Smooth {
	rule := proof.Smooth{Products: map[int]proof.Product{}}
	rule.Outer = all.Outer.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		switch g.Op { //nolint:exhaustive // the others need no curve
		case circuit.Call:
			curve, _ := g.Callee()
			g.Args[0] = index(len(rule.Curves))
			rule.Curves = append(rule.Curves, all.Curves[curve])
		case circuit.Product:
			rule.Products[len(out.Gates)] = proof.Product{Curve: len(rule.Curves)}
			rule.Curves = append(rule.Curves, proof.Curve{Function: smooth.Square()})
		}
		return out.Apply(g.Op, g.Args...)
	})
	return rule
}
