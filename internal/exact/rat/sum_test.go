package rat

import (
	"math/rand/v2"
	"testing"
)

func TestSumAgreesWithAddAndMul(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for trial := range 2000 {
		base := []Rat{New(1, 2), New(1, 10), New(3, 7)}[trial%3]
		number := func() Rat { return Int(rng.Int64N(7) - 3).Mul(base.Pow(rng.IntN(3) * rng.IntN(70))) }
		var sum Sum
		want := Zero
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
