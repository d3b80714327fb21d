package cells

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// This file decides on which sides of a plane a hull lies.

func (h *hull) sweep(w *walker, lv *level) { sweep(&w.table, lv, h, w.lo, w.hi) }

func (h *hull) sides(w *walker, p *plane) sides {
	w.values = resize(w.values, h.stride)
	least, most := dots(p.coefs, h, w.values)
	bound := p.err + float64(p.size*h.worst)
	switch {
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
		found |= side
		unsure = unsure || side == 0
	}
	if !unsure || found == both {
		return found
	}
	if !(max(most, -least) > bound) && isZero(w.exactly(p.wall)) {
		return 0
	}
	for i := 0; i < h.n && found != both; i++ {
		if h.filter(w, p, i) == 0 {
			found |= h.exactSide(w, p, i)
		}
	}
	return found
}

// filter returns the side of generator i by w.values, or 0 for unsure.
func (h *hull) filter(w *walker, p *plane, i int) sides {
	bound := p.err + float64(p.size*h.errs[i])
	switch {
	case w.values[i] > bound:
		return above
	case w.values[i] < -bound:
		return below
	}
	return 0
}

// exactSide returns the side of generator i, or 0 if it is on p, and renews its entry in w.values.
func (h *hull) exactSide(w *walker, p *plane, i int) sides {
	again := func() sides {
		w.values[i] = 0
		for k, c := range p.coefs {
			w.values[i] += float64(c * h.coords[k*h.stride+i])
		}
		return h.filter(w, p, i)
	}
	// A value within a few dozen errors of 0 is most likely a tie, which refining cannot decide.
	const likelyTie = 64
	if math.Abs(w.values[i]) > likelyTie*p.err && w.refine(h, i) {
		side := again()
		if side != 0 {
			return side
		}
	}
	w.stats.Exact++
	g := w.rebuild(h, i)
	side := again()
	if side != 0 {
		return side
	}
	return [3]sides{below, 0, above}[g.Dot(w.exactly(p.wall)).Sign()+1]
}

func (h *hull) upper(w *walker, p *plane) float64 {
	w.values = resize(w.values, h.stride)
	_, most := dots(p.coefs, h, w.values)
	bound := p.err + float64(p.size*h.worst)
	if w.unitW {
		return most + bound
	}
	most = math.Inf(-1)
	for i, v := range w.values[:h.n] {
		weight, e := h.coords[(w.dim-1)*h.stride+i], h.errs[i]
		v += bound
		switch {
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
