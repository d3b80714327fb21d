package grid

import (
	"iter"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// MultilinearGap returns how far g is from multilinear interpolation of the same
// nodes. For two inputs that is the exact largest gap, a quarter of the largest
// twist of a cell, at its centre. For more it is the largest gap on a lattice of
// points in each cell, in floats, and exact is false.
func (g *Grid) MultilinearGap() (gap rat.Rat, exact bool) {
	offsets := g.cornerOffsets()
	if len(g.Axes) == 2 {
		for v := range g.cellValues() {
			twist := v[0].Add(v[offsets[3]]).Sub(v[offsets[1]]).Sub(v[offsets[2]])
			gap = rat.Max(gap, twist.Abs().Div(rat.Int(4)))
		}
		return gap, true
	}
	weights := gapWeights(len(g.Axes))
	corners := make([]float64, len(offsets))
	largest := 0.0
	for v := range g.cellValues() {
		for c, offset := range offsets {
			corners[c] = v[offset].Sub(v[0]).Approx()
		}
		for _, w := range weights {
			sum := 0.0
			for c, value := range corners {
				sum += float64(w[c] * value)
			}
			if math.Abs(sum) > largest {
				largest = min(math.Abs(sum), math.MaxFloat64)
			}
		}
	}
	return rat.FromFloat(largest), false
}

// cornerOffsets returns how far in Values each corner of a cell is from the lowest. A corner has a bit for each axis.
func (g *Grid) cornerOffsets() []int {
	offsets := make([]int, 1<<len(g.Axes))
	for k, stride := range g.strides() {
		for corner := range offsets {
			offsets[corner] += (corner >> k & 1) * stride
		}
	}
	return offsets
}

// cellValues yields, for each cell and output, the values from the cell's lowest corner on.
func (g *Grid) cellValues() iter.Seq[[]rat.Rat] {
	return func(yield func([]rat.Rat) bool) {
		for node := range g.Values[0] {
			isLowest := true
			for k, i := range g.Index(node) {
				isLowest = isLowest && i+1 < len(g.Axes[k])
			}
			for o := 0; isLowest && o < len(g.Values); o++ {
				if !yield(g.Values[o][node:]) {
					return
				}
			}
		}
	}
}

// gapWeights returns, for points of a lattice in the unit cube, each corner's multilinear weight minus its hat.
func gapWeights(dim int) (weights [][]float64) {
	const mostDims = 6 // beyond which only the centre is affordable
	if dim < 3 {
		return nil
	}
	parts := [...]int{3: 12, 4: 6, 5: 2}[min(dim, 5)] // of each side: some 2,000 points at most, the centre among them
	first, end := 0, int(math.Pow(float64(parts+1), float64(dim)))
	if dim > mostDims {
		first, end = end/2, end/2+1
	}
	for number := first; number < end; number++ {
		point := make([]float64, dim)
		digits := number
		for k := range point {
			point[k] = float64(digits%(parts+1)) / float64(parts)
			digits /= parts + 1
		}
		w := make([]float64, 1<<dim)
		for corner := range w {
			w[corner] = gapWeight(point, corner)
		}
		weights = append(weights, w)
	}
	return weights
}

func gapWeight(point []float64, corner int) float64 {
	product := 1.0
	var most, least float64
	for k, x := range point {
		u := x - float64(corner>>k&1)
		product *= 1 - math.Abs(u)
		most, least = max(most, u), min(least, u)
	}
	return product - max(0, 1-most+least)
}
