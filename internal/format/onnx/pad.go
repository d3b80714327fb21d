package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// pad adds places before and behind each axis. A negative number removes places, before any are added.
func pad(n *node) (*tensor, error) {
	x, mode := n.args[0], n.oneOf("mode", "constant", "reflect", "edge", "wrap")
	name := "pads"
	if n.opset < 2 {
		name = "paddings"
	}
	pads := n.list(name, 1)
	axes, err := axesIn(n.list("axes", 3), len(x.shape))
	if err != nil {
		return nil, err
	}
	if n.args[3] == nil {
		axes = upTo(len(x.shape))
	}
	if len(pads) != 2*len(axes) {
		return nil, fmt.Errorf("there are %d pads, but %d axes need two each", len(pads), len(axes))
	}
	filling := fromFloat(n.float("value", 0))
	if given := n.args[2]; given != nil && given.size > 1 {
		return nil, fmt.Errorf("the value to pad with has shape %v, but must be one number", given.shape)
	} else if given != nil && given.size == 1 {
		filling = given.at(0)
	}
	n.resultType = x.element
	shape, margins := slices.Clone(x.shape), make([]margin, len(x.shape))
	for axis, size := range x.shape {
		margins[axis].kept = size
	}
	for i, axis := range axes {
		before, after := pads[i], pads[len(axes)+i]
		if min(before, after) < -maxSize || max(before, after) > maxSize {
			return nil, fmt.Errorf("the pads %d and %d are past the limit on sizes; export the model again",
				before, after)
		}
		m := margin{added: max(before, 0), removed: max(-before, 0)}
		m.kept = x.shape[axis] - m.removed + min(after, 0)
		shape[axis] += before + after
		if m.kept < 1 && mode != "constant" && shape[axis] > 0 {
			return nil, fmt.Errorf("axis %d has no values left for the mode %s to repeat", axis, mode)
		}
		margins[axis] = m
	}
	steps := strides(x.shape)
	return n.build(shape, func(i int) (linear.Form, error) {
		position := 0
		for axis, m := range slices.Backward(margins) {
			place, inside := m.source(i%shape[axis], mode)
			if !inside {
				return filling, nil
			}
			position += place * steps[axis]
			i /= shape[axis]
		}
		return x.at(position), nil
	})
}

// margin is how Pad changes the start of one axis, and how many of its places remain.
type margin struct{ added, removed, kept int }

// source returns the place that a place of the padded axis shows, if any.
func (m margin) source(place int, mode string) (from int, inside bool) {
	place -= m.added
	switch {
	case place >= 0 && place < m.kept:
	case mode == "constant":
		return 0, false
	case mode == "edge" || m.kept == 1:
		place = min(max(place, 0), m.kept-1)
	case mode == "wrap":
		place = modulo(place, m.kept)
	default:
		period := 2 * (m.kept - 1) // a reflection does not repeat the ends
		place = min(modulo(place, period), modulo(-place, period))
	}
	return m.removed + place, true
}

// modulo returns the remainder that is not negative.
func modulo(x, period int) int { return (x%period + period) % period }

// trilu keeps the upper or lower triangle of each matrix, from diagonal k on.
func trilu(n *node) (*tensor, error) {
	x, upper, k := n.args[0], n.integer("upper", 1) != 0, 0
	if n.args[1] != nil {
		k = n.single(n.args[1], "k")
	}
	if len(x.shape) < 2 {
		return nil, fmt.Errorf("a tensor of shape %v holds no matrix", x.shape)
	}
	rows, columns := x.shape[len(x.shape)-2], x.shape[len(x.shape)-1]
	return n.build(x.shape, func(i int) (linear.Form, error) {
		diagonal := i%columns - i/columns%rows
		if diagonal == k || diagonal > k == upper {
			return x.at(i), nil
		}
		return linear.Form{}, nil
	})
}
