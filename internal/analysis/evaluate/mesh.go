package evaluate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/mesh"
)

const (
	// coordinateError bounds, with room to spare, the share of its terms by which a coordinate or a barycentric
	// weight is off: each takes at most eight roundings of 2^-53.
	coordinateError = 0x1p-49
	// weightTolerance is how far below 0 a weight may be for its simplex to be taken without a look at the others.
	weightTolerance = 0x1p-40
)

// Mesh returns an Evaluator that interpolates values at the points of a mesh, whose coordinates are forms of the
// inputs. It takes the simplex that most surely holds a point, so a sliver that floats cannot resolve gives way to its
// neighbours. Outside the hull the outputs are NaN, unless the point is within rounding of it.
func Mesh(inputs int, m *mesh.Mesh, values [][]rat.Rat, through []linear.Form) *Evaluator {
	var rounding converter[float64]
	round := func(to []float64, numbers ...rat.Rat) []float64 {
		for _, x := range numbers {
			to = append(to, rounding.round(x))
		}
		return to
	}
	e := &simplices{Mesh: m, index: m.Index(), inputs: inputs}
	for _, x := range through {
		e.through = append(e.through, round(round(nil, x.Dense(inputs)...), x.Const))
	}
	for _, p := range m.Points {
		e.points = round(e.points, p...)
	}
	for _, y := range values {
		e.values = append(e.values, round(nil, y...))
	}
	for s := range m.Simplices {
		for _, form := range m.Barycentric(s) {
			e.slopes = round(e.slopes, form.Dense(m.Dim())...)
		}
	}
	if rounding.err != nil {
		return failed(inputs, len(values), rounding.err)
	}
	return newEvaluator(inputs, len(values), e.run)
}

type simplices struct {
	*mesh.Mesh
	index   *mesh.Index
	inputs  int
	through [][]float64 // by axis: coefficients, and then the constant
	points  []float64   // by point and axis
	values  [][]float64 // by output and point
	slopes  []float64   // of the barycentric weights, by simplex, corner and axis
}

func (e *simplices) run(_ kernel, points int, in, out []float64) {
	at, around := make([]float64, len(e.through)), make([]interval.Float, len(e.through))
	for p := range points {
		x, y := in[p*e.inputs:][:e.inputs], out[p*len(e.values):][:len(e.values)]
		for k, form := range e.through {
			at[k] = formAt(form, x)
			size := math.Abs(form[len(x)])
			for v, coordinate := range x {
				size += math.Abs(form[v] * coordinate)
			}
			slack := float64(size * coordinateError)
			around[k] = interval.Float{Lo: at[k] - slack, Hi: at[k] + slack}
		}
		simplex, weights := e.locate(at, around)
		if simplex < 0 {
			fillNaN(y)
			continue
		}
		for o, values := range e.values {
			y[o] = 0
			for i, corner := range e.Simplices[simplex] {
				y[o] += float64(weights[i] * values[corner])
			}
		}
	}
}

// locate returns the simplex for a point that is known to lie within a small box, or -1, and the point's weights there.
func (e *simplices) locate(x []float64, around []interval.Float) (best int, weights [4]float64) {
	best = -1
	if hasNaN(x) {
		return best, weights
	}
	surest := math.Inf(-1)
	for s := range e.index.Meeting(around) {
		own, least := e.weigh(s, x, around)
		if least > surest {
			best, weights, surest = s, own, least
		}
		if least > -weightTolerance {
			break
		}
	}
	total := weights[0] + weights[1] + weights[2] + weights[3]
	for i := range weights {
		weights[i] /= total
	}
	return best, weights
}

// weigh returns the barycentric weights of x in a simplex, raised to 0, and a number that none of the true weights is
// below. That is -Inf if x is surely outside.
func (e *simplices) weigh(s int, x []float64, around []interval.Float) (weights [4]float64, least float64) {
	corners, dim := e.Simplices[s], len(x)
	for i := range corners {
		slopes := e.slopes[(s*len(corners)+i)*dim:][:dim]
		zero := e.points[corners[(i+1)%len(corners)]*dim:][:dim] // a point where this weight is 0
		var weight, doubt float64
		for k, slope := range slopes {
			weight += float64(slope * (x[k] - zero[k]))
			width := around[k].Hi - around[k].Lo + float64(math.Abs(zero[k])*coordinateError)
			doubt += float64(math.Abs(slope) * width)
		}
		if weight+doubt < 0 {
			return weights, math.Inf(-1)
		}
		weights[i] = max(weight, 0)
		least = min(least, weight-doubt)
	}
	return weights, least
}
