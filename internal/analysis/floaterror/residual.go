package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// addends describes the products that the twin adds up for one row, the bias among them.
type addends struct {
	count    float64 // of those that may be nonzero
	side     float64 // bounds the total of the positive ones, and that of the negative ones
	total    float64 // bounds the magnitude of their sum
	smallest float64 // the least bound on one product, by which to tell if any is negligible
}

// residual returns what the twin may add to z(â) in the row r, given that |z(â)| <= size.
func (p *pass) residual(r *row, size float64) interval.Float {
	if r.given != nil {
		return *r.given
	}
	var (
		mid, radius        = r.bias.shift, r.bias.uncertainty
		distance           = r.bias.distance() // the total change of the terms
		positive, negative = max(r.bias.value, 0), max(-r.bias.value, 0)
		sum                = addends{smallest: math.Inf(1)}
		rounded, weights   float64 // the magnitudes of the products that round, and of all weights
	)
	if positive+negative+distance != 0 {
		sum.count++
	}
	for i := range r.terms {
		t := &r.terms[i]
		u := &p.units[t.unit]
		if u.size == 0 {
			continue
		}
		mid += float64(t.shift * (u.value.Lo + u.value.Hi) / 2)
		radius += float64(math.Abs(t.shift)*(u.value.Hi-u.value.Lo)/2) + float64(t.uncertainty*u.size)
		distance += float64(t.distance() * u.size)
		high, low := intervalops.Top(u.value, t.value), intervalops.Top(u.value, -t.value)
		if high > 0 {
			positive += high
		}
		if low > 0 {
			negative += low
		}
		product := float64(t.magnitude() * u.size)
		if t.rounds {
			rounded += product
		}
		if product < sum.smallest {
			sum.smallest = product
		}
		sum.count++
		weights += math.Abs(t.value)
	}
	if p.format != nil {
		// A subnormal value may be read as 0, and a stored weight is at most twice the exact one.
		productErr := float64(p.format.roundoff*rounded) + float64(2*weights*p.format.normal)
		sum.side = float64((max(positive, negative)+distance)*(1+p.rounding)) + p.underflow
		sum.total = float64((size+distance+productErr)*(1+p.rounding)) + p.underflow
		radius += productErr + p.additions(r, sum)
	}
	return intervalops.Around(mid, radius+float64(p.rounding*(radius+distance))+p.underflow)
}

// additions sharpens format.summation for the row r, in two ways that hold for every order.
//
// An addition errs by no more than either operand. So negligible products, whichever way they are
// grouped, cost at most twice their magnitudes, and the other additions are one fewer than the other
// products. The last of those gives the total but for the errors, however large the partial sums were.
func (p *pass) additions(r *row, sum addends) float64 {
	const maxGrowth = 0.25 // of n u, up to which (1+u)^n is below the 1.5 that the factor two needs
	f := p.format
	plain := f.summation(sum.count, sum.side)
	if sum.count < 2 || sum.count*f.roundoff > maxGrowth || !rat.Finite(plain) {
		return plain
	}
	each := f.additionError(sum.count, sum.side)
	others, lost := sum.count, 2*sum.count*f.normal
	for i := 0; 2*sum.smallest < each && i < len(r.terms); i++ {
		t := &r.terms[i]
		size := p.units[t.unit].size
		cost := float64(2 * t.magnitude() * size)
		if size != 0 && cost < each {
			others--
			lost += cost
		}
	}
	if others < 2 {
		return lost
	}
	last := min(each, f.halfUlp(interval.Up(sum.total+plain+lost)))
	return lost + float64((others-2)*each) + last
}
