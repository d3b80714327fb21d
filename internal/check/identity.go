package check

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// maxAsymmetric is the most values for which an identity is tried in every order.
const maxAsymmetric = 6

// proveIdentity proves that a sum is the maximum everywhere.
//
// The points whose coordinates fall in a given order are the nonnegative
// combinations of that order's prefix indicator vectors, plus a multiple of
// (1, ..., 1). Every m_ij is linear there. A term whose argument keeps one sign on
// the prefixes is linear too, and the others must cancel within each class of
// proportional arguments. The sum is then linear, and need only be right at the
// prefixes. One order serves for a sum that no permutation changes.
func (r *replay) proveIdentity(s *proof.Identity) {
	pairs := s.N * (s.N - 1) / 2
	require.That(2 <= s.N && s.N <= proof.MaxIdentity && len(s.Linear) == pairs, "an identity has the wrong size")
	for _, t := range s.Terms {
		size := 0
		for p, times := range t.Of {
			size += max(int(times), -int(times))
			require.That(p < pairs || times == 0, "an identity has the wrong size")
		}
		require.That(size <= math.MaxInt8, "a term of an identity is too large")
	}
	order := []int{0, 1, 2, 3, 4, 5, 6, 7}[:s.N]
	right := rightInOrder(s, order) && (symmetric(s) || s.N <= maxAsymmetric && inEveryOrder(s, order, 0))
	require.That(right, "an identity for the maximum does not hold")
}

// reads reports whether an identity reads the maximum of a pair.
func reads(s *proof.Identity, pair int) bool {
	return !s.Linear[pair].IsZero() || slices.ContainsFunc(s.Terms, func(t proof.AbsTerm) bool { return t.Of[pair] != 0 })
}

func inEveryOrder(s *proof.Identity, order []int, fixed int) bool {
	if fixed == len(order) {
		return rightInOrder(s, order)
	}
	for i := fixed; i < len(order); i++ {
		next := slices.Clone(order)
		next[fixed], next[i] = next[i], next[fixed]
		if !inEveryOrder(s, next, fixed+1) {
			return false
		}
	}
	return true
}

func rightInOrder(s *proof.Identity, order []int) bool {
	type profile = [proof.MaxIdentity]int8 // values at the prefixes
	first := make([]int, len(s.Linear))    // by pair: the first prefix on which it is 1
	totals := make([]rat.Rat, s.N)
	for b := range order {
		for a := range b {
			p := proof.Pair(order[a], order[b])
			first[p] = a
			for k := a; k < s.N; k++ {
				totals[k] = totals[k].Add(s.Linear[p])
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
		factor := proof.Reduce(values[:])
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
func symmetric(s *proof.Identity) bool {
	coefs := make(map[proof.PairSum]rat.Rat, len(s.Terms))
	for _, t := range s.Terms {
		proof.Reduce(t.Of[:]) // so that u and -u cannot share one image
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
				to = append(to, proof.Pair(moved(i), moved(j)))
			}
		}
		for _, t := range s.Terms {
			var image proof.PairSum
			for p, q := range to {
				image[q] = t.Of[p]
			}
			if proof.Reduce(image[:]) != 1 || !coefs[image].Equal(t.Coef) {
				return false
			}
		}
	}
	return true
}
