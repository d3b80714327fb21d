package cells

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// powers returns a product of random powers of the bases.
func powers(rng *rand.Rand, bases ...int64) *big.Int {
	x := big.NewInt(1)
	for _, base := range bases {
		exponent := big.NewInt(rng.Int64N(3) * rng.Int64N(45))
		x.Mul(x, exponent.Exp(big.NewInt(base), exponent, nil))
	}
	return x
}

func TestVectorSumAgreesWithMathBig(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	number := func() *big.Int { // often all ones, so that carries run far
		x := powers(rng, 2, 16, int64(1+2*rng.IntN(2)))
		return x.Mul(x.Sub(x, big.NewInt(1)), big.NewInt(rng.Int64N(3)-1))
	}
	for trial := range 300 {
		const entries, longest = 3, 40
		var sum vectorSum
		sum.reset(entries, longest)
		got, want := make(linear.Ints, entries), make(linear.Ints, entries)
		for range 8 {
			c, v := number(), make(linear.Ints, entries)
			for k := range v {
				want[k].Add(&want[k], new(big.Int).Mul(c, v[k].Set(number())))
			}
			sum.add(c, v)
		}
		sum.store(got)
		for k := range got {
			if got[k].Cmp(&want[k]) != 0 {
				t.Fatalf("trial %d: got %v, want %v", trial, &got[k], &want[k])
			}
		}
	}
}

func TestReducerGivesLowestTerms(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	var r reducer
	for range 1000 {
		n, d := powers(rng, -2, 3, 5, 7, 101, 103), powers(rng, 2, 5, 9, 97, 101)
		if got, want := r.reduce(n, newDenominator(d)), rat.FromFraction(n, d); !got.Equal(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
