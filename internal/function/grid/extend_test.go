package grid

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// sampled returns a grid with uneven axes of the given sizes.
func sampled(rng *rand.Rand, sizes []int, f func(x []rat.Rat) rat.Rat) *Grid {
	g, nodes := &Grid{Values: make([][]rat.Rat, 1)}, 1
	for _, size := range sizes {
		axis := []rat.Rat{rat.Int(rng.Int64N(5))}
		for len(axis) < size {
			axis = append(axis, axis[len(axis)-1].Add(rat.Int(1+rng.Int64N(4))))
		}
		g.Axes = append(g.Axes, axis)
		nodes *= size
	}
	for node := range nodes {
		g.Values[0] = append(g.Values[0], f(g.Node(node)))
	}
	return g
}

func TestExtendedKeepsTheLawsOfTheBorder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, sizes := range [][]int{{2, 2}, {2, 4}, {5, 3}, {40, 2}, {3, 2, 4}, {3, 3, 3, 2}} {
		g := sampled(rng, sizes, func([]rat.Rat) rat.Rat { return rat.Int(rng.Int64N(100)) })
		extended := g.Extended()
		for range 40 {
			x := make([]rat.Rat, len(sizes))
			for k, axis := range g.Axes {
				share := rat.New(1+rng.Int64N(1_000_002), 1_000_003) // of a prime, so that x is on no crease
				x[k] = axis[0].Add(axis[len(axis)-1].Sub(axis[0]).Mul(share))
			}
			got, want := circuitops.Eval(extended, x)[0], g.Eval(x)[0]
			if !got.Equal(want) {
				t.Fatalf("%v at %v: got %v, want %v", sizes, x, got, want)
			}
			k, outwards := rng.IntN(len(sizes)), rat.Pow2(-60)
			border := g.Axes[k][sizes[k]-1]
			if rng.IntN(2) == 0 {
				border, outwards = g.Axes[k][0], outwards.Neg()
			}
			at := func(v rat.Rat) []rat.Rat { return slices.Replace(slices.Clone(x), k, k+1, v) }
			inside := g.Eval(at(border.Sub(outwards)))[0]
			outside := circuitops.Eval(extended, at(border.Add(outwards)))[0]
			if !ratops.Mid(inside, outside).Equal(g.Eval(at(border))[0]) {
				t.Fatalf("%v bends at %v", sizes, at(border))
			}
		}
	}
}

func TestExtendedKeepsAnAffineFunction(t *testing.T) {
	affine := func(x []rat.Rat) rat.Rat { return x[0].Mul(rat.Int(3)).Sub(x[1]).Add(x[2]).Add(rat.One) }
	extended := sampled(rand.New(rand.NewPCG(1, 2)), []int{4, 2, 3}, affine).Extended()
	for _, far := range [][3]int64{{-90, 70, 2}, {500, -300, -41}, {99, 98, 97}} {
		x := []rat.Rat{rat.Int(far[0]), rat.Int(far[1]), rat.Int(far[2])}
		got := circuitops.Eval(extended, x)[0]
		if !got.Equal(affine(x)) {
			t.Errorf("at %v: got %v, want %v", x, got, affine(x))
		}
	}
}
