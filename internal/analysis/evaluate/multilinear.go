package evaluate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

// Multilinear returns an Evaluator that interpolates linearly along each axis of g, whose coordinates are forms of
// the inputs. Beyond the box of g it holds the value of the nearest point, or else extrapolates the nearest cell.
func Multilinear(inputs int, through []linear.Form, g *grid.Grid, extrapolates bool) *Evaluator {
	var r converter[float64]
	m := &multilinear{inputs: inputs, outputs: len(g.Values), extrapolates: extrapolates}
	m.scratch = newScratch[move](len(g.Axes))
	size := m.outputs
	for k, nodes := range slices.Backward(g.Axes) {
		a := coordinate{stride: size, offset: r.round(through[k].Const)}
		for _, term := range through[k].Terms {
			a.inputs = append(a.inputs, term.Var)
			a.weights = append(a.weights, r.round(term.Coef))
		}
		for i, node := range nodes[:len(nodes)-1] {
			start, exact := r.above(node)
			slope := nodes[i+1].Sub(node).Inv()
			a.starts = append(a.starts, start)
			a.cells = append(a.cells, piece{start, r.round(exact.Sub(node).Mul(slope)), r.round(slope)})
		}
		m.axes = append(m.axes, a)
		size *= len(nodes)
	}
	m.values = byNode(g, &r)
	if r.err != nil {
		return failed(inputs, m.outputs, r.err)
	}
	return newEvaluator(inputs, m.outputs, m.run)
}

// coordinate is an axis of a multilinear grid.
type coordinate struct {
	inputs  []int // with weights and offset, the affine form that gives the coordinate
	weights []float64
	offset  float64
	starts  []float64 // of the cells
	cells   []piece   // each rises from 0 to 1 across its cell
	stride  int
}

// locate returns the nearest cell to a point, and how far across it the point lies.
func (a *coordinate) locate(x []float64) (cell int, part float64) {
	u := a.offset
	for i, input := range a.inputs {
		u += float64(a.weights[i] * x[input])
	}
	cell, onLine := slices.BinarySearch(a.starts[1:], u)
	if onLine {
		cell++
	}
	return cell, a.cells[cell].at(u)
}

type multilinear struct {
	inputs, outputs int
	extrapolates    bool
	axes            []coordinate
	values          []float64 // node by node
	scratch         *scratch[move]
}

func (m *multilinear) run(_ kernel, points int, in, out []float64) {
	moves := m.scratch.get()
	defer m.scratch.put(moves)
	for i := range points {
		x, y := in[i*m.inputs:][:m.inputs], out[i*m.outputs:][:m.outputs]
		if hasNaN(x) {
			fillNaN(y)
			continue
		}
		corner := 0
		for k := range m.axes {
			cell, part := m.axes[k].locate(x)
			if !m.extrapolates {
				part = min(max(part, 0), 1)
			}
			corner += cell * m.axes[k].stride
			(*moves)[k] = move{part, m.axes[k].stride}
		}
		for j := range y {
			y[j] = blend(m.values[corner+j:], *moves)
		}
	}
}

// blend interpolates between the two sides of a cell along one axis after the other.
func blend(values []float64, moves []move) float64 {
	if len(moves) == 0 {
		return values[0]
	}
	lower, upper := blend(values, moves[1:]), blend(values[moves[0].stride:], moves[1:])
	return float64((1-moves[0].part)*lower) + float64(moves[0].part*upper)
}
