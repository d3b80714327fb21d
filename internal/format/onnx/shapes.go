package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// rearrange returns a tensor of the given shape whose elements come from x.
func (g *graph) rearrange(x *tensor, shape []int, from func(position int) int) (*tensor, error) {
	result, err := g.build(shape, func(i int) (linear.Form, error) { return x.at(from(i)), nil })
	if err == nil {
		result.element, result.varies = x.element, x.varies
	}
	return result, err
}

// clampIndex counts a negative index from the end, then keeps it within lo and hi.
func clampIndex(index, size, lo, hi int) int {
	if index < 0 {
		index += size
	}
	return min(max(index, lo), hi)
}

func shapeOf(n *node) (*tensor, error) {
	shape := n.args[0].shape
	rank := len(shape)
	var dims []int64
	start, end := clampIndex(n.integer("start", 0), rank, 0, rank), clampIndex(n.integer("end", rank), rank, 0, rank)
	for _, dim := range shape[start:max(start, end)] {
		dims = append(dims, int64(dim))
	}
	return n.fromIntegers(dims, int64(len(dims)))
}

func flatten(n *node) (_ *tensor, err error) {
	x, axis := n.args[0], n.integer("axis", 1)
	if axis != len(x.shape) {
		if axis, err = axisIn(axis, len(x.shape)); err != nil {
			return nil, err
		}
	}
	return x.reshaped([]int{product(x.shape[:axis]), product(x.shape[axis:])})
}

// reshape reads 0 as "as before", unless allowzero is set, and -1 as "the rest".
func reshape(n *node) (*tensor, error) {
	x, shape, allowZero := n.args[0], n.list("shape", 1), n.flag("allowzero")
	if shape == nil {
		return nil, errors.New("the new shape is missing; export the model again")
	}
	for axis, dim := range shape {
		if dim == 0 && !allowZero && axis < len(x.shape) {
			shape[axis] = x.shape[axis]
		}
	}
	if rest := slices.Index(shape, -1); rest >= 0 {
		shape[rest] = 1
		known, err := sizeOf(shape)
		if shape[rest] = -1; err != nil || known == 0 || x.size%known != 0 {
			return nil, fmt.Errorf("a tensor of shape %v does not determine the -1 in the new shape "+
				"(a symbolic axis has size 1)", x.shape)
		}
		shape[rest] = x.size / known
	}
	return x.reshaped(shape)
}

func squeeze(n *node) (*tensor, error) {
	x := n.args[0]
	axes, err := axesIn(n.list("axes", 1), len(x.shape))
	if err != nil {
		return nil, err
	}
	var shape []int
	for axis, dim := range x.shape {
		switch listed := slices.Contains(axes, axis); {
		case listed && dim != 1:
			return nil, fmt.Errorf("axis %d of the shape %v does not have size 1", axis, x.shape)
		case dim != 1 || !listed && len(axes) > 0:
			shape = append(shape, dim)
		}
	}
	return x.reshaped(shape)
}

func unsqueeze(n *node) (*tensor, error) {
	x, axes := n.args[0], n.list("axes", 1)
	if axes == nil || len(axes) > maxRank {
		return nil, fmt.Errorf("the axes are missing, or more than the limit of %d", maxRank)
	}
	axes, err := axesIn(axes, len(x.shape)+len(axes))
	if err != nil {
		return nil, err
	}
	shape := slices.Clone(x.shape)
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		shape = slices.Insert(shape, axis, 1)
	}
	return x.reshaped(shape)
}

func transpose(n *node) (*tensor, error) {
	x, order := n.args[0], n.integers("perm")
	if order == nil {
		for axis := range slices.Backward(x.shape) {
			order = append(order, axis)
		}
	}
	order, err := axesIn(order, len(x.shape))
	if err != nil || len(order) != len(x.shape) {
		return nil, fmt.Errorf("perm does not list each axis of the shape %v once", x.shape)
	}
	return n.permute(x, order)
}

// permute returns x with its axes in the given order.
func (g *graph) permute(x *tensor, order []int) (*tensor, error) {
	var shape, steps []int
	for _, axis := range order {
		shape, steps = append(shape, x.shape[axis]), append(steps, strides(x.shape)[axis])
	}
	return g.rearrange(x, shape, func(i int) int { return locate(i, shape, steps) })
}

func slice(n *node) (*tensor, error) {
	x := n.args[0]
	starts, ends, axes, jumps := n.list("starts", 1), n.list("ends", 2), n.list("axes", 3), []int(nil)
	if jumps = ones(len(starts)); n.args[4] != nil {
		jumps = n.list("steps", 4)
	}
	if axes == nil {
		axes = upTo(len(starts))
	}
	if starts == nil || len(ends) != len(starts) || len(axes) != len(starts) || len(jumps) != len(starts) ||
		slices.Contains(jumps, 0) {
		return nil, errors.New("starts, ends, axes and steps must be equally many, and no step may be 0")
	}
	axes, err := axesIn(axes, len(x.shape))
	if err != nil {
		return nil, err
	}
	shape, steps, offset := slices.Clone(x.shape), strides(x.shape), 0
	for i, axis := range axes {
		size := shape[axis]
		jump := min(max(jumps[i], -size-1), size+1)
		start, end, sign := clampIndex(starts[i], size, 0, size), clampIndex(ends[i], size, 0, size), 1
		if jump < 0 {
			start, end, sign = clampIndex(starts[i], size, 0, size-1), clampIndex(ends[i], size, -1, size-1), -1
		}
		shape[axis] = max((end-start+jump-sign)/jump, 0)
		offset += start * steps[axis]
		steps[axis] *= jump
	}
	return n.rearrange(x, shape, func(i int) int { return offset + locate(i, shape, steps) })
}
