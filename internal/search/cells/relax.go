package cells

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// relaxation bounds the outputs on a cell of a boxed frame whose gates are not all decided.
//
// Each open gate is replaced by a blend of two of its rows plus something in
// [0, gap], times its sense. Going forward, that something joins the error of the
// gate's law, which gives ranges for the next level. Going backward from one
// output, the gaps are weighed with their signs, which is tighter.
type relaxation struct {
	w          *walker
	blends     []blend   // by gate
	weights    []float64 // by row: its weight in the output being bounded
	gateWeight []float64
	magnitudes []float64
	total      plane
}

// blend says that a gate is (1 - share) below + share above + sense * [0, gap].
type blend struct {
	below, above int32
	share, gap   float64
	hinge        bool // the gap's lower end holds for every share in [0, 1]
}

func newRelaxation(w *walker, magnitudes []float64) *relaxation {
	return &relaxation{
		w: w, blends: make([]blend, len(w.gates)), magnitudes: magnitudes,
		weights: make([]float64, len(w.rows)), gateWeight: make([]float64, len(w.pick)),
		total: plane{coefs: make([]float64, w.dim)},
	}
}

// magnitudes bounds, for each row, the sum of the magnitudes of its terms anywhere in the box.
func (x *Complex) magnitudes() []float64 {
	rows := make([]float64, len(x.rows))
	for r, from := range x.rows {
		for i, t := range from.terms {
			size := 1.0
			if t.Var >= x.dim {
				g := x.gates[t.Var-x.dim]
				size = slices.Max(rows[g.first:g.end])
			}
			rows[r] += float64(math.Abs(from.weights[i]) * size * inflation)
		}
	}
	return rows
}

// bound returns an upper bound of all outputs on s, at level l, perhaps NaN. Unless
// it is told to be thorough, it gives up once that cannot be below the threshold.
func (x *relaxation) bound(s shape, l int, pending []int32, threshold float64, thorough bool) float64 {
	w, last := x.w, len(x.w.levels)-1
	s.sweep(w, &w.levels[l])
	x.relaxGates(s, pending, w.levels[l].choices)
	for next := l + 1; next <= last; next++ {
		w.compute(next)
		s.sweep(w, &w.levels[next])
		x.relaxGates(s, w.levels[next].hinges, w.levels[next].choices)
	}
	most := math.Inf(-1)
	for r := w.outputs().first; r < w.outputs().end; r++ {
		bound := w.hi[r]
		if !(bound < threshold) {
			back := x.backward(s, l, r)
			if back < bound {
				bound = back
			}
		}
		most = max(most, bound)
		if !thorough && !(most < threshold) {
			return math.Inf(1)
		}
	}
	return most
}

// relaxGates gives each gate a row: the right one if its range decides it, else a spare row with its blend.
func (x *relaxation) relaxGates(s shape, hinges, choices []int32) {
	w := x.w
	for _, i := range hinges {
		g := &w.gates[i]
		switch {
		case w.lo[g.test] >= 0:
			w.pick[w.dim+int(i)] = g.above
		case w.hi[g.test] <= 0:
			w.pick[w.dim+int(i)] = g.below
		default:
			share, gap := interval.Float{Lo: w.lo[g.test], Hi: w.hi[g.test]}.Chord()
			x.blendRow(i, blend{g.below, g.above, share, gap, true})
		}
	}
	for _, i := range choices {
		g := &w.gates[i]
		best, gap := g.first, 0.0
		for r := g.first; r < g.end; r++ {
			if g.sense*(w.lo[r]+w.hi[r]) > g.sense*(w.lo[best]+w.hi[best]) {
				best = r
			}
		}
		for r := g.first; r < g.end; r++ {
			lead := wall{r, best}
			if g.sense < 0 {
				lead = lead.flipped()
			}
			if r != best {
				gap = max(gap, s.upper(w, w.table.load(&w.plane, lead)))
			}
		}
		x.blendRow(i, blend{none, best, 1, gap, false})
	}
}

// blendRow gives gate i its spare row, with the middle of the blend as its law and half the gap in its error.
func (x *relaxation) blendRow(i int32, b blend) {
	w, t := x.w, &x.w.table
	spare := len(w.rows) + int(i)
	x.blends[i] = b
	w.pick[w.dim+int(i)] = int32(spare)
	for at := 0; at <= t.dim*t.stride; at += t.stride {
		value := float64(b.share * t.cells[at+int(b.above)])
		if b.below != none {
			value += float64((1 - b.share) * t.cells[at+int(b.below)])
		}
		t.cells[at+spare] = value
	}
	t.cells[(t.dim-1)*t.stride+spare] += float64(w.gates[i].sense * b.gap / 2)
	t.cells[t.dim*t.stride+spare] += float64(b.gap / 2)
	finishGo(t, spare, 1, w.rounding)
}

// backward bounds row out by pushing its weights back to level l, where laws are known.
func (x *relaxation) backward(s shape, l, out int) float64 {
	w := x.w
	clear(x.weights)
	clear(x.gateWeight)
	x.weights[out] = 1
	gaps, mass := 0.0, 0.0 // mass bounds the magnitudes that were rounded
	for at := len(w.levels) - 1; at >= 0; at-- {
		lv := &w.levels[at]
		for _, gates := range [2][]int32{lv.hinges, lv.choices} {
			for _, i := range gates {
				gaps += x.passWeight(i)
			}
		}
		for r := lv.first; r < lv.end; r++ {
			c := x.weights[r]
			if c == 0 {
				continue
			}
			mass += float64(math.Abs(c) * x.magnitudes[r])
			for k := 0; at > l && k < len(w.rows[r].terms); k++ {
				x.gateWeight[w.rows[r].terms[k].Var] += float64(c * w.rows[r].weights[k])
			}
		}
	}
	copy(x.weights, x.gateWeight[:w.dim])
	p := &x.total
	clear(p.coefs)
	p.err, p.size = 0, 0
	for r, c := range x.weights[:w.levels[l].end] {
		if c != 0 {
			for k := range p.coefs {
				p.coefs[k] += float64(c * w.table.cells[k*w.table.stride+r])
			}
			p.err += float64(math.Abs(c) * w.table.err(int32(r)))
			p.size += float64(math.Abs(c) * w.table.size(int32(r)))
		}
	}
	rounding := interval.Rounding(len(w.rows))
	p.err = float64((p.err+float64((mass+p.size+gaps)*rounding))*inflation) + interval.Tiny
	return s.upper(w, p) + gaps
}

// passWeight passes the weight of gate i to its rows, and returns what its gap may add.
func (x *relaxation) passWeight(i int32) (gap float64) {
	w := x.w
	c, picked := x.gateWeight[w.dim+int(i)], w.pick[w.dim+int(i)]
	if c == 0 || picked == none {
		return 0
	}
	if int(picked) < len(w.rows) {
		x.weights[picked] += c
		return 0
	}
	b := x.blends[i]
	if !(c*w.gates[i].sense <= 0) {
		gap = math.Abs(c) * b.gap
	} else if b.hinge {
		b.share = math.Round(b.share)
	}
	x.weights[b.above] += float64(c * b.share)
	if b.below != none {
		x.weights[b.below] += float64(c * (1 - b.share))
	}
	return gap
}
