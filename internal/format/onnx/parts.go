package onnx

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

func concat(n *node) (*tensor, error) {
	if n.opset >= 4 && !n.has("axis") {
		return nil, errors.New(`the attribute "axis" is missing; export the model again`)
	}
	return n.join(n.args, n.integer("axis", 1))
}

var errNoParts = errors.New("there are no tensors to join; export the model again")

// join puts tensors end to end along an axis.
func (g *graph) join(parts []*tensor, axis int) (*tensor, error) {
	if len(parts) == 0 {
		return nil, errNoParts
	}
	first := parts[0].shape
	axis, err := axisIn(axis, len(first))
	if err != nil {
		return nil, err
	}
	starts := []int{0} // of each part along the axis, and the end
	for i, t := range parts {
		if len(t.shape) != len(first) || !slices.Equal(t.shape[:axis], first[:axis]) ||
			!slices.Equal(t.shape[axis+1:], first[axis+1:]) {
			return nil, fmt.Errorf("the shapes %v and %v cannot be joined along axis %d (a symbolic axis has size 1)",
				first, t.shape, axis)
		}
		starts = append(starts, min(starts[i]+t.shape[axis], maxSize+1))
	}
	shape, inner := resized(first, axis, starts[len(parts)]), product(first[axis+1:])
	result, err := g.build(shape, func(i int) (linear.Form, error) {
		outer, index := i/inner/shape[axis], i/inner%shape[axis]
		j := sort.SearchInts(starts, index+1) - 1
		return parts[j].at((outer*parts[j].shape[axis]+index-starts[j])*inner + i%inner), nil
	})
	if err == nil {
		result.element, result.varies = commonElement(parts), anyVaries(parts)
	}
	return result, err
}

// stack joins tensors along a new axis.
func (g *graph) stack(parts []*tensor, axis int) (*tensor, error) {
	views := make([]*tensor, len(parts))
	for i, t := range parts {
		place, err := axisIn(axis, len(t.shape)+1)
		if err != nil {
			return nil, err
		}
		if views[i], err = t.reshaped(slices.Insert(slices.Clone(t.shape), place, 1)); err != nil {
			return nil, err
		}
	}
	return g.join(views, axis)
}

// pickAlong returns x with length places along an axis, which come from the places that from names.
func (g *graph) pickAlong(x *tensor, axis, length int, from func(place int) int) (*tensor, error) {
	inner := product(x.shape[axis+1:])
	return g.rearrange(x, resized(x.shape, axis, length), func(i int) int {
		return (i/inner/length*x.shape[axis]+from(i/inner%length))*inner + i%inner
	})
}

// cut returns the parts of x that have the given sizes along an axis.
func (g *graph) cut(x *tensor, axis int, sizes []int) (parts []*tensor, err error) {
	misfit := fmt.Errorf("the sizes of the parts do not add up to %d, "+
		"the size of the axis (a symbolic axis has size 1)",
		x.shape[axis])
	start := 0
	for _, size := range sizes {
		if size < 0 || size > x.shape[axis]-start {
			return nil, misfit
		}
		part, err := g.pickAlong(x, axis, size, func(place int) int { return start + place })
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
		start += size
	}
	if start != x.shape[axis] {
		return nil, misfit
	}
	return parts, nil
}

// splitOperator cuts by the sizes given, or else evenly. Since opset 18 the last even part may be smaller.
func splitOperator(n *node) (*tensor, error) {
	x, sizes, count := n.args[0], n.list("split", 1), len(n.source.Output)
	axis, err := axisIn(n.integer("axis", 0), len(x.shape))
	if err != nil {
		return nil, err
	}
	if count == 0 || n.integer("num_outputs", count) != count || len(sizes) > 0 && len(sizes) != count {
		return nil, fmt.Errorf("the number of parts is not that of the %d results; export the model again", count)
	}
	if len(sizes) == 0 {
		total := x.shape[axis]
		sizes = slices.Repeat([]int{(total + count - 1) / count}, count)
		if n.opset >= 18 {
			sizes[count-1] = total - (count-1)*sizes[0]
		}
	}
	return n.several(n.cut(x, axis, sizes))
}

// expand broadcasts both ways: an axis of size 1 in the given shape keeps its own size.
func expand(n *node) (*tensor, error) {
	x := n.args[0]
	shape, err := broadcast(x.shape, n.list("shape", 1))
	if err != nil {
		return nil, err
	}
	steps := stretched(x.shape, len(shape))
	return n.rearrange(x, shape, func(i int) int { return locate(i, shape, steps) })
}

// tile takes a count for each axis or, before opset 6, one count and its axis.
func tile(n *node) (_ *tensor, err error) {
	x, counts := n.args[0], n.list("repeats", 1)
	if n.opset < 6 && n.args[2] != nil && len(counts) == 1 {
		axis, err := axisIn(n.single(n.args[2], "axis"), len(x.shape))
		if err != nil {
			return nil, err
		}
		counts = resized(ones(len(x.shape)), axis, counts[0])
	}
	if len(counts) != len(x.shape) {
		return nil, fmt.Errorf("there are %d repeats for a tensor of shape %v", len(counts), x.shape)
	}
	for axis, count := range counts {
		size := x.shape[axis]
		if _, err := sizeOf([]int{size, count}); err != nil {
			return nil, err
		}
		if count == 1 {
			continue
		}
		if x, err = n.pickAlong(x, axis, size*count, func(place int) int { return place % size }); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// depthToSpace moves channels into blocks of an image. PyTorch's PixelShuffle has the mode CRD.
func depthToSpace(n *node) (*tensor, error) {
	x, block, mode := n.args[0], n.integer("blocksize", 0), n.oneOf("mode", "DCR", "CRD")
	if len(x.shape) != 4 || block < 1 || block > maxExtent || x.shape[1]%(block*block) != 0 {
		return nil, fmt.Errorf("blocks of %d do not fit the channels of the shape %v", block, x.shape)
	}
	batch, channels, height, width := x.shape[0], x.shape[1]/block/block, x.shape[2], x.shape[3]
	apart, order := []int{batch, block, block, channels, height, width}, []int{0, 3, 4, 1, 5, 2}
	if mode == "CRD" {
		apart, order = []int{batch, channels, block, block, height, width}, []int{0, 1, 4, 2, 5, 3}
	}
	return n.shuffle(x, apart, order, []int{batch, channels, height * block, width * block})
}

func spaceToDepth(n *node) (*tensor, error) {
	x, block := n.args[0], n.integer("blocksize", 0)
	if len(x.shape) != 4 || block < 1 || block > maxExtent || x.shape[2]%block != 0 || x.shape[3]%block != 0 {
		return nil, fmt.Errorf("blocks of %d do not fit an image of the shape %v", block, x.shape)
	}
	batch, channels, height, width := x.shape[0], x.shape[1], x.shape[2]/block, x.shape[3]/block
	apart := []int{batch, channels, height, block, width, block}
	return n.shuffle(x, apart, []int{0, 3, 5, 1, 2, 4}, []int{batch, channels * block * block, height, width})
}

// shuffle reshapes x to apart, puts those axes in order, and reshapes the result.
func (g *graph) shuffle(x *tensor, apart, order, shape []int) (_ *tensor, err error) {
	if x, err = x.reshaped(apart); err != nil {
		return nil, err
	}
	if x, err = g.permute(x, order); err != nil {
		return nil, err
	}
	return x.reshaped(shape)
}
