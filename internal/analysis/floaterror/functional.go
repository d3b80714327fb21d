package floaterror

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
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
		h = rat.Mix(rat.Mix(h, uint64(e.unit)), coarse(float64(e.coef*scale)))
	}
	return h
}

// coarse rounds x to 18 bits. Adding 0 turns -0 into 0.
func coarse(x float64) uint64 { return (math.Float64bits(x+0) + 1<<33) >> 34 }

// estimate describes a function of the units: its values in both networks lie
// in the interval, and at one point they differ by at most err.
type estimate struct {
	interval.Float
	err float64
}

func constant(c float64) estimate {
	return estimate{Float: intervalops.Around(c, math.Abs(c)*approxError)}
}

// noiseOf estimates something of either sign.
func noiseOf(size, err float64) estimate { return estimate{symmetric(size), err} }

func (e estimate) plus(f estimate) estimate {
	return estimate{e.Add(f.Float), interval.Up(e.err + f.err)}
}

func (e estimate) times(c float64) estimate {
	values := interval.Float{Lo: -interval.Up(intervalops.Top(e.Float, -c)),
		Hi: interval.Up(intervalops.Top(e.Float, c))}
	return estimate{values, interval.Up(math.Abs(c) * e.err)}
}

// mixer adds up multiples of functionals.
type mixer struct {
	*pass
	sum, mass []float64 // per unit: the coefficient, and the magnitudes that went into it
	touched   []int32
	parts     int
	steps     int // entries handled so far
}

func newMixer(p *pass) mixer {
	return mixer{pass: p, sum: make([]float64, len(p.units)), mass: make([]float64, len(p.units))}
}

func (m *mixer) add(c float64, f functional) {
	for _, e := range f {
		if m.mass[e.unit] == 0 {
			m.touched = append(m.touched, e.unit)
		}
		m.sum[e.unit] += float64(c * e.coef)
		m.mass[e.unit] += math.Abs(c*e.coef) + underflow
	}
	m.parts++
	m.steps += len(f) + 1
}

// take returns the sum and an estimate of what it leaves out: rounding, and
// coefficients that all but cancelled, as they do when weights were rounded.
func (m *mixer) take() (functional, estimate) {
	const cancelled = 0x1p-20 // a few roundings of float32
	slices.Sort(m.touched)
	f := make(functional, 0, len(m.touched))
	var size, err float64
	for _, j := range m.touched {
		lost := float64(passRounding(m.parts)*m.mass[j]) + underflow
		c := m.sum[j]
		if math.Abs(c) > m.mass[j]*cancelled {
			f = append(f, entry{j, c})
		} else {
			lost += math.Abs(c)
		}
		// With the residual, this also holds for relu(z(â)) in place of the unit.
		u := &m.units[j]
		size += float64(lost * u.size)
		err += float64(lost * (max(u.err.Magnitude(), u.argErr.Magnitude()) + u.residual.Magnitude()))
		m.sum[j], m.mass[j] = 0, 0
	}
	m.touched, m.parts = m.touched[:0], 0
	return f, noiseOf(interval.Up(size*(1+m.rounding)), interval.Up(err*(1+m.rounding)))
}

// mix returns f + c g as take does.
func (m *mixer) mix(f functional, c float64, g functional) (functional, estimate) {
	m.add(1, f)
	m.add(c, g)
	return m.take()
}

// termwise estimates f unit by unit.
func (p *pass) termwise(f functional) estimate {
	var lo, hi, mass, err float64
	for _, e := range f {
		u := &p.units[e.unit]
		lo, hi = lo-intervalops.Top(u.value, -e.coef), hi+intervalops.Top(u.value, e.coef)
		mass += float64(math.Abs(e.coef) * u.size)
		err += float64(math.Abs(e.coef) * u.err.Magnitude())
	}
	s := passRounding(len(f))
	values := interval.Float{Lo: interval.Down(lo - float64(s*mass)), Hi: interval.Up(hi + float64(s*mass))}
	return estimate{values, interval.Up(err * (1 + s))}
}
