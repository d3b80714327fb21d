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
	"fmt"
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

// pairsOfFive are the six of the ten m_ij that the identity for 5 reads.
var pairsOfFive = []int{
	proof.Pair(0, 1), proof.Pair(0, 2), proof.Pair(1, 2), proof.Pair(1, 3), proof.Pair(1, 4), proof.Pair(3, 4),
}

// Uses reports whether For(n) reads m_ij.
func Uses(n, i, j int) bool { return n > Least || slices.Contains(pairsOfFive, proof.Pair(i, j)) }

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

// expand reads the identity for n numbers from sums.txt, and collects like terms.
func expand(n int) *proof.Identity {
	_, text, _ := strings.Cut(sums, fmt.Sprintf("\nmax %d ", n))
	text, _, _ = strings.Cut(text, "\nmax ")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	orders := [][]int{{0, 1, 2, 3, 4, 5, 6, 7}}
	if lines[0] == "symmetric" {
		orders = permutations(n)
	}
	identity := &proof.Identity{N: n, Linear: make([]rat.Rat, n*(n-1)/2)}
	positions := map[proof.PairSum]int{} // in identity.Terms
	for _, line := range lines[1:] {
		fields := strings.Fields(line)
		linearCoef, absCoef := coefficients(literal.MustParse(fields[0]), fields[1])
		for _, order := range orders {
			u := pairSum(fields[2:], order)
			for p := 0; !linearCoef.IsZero() && p < len(identity.Linear); p++ {
				identity.Linear[p] = identity.Linear[p].Add(linearCoef.Mul(rat.Int(int64(u[p]))))
			}
			factor := proof.Reduce(u[:])
			if factor == 0 {
				continue
			}
			if _, ok := positions[u]; !ok {
				positions[u] = len(identity.Terms)
				identity.Terms = append(identity.Terms, proof.AbsTerm{Of: u})
			}
			term := &identity.Terms[positions[u]]
			term.Coef = term.Coef.Add(absCoef.Mul(rat.Int(int64(factor))))
		}
	}
	identity.Terms = slices.DeleteFunc(identity.Terms, func(t proof.AbsTerm) bool { return t.Coef.IsZero() })
	return identity
}

// coefficients writes c op(u) as a multiple of u plus a multiple of |u|.
func coefficients(c rat.Rat, op string) (linearCoef, absCoef rat.Rat) {
	switch op {
	case "abs":
		return rat.Zero, c
	case "relu":
		half := c.Div(rat.Int(2))
		return half, half
	}
	return c, rat.Zero
}

// pairSum reads signed pairs such as "+12" and "-01", with the numbers taken in the given order.
func pairSum(pairs []string, order []int) (u proof.PairSum) {
	for _, pair := range pairs {
		p := proof.Pair(order[pair[1]-'0'], order[pair[2]-'0'])
		if pair[0] == '+' {
			u[p]++
		} else {
			u[p]--
		}
	}
	return u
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
