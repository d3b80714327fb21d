package scene

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

const (
	curveSteps   = 800 // about one for each pixel
	surfaceSteps = 48  // along each input, which makes about maxPieces triangles
)

// sample returns the segments or triangles that join evenly spaced values of f, where it has values.
func sample(f *function.Func, window [][2]float64) (Graph, error) {
	evaluator := witness.Evaluator(f)
	if err := evaluator.Err(); err != nil {
		return Graph{}, err
	}
	_, isBox := f.Domain.AsBox()
	corner := func(x ...float64) []float64 {
		value := []float64{math.NaN()}
		if isBox || f.Domain.Contains([]rat.Rat{rat.FromFloat(x[0]), rat.FromFloat(x[1])}) {
			evaluator.Eval(x, value)
		}
		return append(x, value[0])
	}
	g := Graph{Sampled: true}
	join := func(corners ...[]float64) {
		if !slices.ContainsFunc(corners, lacksValue) {
			g.Pieces = append(g.Pieces, Piece{Corners: corners})
		}
	}
	if len(window) == 1 {
		xs := steps(window[0], curveSteps)
		for i := range curveSteps {
			join(corner(xs[i]), corner(xs[i+1]))
		}
		return g, nil
	}
	var left [][]float64
	for _, x := range steps(window[0], surfaceSteps) {
		var right [][]float64
		for _, y := range steps(window[1], surfaceSteps) {
			right = append(right, corner(x, y))
		}
		for j := 1; j < len(left); j++ {
			join(left[j-1], right[j-1], right[j])
			join(left[j-1], right[j], left[j])
		}
		left = right
	}
	return g, nil
}

func lacksValue(corner []float64) bool {
	value := corner[len(corner)-1]
	return math.IsNaN(value) || math.IsInf(value, 0)
}

// steps returns the n + 1 ends of n equal parts of a range.
func steps(side [2]float64, n int) []float64 {
	ends := make([]float64, n+1)
	for i := range ends {
		share := float64(i) / float64(n)
		ends[i] = float64((1-share)*side[0]) + float64(share*side[1])
	}
	return ends
}
