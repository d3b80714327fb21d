package lp

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// randomForm has small integer coefficients, so that ties abound; noise adds
// differences far below what floats can see.
func randomForm(rng *rand.Rand, dim int, noise bool) linear.Form {
	coefs := make([]rat.Rat, dim+1)
	for i := range coefs {
		if rng.IntN(3) > 0 {
			coefs[i] = rat.Int(rng.Int64N(7) - 3)
		}
		if noise && rng.IntN(4) == 0 {
			coefs[i] = coefs[i].Add(rat.Pow2(-80).Mul(rat.Int(rng.Int64N(5) - 2)))
		}
	}
	return linear.FromDense(coefs[:dim], coefs[dim].Add(rat.Int(rng.Int64N(3))))
}

func TestEveryAnswerCarriesItsProof(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	seen := map[Status]int{}
	for trial := range 6000 {
		dim, noise := rng.IntN(6), trial%2 == 0
		var rows []linear.Form
		for range rng.IntN(12) {
			rows = append(rows, randomForm(rng, dim, noise))
		}
		objective := randomForm(rng, dim, noise)
		r := Maximize(dim, rows, objective)
		if !r.Proves(rows, objective) {
			t.Fatalf("trial %d: %+v proves nothing about %v, %v", trial, r, rows, objective)
		}
		seen[r.Status]++
		if r.Status == Optimal {
			r.Value = r.Value.Add(rat.Pow2(-200))
			if r.Proves(rows, objective) {
				t.Fatalf("trial %d: a wrong value passes", trial)
			}
		}
	}
	if min(seen[Optimal], seen[Unbounded], seen[Infeasible]) < 500 {
		t.Errorf("outcomes are not all covered: %v", seen)
	}
}
