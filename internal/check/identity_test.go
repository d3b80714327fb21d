package check_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/construct/identity"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

const notMaximum = "does not hold"

// stating returns a true claim whose step states an identity, which must be proved though no plan uses it.
func stating(s *proof.Identity) proof.Certificate {
	rule := proof.Normal{Plans: map[int]proof.Plan{0: {{Operands: []int{0, 1}}}}, Identities: []*proof.Identity{s}}
	return claim(2, "", gates(2, "max x, y; z"), gates(2, "max y, x; z"), "0", last(rule))
}

// maximumOfThree is a third of the sum of the m_ij, plus a sixth of the sum of their distances.
func maximumOfThree() *proof.Identity {
	sixth := rat.New(1, 6)
	return &proof.Identity{N: 3, Linear: numbers("1/3 1/3 1/3"), Terms: []proof.AbsTerm{
		{Coef: sixth, Of: proof.PairSum{1, -1, 0}},
		{Coef: sixth, Of: proof.PairSum{1, 0, -1}},
		{Coef: sixth, Of: proof.PairSum{0, 1, -1}},
	}}
}

func copyOf(s *proof.Identity) *proof.Identity {
	return &proof.Identity{N: s.N, Linear: slices.Clone(s.Linear), Terms: slices.Clone(s.Terms)}
}

func TestIdentitiesAreProvedAndAlteredOnesRefused(t *testing.T) {
	for n := identity.Least; n <= identity.Most; n++ {
		s := identity.For(n)
		mustProve(t, stating(s))
		refuse := func(what string, at int, alter func(*proof.Identity)) {
			t.Run(fmt.Sprintf("%d values, %s %d", n, what, at), func(t *testing.T) {
				wrong := copyOf(s)
				alter(wrong)
				mustRefuse(t, stating(wrong), 1, notMaximum)
			})
		}
		stride := 1 + len(s.Terms)/100*200 // every term of the short sums, and one of the long
		for i := 0; i < len(s.Terms); i += stride {
			refuse("coefficient", i, func(w *proof.Identity) { w.Terms[i].Coef = w.Terms[i].Coef.Add(rat.Pow2(-20)) })
			refuse("argument", i, func(w *proof.Identity) { w.Terms[i].Of[0]++ })
			refuse("without term", i, func(w *proof.Identity) { w.Terms = slices.Delete(w.Terms, i, i+1) })
		}
		for p := 0; p < len(s.Linear); p += stride {
			refuse("weight", p, func(w *proof.Identity) { w.Linear[p] = w.Linear[p].Add(rat.Pow2(-20)) })
		}
	}
}

// Each of these is right where x0 >= x1 >= ..., since m_01 = m_02 = x0 there.
func TestIdentitiesThatAreRightInSomeOrdersAreRefused(t *testing.T) {
	with := func(s *proof.Identity, coef rat.Rat, of proof.PairSum) *proof.Identity {
		s = copyOf(s)
		s.Terms = append(s.Terms, proof.AbsTerm{Coef: coef, Of: of})
		return s
	}
	mustProve(t, stating(maximumOfThree()))
	for name, s := range map[string]*proof.Identity{
		"one pair":                  {N: 3, Linear: numbers("1 0 0")},
		"a term twice":              with(maximumOfThree(), rat.New(1, 6), proof.PairSum{1, -1}),
		"a term and its negative":   with(maximumOfThree(), rat.New(1, 6), proof.PairSum{-1, 1}),
		"a term and its double":     with(maximumOfThree(), rat.New(1, 6), proof.PairSum{2, -2}),
		"a further term among five": with(identity.For(5), rat.One, proof.PairSum{1, -1}),
		"among seven":               with(identity.For(7), rat.One, proof.PairSum{3, -3}),
	} {
		t.Run(name, func(t *testing.T) { mustRefuse(t, stating(s), 1, notMaximum) })
	}
}

func TestIdentitiesWhoseTermsBendOrMoveAreRefused(t *testing.T) {
	// The first changes sign within an order. The second is not 0 where all values are equal.
	bends := copyOf(identity.For(5))
	bends.Terms = append(bends.Terms, proof.AbsTerm{Coef: rat.One, Of: proof.PairSum{1, 0, -2, 0, 0, 1}})
	moves := &proof.Identity{N: 2, Linear: numbers("0"), Terms: []proof.AbsTerm{{Coef: rat.One, Of: proof.PairSum{1}}}}
	mustRefuse(t, stating(bends), 1, notMaximum)
	mustRefuse(t, stating(moves), 1, notMaximum)
}

func TestMalformedIdentitiesAreRefused(t *testing.T) {
	alter := func(name, reason string, change func(*proof.Identity)) corruption {
		return evidence(name, 1, reason, func(r *proof.Normal) { change(r.Identities[0]) })
	}
	refusesEach(t, func() proof.Certificate { return stating(maximumOfThree()) },
		alter("one value", "wrong size", func(s *proof.Identity) { *s = proof.Identity{N: 1} }),
		alter("nine values", "wrong size", func(s *proof.Identity) { s.N, s.Linear = 9, make([]rat.Rat, 36) }),
		alter("a weight too few", "wrong size", func(s *proof.Identity) { s.Linear = s.Linear[1:] }),
		alter("a pair beyond the last", "wrong size", func(s *proof.Identity) { s.Terms[0].Of[3] = 1 }),
		alter("a sum that overflows", "too large", func(s *proof.Identity) {
			s.Terms[0].Of = proof.PairSum{127, 127, 2}
		}),
	)
}
