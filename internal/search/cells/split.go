package cells

import (
	"math"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// splitter is the scratch space of hull.split.
type splitter struct {
	groups [3][]int32 // generators by sides: on the plane, above, below
	edges  [][2]int32 // from a generator above to one below
	masks  []uint64
	lines  []line
}

func (h *hull) split(w *walker, p *plane, want sides) (up, down shape) {
	if h.used == math.MaxUint64 {
		walls, _ := h.walls(w)
		return w.systemOf(walls).split(w, p, want)
	}
	s := &w.splitter
	w.values = resize(w.values, h.stride)
	dots(p.coefs, h, w.values)
	for side := range s.groups {
		s.groups[side] = s.groups[side][:0]
	}
	for i := range h.n {
		side := h.filter(w, p, i)
		if side == 0 {
			side = h.exactSide(w, p, i)
		}
		s.groups[side] = append(s.groups[side], int32(i))
	}
	s.findEdges(h, w.dim-1)

	slot := bits.TrailingZeros64(^h.used)
	first := h.part(w, above, slot, p.wall)
	h.cross(w, p, first, slot)
	if want == both {
		second := h.part(w, below, slot, p.flipped())
		n := len(s.edges)
		for k := range w.dim {
			copy(second.coords[k*second.stride:], first.coords[k*first.stride:][:n])
		}
		copy(second.errs, first.errs[:n])
		copy(second.on, first.on[:n])
		second.seal()
		down = second
	}
	first.seal()
	return first, down
}

// part returns the hull on one side. Its first generators, the crossings of the edges, are still to be filled in.
func (h *hull) part(w *walker, side sides, slot int, p wall) *hull {
	s := &w.splitter
	strict, at := len(s.groups[side]), len(s.edges)
	kept := append(s.groups[side], s.groups[0]...) //nolint:gocritic // only borrows the room behind the group
	out := w.newHull(at+len(kept), h.slots)
	if slot == len(out.slots) {
		out.slots = append(out.slots, p)
	}
	out.slots[slot] = p
	for k := range w.dim {
		from, to := h.coords[k*h.stride:], out.coords[k*out.stride+at:][:len(kept)]
		for j, i := range kept {
			to[j] = from[i]
		}
	}
	errs, on := out.errs[at:][:len(kept)], out.on[at:][:len(kept)]
	for j, i := range kept {
		errs[j], on[j] = h.errs[i], h.on[i]
	}
	for j := strict; j < len(on); j++ {
		on[j] |= 1 << slot
	}
	if len(h.exact) > 0 {
		out.exact = resize(out.exact, out.n)
		clear(out.exact[:at])
		for j, i := range kept {
			out.exact[at+j] = h.exact[i]
		}
	}
	return out
}

// cross stores in out the points where the edges cross p.
//
// With A and B the magnitudes of p at the ends a and b, known within dA and dB,
// the crossing is a + t (b - a) for t = A / (A + B). The true t differs by at most
// dt = ((1-t) dA + t dB) / (A + B - dA - dB), so the point by at most
// (1-t) e_a + t e_b + dt (|b - a| + e_a + e_b), plus its own rounding.
func (h *hull) cross(w *walker, p *plane, out *hull, slot int) {
	out.used = h.used | 1<<slot
	for j, edge := range w.splitter.edges {
		a, b := int(edge[0]), int(edge[1])
		ea, eb := h.errs[a], h.errs[b]
		da, db := p.err+float64(p.size*ea), p.err+float64(p.size*eb)
		total := w.values[a] - w.values[b]
		t, length := w.values[a]/total, 0.0
		for from, to := 0, j; from < len(h.coords); from, to = from+h.stride, to+out.stride {
			x := h.coords[from+a]
			step := h.coords[from+b] - x
			out.coords[to] = x + float64(t*step)
			length += float64(step * step)
		}
		dt := (float64((1-t)*da) + float64(t*db)) / (total - da - db)
		moved := float64((1-t)*ea) + float64(t*eb) + float64(dt*(math.Sqrt(length)+ea+eb))
		e := float64(moved*inflation) + interval.Rounding(0)
		if !(t >= 0 && t <= 1 && total > 2*(da+db)) {
			e = math.Inf(1)
		} else if !w.unitW {
			e *= out.normalise(j)
		}
		out.errs[j] = e
		out.on[j] = h.on[a]&h.on[b] | 1<<slot
		if !(e < maxError) && !w.refine(out, j) {
			w.rebuild(out, j)
		}
	}
}

// normalise scales generator i by a power of two, so that its largest coordinate is near 1, and returns the factor.
func (h *hull) normalise(i int) float64 {
	size := 0.0
	for at := i; at < len(h.coords); at += h.stride {
		size = max(size, math.Abs(h.coords[at]))
	}
	if !(size < 0.5) {
		return 1
	}
	_, exp := math.Frexp(size + interval.Tiny)
	factor := math.Ldexp(1, -exp)
	for at := i; at < len(h.coords); at += h.stride {
		h.coords[at] *= factor
	}
	return factor
}

// findEdges lists the edges that cross the plane, in d dimensions. A simple
// generator, which lies on exactly d walls, has an edge to each generator that
// shares all of them but one. Two others have an edge unless a third generator
// lies on all the walls that they share.
func (s *splitter) findEdges(h *hull, d int) {
	s.edges = s.edges[:0]
	ups, downs := s.groups[above], s.groups[below]
	simple := true
	s.masks = resize(s.masks, len(downs))
	for j, b := range downs {
		s.masks[j] = h.on[b]
		simple = simple && bits.OnesCount64(h.on[b]) == d
	}
	// The table takes d look-ups for each generator, and one costs about as much as four pairs do.
	indexed := simple && len(ups)*len(downs) > 4*d*(len(ups)+len(downs))
	if indexed {
		s.index(downs, d)
	}
	for _, a := range ups {
		on := h.on[a]
		switch {
		case bits.OnesCount64(on) != d:
			for j, other := range s.masks {
				shared := on & other
				if bits.OnesCount64(shared) >= d-1 && (bits.OnesCount64(other) == d || h.onlyTwo(shared)) {
					s.edges = append(s.edges, [2]int32{a, downs[j]})
				}
			}
		case indexed:
			for rest := on; rest != 0; rest &= rest - 1 {
				l := s.line(on &^ (rest & -rest))
				if l.end != 0 {
					s.edges = append(s.edges, [2]int32{a, l.end - 1})
				}
			}
		default:
			for j, other := range s.masks {
				left := on &^ other
				if left&(left-1) == 0 {
					s.edges = append(s.edges, [2]int32{a, downs[j]})
				}
			}
		}
	}
}

// onlyTwo reports whether at most two generators lie on all of the walls.
func (h *hull) onlyTwo(walls uint64) bool {
	count := 0
	for _, on := range h.on {
		if on&walls == walls {
			count++
			if count > 2 {
				return false
			}
		}
	}
	return true
}

// line is an entry of a hash table from the walls of an edge to one of its ends, plus 1.
type line struct {
	walls uint64
	end   int32
}

// index enters the edges that leave the simple generators in s.masks.
func (s *splitter) index(generators []int32, d int) {
	s.lines = resize(s.lines, 2<<bits.Len(uint(d*len(generators))))
	clear(s.lines)
	for j, on := range s.masks {
		for rest := on; rest != 0; rest &= rest - 1 {
			walls := on &^ (rest & -rest)
			*s.line(walls) = line{walls, generators[j] + 1}
		}
	}
}

// line returns the entry for walls, or the empty one where it belongs.
func (s *splitter) line(walls uint64) *line {
	const goldenRatio = 0x9e3779b97f4a7c15 // Fibonacci hashing, which mixes into the top 28 bits
	for at := int(walls * goldenRatio >> 36); ; at++ {
		l := &s.lines[at&(len(s.lines)-1)]
		if l.end == 0 || l.walls == walls {
			return l
		}
	}
}
