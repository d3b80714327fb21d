package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

const (
	// backwardWork is what a thorough pass may spend on substitution: under half a second.
	backwardWork = 400_000_000
	// quickStepsPerWeight lets a quick pass substitute for about two outputs.
	quickStepsPerWeight = 8
)

// quantity is what a substitution bounds.
type quantity int

const (
	values quantity = iota // unit.arg
	errors                 // unit.argErr
)

// backward tightens the bounds on rows by substitution through the layers below.
func (p *pass) backward(below [][]*row, rows []*row, outputs bool, e effort) {
	stop := p.work + backwardWork/len(p.layers)
	if e == quick {
		stop = p.work + quickStepsPerWeight*p.size
	}
	both := func(r *row, q quantity) interval.Float {
		return interval.Float{Lo: -p.substitute(below, r, -1, q), Hi: p.substitute(below, r, 1, q)}
	}
	for _, r := range rows {
		u := &p.units[r.unit]
		if p.work > stop {
			return
		}
		if !outputs && u.arg.Hi > 0 {
			narrow(&u.arg, both(r, values))
		}
		if !p.identical && (outputs || u.arg.Hi > 0) {
			narrow(&u.argErr, both(r, errors))
		}
	}
}

// substitute returns an upper bound on sign times the quantity q of r. From the
// top down it replaces each neuron by a line in its argument that lies on the
// safe side, so that paths through active neurons cancel. This is CROWN; the
// errors obey the same recursion as the values, with residuals for biases.
//
// A coefficient c on a row adds |c| times its mass, at most, to the magnitudes
// that meet in p.coefs, and twice that to those in total. Each of these sums
// has at most two terms per unit, so p.rounding times |c| times mass pays for both.
func (p *pass) substitute(below [][]*row, r *row, sign float64, q quantity) float64 {
	total := p.underflow + p.expand(r, sign, 1, 0, q)
	for l := len(below) - 1; l >= 0; l-- {
		p.work += len(below[l])
		for _, r := range below[l] {
			c := p.coefs[r.unit]
			if c == 0 {
				continue
			}
			p.coefs[r.unit] = 0
			slope, gap := p.units[r.unit].line(c > 0, q)
			total += p.expand(r, c, slope, gap, q)
		}
	}
	for i, c := range p.coefs[:p.inputs] {
		x := p.units[i].value
		if q == errors {
			x = p.units[i].err
		}
		total += intervalops.Top(x, c) + float64(math.Abs(c)*x.Magnitude()*p.rounding)
		p.coefs[i] = 0
	}
	p.work += 4 * p.inputs
	return total
}

// expand adds c times slope times the weights of r to p.coefs, and returns a
// bound on the rest of c slope z + |c| gap.
func (p *pass) expand(r *row, c, slope, gap float64, q quantity) float64 {
	u, m := &p.units[r.unit], c*slope
	if slope != 0 {
		for i := range r.terms {
			t := &r.terms[i]
			if p.units[t.unit].size != 0 {
				p.coefs[t.unit] += float64(m * t.value)
			}
		}
		p.work += 2 * len(r.terms)
	}
	p.work += 12
	if q == errors {
		return intervalops.Top(u.residual, m) + float64(math.Abs(c)*(gap+float64(p.rounding*(u.errMass+gap))))
	}
	return float64(m*r.bias.value) + intervalops.Top(intervalops.WithZero(u.residual), m) +
		float64(math.Abs(c)*(gap+float64(p.rounding*(u.mass+gap))))
}

// line bounds the quantity q after the ReLU by the same before it, y: from above
// by slope y + gap, or from below by slope y - gap.
func (u *unit) line(above bool, q quantity) (slope, gap float64) {
	switch {
	case u.arg.Lo >= 0:
		return 1, 0
	case q == errors && above: // the error is at most relu(y)
		return u.argErr.Chord()
	case q == errors: // and at least -relu(-y)
		return interval.Float{Lo: -u.argErr.Hi, Hi: -u.argErr.Lo}.Chord()
	case above:
		return u.arg.Chord()
	case u.arg.Hi > -u.arg.Lo:
		return 1, 0
	}
	return 0, 0
}
