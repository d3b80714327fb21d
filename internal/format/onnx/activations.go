package onnx

import (
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// relu gives every unit a gate of its own, so that the circuit keeps the file's
// neurons. A Relu that only prepares weights has none.
func relu(n *node) (*tensor, error) {
	if !n.varies() {
		return n.each(n.circuit.Relu)
	}
	n.widths = append(n.widths, n.args[0].size)
	return n.each(n.circuit.Neuron)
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
	return n.each(func(x linear.Form) linear.Form { return leaky(n.circuit, x, alpha) })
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
	return n.zip(func(x []linear.Form) (linear.Form, error) {
		if !x[1].IsConstant() {
			return x[0], errNotLinear
		}
		return leaky(n.circuit, x[0], x[1].Const), nil
	}, x, slope)
}

func abs(n *node) (*tensor, error) {
	return n.each(func(u linear.Form) linear.Form { return circuitops.Abs(n.circuit, u) })
}

func hardSigmoid(n *node) (*tensor, error) {
	alpha, beta := n.number("alpha", 0.2), n.number("beta", 0.5)
	return n.each(func(x linear.Form) linear.Form {
		return n.circuit.Min(n.circuit.Relu(x.Scale(alpha).Shift(beta)), linear.Constant(rat.One))
	})
}

// clip applies the upper bound last, so that it wins where the two cross.
func clip(n *node) (*tensor, error) {
	lower, err := n.bound("min", 1, -1)
	if err != nil {
		return nil, err
	}
	upper, err := n.bound("max", 2, 1)
	if err != nil {
		return nil, err
	}
	return n.each(func(x linear.Form) linear.Form {
		return n.extremum(circuit.Min, upper, n.extremum(circuit.Max, lower, x))
	})
}

// bound returns the bound of Clip on the side of sign, which is infinite if there is none.
// It is an attribute before opset 11 and argument i since. The largest float32 is the
// default, which exporters also write out to mean no bound.
func (n *node) bound(name string, i, sign int) (linear.Form, error) {
	none := fromFloat(math.Inf(sign))
	bound := fromFloat(n.float(name, float32(math.Inf(sign))))
	if t := n.args[i]; t != nil {
		if t.size != 1 {
			return none, fmt.Errorf("the bound %q has shape %v, but must be one number", name, t.shape)
		}
		bound = t.at(0)
	}
	if varies(bound) {
		return bound, nil
	}
	if far := float64(sign) * toFloat(bound); far == math.MaxFloat32 || far >= math.MaxFloat64 {
		return none, nil
	}
	if !isFinite(bound) {
		return none, fmt.Errorf("the bound %q is %v, which leaves no finite result", name, toFloat(bound))
	}
	return bound, nil
}
