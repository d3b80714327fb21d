package check

import (
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/identity"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func TestIdentitiesAreProvedAndAlteredOnesRefused(t *testing.T) {
	for n := identity.Least; n <= identity.Most; n++ {
		s, err := provedIdentity(n)
		if err != nil {
			t.Fatal(err)
		}
		refuse := func(what string, at int, alter func(*identity.Sum)) {
			wrong := &identity.Sum{N: n, Linear: slices.Clone(s.Linear), Terms: slices.Clone(s.Terms)}
			if alter(wrong); Identity(wrong) == nil {
				t.Errorf("%d values: accepted with %s %d", n, what, at)
			}
		}
		stride := 1 + len(s.Terms)/100*40 // every term of the short sums, and three of the long
		for i := 0; i < len(s.Terms); i += stride {
			refuse("another coefficient in term", i, func(w *identity.Sum) { w.Terms[i].Coef = w.Terms[i].Coef.Add(rat.Pow2(-20)) })
			refuse("another argument in term", i, func(w *identity.Sum) { w.Terms[i].Of[0]++ })
		}
		for p := 0; p < len(s.Linear); p += stride {
			refuse("another weight on pair", p, func(w *identity.Sum) { w.Linear[p] = w.Linear[p].Add(rat.Pow2(-20)) })
		}
	}
}

// The term |m_02 - m_12| vanishes wherever x_2 is the largest, so one order proves nothing about it.
func TestIdentityRightInSomeOrdersIsRefused(t *testing.T) {
	for _, pairs := range [][2]int{{identity.Pair(0, 1), identity.Pair(0, 2)}, {identity.Pair(0, 2), identity.Pair(1, 2)}} {
		s, extra := identity.For(5), identity.Term{Coef: rat.One}
		extra.Of[pairs[0]], extra.Of[pairs[1]] = 1, -1
		if s.Terms = append(s.Terms, extra); Identity(s) == nil {
			t.Errorf("accepted with the term %v", extra)
		}
	}
	first := &identity.Sum{N: 3, Linear: []rat.Rat{rat.One, rat.Zero, rat.Zero}}
	if !rightInOrder(first, []int{0, 1, 2}) || Identity(first) == nil {
		t.Error("max(x0, x1) must pass for the maximum of three in falling order, and not in all")
	}
}
