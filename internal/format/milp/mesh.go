package milp

import (
	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// combineVertices makes (x, y) a convex combination of the vertices of one simplex of a mesh.
//
// Each binary rules out one of two sets of vertices (Vielma and Nemhauser's independent branching). An axis of s
// segments takes ceil(log2 s) binaries, and each pair of axes takes two. Any weights at all satisfy the rows with
// fractional binaries, so the relaxation is the convex hull of the vertices.
func (m *model) combineVertices(mesh *formulation.Mesh, x, y []quantity) {
	vertices := mesh.Vertices
	weights := make([]linear.Form, len(vertices))
	for i := range weights {
		weights[i] = m.share(name("w", i), weight)
	}
	for o, q := range y {
		m.combine(name("output", o), q, weights, func(i int) rat.Rat { return vertices[i].Y[o] })
	}
	if mesh.Sliced {
		for k, q := range x {
			m.combine(name("input", k), q, weights, func(i int) rat.Rat { return vertices[i].X[k] })
		}
	}
	all := weights // the shortest list of weights that add up to 1
	for k, lines := range mesh.Lines {
		a := m.newAxis(k, lines, vertices, weights)
		if !mesh.Sliced {
			m.combine(name("input", k), x[k], a.weights(), func(i int) rat.Rat { return a.slabs[i].low.X[k] })
			a.input = &x[k]
		}
		a.chooseSegment()
		if len(a.slabs) < len(all) {
			all = a.weights()
		}
		for j := range k {
			m.chooseSide(j, k, vertices, weights)
		}
	}
	m.row("weights", total(all).Shift(rat.One.Neg()), equal, rat.One)
}

// combine writes that a quantity is a weighted sum of values.
func (m *model) combine(name string, q quantity, weights []linear.Form, value func(i int) rat.Rat) {
	m.defineMix(name, q, func(origin rat.Rat) linear.Form {
		var sum linear.Sum
		for i, w := range weights {
			sum.Add(value(i).Sub(origin), w)
		}
		return sum.Form()
	})
}

// chooseSide keeps the weight on one side of the diagonal of two axes. Within a cell the difference of the positions
// spans three integers, of which the outer two must not both have weight. Those are 0 and 2, or 1 and 3, modulo 4.
func (m *model) chooseSide(j, k int, vertices []formulation.Vertex, weights []linear.Form) {
	var classes [4][]linear.Form
	for i, v := range vertices {
		floor, ceiling := between(v.Position[j].Sub(v.Position[k]))
		for difference := floor; difference <= ceiling; difference++ {
			classes[difference&3] = append(classes[difference&3], weights[i])
		}
	}
	for parity := range 2 {
		m.branch(name("d", j, k, parity), classes[parity], classes[parity+2])
	}
}

// branch adds a binary that must be 0 for some weights to be positive, and 1 for some others, if there are both.
func (m *model) branch(label string, needZero, needOne []linear.Form) (z linear.Form, needed bool) {
	if needZero == nil || needOne == nil {
		return z, false
	}
	z = m.share(label, binary)
	m.row("one_"+label, total(needOne).Sub(z), atMost, rat.One)
	m.row("zero_"+label, total(needZero).Add(z).Shift(rat.One.Neg()), atMost, rat.One)
	return z, true
}

// between returns the integers on both sides of a position. They are equal on a grid line.
func between(position rat.Rat) (floor, ceiling int) {
	below, _ := position.Floor().Int64() // a count of grid lines fits
	if ratops.IsInt(position) {
		return int(below), int(below)
	}
	return int(below), int(below) + 1
}
