package proof

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// MaxIdentity is the most values that an identity can take the maximum of.
const MaxIdentity = 8

// Identity claims that the maximum of N values is a sum over the maxima m_ij of two
// of them: those times Linear, by Pair, plus the Terms.
type Identity struct {
	N      int
	Linear []rat.Rat
	Terms  []AbsTerm
}

// AbsTerm is Coef times the absolute value of Of.
type AbsTerm struct {
	Coef rat.Rat
	Of   PairSum
}

// PairSum is an integer combination of the m_ij, by Pair.
type PairSum [MaxIdentity * (MaxIdentity - 1) / 2]int8

// Pair numbers the pair of different i and j.
func Pair(i, j int) int { return max(i, j)*(max(i, j)-1)/2 + min(i, j) }

// Reduce makes the entries of v coprime, and the first that is not 0 positive.
// It returns the magnitude of what it divided by, or 0 if all entries are 0.
func Reduce(v []int8) (factor int8) {
	sign := int8(0)
	for _, x := range v {
		if sign == 0 {
			sign = min(max(x, -1), 1)
		}
		for x = max(x, -x); x != 0; {
			factor, x = x, factor%x
		}
	}
	for i := 0; factor*sign != 1 && factor != 0 && i < len(v); i++ {
		v[i] /= factor * sign
	}
	return factor
}

// Apply returns the maximum of N values, given that of each two. For sense -1 it returns
// the minimum likewise, by the mirror image of the identity. It uses |u| = 2 relu(u) - u.
func (s *Identity) Apply(pairs []linear.Form, sense rat.Rat, relu func(linear.Form) linear.Form) linear.Form {
	var total linear.Sum
	direct := slices.Clone(s.Linear)
	for _, t := range s.Terms {
		var u linear.Sum
		coef := t.Coef.Mul(sense)
		for p := range direct {
			if t.Of[p] != 0 {
				times := rat.Int(int64(t.Of[p]))
				u.Add(times, pairs[p])
				direct[p] = direct[p].Sub(times.Mul(coef))
			}
		}
		total.Add(coef.Add(coef), relu(u.Form()))
	}
	for p, coef := range direct {
		total.Add(coef, pairs[p])
	}
	return total.Form()
}
