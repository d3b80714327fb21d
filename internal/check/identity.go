package check

import (
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/compile/identity"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

var proved [identity.Most + 1]struct {
	once sync.Once
	sum  *identity.Sum
	err  error
}

// provedIdentity returns the identity for n values, which is proved when it is first asked for.
func provedIdentity(n int) (*identity.Sum, error) {
	p := &proved[n]
	p.once.Do(func() {
		p.sum = identity.For(n)
		p.err = Identity(p.sum)
	})
	return p.sum, p.err
}

// Identity proves that a sum is the maximum everywhere.
//
// The points whose coordinates fall in a given order are the nonnegative
// combinations of that order's prefix indicator vectors, plus a multiple of
// (1, ..., 1). Every m_ij is linear there. A term whose argument keeps one sign on
// the prefixes is linear too, and the others must cancel within each class of
// proportional arguments. The sum is then linear, and need only be right at the
// prefixes. One order serves for a sum that no permutation changes.
func Identity(s *identity.Sum) error {
	order := make([]int, s.N)
	for i := range order {
		order[i] = i
	}
	right := rightInOrder(s, order)
	if right && !symmetric(s) {
		right = inEveryOrder(s, order, 0)
	}
	if !right {
		return fault.Internalf("the identity for the maximum of %d values does not hold", s.N)
	}
	return nil
}

func inEveryOrder(s *identity.Sum, order []int, fixed int) bool {
	if fixed == len(order) {
		return rightInOrder(s, order)
	}
	for i := fixed; i < len(order); i++ {
		next := slices.Clone(order)
		if next[fixed], next[i] = next[i], next[fixed]; !inEveryOrder(s, next, fixed+1) {
			return false
		}
	}
	return true
}

func rightInOrder(s *identity.Sum, order []int) bool {
	type profile = [identity.Most]int8  // values at the prefixes
	first := make([]int, len(s.Linear)) // by pair: the first prefix on which it is 1
	totals := make([]rat.Rat, s.N)
	for b := range order {
		for a := range b {
			p := identity.Pair(order[a], order[b])
			for first[p] = a; a < s.N; a++ {
				totals[a] = totals[a].Add(s.Linear[p])
			}
		}
	}
	classes := map[profile]rat.Rat{}
	for _, t := range s.Terms {
		var values profile
		for p, at := range first {
			values[at] += t.Of[p]
		}
		for k := 1; k < s.N; k++ {
			values[k] += values[k-1]
		}
		if values[s.N-1] != 0 {
			return false
		}
		factor := identity.Reduce(values[:])
		classes[values] = classes[values].Add(t.Coef.Mul(rat.Int(int64(factor))))
	}
	for values, coef := range classes {
		if slices.Min(values[:]) < 0 && !coef.IsZero() {
			return false
		}
		for k := range totals {
			totals[k] = totals[k].Add(coef.Mul(rat.Int(int64(values[k]))))
		}
	}
	return !slices.ContainsFunc(totals, func(total rat.Rat) bool { return !total.IsOne() })
}

// symmetric reports whether s is unchanged by a swap and by a rotation, which generate all permutations.
func symmetric(s *identity.Sum) bool {
	coefs := make(map[identity.Blend]rat.Rat, len(s.Terms))
	for _, t := range s.Terms {
		coefs[t.Of] = t.Coef
	}
	if len(coefs) != len(s.Terms) || slices.ContainsFunc(s.Linear, func(c rat.Rat) bool { return !c.Equal(s.Linear[0]) }) {
		return false
	}
	for _, cycle := range []int{2, s.N} {
		moved := func(i int) int {
			if i < cycle {
				return (i + 1) % cycle
			}
			return i
		}
		var to []int
		for j := range s.N {
			for i := range j {
				to = append(to, identity.Pair(moved(i), moved(j)))
			}
		}
		for _, t := range s.Terms {
			var image identity.Blend
			for p, q := range to {
				image[q] = t.Of[p]
			}
			if identity.Reduce(image[:]) != 1 || !coefs[image].Equal(t.Coef) {
				return false
			}
		}
	}
	return true
}
