package floaterror

import (
	"context"
	"math"
)

// maxSlopes is the most inputs for which units carry affine forms.
const maxSlopes = 8

// unit is what a pass knows about an input, a neuron or an output. The zero
// value is a neuron that is off in both networks.
type unit struct {
	value span    // holds a and â
	size  float64 // value.size()
	err   span    // holds â - a

	// On the box scaled to [-1, 1]^n, both a and â lie within radius of the
	// affine form with the constant mid and the unit's slopes.
	mid, radius float64

	arg      span // holds z(a), z(â) and z(â) + r
	argErr   span // holds z(â) + r - z(a)
	residual span // holds r

	bulk, errBulk float64 // the magnitudes of all that was added up for arg and for argErr
	needed        bool    // some live row reads it
}

// effort says which methods a pass uses.
type effort int

const (
	quick    effort = iota // forward, then backward from the outputs alone
	thorough               // every method on every row
)

// pass holds the bounds on all units for one box.
type pass struct {
	*model
	ctx      context.Context
	units    []unit
	dim      int       // slopes per unit
	slopes   []float64 // dim for each unit
	coefs    []float64 // scratch for backward, otherwise 0
	slack    float64   // for sums over as many as all units
	floor    float64   // covers underflow in any sum of coefficients times bounds found so far
	finished int       // layers for which the bounds hold
	work     int       // so far, in steps of about a nanosecond
}

func newPass(ctx context.Context, m *model) *pass {
	count := m.first[len(m.first)-1]
	p := &pass{model: m, ctx: ctx, units: make([]unit, count), coefs: make([]float64, count), slack: slack(count)}
	if m.inputs <= maxSlopes {
		p.dim = m.inputs
	}
	p.slopes = make([]float64, count*p.dim)
	return p
}

func (p *pass) slopesOf(unit int32) []float64 { return p.slopes[int(unit)*p.dim:][:p.dim] }

// run bounds the units of the given rows on box and returns the error of each
// output. Any other unit that those rows read must be off on box and be zero in
// p.units, as reset leaves it.
func (p *pass) run(layers [][]*row, box []span, e effort) []float64 {
	bound := unknown(len(p.outputs()))
	p.finished, p.floor = 0, tiny
	if !p.setInputs(box) {
		return bound
	}
	var lat *lattice
	if e == thorough && sparse(p.model) {
		lat = newLattice(p, layers, box)
	}
	for l, rows := range layers {
		last := l == len(p.layers)-1
		for _, r := range rows {
			if !p.forward(r) {
				return bound
			}
		}
		if p.ctx.Err() != nil {
			return bound
		}
		if lat != nil && l > 0 {
			lat.tighten(l, rows)
		}
		if l > 0 && (last || e == thorough) {
			p.backward(layers[:l], rows, last, e)
		}
		if !last {
			for _, r := range rows {
				p.activate(r.unit)
			}
			if lat != nil {
				lat.learn(rows)
			}
		}
		p.finished++
	}
	if p.finished < len(p.layers) {
		return bound
	}
	for i, r := range p.outputs() {
		bound[i] = p.units[r.unit].argErr.size()
	}
	return bound
}

// reset forgets the last run on layers.
func (p *pass) reset(layers [][]*row) {
	for _, rows := range layers {
		for _, r := range rows {
			p.units[r.unit] = unit{}
		}
	}
}

// setInputs reports false if an input may overflow.
func (p *pass) setInputs(box []span) bool {
	for i, x := range box {
		u := unit{value: x}
		if p.inputErr != nil {
			u.err = span{-p.inputErr[i], p.inputErr[i]}
		} else if f := p.format; f != nil {
			if x.size() > f.largest {
				return false
			}
			u.err = around(0, f.rounding(x.size())+f.normal)
		}
		u.value = x.plus(u.err)
		u.size = u.value.size()
		mid, half := x.ball()
		u.mid, u.radius = mid, up(u.err.hi+p.slack*(math.Abs(mid)+half+u.err.hi))
		if p.dim > 0 {
			p.slopesOf(int32(i))[i] = half
		} else {
			u.radius = up(u.radius + half)
		}
		p.units[i] = u
		p.floor = max(p.floor, tiny*(1+u.size))
	}
	return true
}

// forward bounds the argument of r from the units that it reads. It reports
// false if the twin's arithmetic, or ours, may overflow.
func (p *pass) forward(r *row) bool {
	b := r.bias.value
	var (
		lo, hi           = b, b
		loBulk, hiBulk   = math.Abs(b), math.Abs(b)
		bulk             = math.Abs(b)
		mid, radius      = b, p.slack * math.Abs(b)
		errLo, errHi     float64
		errBulk          float64
		slopes           = p.slopesOf(r.unit)
		residual, spread = p.residual(r)
	)
	clear(slopes)
	for i := range r.terms {
		t := &r.terms[i]
		u := &p.units[t.unit]
		if u.size == 0 {
			continue
		}
		w, abs := t.value, math.Abs(t.value)
		low, high := -u.value.top(-w), u.value.top(w)
		lo, loBulk = lo+low, loBulk+math.Abs(low)
		hi, hiBulk = hi+high, hiBulk+math.Abs(high)
		bulk += abs * u.size
		errLo, errHi = errLo-u.err.top(-w), errHi+u.err.top(w)
		errBulk += abs * (math.Abs(u.err.lo) + math.Abs(u.err.hi))
		// The slack of this sum is already part of u.radius.
		mid, radius = mid+w*u.mid, radius+abs*u.radius
		for k, s := range p.slopesOf(t.unit) {
			slopes[k] += w * s
		}
	}
	p.work += 80 + (14+p.dim)*len(r.terms)

	u := &p.units[r.unit]
	u.residual = around(residual, spread)
	noise := u.residual.size()
	u.bulk, u.errBulk = bulk+noise, errBulk+noise
	u.arg = span{lo - p.slack*loBulk - p.floor, hi + p.slack*hiBulk + p.floor}.plus(u.residual.withZero())
	u.mid, u.radius = mid, up(radius+noise+p.floor)
	u.arg.narrow(around(mid, (u.radius+norm(slopes))*(1+p.slack)))
	allowance := p.slack*errBulk + p.floor
	u.argErr = span{errLo - allowance, errHi + allowance}.plus(u.residual)
	return u.bulk+u.errBulk < 0x1p1020
}

// residual returns a ball around what the twin adds to z(â) in the row r.
func (p *pass) residual(r *row) (mid, radius float64) {
	if r.given != nil {
		return r.given.ball()
	}
	mid, radius = r.bias.shift, r.bias.doubt
	var (
		distance           = r.bias.distance() // the total change of the terms
		positive, negative = max(r.bias.value, 0), max(-r.bias.value, 0)
		count              float64 // of terms that may be nonzero
		rounded, weights   float64
	)
	if positive+negative+distance != 0 {
		count++
	}
	for i := range r.terms {
		t := &r.terms[i]
		u := &p.units[t.unit]
		if u.size == 0 {
			continue
		}
		mid += t.shift * (u.value.lo + u.value.hi) / 2
		radius += math.Abs(t.shift)*(u.value.hi-u.value.lo)/2 + t.doubt*u.size
		distance += t.distance() * u.size
		if high := u.value.top(t.value); high > 0 {
			positive += high
		}
		if low := u.value.top(-t.value); low > 0 {
			negative += low
		}
		if t.rounds {
			rounded += (math.Abs(t.value) + t.distance()) * u.size
		}
		count, weights = count+1, weights+math.Abs(t.value)
	}
	if f := p.format; f != nil {
		// A subnormal value may be read as 0, and a stored weight is at most twice the exact one.
		side := (max(positive, negative)+distance)*(1+p.slack) + p.floor
		radius += f.summation(count, side) + f.roundoff*rounded + 2*weights*f.normal
	}
	return mid, radius + p.slack*(radius+distance) + p.floor
}

// activate applies the ReLU to the bounds on the argument of unit j.
func (p *pass) activate(j int32) {
	u := &p.units[j]
	p.floor = max(p.floor, tiny*(1+u.bulk+u.errBulk))
	if u.arg.hi <= 0 {
		*u = unit{arg: u.arg, residual: u.residual}
		return
	}
	u.value, u.size, u.err = span{max(u.arg.lo, 0), u.arg.hi}, u.arg.hi, u.argErr
	slopes := p.slopesOf(j)
	if u.arg.lo < 0 {
		// relu(z + d) - relu(z) lies between 0 and d.
		u.err = u.err.withZero()
		u.err.narrow(span{-u.size, u.size})
		slope, gap := u.arg.chord()
		u.mid, u.radius = slope*u.mid+gap/2, slope*(u.radius+0x1p-50*math.Abs(u.mid))+gap/2
		for k := range slopes {
			slopes[k] *= slope
		}
	}
	u.radius = up(u.radius + p.slack*(math.Abs(u.mid)+norm(slopes)+u.radius))
	if mid, half := u.value.ball(); !(u.radius < half) {
		u.mid, u.radius = mid, up(half+p.slack*(mid+half))
		clear(slopes)
	}
}

func norm(v []float64) (total float64) {
	for _, x := range v {
		total += math.Abs(x)
	}
	return total
}
