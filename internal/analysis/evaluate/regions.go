package evaluate

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// gapTolerance is how far outside a region a point may lie, relative to the size
// of the data, and still take its law. It covers regions exported with the seven
// digits of float32, and a point on the border that was rounded to that type.
const gapTolerance = 1e-6

// Regions returns an Evaluator that applies the laws of the first region that
// holds the point. Rounding leaves gaps between regions, so failing that it takes
// the region that the point misses least, if that is by at most 1e-6 of the size
// of the data: the median distance of the facets from the origin, plus the terms
// of the violated row at the point. Elsewhere the outputs are NaN.
func Regions(inputs int, regions []partition.Region) *Evaluator {
	if len(regions) == 0 {
		return failed(inputs, 0, fault.Inputf("there are no regions to evaluate; give at least one"))
	}
	var rounding converter[float64]
	appendForm := func(to []float64, f linear.Form) []float64 {
		for _, coef := range f.Dense(inputs) {
			to = append(to, rounding.round(coef))
		}
		return append(to, rounding.round(f.Const))
	}
	a := &regionList{inputs: inputs, outputs: len(regions[0].Laws)}
	var distances []float64
	for _, exact := range regions {
		if slices.ContainsFunc(exact.Shape.Rows, neverHolds) {
			continue
		}
		var next region
		for _, row := range exact.Shape.Rows {
			if row.IsConstant() {
				continue
			}
			next.rows = appendForm(next.rows, normalize(row))
			distance := math.Abs(next.rows[len(next.rows)-1])
			if distance > 0 {
				distances = append(distances, distance)
			}
		}
		for _, law := range exact.Laws {
			next.laws = appendForm(next.laws, law)
		}
		a.regions = append(a.regions, next)
	}
	if rounding.err != nil {
		return failed(inputs, a.outputs, rounding.err)
	}
	slices.Sort(distances)
	if len(distances) > 0 {
		a.size = distances[len(distances)/2]
	}
	return newEvaluator(inputs, a.outputs, a.run)
}

func neverHolds(row linear.Form) bool { return row.IsConstant() && row.Const.Sign() < 0 }

// normalize brings the largest coefficient of row near 1. A power of two does so
// without making exact floats inexact.
func normalize(row linear.Form) linear.Form {
	var largest rat.Rat
	for _, term := range row.Terms {
		largest = rat.Max(largest, term.Coef.Abs())
	}
	return row.Scale(rat.Pow2(-largest.Log2()))
}

// region holds affine forms one after another, each as its coefficients and then its constant.
type region struct{ rows, laws []float64 }

type regionList struct {
	inputs, outputs int
	regions         []region
	size            float64
}

func (a *regionList) run(_ kernel, points int, in, out []float64) {
	for i := range points {
		x, y := in[i*a.inputs:][:a.inputs], out[i*a.outputs:][:a.outputs]
		r := a.locate(x)
		if r == nil {
			fillNaN(y)
			continue
		}
		for j := range y {
			y[j] = formAt(r.laws[j*(a.inputs+1):], x)
		}
	}
}

// locate returns the region for x, or nil.
func (a *regionList) locate(x []float64) (nearest *region) {
	if hasNaN(x) {
		return nil
	}
	least := math.Inf(1)
	for i := range a.regions {
		miss := a.miss(&a.regions[i], x)
		switch {
		case miss == 0:
			return &a.regions[i]
		case miss < least:
			nearest, least = &a.regions[i], miss
		}
	}
	return nearest
}

// miss returns the largest violation of a row of r at x, or infinity if one is beyond the tolerance.
func (a *regionList) miss(r *region, x []float64) (worst float64) {
	for row := r.rows; len(row) > 0; row = row[len(x)+1:] {
		value := formAt(row, x)
		if value >= 0 {
			continue
		}
		size := a.size
		for v, coordinate := range x {
			size += math.Abs(row[v] * coordinate)
		}
		if !(-value <= gapTolerance*size) {
			return math.Inf(1)
		}
		worst = max(worst, -value)
	}
	return worst
}

func formAt(form, x []float64) float64 {
	sum := form[len(x)]
	for v, coordinate := range x {
		sum += float64(form[v] * coordinate)
	}
	return sum
}
