package minima_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// All laws nearly meet in one point, some of them more nearly than floats can see, and the sum is tried around it.
// A dependency with a wrong sign shows there.
func TestTheSumEqualsTheLattice(t *testing.T) {
	for trial := range 150 {
		rng := rand.New(rand.NewPCG(uint64(trial), 3))
		dim, nearness := 1+trial%3, rat.Pow2([]int{0, -52, -70}[trial/3%3])
		size := []int64{1, 1000}[trial%2] // of the slopes; small ones are full of dependencies
		number := func(size int64) rat.Rat { return rat.New(rng.Int64N(2*size+1)-size, 7) }
		point := func(size int64) (x []rat.Rat) {
			for range dim {
				x = append(x, number(size))
			}
			return x
		}
		c, centre := circuit.New(dim), point(1000)
		var lattice func(depth int) linear.Form
		lattice = func(depth int) linear.Form {
			if depth > 0 {
				return c.Apply(circuit.Op(rng.IntN(2)), lattice(depth-1), lattice(depth-1), lattice(0))
			}
			law := linear.FromDense(point(size), rat.Zero)
			return law.Shift(number(size).Mul(nearness).Sub(law.Eval(centre)))
		}
		c.Outputs = []linear.Form{lattice(2)}
		flat := circuit.New(dim)
		flat.Outputs = []linear.Form{minima.Expand(t.Context(), c, minima.MaxTerms).Form(flat)}
		for _, g := range flat.Gates {
			if len(g.Args) > dim+1 {
				t.Fatalf("trial %d: a minimum has %d laws in %d inputs", trial, len(g.Args), dim)
			}
		}
		for range 20 {
			x := point(10)
			for k := range x {
				x[k] = x[k].Mul(nearness).Add(centre[k])
			}
			if got, want := circuitops.Eval(flat, x)[0], circuitops.Eval(c, x)[0]; !got.Equal(want) {
				t.Fatalf("trial %d: at %v the sum is %v, not %v", trial, x, got, want)
			}
		}
	}
}
