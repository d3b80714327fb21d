// Package minima multiplies a lattice of affine laws out into Wang and Sun's form: a signed
// sum of minima of laws with affinely independent gradients, so of at most n+1 laws in n inputs.
//
// With h_j = [law_j >= t], the indicator [f >= t] is a polynomial in the h, and a monomial is
// the indicator of a minimum; integrating over t gives f back. The polynomial is multiplied out
// one variable at a time. A monomial is changed only by a relation among its laws: the one
// affine dependency of their gradients, which is computed, or a sum that evidence bounds.
package minima

import (
	"context"
	"errors"
	"maps"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Limits on the form.
const (
	MaxArity = 15        // laws in one minimum
	MaxTerms = 2_000_000 // minima
	maxCoef  = 1 << 36   // far from overflow, even after MaxTerms additions
)

// ErrTooLarge says that the form is past its limits.
var ErrTooLarge = errors.New("there are too many minima, or too many laws in one")

// monomial is a set of laws: their numbers plus 1, ascending, then at least one zero.
type monomial [MaxArity + 1]uint16

func (m monomial) size() int { return slices.Index(m[:], 0) }

type polynomial map[monomial]int64

func (p polynomial) add(m monomial, coef int64) {
	sum := p[m] + coef
	if max(sum, -sum) > maxCoef {
		panic(ErrTooLarge)
	}
	if sum == 0 {
		delete(p, m)
	} else {
		p[m] = sum
	}
}

// relation says that the largest of the laws in high is at least the smallest of
// those in low. They are sets of positions in a monomial. It is zero for no relation.
type relation struct{ high, low uint16 }

func (r *relation) include(position, sign int) {
	if sign > 0 {
		r.high |= 1 << position
	} else if sign < 0 {
		r.low |= 1 << position
	}
}

// rewrite adds coef m to p as shorter monomials. By the relation, the product
// of h over low and of 1 - h over high is 0, and m is its longest term.
func (p polynomial) rewrite(m monomial, coef int64, r relation) {
	for dropped := r.high; dropped != 0; dropped = (dropped - 1) & r.high {
		var shorter monomial
		for i, n := 0, 0; i < len(m) && m[i] != 0; i++ {
			if dropped>>i&1 == 0 {
				shorter[n] = m[i]
				n++
			}
		}
		p.add(shorter, coef*int64(bits.OnesCount16(dropped)%2*2-1))
	}
}

// Sum is a signed sum of minima of laws.
type Sum struct {
	laws  linear.Set
	terms polynomial

	ctx      context.Context
	c        *circuit.Circuit
	maxTerms int
	*dependencies
}

// Expand returns the one output of c, which has only maxima and minima, as a sum of at most maxTerms minima.
// Beyond that it panics with ErrTooLarge.
func Expand(ctx context.Context, c *circuit.Circuit, maxTerms int) *Sum {
	s := &Sum{ctx: ctx, c: c, maxTerms: maxTerms}
	s.collect(c.Outputs[0])
	s.dependencies = newDependencies(s.laws.Forms, c.Inputs)
	s.terms = s.times(polynomial{{}: 1}, c.Outputs[0])
	return s
}

func (s *Sum) collect(f linear.Form) {
	require.Time(s.ctx)
	args, _ := s.c.Open(f)
	if args == nil {
		if j, _ := s.laws.Add(f); j+1 >= 1<<16 {
			panic(ErrTooLarge)
		}
	}
	for _, a := range args {
		s.collect(a)
	}
}

// times returns p times the indicator of f. A minimum is a product, and a maximum is 1 minus the product of the complements.
func (s *Sum) times(p polynomial, f linear.Form) polynomial {
	args, isMax := s.c.Open(f)
	if args == nil {
		j, _ := s.laws.Find(f)
		return s.timesLaw(p, uint16(j+1))
	}
	if !isMax {
		for _, a := range args {
			p = s.times(p, a)
		}
		return p
	}
	rest, total := maps.Clone(p), polynomial{}
	for _, a := range args {
		for m, coef := range s.times(rest, a) {
			rest.add(m, -coef)
			total.add(m, coef)
		}
	}
	return total
}

func (s *Sum) timesLaw(p polynomial, law uint16) polynomial {
	require.Time(s.ctx)
	out := make(polynomial, len(p))
	for m, coef := range p {
		size := m.size()
		if at, found := slices.BinarySearch(m[:size], law); !found {
			copy(m[at+1:], m[at:])
			m[at] = law
			if r := s.among(m, size+1); r.high != 0 {
				out.rewrite(m, coef, r)
				continue
			}
		}
		out.add(m, coef)
		if m[MaxArity] != 0 || len(out) > s.maxTerms {
			panic(ErrTooLarge)
		}
	}
	return out
}

// Term is Coef times the minimum of Laws, which have the given Numbers.
type Term struct {
	Coef    int64
	Numbers []int
	Laws    []linear.Form
}

// Terms returns the minima of so many laws, in the order of their numbers.
func (s *Sum) Terms(size int) (terms []Term) {
	for m, coef := range s.terms {
		if m.size() != size {
			continue
		}
		t := Term{Coef: coef}
		for _, j := range m[:size] {
			t.Numbers, t.Laws = append(t.Numbers, int(j)-1), append(t.Laws, s.laws.Forms[j-1])
		}
		terms = append(terms, t)
	}
	slices.SortFunc(terms, func(a, b Term) int { return slices.Compare(a.Numbers, b.Numbers) })
	return terms
}

// Shorten checks a relation on a domain, and rewrites the minimum of its laws by it.
func (s *Sum) Shorten(evidence proof.Relation, domain []linear.Form, box interval.Box) {
	var m monomial
	var r relation
	var total rat.Rat
	var sum linear.Sum
	for i, j := range evidence.Laws {
		weight := evidence.Weights[i]
		sum.Add(weight, s.laws.Forms[j])
		total = total.Add(weight)
		m[i] = uint16(j + 1)
		r.include(i, weight.Sign())
	}
	require.That(total.IsZero() && r.high != 0 && s.terms[m] != 0, "a relation does not fit its minimum")
	require.Implied(sum.Form(), evidence.Multipliers, domain, box)
	s.terms.rewrite(m, s.terms[m], r)
	delete(s.terms, m)
}

// Form adds the sum to a circuit.
func (s *Sum) Form(c *circuit.Circuit) linear.Form {
	var sum linear.Sum
	for size := MaxArity; size > 0; size-- {
		for _, t := range s.Terms(size) {
			sum.Add(rat.Int(t.Coef), c.Min(t.Laws...))
		}
	}
	return sum.Form()
}
