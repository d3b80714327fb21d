package evaluate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// floatForm is an affine form of a circuit's variables.
type floatForm struct {
	variables []int
	weights   []float64
	bias      float64
}

func floatForms(forms []linear.Form, r *converter[float64]) (converted []floatForm) {
	for _, f := range forms {
		own := floatForm{bias: r.round(f.Const)}
		for _, t := range f.Terms {
			own.variables, own.weights = append(own.variables, t.Var), append(own.weights, r.round(t.Coef))
		}
		converted = append(converted, own)
	}
	return converted
}

func (f *floatForm) at(values []float64) float64 {
	sum := f.bias
	for i, v := range f.variables {
		sum += float64(f.weights[i] * values[v])
	}
	return sum
}

// Smooth returns an Evaluator for a circuit with smooth gates. It gives NaN where the function has no value.
func Smooth(c *circuit.Circuit) *Evaluator {
	var r converter[float64]
	args := make([][]floatForm, len(c.Gates))
	for i, g := range c.Gates {
		args[i] = floatForms(g.Args, &r)
	}
	outputs := floatForms(c.Outputs, &r)
	if r.err != nil {
		return failed(c.Inputs, len(outputs), r.err)
	}
	buffers := newScratch[float64](c.Vars())
	return newEvaluator(c.Inputs, len(outputs), func(_ kernel, points int, in, out []float64) {
		buffer := buffers.get()
		defer buffers.put(buffer)
		values := *buffer
		for p := range points {
			copy(values, in[p*c.Inputs:][:c.Inputs])
			for i, g := range c.Gates {
				values[c.Inputs+i] = smoothGate(g.Op, args[i], values)
			}
			for o := range outputs {
				out[p*len(outputs)+o] = outputs[o].at(values)
			}
		}
	})
}

var elementary = map[circuit.Op]func(float64) float64{
	circuit.Exp: math.Exp, circuit.Log: math.Log, circuit.Sin: math.Sin, circuit.Cos: math.Cos,
	circuit.Atan: math.Atan, circuit.Tanh: math.Tanh, circuit.Erf: math.Erf,
}

func smoothGate(op circuit.Op, args []floatForm, values []float64) float64 {
	u := args[0].at(values)
	switch op { //nolint:exhaustive // the rest have one argument
	case circuit.Max:
		for i := range args[1:] {
			u = max(u, args[i+1].at(values))
		}
		return u
	case circuit.Min:
		for i := range args[1:] {
			u = min(u, args[i+1].at(values))
		}
		return u
	case circuit.Choice:
		if u >= 0 {
			return args[1].at(values)
		}
		return args[2].at(values) + (u - u) // NaN if the condition is
	case circuit.Product:
		return u * args[1].at(values)
	case circuit.Power:
		if exponent := args[1].bias; u < 0 && exponent != math.Floor(exponent) && -u <= roundingOf(&args[0], values) {
			u = 0
		}
		return math.Pow(u, args[1].bias)
	}
	return elementary[op](u)
}

// roundingOf estimates the error in a sum, so that sqrt(0.49 - x^2) has a value at 0.7.
func roundingOf(f *floatForm, values []float64) float64 {
	size := math.Abs(f.bias)
	for i, v := range f.variables {
		size = max(size, math.Abs(f.weights[i]*values[v]))
	}
	return size * 0x1p-50
}
