package enclose

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Jet encloses a function of one variable over an interval. If Slope is defined, the function is continuous and
// all its difference quotients lie in it. If Curvature is defined too, it holds the second derivative.
type Jet struct{ Value, Slope, Curvature Interval }

// Variable returns the jet of the variable itself. For values alone, Jet{Value: on} is quicker.
func Variable(on Interval) Jet { return Jet{Value: on, Slope: one} }

// Form is an affine form whose numbers are enclosed.
type Form struct {
	linear.Form
	constant Interval
	factors  []Interval
}

// NewForms encloses the numbers of forms.
func NewForms(forms []linear.Form) (enclosed []Form) {
	for _, f := range forms {
		factors := make([]Interval, len(f.Terms))
		for i, t := range f.Terms {
			factors[i] = Of(t.Coef)
		}
		enclosed = append(enclosed, Form{f, Of(f.Const), factors})
	}
	return enclosed
}

// At returns the jet of f, given that of each variable.
func (f Form) At(variables []Jet) Jet {
	sum := Jet{Value: f.constant}
	for i, t := range f.Terms {
		v, c := variables[t.Var], f.factors[i]
		sum = Jet{sum.Value.Add(c.Mul(v.Value)), sum.Slope.Add(c.Mul(v.Slope)), sum.Curvature.Add(c.Mul(v.Curvature))}
	}
	return sum
}

// Circuit is a circuit whose numbers are enclosed.
type Circuit struct {
	*circuit.Circuit
	Args    [][]Form // by gate
	Results []Form   // by output
}

// NewCircuit encloses the numbers of c.
func NewCircuit(c *circuit.Circuit) *Circuit {
	enclosed := &Circuit{Circuit: c, Results: NewForms(c.Outputs)}
	for _, g := range c.Gates {
		enclosed.Args = append(enclosed.Args, NewForms(g.Args))
	}
	return enclosed
}

// Variables returns the jet of every variable, given those of the inputs. A Call is undefined.
func (c *Circuit) Variables(inputs ...Jet) []Jet {
	variables := append(make([]Jet, 0, c.Vars()), inputs...)
	for i := range c.Gates {
		variables = append(variables, c.Next(i, variables))
	}
	return variables
}

// At returns the jet of the first output.
func (c *Circuit) At(inputs ...Jet) Jet { return c.Results[0].At(c.Variables(inputs...)) }

// Next returns the jet of gate i, given those of the variables before it.
func (c *Circuit) Next(i int, variables []Jet) Jet {
	args := c.Args[i]
	u := args[0].At(variables)
	switch op := c.Gates[i].Op; op {
	case circuit.Max, circuit.Min:
		for _, a := range args[1:] {
			u = extremum(op, u, a.At(variables))
		}
		return u
	case circuit.Choice:
		return choice(u.Value, args[1].At(variables), args[2].At(variables))
	case circuit.Product:
		v := args[1].At(variables)
		slope := u.Slope.Mul(v.Value).Add(u.Value.Mul(v.Slope))
		mixed := u.Slope.Mul(v.Slope).Mul(Point(2))
		curvature := u.Curvature.Mul(v.Value).Add(mixed).Add(u.Value.Mul(v.Curvature))
		return defined(Jet{u.Value.Mul(v.Value), slope, curvature}, u, v)
	default:
		f := elementary(op, u, args[len(args)-1].Const)
		curvature := f.Curvature.Mul(u.Slope.Square()).Add(f.Slope.Mul(u.Curvature))
		return defined(Jet{f.Value, f.Slope.Mul(u.Slope), curvature}, u)
	}
}

// defined returns a result, unless it or one of its arguments may have no value.
func defined(result Jet, arguments ...Jet) Jet {
	for _, j := range append(arguments, result) {
		if !j.Value.Defined() {
			return Jet{undefined, undefined, undefined}
		}
	}
	return result
}

// extremum has a kink unless one of its arguments wins on the whole interval.
func extremum(op circuit.Op, a, b Jet) Jet {
	switch {
	case op == circuit.Min:
		return extremum(circuit.Max, a.neg(), b.neg()).neg()
	case a.Value.Lo >= b.Value.Hi:
		return defined(a, b)
	case b.Value.Lo >= a.Value.Hi:
		return defined(b, a)
	}
	value := Interval{max(a.Value.Lo, b.Value.Lo), max(a.Value.Hi, b.Value.Hi)}
	return defined(Jet{value, a.Slope.Hull(b.Slope), undefined})
}

func (j Jet) neg() Jet { return Jet{j.Value.Neg(), j.Slope.Neg(), j.Curvature.Neg()} }

// choice may jump unless its condition is decided on the whole interval.
func choice(condition Interval, then, otherwise Jet) Jet {
	switch {
	case condition.Lo >= 0:
		return then
	case condition.Hi < 0:
		return otherwise
	}
	return defined(Jet{then.Value.Hull(otherwise.Value), undefined, undefined}, Jet{Value: condition})
}

// elementary encloses a function and its two derivatives at the values of an argument. The derivatives are
// undefined if the argument is a constant, which needs none. Only a power reads the exponent.
func elementary(op circuit.Op, argument Jet, exponent rat.Rat) Jet {
	x := argument.Value
	f := Jet{undefined, undefined, undefined}
	moves := argument.Slope != Interval{}
	switch op {
	case circuit.Exp:
		f.Value = increasing(expAt, x)
		f.Slope, f.Curvature = f.Value, f.Value
	case circuit.Log:
		f.Value, f.Slope = increasing(logAt, x), one.Div(x)
		f.Curvature = f.Slope.Square().Neg()
	case circuit.Sin, circuit.Cos:
		if op == circuit.Cos {
			x = x.Add(halfPi)
		}
		f.Value = sin(x)
		if moves {
			f.Slope, f.Curvature = sin(x.Add(halfPi)), f.Value.Neg()
		}
	case circuit.Atan:
		f.Value, f.Slope = increasing(atanAt, x), one.Div(one.Add(x.Square()))
		f.Curvature = Point(-2).Mul(x).Mul(f.Slope.Square())
	case circuit.Tanh:
		f.Value = increasing(tanhAt, x)
		f.Slope = one.Sub(f.Value.Square())
		f.Curvature = Point(-2).Mul(f.Value).Mul(f.Slope)
	case circuit.Erf:
		f.Value, f.Slope = increasing(erfAt, x), erfFactor.Mul(increasing(expAt, x.Square().Neg()))
		f.Curvature = Point(-2).Mul(x).Mul(f.Slope)
	case circuit.Power:
		f.Value = power(x, exponent)
		if less := exponent.Sub(rat.One); moves && (x.Lo > 0 || exponent.Floor().Equal(exponent)) {
			f.Slope = Of(exponent).Mul(power(x, less))
			f.Curvature = Of(exponent.Mul(less)).Mul(power(x, less.Sub(rat.One)))
		}
	}
	return f
}

// Sag encloses a function minus its chord, over an interval of a given width. With the second derivative c
// that is -c (x - a)(b - x)/2, and with slopes that differ by at most d it is at most d (x - a)(b - x)/width.
// It is undefined if the function may jump.
func (j Jet) Sag(width Interval) Interval {
	sag := j.Slope.Sub(j.Slope).Mul(width).Mul(Point(0.25))
	return sag.Meet(j.Curvature.Neg().Mul(width.Square()).Mul(Interval{0, 0.125}))
}
