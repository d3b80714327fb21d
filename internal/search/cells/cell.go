package cells

import (
	"math"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Cell is a cell during a visit. It is not valid afterwards.
type Cell struct {
	w        *walker
	s        shape
	computed bool // the table holds the laws of the outputs
}

// output returns the row of output i.
func (c *Cell) output(i int) int32 {
	if !c.computed {
		c.w.compute(len(c.w.levels) - 1)
		c.computed = true
	}
	return int32(c.w.outputs().first + i)
}

// Law returns the law of output i. On a flat domain it reads only the inputs that are free.
func (c *Cell) Law(i int) linear.Form {
	w, r := c.w, c.output(i)
	den := w.groupOf(r).inputDen()
	return w.inputForm(w.law(r), func(n *big.Int) rat.Rat { return w.reducer.reduce(n, den) })
}

// Laws returns the laws of all outputs.
func (c *Cell) Laws() []linear.Form {
	laws := make([]linear.Form, c.w.outputs().end-c.w.outputs().first)
	for i := range laws {
		laws[i] = c.Law(i)
	}
	return laws
}

// Slopes stores the coefficients of Law(i) in slopes, and a bound on the error of each, perhaps NaN, in errs.
func (c *Cell) Slopes(i int, slopes, errs []float64) {
	p := c.w.table.load(&c.w.plane, wall{c.output(i), none})
	clear(slopes)
	clear(errs)
	for k, coord := range c.w.Coords {
		for _, t := range coord.Terms {
			factor := weight(t.Coef)
			slopes[t.Var] += float64(p.coefs[k] * factor)
			errs[t.Var] += float64(p.err*math.Abs(factor)*inflation) + interval.Tiny
		}
	}
}

// polyhedron returns a cell in the coordinates z. Some of its rows may be redundant.
func (w *walker) polyhedron(s shape) polytope.Polyhedron {
	walls, _ := s.walls(w)
	return polytope.Polyhedron{Dim: w.dim - 1, Rows: w.inequalities(walls)}
}

// Shape returns the cell by inequalities, none of them redundant.
func (c *Cell) Shape() polytope.Polyhedron {
	w := c.w
	walls, irredundant := c.s.walls(w)
	rows := make([]linear.Form, 0, len(walls)+len(w.dropped))
	if irredundant {
		for _, p := range walls {
			rows = append(rows, w.facet(p))
		}
	} else {
		for _, row := range w.polyhedron(c.s).Irredundant().Rows {
			rows = append(rows, linearops.Primitive(row.Substitute(w.Coords)))
		}
	}
	for _, row := range w.dropped {
		rows = append(rows, linearops.Primitive(row))
	}
	return polytope.Polyhedron{Dim: len(w.Point), Rows: rows}
}

// Order returns a key that sorts cells in the same way on every run.
func (c *Cell) Order() []int32 { return c.w.pathTo(len(c.w.path)) }

// Sketch returns the cell's vertices and the value of output i at each, in floats,
// for pictures. The domain must be a bounded polygon or less. The vertices come in
// no order, and an input that the circuit does not read has one value in all of them.
func (c *Cell) Sketch(i int) (vertices [][]float64, values []float64) {
	w := c.w
	p := w.table.load(&w.plane, wall{c.output(i), none})
	for _, z := range c.corners() {
		x := make([]float64, len(w.Point))
		for j, f := range w.Point {
			x[j] = f.Const.Approx()
			for _, t := range f.Terms {
				x[j] += float64(t.Coef.Approx() * z[t.Var])
			}
		}
		vertices, values = append(vertices, x), append(values, dot(p.coefs, z))
	}
	return vertices, values
}

// corners returns the vertices of a bounded polygon, as (z, 1).
func (c *Cell) corners() (points [][]float64) {
	h, ok := c.s.(*hull)
	if !ok {
		for _, z := range c.w.polyhedron(c.s).Corners() {
			points = append(points, append(ratops.Approxes(z), 1))
		}
		return points
	}
	points = slices.Grow(points, h.n)
	for v := range h.n {
		z := make([]float64, c.w.dim)
		for k := range z {
			z[k] = h.coords[k*h.stride+v]
		}
		points = append(points, z)
	}
	return points
}
