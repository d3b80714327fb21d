package onnx

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// gates runs an operator that adds gates, and accounts for their arguments.
func (n *node) gates(f func(x []linear.Form) (linear.Form, error), args ...*tensor) (*tensor, error) {
	return n.zip(func(x []linear.Form) (linear.Form, error) {
		before := len(n.circuit.Gates)
		result, err := f(x)
		if err == nil {
			err = n.keepGates(before)
		}
		return result, err
	}, args...)
}

// keepGates accounts for the gates from the given one on.
func (g *graph) keepGates(first int) error {
	for _, gate := range g.circuit.Gates[first:] {
		for _, arg := range gate.Args {
			if err := g.budget.keep(arg); err != nil {
				return err
			}
		}
	}
	return nil
}

// relu gives every unit a gate of its own, so that the circuit keeps the file's
// neurons. A Relu that only prepares weights has none.
func relu(n *node) (*tensor, error) {
	if !n.varies() {
		return n.each(n.circuit.Relu)
	}
	n.widths = append(n.widths, n.args[0].size)
	return n.gates(func(x []linear.Form) (linear.Form, error) { return n.circuit.Neuron(x[0]), nil }, n.args...)
}

// leaky returns x where that is positive, and slope x elsewhere.
func leaky(c *circuit.Circuit, x linear.Form, slope rat.Rat) linear.Form {
	if slope.Less(rat.One) {
		return c.Max(x, x.Scale(slope))
	}
	return c.Min(x, x.Scale(slope))
}

func leakyRelu(n *node) (*tensor, error) {
	alpha := n.number("alpha", 0.01)
	return n.gates(func(x []linear.Form) (linear.Form, error) { return leaky(n.circuit, x[0], alpha), nil }, n.args...)
}

func pRelu(n *node) (_ *tensor, err error) {
	x, slope := n.args[0], n.args[1]
	// Before opset 7 a list of slopes has one per channel.
	if n.opset < 7 && len(slope.shape) == 1 && len(x.shape) > 1 && slope.size == x.shape[1] {
		slope, err = slope.alongAxis(1, len(x.shape))
	}
	if err == nil {
		err = slope.fits(x.shape)
	}
	if err != nil {
		return nil, err
	}
	return n.gates(func(x []linear.Form) (linear.Form, error) {
		if !x[1].IsConstant() {
			return x[0], errNotLinear
		}
		return leaky(n.circuit, x[0], x[1].Const), nil
	}, x, slope)
}

func abs(n *node) (*tensor, error) {
	return n.gates(func(x []linear.Form) (linear.Form, error) { return n.circuit.Abs(x[0]), nil }, n.args...)
}

func hardSigmoid(n *node) (*tensor, error) {
	alpha, beta := n.number("alpha", 0.2), n.number("beta", 0.5)
	return n.gates(func(x []linear.Form) (linear.Form, error) {
		return n.circuit.Min(n.circuit.Relu(x[0].Scale(alpha).Shift(beta)), linear.Constant(rat.One)), nil
	}, n.args...)
}

func extremum(op circuit.Op) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		return n.gates(func(x []linear.Form) (linear.Form, error) { return n.circuit.Apply(op, x...), nil }, n.args...)
	}
}

// clip applies the upper bound last, so that it wins where the two cross.
func clip(n *node) (*tensor, error) {
	if err := n.args[0].notFinite; err != nil {
		return nil, err
	}
	lower, err := n.bound("min", 1, -1)
	if err != nil {
		return nil, err
	}
	upper, err := n.bound("max", 2, 1)
	if err != nil {
		return nil, err
	}
	return n.gates(func(x []linear.Form) (linear.Form, error) {
		raised := n.circuit.Max(append(lower[:len(lower):len(lower)], x[0])...)
		return n.circuit.Min(append(upper[:len(upper):len(upper)], raised)...), nil
	}, n.args[0])
}

// bound returns the one bound of Clip on the side of sign, or none. It is an
// attribute before opset 11 and argument i since. The largest float32 is the
// default, which exporters also write out to mean no bound.
func (n *node) bound(name string, i int, sign float64) ([]linear.Form, error) {
	var x float64
	switch t := n.args[i]; {
	case t == nil:
		x = n.float(name, float32(sign*math.MaxFloat32))
	case t.size != 1:
		return nil, fmt.Errorf("the bound %q has shape %v, but must be one number", name, t.shape)
	case t.float == nil:
		return []linear.Form{t.at(0)}, nil
	default:
		x = t.float(0)
	}
	if far := sign * x; far == math.MaxFloat32 || far >= math.MaxFloat64 {
		return nil, nil
	}
	if !rat.Finite(x) {
		return nil, fmt.Errorf("the bound %q is %v, which leaves no finite result", name, x)
	}
	return []linear.Form{linear.Constant(rat.FromFloat(x))}, nil
}

func maxPool(n *node) (*tensor, error) {
	n.integer("storage_order", 0) // concerns only the second result
	x := n.args[0]
	w, err := n.slide(x, n.integers("kernel_shape"), n.flag("ceil_mode"))
	if err != nil {
		return nil, err
	}
	plane := product(x.shape[2:])
	return n.build(append(x.shape[:2:2], w.shape...), func(i int) (linear.Form, error) {
		var args []linear.Form
		for _, tap := range w.taps[i%len(w.taps)] {
			args = append(args, x.at(i/len(w.taps)*plane+tap.input))
		}
		if len(args) == 0 {
			return linear.Form{}, errors.New("a window covers only padding, so it has no maximum; use less padding")
		}
		if err := n.budget.work(len(args)); err != nil {
			return linear.Form{}, err
		}
		before := len(n.circuit.Gates)
		largest := n.circuit.Max(args...)
		return largest, n.keepGates(before)
	})
}
