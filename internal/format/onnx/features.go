package onnx

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// These are the operators of the domain ai.onnx.ml, as skl2onnx writes them. The last axis holds the features.

// floats returns a list of finite numbers, or the given ones if the attribute is missing.
func (n *node) floats(name string, otherwise ...float32) *tensor {
	if a := n.take(name, onnxpb.AttributeProto_FLOATS); a != nil {
		otherwise = a.Floats
	}
	t, _ := n.fromFloats(otherwise, int64(len(otherwise))) // the shape fits by construction
	if t.notFinite != nil {
		n.failf("the attribute %q: %w", name, t.notFinite)
		t.at = func(int) linear.Form { return linear.Form{} }
	}
	return t
}

// perFeature refuses an attribute that has neither one value nor one for each feature of x.
func perFeature(name string, values, x *tensor) error {
	if values.size != 1 && (len(x.shape) == 0 || values.size != x.shape[len(x.shape)-1]) {
		return fmt.Errorf("the attribute %q has %d values, which is not one per feature of the shape %v",
			name, values.size, x.shape)
	}
	return nil
}

// scaler computes (x - offset) scale.
func scaler(n *node) (*tensor, error) {
	x, offset, scale := n.args[0], n.floats("offset", 0), n.floats("scale", 1)
	// The features of a higher tensor are those of its second axis in one runtime, and undefined elsewhere.
	if len(x.shape) > 2 && max(offset.size, scale.size) > 1 {
		return nil, fmt.Errorf("a tensor of shape %v is not a list of samples, so it takes only one offset and scale",
			x.shape)
	}
	if err := cmp.Or(perFeature("offset", offset, x), perFeature("scale", scale, x)); err != nil {
		return nil, err
	}
	if x.element.integer {
		n.resultType = float32Type()
	}
	return n.build(x.shape, func(i int) (linear.Form, error) {
		return x.at(i).Sub(offset.at(i % offset.size)).Scale(scale.at(i % scale.size).Const), nil
	})
}

// imputer replaces one value. No real input is NaN, the usual one; any other makes a jump at that value.
func imputer(n *node) (*tensor, error) {
	x, name := n.args[0], "imputed_value_floats"
	imputed, replaced := n.floats(name), fromFloat(n.float("replaced_value_float", 0))
	whole := n.take("imputed_value_int64s", onnxpb.AttributeProto_INTS)
	replacedWhole := n.integer("replaced_value_int64", 0)
	if list := whole.GetInts(); len(list) > 0 {
		name, replaced = whole.GetName(), wholeNumber(replacedWhole)
		imputed, _ = n.fromIntegers(list, int64(len(list))) // the shape fits by construction
	}
	if err := perFeature(name, imputed, x); err != nil {
		return nil, err
	}
	return n.build(x.shape, func(i int) (linear.Form, error) {
		value := x.at(i)
		matches := truth(value.Equal(replaced))
		if varies(value) && isFinite(replaced) {
			matches = n.equal(value, replaced)
		}
		return n.asActivation(n.choose(matches, imputed.at(i%imputed.size), value)), nil
	})
}

func binarizer(n *node) (*tensor, error) {
	threshold := linear.Constant(n.number("threshold", 0))
	return n.each(func(x linear.Form) linear.Form { return n.greater(x, threshold) })
}

// arrayFeatureExtractor picks features. It turns a vector into one sample.
func arrayFeatureExtractor(n *node) (*tensor, error) {
	x := n.args[0]
	if len(x.shape) < 2 {
		x = x.samples()
	}
	return n.gatherAlong(x, len(x.shape)-1, n.args[1])
}

// samples returns t as a matrix with one row for each sample. A vector is one sample.
func (t *tensor) samples() *tensor {
	view := *t
	view.shape = []int{1, t.size}
	if len(t.shape) > 1 {
		view.shape = []int{t.shape[0], product(t.shape[1:])}
	}
	return &view
}

func featureVectorizer(n *node) (*tensor, error) {
	widths := n.integers("inputdimensions")
	parts := make([]*tensor, len(n.args))
	for i, t := range n.args {
		parts[i] = t.samples()
		if len(widths) != len(parts) || widths[i] != parts[i].shape[1] {
			return nil, fmt.Errorf("inputdimensions is %v, but argument %d has shape %v", widths, i+1, t.shape)
		}
	}
	result, err := n.join(parts, 1)
	if err == nil {
		result.element = float32Type()
	}
	return result, err
}

func linearRegressor(n *node) (*tensor, error) {
	return n.linearModel(n.floats("coefficients"), n.floats("intercepts"), n.integer("targets", 1))
}

// svmRegressor reads a machine with the linear kernel, whose weights may still be spread over support vectors.
func svmRegressor(n *node) (_ *tensor, err error) {
	n.floats("kernel_params") // the linear kernel has none
	n.oneOf("kernel_type", "LINEAR")
	if n.flag("one_class") {
		return nil, errors.New("a one-class machine gives a label, which is not continuous")
	}
	weights, vectors, count := n.floats("coefficients"), n.floats("support_vectors"), n.integer("n_supports", 0)
	if count > 0 {
		if vectors, err = vectors.reshaped([]int{count, vectors.size / count}); err != nil {
			return nil, err
		}
		if weights, err = n.multiply(newOperand(weights.samples(), true), newOperand(vectors, false), nil); err != nil {
			return nil, err
		}
	}
	return n.linearModel(weights, n.floats("rho"), 1)
}

// linearModel returns, for each sample, the products with one row of weights per target, plus the intercepts
// if there are any.
func (n *node) linearModel(weights, intercepts *tensor, targets int) (*tensor, error) {
	n.oneOf("post_transform", "NONE")
	x := n.args[0].samples()
	weights, err := weights.reshaped([]int{targets, x.shape[1]})
	if err != nil || intercepts.size != 0 && intercepts.size != targets {
		return nil, fmt.Errorf("the coefficients and intercepts do not fit %d features and %d targets",
			x.shape[1], targets)
	}
	n.resultType = float32Type()
	return n.multiply(newOperand(x, true), newOperand(weights, true), func(position int, f linear.Form) linear.Form {
		if intercepts.size == 0 {
			return f
		}
		return f.Add(intercepts.at(position % targets))
	})
}
