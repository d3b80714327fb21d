package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

const (
	maxRank = 32
	maxSize = 1 << 56 // keeps arithmetic on positions from overflowing
)

// tensor is an array of affine forms in row-major order.
type tensor struct {
	shape   []int
	size    int
	at      func(position int) linear.Form
	element *element
	varies  bool // computed from the graph's inputs, even if only through zero weights

	notFinite error // names an element that is infinite or NaN
	support   []int // of a sparse constant, the ascending positions outside which it is 0

	isSequence bool // it has no elements, and stands for the list of items
	items      []*tensor
}

// sizeOf returns the number of elements in a shape.
func sizeOf(shape []int) (int, error) {
	if len(shape) > maxRank {
		return 0, fmt.Errorf("a tensor has %d axes, past the limit of %d", len(shape), maxRank)
	}
	bound := 1 // counts empty axes as 1, so that every part of the shape is safe too
	for _, dim := range shape {
		if dim < 0 || dim > maxSize/bound {
			return 0, fmt.Errorf("the shape %v is negative or past the limit on sizes; export the model again", shape)
		}
		bound *= max(dim, 1)
	}
	return product(shape), nil
}

func product(dims []int) int {
	p := 1
	for _, dim := range dims {
		p *= dim
	}
	return p
}

// build returns the tensor with the given elements, which it asks for in order.
func (g *graph) build(shape []int, element func(position int) (linear.Form, error)) (*tensor, error) {
	size, err := sizeOf(shape)
	if err == nil {
		err = g.budget.reserve(size)
	}
	if err != nil {
		return nil, err
	}
	forms := make([]linear.Form, size)
	t := &tensor{shape: shape, size: size, at: func(i int) linear.Form { return forms[i] }}
	for i := range forms {
		if forms[i], err = element(i); err != nil {
			return nil, err
		}
		if err = g.keep(forms[i]); err != nil {
			return nil, err
		}
		if !isFinite(forms[i]) && t.notFinite == nil {
			t.notFinite = errNotFinite(i, toFloat(forms[i]))
		}
	}
	return t, nil
}

// keep accounts for a form, and for the gates that were added for it.
func (g *graph) keep(f linear.Form) error {
	for ; g.paidGates < len(g.circuit.Gates); g.paidGates++ {
		for _, arg := range g.circuit.Gates[g.paidGates].Args {
			if err := g.budget.keep(arg); err != nil {
				return err
			}
		}
	}
	return g.budget.keep(f)
}

// reshaped returns the elements of t in another shape.
func (t *tensor) reshaped(shape []int) (*tensor, error) {
	size, err := sizeOf(shape)
	if err == nil && size != t.size {
		err = fmt.Errorf("a tensor of shape %v does not fit the shape %v (a symbolic axis has size 1)", t.shape, shape)
	}
	view := *t
	view.shape = shape
	return &view, err
}

// strides returns the distance between neighbours along each axis.
func strides(shape []int) []int {
	steps := make([]int, len(shape))
	for axis := range shape {
		steps[axis] = product(shape[axis+1:])
	}
	return steps
}

// locate turns a position in shape into a sum of steps, one per unit along each axis.
func locate(position int, shape, steps []int) (offset int) {
	for axis, dim := range slices.Backward(shape) {
		offset += position % dim * steps[axis]
		position /= dim
	}
	return offset
}

// broadcast returns the shape that all of shapes stretch to, as in numpy.
func broadcast(shapes ...[]int) ([]int, error) {
	var common []int
	for _, shape := range shapes {
		common = append(ones(len(shape)-len(common)), common...)
		tail := common[len(common)-len(shape):]
		for axis, dim := range shape {
			if tail[axis] == 1 {
				tail[axis] = dim
			} else if dim != 1 && dim != tail[axis] {
				return nil, fmt.Errorf("the shapes %v and %v do not match (a symbolic axis has size 1)", common, shape)
			}
		}
	}
	return common, nil
}

// resized returns a shape with another size along one axis.
func resized(shape []int, axis, size int) []int {
	shape = slices.Clone(shape)
	shape[axis] = size
	return shape
}

// upTo returns 0, 1, ..., count-1.
func upTo(count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = i
	}
	return list
}

func ones(count int) []int { return slices.Repeat([]int{1}, max(count, 0)) }

// stretched returns the strides of shape once it is broadcast to the given rank.
func stretched(shape []int, rank int) []int {
	steps := strides(shape)
	for axis, dim := range shape {
		if dim == 1 {
			steps[axis] = 0
		}
	}
	return append(make([]int, rank-len(shape)), steps...)
}

// fits refuses a tensor that does not broadcast to exactly the given shape.
func (t *tensor) fits(shape []int) error {
	if common, err := broadcast(shape, t.shape); err != nil || !slices.Equal(common, shape) {
		return fmt.Errorf("a tensor of shape %v does not stretch to the shape %v (a symbolic axis has size 1)",
			t.shape, shape)
	}
	return nil
}

// alongAxis returns t with axes of size 1 added behind, so that in a tensor of
// the given rank it lines up from that axis on.
func (t *tensor) alongAxis(axis, rank int) (*tensor, error) {
	if axis < 0 || axis > rank-len(t.shape) {
		return nil, fmt.Errorf("a tensor of shape %v does not fit from axis %d of a tensor with %d axes",
			t.shape, axis, rank)
	}
	return t.reshaped(slices.Concat(t.shape, ones(rank-axis-len(t.shape))))
}

// zip applies f to corresponding elements of args, which are broadcast together.
func (g *graph) zip(f func(x []linear.Form) (linear.Form, error), args ...*tensor) (*tensor, error) {
	shapes, steps := make([][]int, len(args)), make([][]int, len(args))
	for j, t := range args {
		shapes[j] = t.shape
	}
	shape, err := broadcast(shapes...)
	if err != nil {
		return nil, err
	}
	for j, t := range args {
		steps[j] = stretched(t.shape, len(shape))
	}
	x := make([]linear.Form, len(args))
	return g.build(shape, func(i int) (linear.Form, error) {
		cost := 0
		for j, t := range args {
			x[j] = t.at(locate(i, shape, steps[j]))
			cost += 1 + len(x[j].Terms)
		}
		if err := g.budget.work(cost); err != nil {
			return linear.Form{}, err
		}
		return f(x)
	})
}

// integersOf returns the elements of a constant tensor of whole numbers.
func (g *graph) integersOf(t *tensor) ([]int, error) {
	if err := g.budget.reserve(t.size); err != nil {
		return nil, err
	}
	list := make([]int, t.size)
	for i := range list {
		f := t.at(i)
		if !ratops.IsInt(f.Const) || !f.IsConstant() {
			return nil, errors.New("these must be whole numbers that do not depend on the inputs")
		}
		x, fits := f.Const.Int64()
		if !fits { // a huge index means the far end
			x = int64(f.Const.Sign()) * math.MaxInt64
		}
		list[i] = int(x)
	}
	return list, nil
}

// axisIn returns an axis, which counts from the back if it is negative.
func axisIn(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, fmt.Errorf("there is no axis %d in a tensor with %d axes", axis, rank)
	}
	return (axis + rank) % rank, nil
}

// axesIn applies axisIn to a list of distinct axes.
func axesIn(axes []int, rank int) (list []int, err error) {
	for _, axis := range axes {
		if axis, err = axisIn(axis, rank); err != nil {
			return nil, err
		}
		if slices.Contains(list, axis) {
			return nil, fmt.Errorf("axis %d is listed twice", axis)
		}
		list = append(list, axis)
	}
	return list, nil
}
