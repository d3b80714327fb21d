package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxExtent bounds kernels, strides and padding, so that their products cannot overflow.
const maxExtent = 1 << 28

// windows is where the kernel of a convolution or a pool lies on one channel.
type windows struct {
	tracks []track
	shape  []int   // of the result, without batch and channels
	taps   [][]tap // per position in the result; padding has no taps
}

// tap pairs a position in the kernel with the position in the input below it.
type tap struct{ kernel, input int }

// sliding is what differs between the operators that slide a kernel.
type sliding struct {
	ceil       bool // a last window may hang over the end
	crops      bool // SAME padding may be negative, as the specification of the pools has it
	transposed bool // the kernel slides over the result
}

// track is how a kernel moves along one axis.
type track struct {
	sliding
	size, kernel     int
	stride, dilation int
	before, after    int // padding
}

// slide reads the attributes that convolutions and pools share.
func (n *node) slide(x *tensor, kernel []int, how sliding) (w windows, err error) {
	rank := len(kernel)
	if rank == 0 || rank != len(x.shape)-2 || slices.Min(kernel) < 1 || slices.Max(kernel) > maxExtent {
		return w, fmt.Errorf("a kernel of shape %v does not fit an input of shape %v", kernel, x.shape)
	}
	steps, dilations := n.extents("strides", rank, 1), n.extents("dilations", rank, 1)
	pads := n.extents("pads", 2*rank, 0)
	mode := n.oneOf("auto_pad", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID")
	if mode != "NOTSET" && slices.Max(pads) > 0 {
		return w, errors.New("both auto_pad and pads are given; keep one")
	}
	for axis := range rank {
		w.tracks = append(w.tracks, track{
			sliding: how, size: x.shape[axis+2], kernel: kernel[axis],
			stride: steps[axis], dilation: dilations[axis], before: pads[axis], after: pads[rank+axis],
		})
	}
	if how.transposed {
		w.shape, err = n.spreadSizes(w.tracks, mode)
	} else {
		w.shape, err = n.windowCounts(w.tracks, mode)
	}
	if err != nil {
		return w, err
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
			if input, inside := w.below(position, k); inside {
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

func (t *track) span() int { return (t.kernel-1)*t.dilation + 1 }

// windowCounts works out the padding and returns the number of windows along each axis.
func (n *node) windowCounts(tracks []track, autoPad string) ([]int, error) {
	counts := make([]int, len(tracks))
	for axis := range tracks {
		t := &tracks[axis]
		if strings.HasPrefix(autoPad, "SAME") {
			counts[axis] = (t.size + t.stride - 1) / t.stride
			if !t.padSame(counts[axis], autoPad == "SAME_UPPER") {
				n.warn("runtimes differ on SAME padding with such a stride or dilation, " +
					"and the specification was followed; " +
					"export the model with explicit pads to be sure")
			}
			continue
		}
		ceil := t.ceil && autoPad != "VALID" // for which the specification's two formulas agree
		room := t.before + t.size + t.after - t.span()
		if ceil {
			room += t.stride - 1
		}
		if room < 0 {
			return nil, fmt.Errorf("a kernel that spans %d does not fit an axis of size %d (a symbolic axis "+
				"has size 1)",
				t.span(), t.size)
		}
		counts[axis] = room/t.stride + 1
		if ceil && room/t.stride*t.stride >= t.before+t.size { // the last would start in the padding
			counts[axis]--
		}
	}
	return counts, nil
}

// padSame pads for count windows, and reports whether onnxruntime is known to do the same. Where the windows
// leave places over, a pool skips half of them, rounded down, at the start, and a convolution skips none.
func (t *track) padSame(count int, upper bool) (agreed bool) {
	total := (count-1)*t.stride + t.span() - t.size
	switch {
	case total >= 0:
		t.share(total, upper)
		return t.dilation == 1 || t.kernel == 1 || !t.crops
	case t.crops:
		t.share(total, true)
		return (upper || total%2 != 0) && (t.dilation == 1 || t.kernel == 1)
	}
	return total > -3 || total == -3 && !upper
}

// share splits padding between the ends. If upper is set, an odd place goes behind.
func (t *track) share(total int, upper bool) {
	t.before, t.after = total/2, total-total/2
	if !upper {
		t.before, t.after = t.after, t.before
	}
}

// spreadSizes works out the padding of a transposed convolution, and returns the size of its result along each axis.
func (n *node) spreadSizes(tracks []track, autoPad string) ([]int, error) {
	extra, stated := n.extents("output_padding", len(tracks), 0), n.has("output_shape")
	sizes := n.extents("output_shape", len(tracks), 1)
	for axis := range tracks {
		t := &tracks[axis]
		if t.size > maxExtent {
			return nil, fmt.Errorf("an axis of size %d is past the limit of %d", t.size, maxExtent)
		}
		full := (t.size-1)*t.stride + t.span() + extra[axis]
		switch {
		case stated:
			t.share(max(full-sizes[axis], 0), autoPad == "SAME_UPPER")
		case strings.HasPrefix(autoPad, "SAME"):
			sizes[axis] = t.size * t.stride
			t.share(max(full-sizes[axis], 0), autoPad == "SAME_UPPER")
		default:
			sizes[axis] = full - t.before - t.after
		}
	}
	return sizes, nil
}

// below returns the position in the input under place k of the kernel, for a position in the result.
func (w windows) below(position, k int) (input int, inside bool) {
	step := 1
	for axis, t := range slices.Backward(w.tracks) {
		place, offset := position%w.shape[axis], k%t.kernel*t.dilation-t.before
		coordinate := place*t.stride + offset
		if t.transposed {
			if (place-offset)%t.stride != 0 {
				return 0, false
			}
			coordinate = (place - offset) / t.stride
		}
		if coordinate < 0 || coordinate >= t.size {
			return 0, false
		}
		input += coordinate * step
		step, position, k = step*t.size, position/w.shape[axis], k/t.kernel
	}
	return input, true
}

// padded returns how many places of the window at a position lie in the input or in its padding.
func (w windows) padded(position int) int {
	count := 1
	for axis, t := range slices.Backward(w.tracks) {
		room := t.before + t.size + t.after - position%w.shape[axis]*t.stride
		count *= min(t.kernel, (room+t.dilation-1)/t.dilation)
		position /= w.shape[axis]
	}
	return count
}
