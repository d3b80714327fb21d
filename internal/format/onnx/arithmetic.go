package onnx

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

var errNotLinear = errors.New("a factor, divisor or parameter depends on the inputs, so the result is not piecewise linear; make it a constant")

// factors returns the product a b as a constant and a form.
func factors(a, b linear.Form) (rat.Rat, linear.Form, error) {
	switch {
	case a.IsConstant():
		return a.Const, b, nil
	case b.IsConstant():
		return b.Const, a, nil
	}
	return rat.Zero, linear.Form{}, errNotLinear
}

// pairwise applies f to the two arguments. Before opset 7 the attribute "axis"
// could line the second up with the first elsewhere than at the back.
func (n *node) pairwise(f func(x []linear.Form) (linear.Form, error)) (_ *tensor, err error) {
	a, b := n.args[0], n.args[1]
	if n.opset < 7 {
		stretches, axis := n.flag("broadcast"), n.integer("axis", len(a.shape)-len(b.shape))
		if stretches && b.size > 1 {
			if b, err = b.alongAxis(axis, len(a.shape)); err != nil {
				return nil, err
			}
		}
	}
	return n.zip(f, a, b)
}

func add(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return x[0].Add(x[1]), nil })
}

func sub(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return x[0].Sub(x[1]), nil })
}

func mul(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) {
		c, f, err := factors(x[0], x[1])
		return f.Scale(c), err
	})
}

func div(n *node) (*tensor, error) {
	integer := n.element().integer
	return n.pairwise(func(x []linear.Form) (linear.Form, error) {
		switch {
		case !x[1].IsConstant():
			return x[0], errNotLinear
		case x[1].IsZero():
			return x[0], errors.New("a divisor is 0")
		case !integer:
			return x[0].Scale(x[1].Const.Inv()), nil
		case !x[0].IsConstant():
			return x[0], errors.New("integer division of a value that depends on the inputs is not continuous; cast it to a float first")
		}
		return linear.Constant(truncate(x[0].Const.Div(x[1].Const))), nil
	})
}

func neg(n *node) (*tensor, error) { return n.each(linear.Form.Neg) }

// each applies f to every element of the first argument.
func (n *node) each(f func(linear.Form) linear.Form) (*tensor, error) {
	x := n.args[0]
	return n.build(x.shape, func(i int) (linear.Form, error) { return f(x.at(i)), nil })
}

func sum(n *node) (*tensor, error) {
	return n.zip(func(x []linear.Form) (linear.Form, error) {
		var total linear.Sum
		for _, f := range x {
			total.Add(rat.One, f)
		}
		return total.Form(), nil
	}, n.args...)
}

// scaler computes (x - offset) scale, per feature or with one value for all.
func scaler(n *node) (*tensor, error) {
	x := n.args[0]
	args := []*tensor{x}
	for neutral, name := range []string{"offset", "scale"} {
		values := []float32{float32(neutral)}
		if a := n.take(name, onnxpb.AttributeProto_FLOATS); a != nil {
			values = a.Floats
		}
		t, err := n.fromFloats(values, int64(len(values)))
		switch {
		case err != nil:
			return nil, err
		case t.notFinite != nil:
			return nil, fmt.Errorf("the attribute %q: %w", name, t.notFinite)
		case t.size != 1 && (len(x.shape) > 2 || t.fits(x.shape) != nil):
			return nil, fmt.Errorf("the attribute %q has %d values, which is not one per feature of the shape %v", name, t.size, x.shape)
		}
		args = append(args, t)
	}
	result, err := n.zip(func(x []linear.Form) (linear.Form, error) { return x[0].Sub(x[1]).Scale(x[2].Const), nil }, args...)
	if err != nil {
		return nil, err
	}
	return result.reshaped(x.shape)
}

// batchNormalization computes (x - mean) scale / sqrt(variance + epsilon) + bias per channel.
func batchNormalization(n *node) (_ *tensor, err error) {
	n.float("momentum", 0)  // concerns only training
	n.integer("spatial", 1) // the shapes of the parameters say the same
	epsilon := n.number("epsilon", 1e-5)
	statistics := len(n.source.Output) > 1 && n.source.Output[1] != ""
	if n.inTrainingMode() || n.flag("training_mode") || statistics {
		return nil, errTraining
	}
	x, variance := n.args[0], n.args[4]
	args := append([]*tensor{}, n.args...)
	args[4], err = n.build(variance.shape, func(i int) (linear.Form, error) {
		v := variance.at(i).Shift(epsilon)
		if !v.IsConstant() {
			return v, errNotLinear
		}
		if v.Const.Sign() <= 0 {
			return v, fmt.Errorf("variance %d plus epsilon is %s, but must be positive", i+1, v.Const.Brief())
		}
		root, exact := inverseRoot(v.Const)
		if !exact {
			n.warn("BatchNormalization holds a square root: 1/sqrt(variance + epsilon) was rounded to float64, and results are exact for that network")
		}
		return linear.Constant(root), nil
	})
	for i := 1; i < len(args) && err == nil; i++ {
		if args[i], err = args[i].alongAxis(min(1, len(x.shape)-1), len(x.shape)); err == nil {
			err = args[i].fits(x.shape)
		}
	}
	if err != nil {
		return nil, err
	}
	return n.zip(func(p []linear.Form) (linear.Form, error) {
		x, scale, bias, mean, root := p[0], p[1], p[2], p[3], p[4]
		c, f, err := factors(scale, x.Sub(mean))
		return f.Scale(c.Mul(root.Const)).Add(bias), err
	}, args...)
}

// inverseRoot returns 1/sqrt(v) for v > 0: exactly if that is rational, else rounded to 53 bits.
func inverseRoot(v rat.Rat) (root rat.Rat, exact bool) {
	numerator, denominator := v.Fraction()
	if root = rat.FromFraction(denominator.Sqrt(denominator), numerator.Sqrt(numerator)); root.Mul(root).Mul(v).IsOne() {
		return root, true
	}
	wide := new(big.Float).SetPrec(256).SetRat(v.Inv().Big())
	rounded, _ := wide.Sqrt(wide).SetPrec(53).Rat(nil)
	return rat.FromBig(rounded), false
}
