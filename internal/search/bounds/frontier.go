package bounds

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// frontier is the boxes that wait.
type frontier struct {
	boxes  []*box
	inputs int
	// widest is nil, or the ranges of all nodes on the whole domain. A box then
	// waits with only the signs of its neurons, in a tenth of the memory.
	widest []interval.Float
}

func (f *frontier) add(boxes ...*box) {
	for _, b := range boxes {
		if f.widest != nil && b.signs == nil {
			f.pack(b)
		}
	}
	f.boxes = append(f.boxes, boxes...)
}

func (f *frontier) pack(b *box) {
	b.signs = make([]int8, len(b.Ranges))
	for v, r := range b.Ranges {
		if r.Hi <= 0 {
			b.signs[v] = -1
		} else if r.Lo >= 0 {
			b.signs[v] = 1
		}
	}
	b.Ranges = slices.Clone(b.Ranges[:f.inputs])
}

// open returns a copy of a box that waited, to work on.
func (f *frontier) open(waiting *box) *box {
	b := *waiting
	b.Ranges, b.Live, b.signs = slices.Clone(b.Ranges), slices.Clone(b.Live), nil
	for v := f.inputs; v < len(waiting.signs); v++ {
		r := f.widest[v]
		switch waiting.signs[v] {
		case -1:
			r.Hi = min(r.Hi, 0)
		case 1:
			r.Lo = max(r.Lo, 0)
		}
		b.Ranges = append(b.Ranges, r)
	}
	return &b
}

// crowded reports whether the boxes take so much memory that the search must go depth first.
func (f *frontier) crowded() bool {
	const most = 1 << 28 // bytes
	if len(f.boxes) == 0 {
		return false
	}
	each := 256 + 16*len(f.boxes[0].Ranges) + len(f.boxes[0].signs)
	return len(f.boxes)*each > most
}

// take removes n boxes: those with the highest bounds or, to keep the frontier from growing, the deepest.
func (f *frontier) take(n int, deepest bool) []*box {
	slices.SortStableFunc(f.boxes, func(a, b *box) int {
		if deepest {
			return cmp.Compare(a.depth, b.depth)
		}
		return cmp.Compare(a.high, b.high)
	})
	rest := max(len(f.boxes)-n, 0)
	taken := slices.Clone(f.boxes[rest:])
	slices.Reverse(taken)
	f.boxes = slices.Delete(f.boxes, rest, len(f.boxes))
	return taken
}

// putBack undoes take, for the last of the boxes that it returned.
func (f *frontier) putBack(taken []*box) {
	for _, b := range slices.Backward(taken) {
		f.boxes = append(f.boxes, b)
	}
}
