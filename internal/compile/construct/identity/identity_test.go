package identity

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// eval computes s at x as it is written. Package check holds the proof.
func eval(s *proof.Identity, x []int64) (total rat.Rat) {
	maxima := make([]int64, len(s.Linear))
	for j := range x {
		for i := range j {
			maxima[proof.Pair(i, j)] = max(x[i], x[j])
			total = total.Add(s.Linear[proof.Pair(j, i)].Mul(rat.Int(max(x[i], x[j]))))
		}
	}
	for _, t := range s.Terms {
		var u int64
		for p, m := range maxima {
			u += int64(t.Of[p]) * m
		}
		total = total.Add(t.Coef.Mul(rat.Int(max(u, -u))))
	}
	return total
}

func TestSums(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := Least; n <= Most; n++ {
		s := For(n)
		if s.N != n || len(s.Terms) != Size(n) {
			t.Errorf("For(%d) has %d terms, and Size says %d", n, len(s.Terms), Size(n))
		}
		for j := range n {
			for i := range j {
				p := proof.Pair(i, j)
				read := !s.Linear[p].IsZero() ||
					slices.ContainsFunc(s.Terms, func(t proof.AbsTerm) bool { return t.Of[p] != 0 })
				if read != Uses(n, i, j) || read != Uses(n, j, i) {
					t.Errorf("Uses(%d, %d, %d) is not %v", n, i, j, read)
				}
			}
		}
		seen := map[proof.PairSum]bool{}
		for _, term := range s.Terms {
			if proof.Reduce(term.Of[:]) != 1 || seen[term.Of] || term.Coef.IsZero() {
				t.Fatalf("For(%d) has the needless term %v", n, term)
			}
			seen[term.Of] = true
		}
		for range 3 + 4000/len(s.Terms) {
			x := make([]int64, n)
			for i := range x {
				x[i] = rng.Int64N(21) - 10
			}
			got := eval(s, x)
			if !got.Equal(rat.Int(slices.Max(x))) {
				t.Fatalf("the maximum of %v is not %v", x, got)
			}
		}
	}
}

func TestReduce(t *testing.T) {
	for factor, c := range map[int8][2][]int8{0: {{0, 0}, {0, 0}}, 1: {{-2, 3}, {2, -3}}, 2: {{0, -4, 6}, {0, 2, -3}},
		3: {{3, -9}, {1, -3}}} {
		got := proof.Reduce(c[0])
		if got != factor || !slices.Equal(c[0], c[1]) {
			t.Errorf("got %d and %v, want %d and %v", got, c[0], factor, c[1])
		}
	}
}
