// Package identity holds identities that give the maximum of 5 to 8 numbers in two layers.
//
// With m_ij = max(x_i, x_j), each is a sum of terms c op(u), where u is a signed
// sum of the m_ij and op is lin, abs or relu. In sums.txt a term is a line such as
// "1/2 relu +12 +14 -01 -13". A symmetric sum is added over all orders of x.
//
// The identity for 5 is Zimmermann's (github.com/JayPiZimmermann/Max_Caterpillar,
// 2026), in pair maxima. Those for 6 to 8 were found for hinge by linear
// programming over the ansatz of arXiv 2607.21651. Package check proves each
// before it is used.
package identity

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

//go:embed sums.txt
var sums string

// The sizes for which there is an identity.
const (
	Least = 5
	Most  = proof.MaxIdentity
)

// Size returns the number of terms of For(n), which need not be expanded for it.
func Size(n int) int { return [...]int{4, 66, 61_145, 171_395}[n-Least] }

// Uses reports whether For(n) reads m_ij.
func Uses(n, i, j int) bool {
	return n > Least || slices.Contains([]int{proof.Pair(0, 1), proof.Pair(0, 2), proof.Pair(1, 2), proof.Pair(1, 3), proof.Pair(1, 4), proof.Pair(3, 4)}, proof.Pair(i, j))
}

var expanded [Most + 1]struct {
	once     sync.Once
	identity *proof.Identity
}

// For returns the identity for n numbers, which the caller must not change.
func For(n int) *proof.Identity {
	e := &expanded[n]
	e.once.Do(func() { e.identity = expand(n) })
	return e.identity
}

func expand(n int) *proof.Identity {
	_, text, _ := strings.Cut(sums, "\nmax "+string(rune('0'+n))+" ")
	text, _, _ = strings.Cut(text, "\nmax ")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	orders := [][]int{{0, 1, 2, 3, 4, 5, 6, 7}}
	if lines[0] == "symmetric" {
		orders = permutations(n)
	}
	s, index := &proof.Identity{N: n, Linear: make([]rat.Rat, n*(n-1)/2)}, map[proof.PairSum]int{}
	for _, line := range lines[1:] {
		fields := strings.Fields(line)
		lin, abs := literal.MustParse(fields[0]), rat.Zero
		switch fields[1] {
		case "abs":
			lin, abs = abs, lin
		case "relu":
			lin = lin.Div(rat.Int(2))
			abs = lin
		}
		for _, order := range orders {
			var u proof.PairSum
			for _, pair := range fields[2:] {
				u[proof.Pair(order[pair[1]-'0'], order[pair[2]-'0'])] += int8(',' - pair[0]) // 1 for +, -1 for -
			}
			for p := 0; !lin.IsZero() && p < len(s.Linear); p++ {
				s.Linear[p] = s.Linear[p].Add(lin.Mul(rat.Int(int64(u[p]))))
			}
			if factor := proof.Reduce(u[:]); factor != 0 {
				if _, ok := index[u]; !ok {
					index[u], s.Terms = len(s.Terms), append(s.Terms, proof.AbsTerm{Of: u})
				}
				t := &s.Terms[index[u]]
				t.Coef = t.Coef.Add(abs.Mul(rat.Int(int64(factor))))
			}
		}
	}
	s.Terms = slices.DeleteFunc(s.Terms, func(t proof.AbsTerm) bool { return t.Coef.IsZero() })
	return s
}

func permutations(n int) [][]int {
	orders := [][]int{nil}
	for k := range n {
		var longer [][]int
		for _, order := range orders {
			for at := range k + 1 {
				longer = append(longer, slices.Insert(slices.Clone(order), at, k))
			}
		}
		orders = longer
	}
	return orders
}
