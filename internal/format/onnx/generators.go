package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

func sizeOperator(n *node) (*tensor, error) { return n.fromIntegers([]int64{int64(n.args[0].size)}) }

// constantOfShape fills a shape with one value, which is by default a float32 0.
func constantOfShape(n *node) (_ *tensor, err error) {
	value := scalar(linear.Form{}, float32Type())
	if a := n.take("value", onnxpb.AttributeProto_TENSOR); a != nil {
		if value, err = n.dense(a.T); err != nil {
			return nil, err
		}
	}
	if value.size != 1 {
		return nil, fmt.Errorf("the value has shape %v, but must be one number", value.shape)
	}
	return n.rearrange(value, n.list("shape", 0), func(int) int { return 0 })
}

func rangeOperator(n *node) (*tensor, error) {
	if slices.ContainsFunc(n.args, func(t *tensor) bool { return t.size != 1 }) || n.args[2].at(0).IsZero() {
		return nil, errors.New("the start, the limit and the step must be one number each, and the step not 0")
	}
	start, limit, step := n.args[0].at(0).Const, n.args[1].at(0).Const, n.args[2].at(0).Const
	steps := limit.Sub(start).Div(step)
	if e := n.element(); !e.integer { // as a runtime counts, so that 0.1 goes 10 times into 1
		steps = e.round(steps)
	}
	count, _ := interval.Between(rat.Zero, rat.Int(maxSize)).Clamp(ratops.Ceil(steps)).Int64()
	return n.build([]int{int(count)}, func(i int) (linear.Form, error) {
		return wholeNumber(i).Scale(step).Shift(start), nil
	})
}

// eyeLike returns a matrix with ones on diagonal k.
func eyeLike(n *node) (*tensor, error) {
	x, k := n.args[0], n.integer("k", 0)
	if len(x.shape) != 2 {
		return nil, fmt.Errorf("a tensor of shape %v is not a matrix", x.shape)
	}
	columns := x.shape[1]
	result, err := n.build(x.shape, func(i int) (linear.Form, error) { return truth(i%columns-i/columns == k), nil })
	if err == nil {
		result.element = n.typeAttribute("dtype", x.element)
	}
	return result, err
}

// oneHot adds an axis that holds the second of two values at each index, and the first elsewhere.
func oneHot(n *node) (*tensor, error) {
	indices, values := n.args[0], n.args[2]
	axis, err := axisIn(n.integer("axis", -1), len(indices.shape)+1)
	if err != nil {
		return nil, err
	}
	if n.args[1].size != 1 || values.size != 2 {
		return nil, errors.New("there must be one depth and two values")
	}
	depth := truncate(n.args[1].at(0).Const)
	size, _ := interval.Between(rat.Int(-1), rat.Int(maxSize)).Clamp(depth).Int64()
	inner := product(indices.shape[axis:])
	n.resultType = values.element
	return n.build(slices.Insert(slices.Clone(indices.shape), axis, int(size)), func(i int) (linear.Form, error) {
		index := truncate(indices.at(i/inner/int(size)*inner + i%inner).Const)
		if index.Sign() < 0 && n.opset >= 11 {
			index = index.Add(depth)
		}
		if index.Equal(rat.Int(int64(i/inner) % size)) {
			return values.at(1), nil
		}
		return values.at(0), nil
	})
}

// nonZero returns the coordinates of the elements that are not 0, with one row for each axis.
func nonZero(n *node) (*tensor, error) {
	x := n.args[0]
	if err := n.budget.reserve(x.size); err != nil {
		return nil, err
	}
	positions := slices.DeleteFunc(upTo(x.size), func(i int) bool { return x.at(i).IsZero() })
	steps := strides(x.shape)
	n.resultType = int64Type()
	return n.build([]int{len(x.shape), len(positions)}, func(i int) (linear.Form, error) {
		axis := i / len(positions)
		return wholeNumber(positions[i%len(positions)] / steps[axis] % x.shape[axis]), nil
	})
}
