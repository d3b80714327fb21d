package onnx

import (
	"fmt"
	"slices"
)

// maxExtent bounds kernels, strides and padding, so that their products cannot overflow.
const maxExtent = 1 << 28

// windows is where the kernel of Conv or MaxPool lies on one channel.
type windows struct {
	shape []int   // of the result, without batch and channels
	taps  [][]tap // per position in the result; padding has no taps
}

// tap pairs a position in the kernel with the position in the input below it.
type tap struct{ kernel, input int }

// track is how a kernel moves along one axis.
type track struct {
	size, kernel     int
	stride, dilation int
	before, after    int // padding
}

// slide reads the attributes that Conv and MaxPool share. With ceil, a last
// window may hang over the end.
func (n *node) slide(x *tensor, kernel []int, ceil bool) (w windows, err error) {
	rank := len(kernel)
	if rank == 0 || rank != len(x.shape)-2 || slices.Min(kernel) < 1 || slices.Max(kernel) > maxExtent {
		return w, fmt.Errorf("a kernel of shape %v does not fit an input of shape %v", kernel, x.shape)
	}
	steps, dilations, pads := n.extents("strides", rank, 1), n.extents("dilations", rank, 1), n.extents("pads", 2*rank, 0)
	mode := n.text("auto_pad", "NOTSET")
	if mode != "NOTSET" && mode != "" && slices.Max(pads) > 0 {
		return w, fmt.Errorf("both auto_pad and pads are given; keep one")
	}
	tracks := make([]track, rank)
	for axis := range tracks {
		tracks[axis] = track{x.shape[axis+2], kernel[axis], steps[axis], dilations[axis], pads[axis], pads[rank+axis]}
		count, err := tracks[axis].count(mode, ceil)
		if err != nil {
			return w, err
		}
		w.shape = append(w.shape, count)
	}
	size, err := sizeOf(slices.Concat(w.shape, kernel))
	if err == nil {
		err = n.budget.reserve(size)
	}
	if err != nil {
		return w, err
	}
	w.taps = make([][]tap, product(w.shape))
	for position := range w.taps {
		for k := range product(kernel) {
			if input, inside := below(tracks, w.shape, position, k); inside {
				w.taps[position] = append(w.taps[position], tap{k, input})
			}
		}
	}
	return w, nil
}

// extents returns an attribute of count integers, each at least and by default least.
func (n *node) extents(name string, count, least int) []int {
	list := n.integers(name)
	if len(list) == count && slices.Min(list) >= least && slices.Max(list) <= maxExtent {
		return list
	}
	if len(list) > 0 {
		n.failf("the attribute %q must have %d values from %d to %d", name, count, least, maxExtent)
	}
	return slices.Repeat([]int{least}, count)
}

// count settles the padding and returns the number of windows.
func (t *track) count(autoPad string, ceil bool) (int, error) {
	span := (t.kernel-1)*t.dilation + 1
	switch autoPad {
	case "SAME_UPPER", "SAME_LOWER":
		count := (t.size + t.stride - 1) / t.stride
		padding := max((count-1)*t.stride+span-t.size, 0)
		if t.before = padding / 2; autoPad == "SAME_LOWER" {
			t.before = padding - padding/2
		}
		return count, nil
	case "VALID":
		ceil = false // the specification's two formulas agree here
	case "NOTSET", "":
	default:
		return 0, fmt.Errorf("auto_pad %q is not supported; use NOTSET, SAME_UPPER, SAME_LOWER or VALID", autoPad)
	}
	room := t.before + t.size + t.after - span
	if ceil {
		room += t.stride - 1
	}
	if room < 0 {
		return 0, fmt.Errorf("a kernel that spans %d does not fit an axis of size %d (a symbolic axis has size 1)", span, t.size)
	}
	last := room / t.stride
	if ceil && last*t.stride >= t.before+t.size { // it would start in the padding
		return last, nil
	}
	return last + 1, nil
}

// below returns the position in the input under place k of the kernel, for a position in the result.
func below(tracks []track, shape []int, position, k int) (input int, inside bool) {
	step := 1
	for axis, t := range slices.Backward(tracks) {
		coordinate := position%shape[axis]*t.stride + k%t.kernel*t.dilation - t.before
		if coordinate < 0 || coordinate >= t.size {
			return 0, false
		}
		input += coordinate * step
		step, position, k = step*t.size, position/shape[axis], k/t.kernel
	}
	return input, true
}
