package lattice

import (
	"math/bits"
	"slices"
)

// bitset is a set of small numbers.
type bitset []uint64

func newBitset(n int) bitset { return make(bitset, (n+63)/64) }

func (s bitset) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s bitset) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

// or adds the members of t to s.
func (s bitset) or(t bitset) {
	for i, word := range t {
		s[i] |= word
	}
}

// and returns the common members.
func (s bitset) and(t bitset) bitset {
	s = slices.Clone(s)
	for i, word := range t {
		s[i] &= word
	}
	return s
}

func (s bitset) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s bitset) countWithout(t bitset) (n int) {
	for i, word := range s {
		n += bits.OnesCount64(word &^ t[i])
	}
	return n
}

func (s bitset) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// transposed returns, for each number below n, the positions of the sets that have it.
func transposed(sets []bitset, n int) []bitset {
	out := make([]bitset, n)
	for j := range out {
		out[j] = newBitset(len(sets))
	}
	for i, set := range sets {
		for j := range set.all {
			out[j].add(i)
		}
	}
	return out
}

// meets reports whether s and t have a common member.
func (s bitset) meets(t bitset) bool {
	for i, word := range s {
		if word&t[i] != 0 {
			return true
		}
	}
	return false
}
