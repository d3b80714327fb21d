package cells

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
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
	if last := len(w.spare) - 1; last >= 0 {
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
		if used |= h.on[i]; e > worst {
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
		h.on[i], h.errs[i], h.coords[d*h.stride+i] = 0, interval.Rounding(0), 1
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
	boxed := w.unitW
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
		if h = next; h == nil {
			break
		}
	}
	if w.unitW = boxed; h == nil {
		return nil
	}
	if boxed {
		w.rebuildAll(h)
	}
	return h
}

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
		h.exact[i] = w.meet(h, i)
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

func (w *walker) meet(h *hull, i int) linear.Ints {
	w.stats.Rebuilt++
	var e linear.Echelon
	for on := h.on[i]; on != 0 && e.Rank() < w.dim-1; on &= on - 1 {
		e.Add(w.exactly(h.slots[bits.TrailingZeros64(on)]))
	}
	g := e.Kernel(w.dim)[0]
	sign := g.Last().Sign()
	if sign == 0 { // a ray points to the inside of every wall that it is not on
		sign = g.Dot(w.exactly(h.slots[bits.TrailingZeros64(h.used&^h.on[i])])).Sign()
	}
	if sign < 0 {
		return g.Neg()
	}
	return g
}

func (h *hull) sweep(w *walker, lv *level) { sweep(&w.table, lv, h, w.lo, w.hi) }

func (h *hull) sides(w *walker, p *plane) sides {
	w.values = resize(w.values, h.stride)
	least, most := dots(p.coefs, h, w.values)
	switch bound := p.err + p.size*h.worst; {
	case least > bound:
		return above
	case most < -bound:
		return below
	case least < -bound && most > bound:
		return both
	}
	var found sides
	unsure := false
	for i := range h.n {
		side := h.filter(w, p, i)
		found, unsure = found|side, unsure || side == 0
	}
	if !unsure || found == both {
		return found
	}
	if !(max(most, -least) > p.err+p.size*h.worst) && isZero(w.exactly(p.wall)) {
		return 0
	}
	for i := 0; i < h.n && found != both; i++ {
		if h.filter(w, p, i) == 0 {
			found |= h.settle(w, p, i)
		}
	}
	return found
}

// filter returns the side of generator i by w.values, or 0 for unsure.
func (h *hull) filter(w *walker, p *plane, i int) sides {
	switch bound := p.err + p.size*h.errs[i]; {
	case w.values[i] > bound:
		return above
	case w.values[i] < -bound:
		return below
	}
	return 0
}

// settle returns the side of generator i, or 0 if it is on p, and renews its entry in w.values.
func (h *hull) settle(w *walker, p *plane, i int) sides {
	again := func() sides {
		w.values[i] = 0
		for k, c := range p.coefs {
			w.values[i] += c * h.coords[k*h.stride+i]
		}
		return h.filter(w, p, i)
	}
	if math.Abs(w.values[i]) > 64*p.err && w.polish(h, i) { // a value within rounding of 0 is most likely a tie
		if side := again(); side != 0 {
			return side
		}
	}
	w.stats.Exact++
	g := w.rebuild(h, i)
	if side := again(); side != 0 {
		return side
	}
	return [3]sides{below, 0, above}[g.Dot(w.exactly(p.wall)).Sign()+1]
}

func (h *hull) upper(w *walker, p *plane) float64 {
	w.values = resize(w.values, h.stride)
	_, most := dots(p.coefs, h, w.values)
	bound := p.err + p.size*h.worst
	if w.unitW {
		return most + bound
	}
	most = math.Inf(-1)
	for i, v := range w.values[:h.n] {
		weight, e := h.coords[(w.dim-1)*h.stride+i], h.errs[i]
		switch v += bound; {
		case h.atInfinity(w, i) && v < 0:
		case !(weight > 2*e):
			return math.Inf(1)
		case v < 0:
			most = max(most, interval.Up(v/(weight+e)))
		default:
			most = max(most, interval.Up(v/(weight-e)))
		}
	}
	return most
}

func (h *hull) atInfinity(w *walker, i int) bool {
	return h.on[i]&1 != 0 && h.slots[0] == w.infinity()
}

// walls returns the facets: the slots whose generators have no other slot in common.
func (h *hull) walls(w *walker) (walls []wall, tight bool) {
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
	slices.SortFunc(walls, func(a, b wall) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.minus, b.minus)) })
	return walls, true
}
