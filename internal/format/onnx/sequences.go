package onnx

import (
	"fmt"
	"slices"
)

// sequenceOf returns a list of tensors as one value. PyTorch writes such lists for split, unbind and stack.
func sequenceOf(items []*tensor) *tensor {
	return &tensor{shape: []int{0}, element: float32Type(), isSequence: true, items: items}
}

func sequenceEmpty(n *node) (*tensor, error) {
	n.integer("dtype", 0) // the items know their own type
	return sequenceOf(nil), nil
}

func sequenceConstruct(n *node) (*tensor, error) { return sequenceOf(n.args), nil }

func sequenceLength(n *node) (*tensor, error) {
	return n.fromIntegers([]int64{int64(len(n.args[0].items))})
}

// placeInSequence returns argument i as a position up to last, which it is by default.
func (n *node) placeInSequence(i, last int) (int, error) {
	count, place := len(n.args[0].items), last
	if n.args[i] != nil {
		place = n.single(n.args[i], "the position")
	}
	if place < -count || place > last {
		return 0, fmt.Errorf("the position %d lies outside a sequence of %d", place, count)
	}
	return clampIndex(place, count, 0, last), nil
}

func sequenceAt(n *node) (*tensor, error) {
	items := n.args[0].items
	place, err := n.placeInSequence(1, len(items)-1)
	if err != nil {
		return nil, err
	}
	return items[place], nil
}

func sequenceInsert(n *node) (*tensor, error) {
	items := n.args[0].items
	place, err := n.placeInSequence(2, len(items))
	if err != nil {
		return nil, err
	}
	return sequenceOf(slices.Concat(items[:place], n.args[1:2], items[place:])), n.budget.reserve(len(items))
}

func sequenceErase(n *node) (*tensor, error) {
	items := n.args[0].items
	place, err := n.placeInSequence(1, len(items)-1)
	if err != nil {
		return nil, err
	}
	return sequenceOf(slices.Concat(items[:place], items[place+1:])), n.budget.reserve(len(items))
}

func concatFromSequence(n *node) (*tensor, error) {
	axis := n.integer("axis", 0)
	if n.flag("new_axis") {
		return n.stack(n.args[0].items, axis)
	}
	return n.join(n.args[0].items, axis)
}

func splitToSequence(n *node) (*tensor, error) {
	x, keepsAxis := n.args[0], n.integer("keepdims", 1) != 0
	axis, err := axisIn(n.integer("axis", 0), len(x.shape))
	if err != nil {
		return nil, err
	}
	var sizes []int
	switch given := n.args[1]; {
	case given == nil:
		sizes, err = n.chunks(x.shape[axis], 1)
	case len(given.shape) == 0:
		sizes, err = n.chunks(x.shape[axis], n.single(given, "split"))
	default:
		sizes = n.list("split", 1)
	}
	if err != nil {
		return nil, err
	}
	parts, err := n.cut(x, axis, sizes)
	if n.args[1] == nil && !keepsAxis {
		for _, part := range parts {
			part.shape = slices.Delete(part.shape, axis, axis+1)
		}
	}
	return sequenceOf(parts), err
}

// chunks returns the sizes that cut total into parts of one size, and a smaller last one.
func (g *graph) chunks(total, size int) (sizes []int, err error) {
	if size < 1 {
		return nil, fmt.Errorf("a part must have a positive size, not %d", size)
	}
	if err := g.budget.reserve(total / size); err != nil {
		return nil, err
	}
	for ; total > 0; total -= size {
		sizes = append(sizes, min(size, total))
	}
	return sizes, nil
}
