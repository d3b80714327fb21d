package onnx

import (
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

type (
	gates      = circuitops.Smooth
	activation func(gates, linear.Form) linear.Form
)

// smoothOperators are what some operators for constants do with values that depend on the inputs.
func smoothOperators() map[string]func(*node) (*tensor, error) {
	table := map[string]func(*node) (*tensor, error){
		"Elu":   func(n *node) (*tensor, error) { return n.smoothUnit(rat.One, n.number("alpha", 1), rat.One) },
		"Celu":  smoothCelu,
		"Selu":  smoothSelu,
		"Gelu":  smoothGelu,
		"Swish": smoothSwish,

		"Softmax":         distribution(smoothSoftmax),
		"LogSoftmax":      distribution(smoothLogSoftmax),
		"ReduceLogSumExp": reduction(smoothLogSumExpOf),
		"ReduceSumSquare": reduction(smoothSquareSumOf),
		"ReduceL2":        reduction(smoothNormOf),
	}
	activations := map[string]activation{
		"Exp": gates.Exp, "Log": gates.Log, "Sqrt": gates.Sqrt, "Tan": gates.Tan, "Asin": gates.Asin, "Acos": gates.Acos,
		"Sinh": gates.Sinh, "Cosh": gates.Cosh, "Sigmoid": gates.Sigmoid, "Softplus": gates.Softplus,
		"Reciprocal": func(c gates, u linear.Form) linear.Form { return c.Power(u, rat.Int(-1)) },
		"Softsign": func(c gates, u linear.Form) linear.Form {
			return c.Quotient(u, circuitops.Abs(c.Circuit, u).Shift(rat.One))
		},
		"Mish": func(c gates, u linear.Form) linear.Form { return c.Product(u, c.Apply(circuit.Tanh, c.Softplus(u))) },
		"HardSwish": func(c gates, u linear.Form) linear.Form {
			return c.Product(u, c.Min(c.Relu(u.Scale(rat.New(1, 6)).Shift(rat.New(1, 2))), wholeNumber(1)))
		},
	}
	for name, op := range map[string]circuit.Op{
		"Sin": circuit.Sin, "Cos": circuit.Cos, "Atan": circuit.Atan, "Tanh": circuit.Tanh, "Erf": circuit.Erf,
	} {
		activations[name] = func(c gates, u linear.Form) linear.Form { return c.Apply(op, u) }
	}
	for name, f := range activations {
		table[name] = func(n *node) (*tensor, error) { return n.activate(f) }
	}
	return table
}

// orSmooth returns an operator for constants that also takes values which depend on the inputs.
func orSmooth(op operator, smooth func(*node) (*tensor, error)) operator {
	forConstants := op.run
	op.traits &^= onlyConstants
	op.run = func(n *node) (*tensor, error) {
		x, constant := n.args[0], true
		for k := 0; x.varies && constant && k < x.size; k++ {
			constant = !varies(x.at(k))
		}
		switch {
		case constant:
			return forConstants(n)
		case x.notFinite != nil:
			return nil, x.notFinite
		case x.element.integer:
			return nil, errSmoothIntegers
		}
		return smooth(n)
	}
	return op
}

var errSmoothIntegers = errors.New("in integers this is not continuous; cast the value to a float first")

// smooth returns the circuit, for a part of the graph that is not piecewise linear.
func (g *graph) smooth(part string) gates {
	if g.smoothPart == "" {
		g.smoothPart = part
	}
	return gates{Circuit: g.circuit}
}

func (n *node) gates() gates { return n.smooth("the operator " + operatorName(n.source)) }

func (n *node) activate(f activation) (*tensor, error) {
	return n.each(func(u linear.Form) linear.Form { return f(n.gates(), u) })
}

// smoothUnit is gain u above 0, and gain alpha (exp(rate u) - 1) below.
func (n *node) smoothUnit(gain, alpha, rate rat.Rat) (*tensor, error) {
	return n.activate(func(c gates, u linear.Form) linear.Form { return c.Elu(u, alpha, rate).Scale(gain) })
}

func smoothCelu(n *node) (*tensor, error) {
	alpha := n.number("alpha", 1)
	if alpha.IsZero() {
		return nil, errZeroDivisor
	}
	return n.smoothUnit(rat.One, alpha, alpha.Inv())
}

func smoothSelu(n *node) (*tensor, error) {
	gamma, alpha := seluDefaults(n.opset)
	return n.smoothUnit(n.number("gamma", gamma), n.number("alpha", alpha), rat.One)
}

func smoothSwish(n *node) (*tensor, error) {
	alpha := n.number("alpha", 1)
	return n.activate(func(c gates, u linear.Form) linear.Form { return c.Product(u, c.Sigmoid(u.Scale(alpha))) })
}

func smoothGelu(n *node) (*tensor, error) {
	if n.oneOf("approximate", "none", "tanh") == "none" {
		return n.activate(gates.Gelu)
	}
	return n.activate(func(c gates, u linear.Form) linear.Form {
		cubic := u.AddScaled(rat.New(44715, 1_000_000), c.Power(u, rat.Int(3))) // of the specification
		factor := c.Power(c.Pi().Scale(rat.New(1, 2)), rat.New(-1, 2))
		return c.Product(u, c.Apply(circuit.Tanh, c.Product(factor, cubic)).Shift(rat.One)).Scale(rat.New(1, 2))
	})
}

// logSumExp takes the values two at a time, by log(e^a + e^b) = b + softplus(a - b). Unlike exp, that has no slope
// above 1 to multiply an error by.
func logSumExp(c gates, values []linear.Form) linear.Form {
	if len(values) == 1 {
		return values[0]
	}
	a, b := logSumExp(c, values[:len(values)/2]), logSumExp(c, values[len(values)/2:])
	return b.Add(c.Softplus(a.Sub(b)))
}

// smoothSoftmax uses that each result is the sigmoid of its value less the log-sum-exp of the others.
func smoothSoftmax(n *node, line []linear.Form) {
	values := slices.Clone(line)
	for k, z := range values {
		line[k] = wholeNumber(1)
		if len(values) > 1 {
			line[k] = n.gates().Sigmoid(z.Sub(logSumExp(n.gates(), slices.Concat(values[:k], values[k+1:]))))
		}
	}
}

func smoothLogSoftmax(n *node, line []linear.Form) {
	total := logSumExp(n.gates(), line)
	for k, z := range line {
		line[k] = z.Sub(total)
	}
}

func smoothLogSumExpOf(n *node, values []linear.Form) (linear.Form, error) {
	return logSumExp(n.gates(), values), nil
}

func smoothSquareSumOf(n *node, values []linear.Form) (linear.Form, error) {
	var total linear.Sum
	for _, u := range values {
		total.Add(rat.One, n.gates().Product(u, u))
	}
	return total.Form(), nil
}

func smoothNormOf(n *node, values []linear.Form) (linear.Form, error) {
	squares, err := smoothSquareSumOf(n, values)
	return n.gates().Sqrt(squares), err
}
