package curves

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Weights of -1, 0 and 1 make many neurons bend at one point, or only touch 0.
func TestCellsAndSplinesAgreeOnDenseNetworks(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 40 {
		widths := []int{1, 20, 20, 20, 20, 2}
		layers := make([]network.Layer, len(widths)-1)
		for l := range layers {
			for range widths[l+1] {
				row := make([]rat.Rat, widths[l]+1)
				for i := range row {
					row[i] = rat.Int(rng.Int64N(3) - 1)
				}
				layers[l] = append(layers[l], linear.FromDense(row[1:], row[0]))
			}
		}
		on := interval.Exact{Lo: rat.Int(-1), Hi: rat.New(5, 3), HasLo: trial%2 == 0, HasHi: trial%4 < 2}
		f := function.FromNetwork(network.New(1, layers)).On(polytope.FromBox(interval.Box{on}))
		if !isDeepAndDense(f.AsCircuit()) {
			t.Fatal("the network is not taken for a dense one")
		}
		got, gotBorders, err := WithBorders(t.Context(), f)
		if err != nil {
			t.Fatal(err)
		}
		want, borders, err := splineops.Cells(t.Context(), f.AsCircuit(), on)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(got, want, (*spline.Spline).Equal) ||
			!slices.EqualFunc(gotBorders, borders, rat.Rat.Equal) {
			t.Fatalf("trial %d: %v cut at %v, want %v cut at %v", trial, got, gotBorders, want, borders)
		}
	}
}
