package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// indicesOf returns the elements of t as places. They run through the given sizes in turn, and a negative one
// counts from the end.
func (g *graph) indicesOf(t *tensor, sizes ...int) ([]int, error) {
	indices, err := g.integersOf(t)
	if err != nil {
		return nil, fmt.Errorf("indices: %w", err)
	}
	for i, index := range indices {
		size := sizes[i%len(sizes)]
		if index < -size || index >= size {
			return nil, fmt.Errorf("the index %d lies outside an axis of size %d (a symbolic axis has size 1)",
				index, size)
		}
		indices[i] = modulo(index, size)
	}
	return indices, nil
}

func gather(n *node) (*tensor, error) {
	x := n.args[0]
	axis, err := axisIn(n.integer("axis", 0), len(x.shape))
	if err != nil {
		return nil, err
	}
	picked, err := n.gatherAlong(x, axis, n.args[1])
	if err != nil {
		return nil, err
	}
	return picked.reshaped(slices.Concat(x.shape[:axis], n.args[1].shape, x.shape[axis+1:]))
}

// gatherAlong keeps the places of an axis that indices names, as one axis.
func (g *graph) gatherAlong(x *tensor, axis int, indices *tensor) (*tensor, error) {
	places, err := g.indicesOf(indices, x.shape[axis])
	if err != nil {
		return nil, err
	}
	return g.pickAlong(x, axis, len(places), func(i int) int { return places[i] })
}

// compress keeps the places of an axis, or of all the elements, at which a constant mask is true.
func compress(n *node) (_ *tensor, err error) {
	x := n.args[0]
	if !n.has("axis") {
		x, _ = x.reshaped([]int{x.size}) // the size is the same
	}
	axis, err := axisIn(n.integer("axis", 0), len(x.shape))
	if err != nil {
		return nil, err
	}
	mask, err := n.integersOf(n.args[1])
	if err != nil {
		return nil, fmt.Errorf("indices: %w", err)
	}
	places := slices.DeleteFunc(upTo(len(mask)), func(i int) bool { return mask[i] == 0 })
	if len(places) > 0 && slices.Max(places) >= x.shape[axis] {
		return nil, fmt.Errorf("the mask is longer than an axis of size %d (a symbolic axis has size 1)", x.shape[axis])
	}
	return n.pickAlong(x, axis, len(places), func(i int) int { return places[i] })
}

// selection is positions in the first argument, in the shape that they are given.
type selection struct {
	shape    []int
	position func(i int) int
}

// selectElements reads indices that each stand for their own position, except along one axis.
func selectElements(n *node) (s selection, err error) {
	x, indices := n.args[0], n.args[1]
	axis, err := axisIn(n.integer("axis", 0), len(x.shape))
	if err != nil {
		return s, err
	}
	fits := len(indices.shape) == len(x.shape)
	for other := 0; fits && other < len(x.shape); other++ {
		fits = other == axis || indices.shape[other] <= x.shape[other]
	}
	if !fits {
		return s, fmt.Errorf("indices of shape %v do not fit a tensor of shape %v", indices.shape, x.shape)
	}
	places, err := n.indicesOf(indices, x.shape[axis])
	steps := strides(x.shape)
	others := resized(steps, axis, 0)
	return selection{indices.shape, func(i int) int {
		return locate(i, indices.shape, others) + places[i]*steps[axis]
	}}, err
}

// selectSlices reads indices whose last axis holds the coordinates of a slice, after the axes of a batch.
func selectSlices(n *node) (s selection, err error) {
	x, indices, batch := n.args[0], n.args[1], n.integer("batch_dims", 0)
	last := len(indices.shape) - 1
	if batch < 0 || batch > last || indices.shape[last] < 1 || indices.shape[last] > len(x.shape)-batch ||
		!slices.Equal(indices.shape[:batch], x.shape[:batch]) {
		return s, fmt.Errorf("indices of shape %v do not fit a tensor of shape %v", indices.shape, x.shape)
	}
	depth := indices.shape[last]
	indexed, inner := x.shape[batch:batch+depth], product(x.shape[batch+depth:])
	places, err := n.indicesOf(indices, indexed...)
	perSample := product(indices.shape[batch:last])
	return selection{slices.Concat(indices.shape[:last], x.shape[batch+depth:]), func(i int) int {
		start := i / inner / perSample
		for k, size := range indexed {
			start = start*size + places[i/inner*depth+k]
		}
		return start*inner + i%inner
	}}, err
}

// gathering returns the operator that reads a selection.
func gathering(selects func(*node) (selection, error)) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		s, err := selects(n)
		if err != nil {
			return nil, err
		}
		return n.rearrange(n.args[0], s.shape, s.position)
	}
}

// scattering returns the operator that overwrites a selection, as an assignment to a slice does.
func scattering(selects func(*node) (selection, error)) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x, updates, reduction := n.args[0], n.args[2], n.oneOf("reduction", "none", "add", "mul", "max", "min")
		s, err := selects(n)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(s.shape, updates.shape) {
			return nil, fmt.Errorf("the updates have shape %v, but the indices select %v", updates.shape, s.shape)
		}
		if err := n.budget.reserve(updates.size); err != nil {
			return nil, err
		}
		arrivals := map[int][]linear.Form{}
		for i := range updates.size {
			arrivals[s.position(i)] = append(arrivals[s.position(i)], updates.at(i))
		}
		reducers := map[string]reducer{"none": lastOf, "add": sumOf, "mul": productOf, "max": maxOf, "min": minOf}
		return n.build(x.shape, func(i int) (linear.Form, error) {
			return reducers[reduction](n, append([]linear.Form{x.at(i)}, arrivals[i]...))
		})
	}
}

func lastOf(_ *node, values []linear.Form) (linear.Form, error) { return values[len(values)-1], nil }
