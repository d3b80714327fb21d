package cells

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// maxHullDim is where the vertices of a cell begin to cost more than linear programs.
const maxHullDim = 8

// hull is a cell without lines, held as its generators (vertices and rays),
// each with the set of walls that it lies on: the double description.
type hull struct {
	n, stride int
	coords    []float64     // by coordinate, padded to a multiple of 4 with copies
	errs      []float64     // e of floats.go
	on        []uint64      // bit s: lies on slots[s]
	exact     []linear.Ints // empty, or per generator nil until needed
	slots     []wall
	used      uint64  // the slots that some generator lies on
	worst     float64 // at least every error
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, 2*n)
	}
	return s[:n]
}

// newHull returns room for n generators.
func (w *walker) newHull(n int, slots []wall) (h *hull) {
	last := len(w.spare) - 1
	if last >= 0 {
		h, w.spare = w.spare[last], w.spare[:last]
	} else {
		h = &hull{}
	}
	h.n, h.stride = n, (n+3)&^3
	h.coords, h.errs, h.on = resize(h.coords, w.dim*h.stride), resize(h.errs, n), resize(h.on, n)
	h.exact, h.slots = h.exact[:0], append(h.slots[:0], slots...)
	return h
}

func (h *hull) release(w *walker) { w.spare = append(w.spare, h) }

// seal completes a hull whose generators are filled in.
func (h *hull) seal() {
	used, worst := uint64(0), 0.0
	for i, e := range h.errs {
		used |= h.on[i]
		if e > worst {
			worst = e
		}
	}
	h.used, h.worst = used, worst
	for i := h.n; i < h.stride; i++ {
		for at := 0; at < len(h.coords); at += h.stride {
			h.coords[at+i] = h.coords[at]
		}
	}
}

// boxHull returns the domain, which is a bounded box.
func (w *walker) boxHull() *hull {
	d := w.dim - 1
	slots := make([]wall, 2*d)
	for i, r := range w.domain.Rows {
		slots[2*r.Terms[0].Var+(1-r.Terms[0].Coef.Sign())/2] = wall{int32(w.levels[1].first + i), none}
	}
	h := w.newHull(1<<d, slots)
	for i := range h.n {
		h.on[i] = 0
		h.errs[i] = interval.Rounding(0)
		h.coords[d*h.stride+i] = 1
		for k, side := range w.box {
			high := i >> k & 1
			h.coords[k*h.stride+i] = [2]rat.Rat{side.Lo, side.Hi}[high].Approx()
			h.on[i] |= 1 << (2*k + high)
		}
	}
	h.seal()
	return h
}

// hullOf returns the cell inside the walls, or nil if it has a line, no interior, or too many dimensions or walls.
// It starts from a cone of independent walls and cuts by the others.
func (w *walker) hullOf(walls []wall) shape {
	if w.dim-1 > maxHullDim || len(walls) < w.dim-1 {
		return nil
	}
	var independent linear.Echelon
	var slots, others []wall
	for _, p := range append([]wall{w.infinity()}, walls...) {
		if independent.Rank() < w.dim && independent.Add(w.exactly(p)) {
			slots = append(slots, p)
		} else {
			others = append(others, p)
		}
	}
	if len(slots) < w.dim {
		return nil
	}
	boxed := w.unitW // the cone has rays even if the cell has none
	w.unitW = false
	h := w.newHull(w.dim, slots)
	for i := range h.n {
		h.on[i] = (1<<w.dim - 1) &^ (1 << i)
	}
	h.used = 1<<w.dim - 1
	w.rebuildAll(h)
	for _, p := range others {
		var next *hull
		if h.used != math.MaxUint64 {
			next, _ = w.cut(h, w.table.load(&w.edge, p)).(*hull)
		}
		if next != h {
			h.release(w)
		}
		h = next
		if h == nil {
			break
		}
	}
	w.unitW = boxed
	if h == nil {
		return nil
	}
	if boxed {
		w.rebuildAll(h)
	}
	return h
}

// infinity returns the wall w >= 0, on which the rays lie.
func (w *walker) infinity() wall { return wall{int32(w.dim - 1), none} }

func (w *walker) rebuildAll(h *hull) {
	for i := range h.n {
		w.rebuild(h, i)
	}
	h.seal()
}

// rebuild returns generator i exactly, from the walls that it lies on, and renews its floats.
func (w *walker) rebuild(h *hull, i int) linear.Ints {
	if len(h.exact) == 0 {
		h.exact = resize(h.exact, h.n)
		clear(h.exact)
	}
	if h.exact[i] == nil {
		h.exact[i] = w.intersectWalls(h, i)
	}
	g, floats := h.exact[i], w.sum[:w.dim]
	g.Floats(floats)
	for k := 0; w.unitW && k < w.dim; k++ {
		floats[k] /= floats[w.dim-1]
	}
	h.set(i, floats, interval.Rounding(0))
	return g
}

// set replaces the floats of generator i.
func (h *hull) set(i int, coords []float64, e float64) {
	for k, x := range coords {
		h.coords[k*h.stride+i] = x
		for pad := h.n; i == 0 && pad < h.stride; pad++ {
			h.coords[k*h.stride+pad] = x
		}
	}
	h.errs[i], h.worst = e, max(h.worst, e)
}

// intersectWalls returns generator i as the kernel of the walls that it lies on.
func (w *walker) intersectWalls(h *hull, i int) linear.Ints {
	w.stats.Rebuilt++
	var e linear.Echelon
	for on := h.on[i]; on != 0 && e.Rank() < w.dim-1; on &= on - 1 {
		e.Add(w.exactly(h.slots[bits.TrailingZeros64(on)]))
	}
	g := e.Kernel(w.dim)[0]
	sign := linearops.Last(g).Sign()
	if sign == 0 { // a ray points to the inside of every wall that it is not on
		sign = g.Dot(w.exactly(h.slots[bits.TrailingZeros64(h.used&^h.on[i])])).Sign()
	}
	if sign < 0 {
		return g.Neg()
	}
	return g
}

// walls returns the facets: the slots whose generators have no other slot in common.
func (h *hull) walls(w *walker) (walls []wall, irredundant bool) {
	var common [64]uint64
	for s := range h.slots {
		common[s] = h.used
	}
	for _, on := range h.on {
		for rest := on; rest != 0; rest &= rest - 1 {
			common[bits.TrailingZeros64(rest)] &= on
		}
	}
	for s, p := range h.slots {
		if common[s] == 1<<s && p != w.infinity() {
			walls = append(walls, p)
		}
	}
	slices.SortFunc(walls, func(a, b wall) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.minus, b.minus))
	})
	return walls, true
}
