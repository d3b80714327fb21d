package partition

import (
	"math"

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
				index.rows[i] = append(index.rows[i], ordinary(c))
			}
		}
	}
	return index
}

// ordinary returns c within a relative 2^-51, or NaN if a product with it could underflow or overflow.
func ordinary(c rat.Rat) float64 {
	if f := c.Approx(); c.IsZero() || 0x1p-400 < math.Abs(f) && math.Abs(f) < 0x1p400 {
		return f
	}
	return math.NaN()
}

// Nearest is the function of that name.
func (index *Index) Nearest(x []rat.Rat) int {
	point := make([]float64, len(x), len(x)+1)
	for k, v := range x {
		point[k] = ordinary(v)
	}
	point = append(point, 1)
	for i, r := range index.regions {
		if !excludes(index.rows[i], point) && r.Shape.Contains(x) {
			return i
		}
	}
	return Nearest(index.regions, x)
}

// excludes reports whether some row is certainly negative. A sum of n such products is off by less than (n + 16) 2^-52 of their magnitudes.
func excludes(rows, point []float64) bool {
	for ; len(rows) > 0; rows = rows[len(point):] {
		value, mass := 0.0, 0.0
		for k, x := range point {
			value, mass = value+rows[k]*x, mass+math.Abs(rows[k]*x)
		}
		if value < -mass*float64(len(point)+16)*0x1p-52 {
			return true
		}
	}
	return false
}
