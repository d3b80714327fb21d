package floaterror

import (
	"context"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

const (
	// maxSlopes is the most inputs for which units carry affine forms. With more, splitting the box gains little.
	maxSlopes = 8
	// maxMass leaves room to add a few bounds without an overflow.
	maxMass = 0x1p1020
	// The measured cost of forward, in steps of about a nanosecond.
	stepsPerRow, stepsPerTerm = 80, 14
)

// unit is what a pass knows about an input, a neuron or an output. The zero
// value is a neuron that is off in both networks.
type unit struct {
	value interval.Float // holds a and â
	size  float64        // value.Magnitude()
	err   interval.Float // holds â - a

	// On the box scaled to [-1, 1]^n, both a and â lie within radius of the
	// affine form with the constant mid and the unit's slopes.
	mid, radius float64

	arg      interval.Float // holds z(a), z(â) and z(â) + r
	argErr   interval.Float // holds z(â) + r - z(a)
	residual interval.Float // holds r

	mass, errMass float64 // the magnitudes of all that was added up for arg and for argErr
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
	ctx       context.Context
	units     []unit
	dim       int       // slopes per unit
	slopes    []float64 // dim for each unit
	coefs     []float64 // scratch for backward, otherwise 0
	rounding  float64   // for sums over as many as all units
	underflow float64   // covers underflow in any sum of coefficients times bounds found so far
	finished  int       // layers for which the bounds hold
	work      int       // so far, in steps of about a nanosecond
}

func newPass(ctx context.Context, m *model) *pass {
	count := m.first[len(m.first)-1]
	p := &pass{model: m, ctx: ctx, rounding: passRounding(count)}
	p.units, p.coefs = make([]unit, count), make([]float64, count)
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
func (p *pass) run(layers [][]*row, box []interval.Float, e effort) []float64 {
	bound := unknown(len(p.outputs()))
	p.finished = 0
	p.underflow = underflow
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
		bound[i] = p.units[r.unit].argErr.Magnitude()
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
func (p *pass) setInputs(box []interval.Float) bool {
	for i, x := range box {
		u := unit{value: x}
		if p.inputErr != nil {
			u.err = symmetric(p.inputErr[i])
		} else if p.format != nil {
			if x.Magnitude() > p.format.largest {
				return false
			}
			u.err = intervalops.Around(0, p.format.halfUlp(x.Magnitude())+p.format.normal)
		}
		u.value = x.Add(u.err)
		u.size = u.value.Magnitude()
		mid, half := intervalops.Ball(x)
		u.mid, u.radius = mid, interval.Up(u.err.Hi+float64(p.rounding*(math.Abs(mid)+half+u.err.Hi)))
		if p.dim > 0 {
			p.slopesOf(int32(i))[i] = half
		} else {
			u.radius = interval.Up(u.radius + half)
		}
		p.units[i] = u
		p.underflow = max(p.underflow, underflow*(1+u.size))
	}
	return true
}

// forward bounds the argument of r from the units that it reads. It reports
// false if the twin's arithmetic, or ours, may overflow.
func (p *pass) forward(r *row) bool {
	b := r.bias.value
	var (
		lo, hi         = b, b
		loMass, hiMass = math.Abs(b), math.Abs(b)
		mass           = math.Abs(b)
		mid, radius    = b, p.rounding * math.Abs(b)
		errLo, errHi   float64
		errMass        float64
		slopes         = p.slopesOf(r.unit)
	)
	clear(slopes)
	for i := range r.terms {
		t := &r.terms[i]
		u := &p.units[t.unit]
		if u.size == 0 {
			continue
		}
		w, abs := t.value, math.Abs(t.value)
		low, high := -intervalops.Top(u.value, -w), intervalops.Top(u.value, w)
		lo, hi = lo+low, hi+high
		loMass, hiMass = loMass+math.Abs(low), hiMass+math.Abs(high)
		mass += float64(abs * u.size)
		errLo, errHi = errLo-intervalops.Top(u.err, -w), errHi+intervalops.Top(u.err, w)
		errMass += float64(abs * (math.Abs(u.err.Lo) + math.Abs(u.err.Hi)))
		// The rounding of this sum is already part of u.radius.
		mid, radius = mid+float64(w*u.mid), radius+float64(abs*u.radius)
		for k, s := range p.slopesOf(t.unit) {
			slopes[k] += float64(w * s)
		}
	}
	p.work += stepsPerRow + (stepsPerTerm+p.dim)*len(r.terms)

	// z holds z(a) and z(â).
	z := interval.Float{
		Lo: lo - float64(p.rounding*loMass) - p.underflow,
		Hi: hi + float64(p.rounding*hiMass) + p.underflow,
	}
	radius = interval.Up(radius + p.underflow)
	narrow(&z, intervalops.Around(mid, (radius+norm(slopes))*(1+p.rounding)))

	u := &p.units[r.unit]
	u.residual = p.residual(r, z.Magnitude())
	noise := u.residual.Magnitude()
	u.mass, u.errMass = mass+noise, errMass+noise
	u.arg = z.Add(intervalops.WithZero(u.residual))
	u.mid, u.radius = mid, interval.Up(radius+noise)
	allowance := float64(p.rounding*errMass) + p.underflow
	u.argErr = interval.Float{Lo: errLo - allowance, Hi: errHi + allowance}.Add(u.residual)
	return u.mass+u.errMass < maxMass
}

// activate applies the ReLU to the bounds on the argument of unit j.
func (p *pass) activate(j int32) {
	u := &p.units[j]
	p.underflow = max(p.underflow, underflow*(1+u.mass+u.errMass))
	if u.arg.Hi <= 0 {
		*u = unit{arg: u.arg, residual: u.residual}
		return
	}
	u.value = interval.Float{Lo: max(u.arg.Lo, 0), Hi: u.arg.Hi}
	u.size = u.arg.Hi
	u.err = u.argErr
	slopes := p.slopesOf(j)
	if u.arg.Lo < 0 {
		// relu(z + d) - relu(z) lies between 0 and d.
		u.err = intervalops.WithZero(u.err)
		narrow(&u.err, symmetric(u.size))
		slope, gap := u.arg.Chord()
		u.radius = float64(slope*(u.radius+float64(approxError*math.Abs(u.mid)))) + float64(gap/2)
		u.mid = float64(slope*u.mid) + float64(gap/2)
		for k := range slopes {
			slopes[k] *= slope
		}
	}
	u.radius = interval.Up(u.radius + float64(p.rounding*(math.Abs(u.mid)+norm(slopes)+u.radius)))
	mid, half := intervalops.Ball(u.value)
	if !(u.radius < half) {
		u.mid, u.radius = mid, interval.Up(half+float64(p.rounding*(mid+half)))
		clear(slopes)
	}
}

func norm(v []float64) (total float64) {
	for _, x := range v {
		total += math.Abs(x)
	}
	return total
}
