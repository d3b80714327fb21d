package floaterror

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// functional is a linear combination of units, ascending by unit.
type functional []entry

type entry struct {
	unit int32
	coef float64
}

func (f functional) last() entry { return f[len(f)-1] }

// find returns the position of a unit in f.
func (f functional) find(unit int32) (int, bool) {
	return slices.BinarySearchFunc(f, unit, func(e entry, unit int32) int { return cmp.Compare(e.unit, unit) })
}

// key returns a hash that functionals which are proportional to about five
// digits usually share. It only suggests a match: the difference is paid for.
func (f functional) key() (h uint64) {
	scale := 1 / f.last().coef
	for _, e := range f {
		h = rat.Mix(rat.Mix(h, uint64(e.unit)), coarse(e.coef*scale))
	}
	return h
}

func coarse(x float64) uint64 { return (math.Float64bits(x+0) + 1<<33) >> 34 }

// estimate describes a function of the units: its values in both networks lie
// in the span, and at one point they differ by at most err.
type estimate struct {
	span
	err float64
}

func constant(c float64) estimate { return estimate{span: around(c, math.Abs(c)*0x1p-50)} }

func blur(size, err float64) estimate { return estimate{span{-size, size}, err} }

func (e estimate) plus(f estimate) estimate { return estimate{e.span.plus(f.span), up(e.err + f.err)} }

func (e estimate) times(c float64) estimate {
	return estimate{span{-up(e.top(-c)), up(e.top(c))}, up(math.Abs(c) * e.err)}
}

// mixer adds up multiples of functionals.
type mixer struct {
	*pass
	sum, bulk []float64 // per unit: the coefficient, and the magnitudes that went into it
	touched   []int32
	parts     int
	steps     int // entries handled so far
}

func newMixer(p *pass) mixer {
	return mixer{pass: p, sum: make([]float64, len(p.units)), bulk: make([]float64, len(p.units))}
}

func (m *mixer) add(c float64, f functional) {
	for _, e := range f {
		if m.bulk[e.unit] == 0 {
			m.touched = append(m.touched, e.unit)
		}
		m.sum[e.unit] += c * e.coef
		m.bulk[e.unit] += math.Abs(c*e.coef) + tiny
	}
	m.parts++
	m.steps += len(f) + 1
}

// take returns the sum and an estimate of what it leaves out: rounding, and
// coefficients that all but cancelled, as they do when weights were rounded.
func (m *mixer) take() (functional, estimate) {
	slices.Sort(m.touched)
	f := make(functional, 0, len(m.touched))
	var size, err float64
	for _, j := range m.touched {
		lost := slack(m.parts)*m.bulk[j] + tiny
		if c := m.sum[j]; math.Abs(c) > m.bulk[j]*0x1p-20 {
			f = append(f, entry{j, c})
		} else {
			lost += math.Abs(c)
		}
		// With the residual, this also holds for relu(z(â)) in place of the unit.
		u := &m.units[j]
		size, err = size+lost*u.size, err+lost*(max(u.err.size(), u.argErr.size())+u.residual.size())
		m.sum[j], m.bulk[j] = 0, 0
	}
	m.touched, m.parts = m.touched[:0], 0
	return f, blur(up(size*(1+m.slack)), up(err*(1+m.slack)))
}

// mix returns f + c g as take does.
func (m *mixer) mix(f functional, c float64, g functional) (functional, estimate) {
	m.add(1, f)
	m.add(c, g)
	return m.take()
}

// crude estimates f unit by unit.
func (p *pass) crude(f functional) estimate {
	var lo, hi, bulk, err float64
	for _, e := range f {
		u := &p.units[e.unit]
		lo, hi = lo-u.value.top(-e.coef), hi+u.value.top(e.coef)
		bulk, err = bulk+math.Abs(e.coef)*u.size, err+math.Abs(e.coef)*u.err.size()
	}
	s := slack(len(f))
	return estimate{span{down(lo - s*bulk), up(hi + s*bulk)}, up(err * (1 + s))}
}
