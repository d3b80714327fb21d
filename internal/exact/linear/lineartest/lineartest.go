// Package lineartest makes random points and forms for tests.
package lineartest

import (
	"math/rand/v2"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Point returns n numbers. Few are distinct, so that terms cancel, and now and then one is long.
func Point(rng *rand.Rand, n int) []rat.Rat {
	x := make([]rat.Rat, n)
	for i := range x {
		x[i] = rat.New(rng.Int64N(5)-2, 1+rng.Int64N(2))
		if rng.IntN(12) == 0 {
			x[i] = x[i].Mul(ratops.Pow(rat.New(3, 7), 40))
		}
	}
	return x
}

// Form returns a form of n variables with such numbers.
func Form(rng *rand.Rand, n int) linear.Form {
	x := Point(rng, n+1)
	return linear.FromDense(x[:n], x[n])
}
