package check

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// MaxArity is the most laws that one minimum of Minima can have.
const MaxArity = 15

// Minimum is Coef times the minimum of Laws.
type Minimum struct {
	Coef int64
	Laws []linear.Form
}

// monomial is a set of laws: their numbers plus 1, ascending, then zeros.
type monomial [MaxArity + 1]uint16

func (m monomial) size() int {
	if i := slices.Index(m[:], 0); i >= 0 {
		return i
	}
	return len(m)
}

type polynomial map[monomial]int64

func (p polynomial) add(m monomial, coef int64) {
	if sum := p[m] + coef; sum == 0 {
		delete(p, m)
	} else {
		p[m] = sum
	}
}

// relation says that the largest of the laws in high is at least the smallest of
// those in low. They are sets of positions in a monomial. It is zero for no relation.
type relation struct{ high, low uint16 }

// rewrite adds coef m to p as shorter monomials. By the relation, the product
// of h over low and of 1 - h over high is 0, and m is its longest term.
func (p polynomial) rewrite(m monomial, coef int64, r relation) {
	for dropped := r.high; dropped != 0; dropped = (dropped - 1) & r.high {
		var shorter monomial
		for i, n := 0, 0; i < len(m) && m[i] != 0; i++ {
			if dropped>>i&1 == 0 {
				shorter[n], n = m[i], n+1
			}
		}
		p.add(shorter, coef*int64(bits.OnesCount16(dropped)%2*2-1))
	}
}

// Minima rewrites a lattice of affine laws, the value f of c, into Wang and Sun's
// form on a domain: a signed sum of minima of laws with affinely independent
// gradients, so of at most n+1 laws in n inputs.
//
// With h_j = [law_j >= t], the indicator [f >= t] is a polynomial in the h, and a
// monomial is the indicator of a minimum; integrating over t gives f back. The
// polynomial is multiplied out one variable at a time, and a monomial is changed
// only by a relation that is proved on the spot: an affine dependency, or the
// multipliers of a linear program. So the result needs no further evidence.
func Minima(ctx context.Context, c *circuit.Circuit, f linear.Form, domain polytope.Polyhedron, maxTerms int) ([]Minimum, error) {
	e := &expansion{ctx: ctx, c: c, maxTerms: maxTerms}
	e.collect(f)
	if len(e.laws.Forms) >= 1<<16 {
		return nil, fault.TooLargef("%d laws are too many for Wang and Sun's form", len(e.laws.Forms))
	}
	e.dependencies = newDependencies(e.laws.Forms, c.Inputs)
	p := e.times(polynomial{{}: 1}, f)
	var minima []Minimum
	for size := MaxArity; size > 0 && e.err == nil; size-- {
		for _, m := range p.ofSize(size) {
			laws := make([]linear.Form, size)
			for i := range laws {
				laws[i] = e.laws.Forms[m[i]-1]
			}
			if r := apart(laws, domain); r.high != 0 {
				p.rewrite(m, p[m], r)
			} else {
				minima = append(minima, Minimum{p[m], laws})
			}
			if e.err = ctx.Err(); e.err != nil {
				break
			}
		}
	}
	return minima, e.err
}

func (p polynomial) ofSize(size int) (found []monomial) {
	for m := range p {
		if m.size() == size {
			found = append(found, m)
		}
	}
	slices.SortFunc(found, func(a, b monomial) int { return slices.Compare(a[:], b[:]) })
	return found
}

type expansion struct {
	ctx      context.Context
	c        *circuit.Circuit
	laws     linear.Set
	maxTerms int
	err      error
	*dependencies
}

func (e *expansion) collect(f linear.Form) {
	args, _ := e.c.Open(f)
	if args == nil {
		e.laws.Add(f)
	}
	for _, a := range args {
		e.collect(a)
	}
}

// times returns p times the indicator of f. A minimum is a product, and a maximum is 1 minus the product of the complements.
func (e *expansion) times(p polynomial, f linear.Form) polynomial {
	args, isMax := e.c.Open(f)
	if args == nil {
		j, _ := e.laws.Find(f)
		return e.timesLaw(p, uint16(j+1))
	}
	if !isMax {
		for _, a := range args {
			p = e.times(p, a)
		}
		return p
	}
	rest, total := make(polynomial, len(p)), polynomial{}
	for m, coef := range p {
		rest[m] = coef
	}
	for _, a := range args {
		for m, coef := range e.times(rest, a) {
			rest.add(m, -coef)
			total.add(m, coef)
		}
	}
	return total
}

func (e *expansion) timesLaw(p polynomial, law uint16) polynomial {
	if e.err = cmp.Or(e.err, e.ctx.Err()); e.err != nil {
		return nil
	}
	out := make(polynomial, len(p))
	for m, coef := range p {
		size := m.size()
		at, found := slices.BinarySearch(m[:size], law)
		if !found {
			copy(m[at+1:], m[at:])
			m[at] = law
			if r := e.among(m, size+1); r.high != 0 {
				out.rewrite(m, coef, r)
				continue
			}
		}
		if out.add(m, coef); m[MaxArity] != 0 || len(out) > e.maxTerms || max(coef, -coef) > 1<<36 {
			e.err = fault.TooLargef("Wang and Sun's form has more than %d terms, or terms of more than %d laws", e.maxTerms, MaxArity)
			return nil
		}
	}
	return out
}

// apart returns a relation among laws that holds on the domain, if they are nowhere equal in its interior.
func apart(laws []linear.Form, domain polytope.Polyhedron) (r relation) {
	if len(laws) == 1 || len(domain.Rows) == 0 {
		return r
	}
	room := linear.Variable(domain.Dim)
	p := polytope.Polyhedron{Dim: domain.Dim + 1}
	for _, law := range laws[1:] {
		p.Rows = append(p.Rows, law.Sub(laws[0]), laws[0].Sub(law))
	}
	for _, row := range domain.Rows {
		p.Rows = append(p.Rows, row.Sub(room))
	}
	p.Rows = append(p.Rows, room.Neg().Shift(rat.One))
	best := p.Maximize(room)
	if best.Value.Sign() > 0 || !best.Proves(p.Rows, room) {
		return r
	}
	// The multipliers make a sum of differences of laws that is at most 0 on the domain.
	weights, multipliers := make([]rat.Rat, len(laws)), best.Multipliers()
	for i := 1; i < len(laws); i++ {
		weights[i] = multipliers[2*i-1].Sub(multipliers[2*i-2])
		weights[0] = weights[0].Sub(weights[i])
	}
	for i, w := range weights {
		r.include(i, w.Sign())
	}
	return r
}

func (r *relation) include(position, sign int) {
	if sign > 0 {
		r.high |= 1 << position
	} else if sign < 0 {
		r.low |= 1 << position
	}
}
