package evaluate

import (
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

// Grid returns an Evaluator that interpolates on the Freudenthal triangulation
// of g, and outside its box holds the value of the nearest point.
func Grid(g *grid.Grid) *Evaluator {
	var r converter[float64]
	m := &floatGrid{axes: make([]axis, len(g.Axes)), outputs: len(g.Values), scratch: newScratch[move](len(g.Axes))}
	size := m.outputs
	for v := len(g.Axes) - 1; v >= 0; v-- {
		m.axes[v] = newAxis(g.Axes[v], size, &r)
		if r.err != nil {
			return failed(len(m.axes), m.outputs, r.err)
		}
		size *= len(g.Axes[v])
	}
	m.values = byNode(g, &r)
	if r.err != nil {
		return failed(len(m.axes), m.outputs, r.err)
	}
	return newEvaluator(len(m.axes), m.outputs, m.run)
}

// byNode returns the values of a grid, with the outputs of each node side by side.
func byNode(g *grid.Grid, r *converter[float64]) []float64 {
	rounded := make([]float64, len(g.Values)*len(g.Values[0]))
	for j, values := range g.Values {
		for node, value := range values {
			rounded[node*len(g.Values)+j] = r.round(value)
		}
	}
	return rounded
}

// axis has one piece per cell, which rises from 0 to 1 across it, and a flat
// piece at either end.
type axis struct {
	table  *table
	cells  int
	stride int // between the values of neighbouring nodes
}

func newAxis(nodes []rat.Rat, stride int, r *converter[float64]) axis {
	pieces := make([]piece, len(nodes)+1)
	for i, node := range nodes {
		start, exact := r.above(node)
		pieces[i+1] = piece{start, 1, 0}
		if i+1 < len(nodes) {
			slope := nodes[i+1].Sub(node).Inv()
			pieces[i+1] = piece{start, r.round(exact.Sub(node).Mul(slope)), r.round(slope)}
		}
	}
	if r.err != nil {
		return axis{}
	}
	return axis{newTable(pieces), len(nodes) - 1, stride}
}

// move is one edge of the walk from a cell's lowest corner to its highest.
type move struct {
	part   float64 // how far across the cell the point lies on this axis
	stride int
}

type floatGrid struct {
	axes    []axis
	outputs int
	values  []float64 // node by node
	scratch *scratch[move]
}

func (m *floatGrid) run(_ kernel, points int, in, out []float64) {
	walk := m.scratch.get()
	defer m.scratch.put(walk)
	for i := range points {
		x, y := in[i*len(m.axes):][:len(m.axes)], out[i*m.outputs:][:m.outputs]
		if hasNaN(x) {
			fillNaN(y)
		} else {
			m.interpolate(x, y, *walk)
		}
	}
}

// interpolate walks along the axes in order of descending part. The corners on
// the way span the simplex that holds x, and the drops in part are their weights.
func (m *floatGrid) interpolate(x, y []float64, walk []move) {
	corner := 0
	for v, a := range m.axes {
		i := a.table.find(x[v])
		corner += min(max(i-1, 0), a.cells-1) * a.stride
		next, at := move{min(a.table.pieces[i].at(x[v]), 1), a.stride}, v
		for ; at > 0 && walk[at-1].part < next.part; at-- {
			walk[at] = walk[at-1]
		}
		walk[at] = next
	}
	for j := range y {
		sum, part := 0.0, 1.0
		at := corner + j
		for _, next := range walk {
			sum += float64((part - next.part) * m.values[at])
			part, at = next.part, at+next.stride
		}
		y[j] = sum + float64(part*m.values[at])
	}
}
