package onnx

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

var errZeroDivisor = errors.New("a divisor is 0")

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

// Terms that jump may add up to an activation that does not.
func add(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return n.asActivation(x[0].Add(x[1])), nil })
}

func sub(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return n.asActivation(x[0].Sub(x[1])), nil })
}

func mul(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return n.times(x[0], x[1]) })
}

func div(n *node) (*tensor, error) {
	return n.pairwise(func(x []linear.Form) (linear.Form, error) { return n.divide(x[0], x[1]) })
}

// divide returns a / b, rounded towards zero if the node computes in integers.
func (n *node) divide(a, b linear.Form) (linear.Form, error) {
	switch {
	case !b.IsConstant() && n.element().integer:
		return a, errSmoothIntegers
	case !b.IsConstant():
		return n.smooth("a quotient by a value that depends on the inputs").Quotient(a, b), nil
	case b.IsZero():
		return a, errZeroDivisor
	case !n.element().integer:
		return a.Scale(b.Const.Inv()), nil
	case !a.IsConstant():
		return a, errors.New("integer division of a value that depends on the inputs is not continuous; " +
			"cast it to a float first")
	}
	return linear.Constant(truncate(a.Const.Div(b.Const))), nil
}

func neg(n *node) (*tensor, error) { return n.each(linear.Form.Neg) }

// each applies f to every element of the first argument.
func (n *node) each(f func(linear.Form) linear.Form) (*tensor, error) {
	x := n.args[0]
	return n.build(x.shape, func(i int) (linear.Form, error) { return f(x.at(i)), nil })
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
			return v, fmt.Errorf("variance %d plus epsilon is %s, but must be positive", i+1, literal.Brief(v.Const))
		}
		root, exact := inverseRoot(v.Const)
		if !exact {
			n.warn("BatchNormalization holds a square root: 1/sqrt(variance + epsilon) was rounded to float64, " +
				"and results are exact for that network")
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
		scaled, err := n.times(scale.Scale(root.Const), x.Sub(mean))
		return scaled.Add(bias), err
	}, args...)
}

// inverseRoot returns 1/sqrt(v) for v > 0: exactly if that is rational, else rounded to 53 bits.
func inverseRoot(v rat.Rat) (root rat.Rat, exact bool) {
	numerator, denominator := v.Fraction()
	root = rat.FromFraction(denominator.Sqrt(denominator), numerator.Sqrt(numerator))
	if root.Mul(root).Mul(v).IsOne() {
		return root, true
	}
	wide := new(big.Float).SetPrec(256).SetRat(v.Inv().Big())
	rounded, _ := wide.Sqrt(wide).SetPrec(53).Rat(nil)
	return rat.FromBig(rounded), false
}
