package rat_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

func TestSumAgreesWithAddAndMul(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for trial := range 2000 {
		base := []rat.Rat{rat.New(1, 2), rat.New(1, 10), rat.New(3, 7)}[trial%3]
		number := func() rat.Rat { return rat.Int(rng.Int64N(7) - 3).Mul(ratops.Pow(base, rng.IntN(3)*rng.IntN(70))) }
		var sum rat.Sum
		want := rat.Zero
		for range rng.IntN(8) {
			a, b := number(), number()
			sum.AddProduct(a, b)
			want = want.Add(a.Mul(b))
		}
		if got := sum.Total(); !got.Equal(want) {
			t.Fatalf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}
