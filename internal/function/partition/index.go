package partition

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Index finds the regions of many points. Floats rule out the regions that are plainly far.
type Index struct {
	regions []Region
	rows    [][]float64 // by region: each row's coefficients, then its constant
}

// NewIndex prepares the regions.
func NewIndex(regions []Region) *Index {
	index := &Index{regions, make([][]float64, len(regions))}
	for i, r := range regions {
		for _, row := range r.Shape.Rows {
			for _, c := range append(row.Dense(r.Shape.Dim), row.Const) {
				index.rows[i] = append(index.rows[i], filterable(c))
			}
		}
	}
	return index
}

// filterable returns c.Approx(), or NaN if a product of two such numbers could underflow.
func filterable(c rat.Rat) float64 {
	f := c.Approx()
	if !c.IsZero() && math.Abs(f) < interval.Tiny {
		return math.NaN()
	}
	return f
}

// Nearest returns what the function Nearest returns for the regions.
func (index *Index) Nearest(x []rat.Rat) int {
	if i := index.Find(x, len(index.regions)); i >= 0 {
		return i
	}
	return Nearest(index.regions, x)
}

// Find returns what the function Find returns for the first n regions.
func (index *Index) Find(x []rat.Rat, n int) int {
	point := make([]float64, len(x), len(x)+1)
	for k, v := range x {
		point[k] = filterable(v)
	}
	point = append(point, 1)
	for i, r := range index.regions[:n] {
		if !excludes(index.rows[i], point) && r.Shape.Contains(x) {
			return i
		}
	}
	return -1
}

// excludes reports whether some row is certainly negative. After an overflow none is.
func excludes(rows, point []float64) bool {
	for ; len(rows) > 0; rows = rows[len(point):] {
		var value, magnitudes float64
		for k, x := range point {
			value += float64(rows[k] * x)
			magnitudes += math.Abs(rows[k] * x)
		}
		if value < -magnitudes*interval.Rounding(len(point)) {
			return true
		}
	}
	return false
}
