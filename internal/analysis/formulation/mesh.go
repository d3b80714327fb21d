package formulation

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Mesh is the vertices of what the domain leaves of each simplex of a grid. A table is a grid of one axis.
//
// Measured in grid lines, the Freudenthal triangulation is cut out by the planes on which a coordinate, or the
// difference of two, is an integer. So some vertices lie in one simplex exactly if each of those quantities stays
// between two neighbouring integers on them. The graph is the union of the convex hulls of such sets.
type Mesh struct {
	Lines    []int // by axis, how many the grid has
	Sliced   bool  // the axes are not simply the inputs
	Vertices []Vertex

	steepest []rat.Rat
}

// Vertex is a point of the graph.
type Vertex struct {
	X, Y     []rat.Rat
	Position []rat.Rat // by axis, in grid lines from the first; a fraction where the domain cuts a simplex
}

// meshOf returns nil for a function that is neither a curve nor a grid.
func meshOf(ctx context.Context, p *pieces.Pieces) (*Mesh, error) {
	body, isGrid := p.Body.(function.Grid)
	if p.HasRegions() || !isGrid && !p.IsCurve() && len(p.Inputs) > 0 {
		return nil, nil
	}
	if chart, _ := p.Domain.Hull(); len(chart.Coords) == 0 {
		x := linearops.EvalAll(chart.Point, nil)
		y, err := p.Eval(x)
		return &Mesh{Sliced: true, Vertices: []Vertex{{X: x, Y: y}}}, err
	}
	if p.IsCurve() {
		return nodesOf(tabulate(p), p.Domain.Bounds()), nil
	}
	through := body.Through
	if through == nil {
		through = linear.Variables(len(p.Inputs))
	}
	var image interval.Box
	for _, u := range through {
		image = append(image, p.Domain.Range(u))
	}
	body.Grid = padded(body.Grid.Crop(image), image)
	if _, isBox := p.Domain.AsBox(); isBox && body.Through == nil && fills(image, body.Grid) {
		return nodesOf(body.Grid, image), nil
	}
	return cut(ctx, p.With(body), body.Grid, through, image)
}

// tabulate returns a curve as a grid, from one end of its domain to the other.
func tabulate(p *pieces.Pieces) *grid.Grid {
	on := p.Domain.Bounds()[0]
	axis := slices.Concat([]rat.Rat{on.Lo}, splineops.Knots(p.Curves), []rat.Rat{on.Hi})
	g := &grid.Grid{Axes: [][]rat.Rat{axis}}
	for _, s := range p.Curves {
		values := make([]rat.Rat, len(axis))
		for i, x := range axis {
			values[i] = s.Eval(x)
		}
		g.Values = append(g.Values, values)
	}
	return g
}

// padded returns the same function as g, with a further line on each side where a box reaches beyond it.
func padded(g *grid.Grid, box interval.Box) *grid.Grid {
	wider := &grid.Grid{Values: make([][]rat.Rat, len(g.Values))}
	nodes := 1
	for k, axis := range g.Axes {
		if box[k].Lo.Less(axis[0]) {
			axis = slices.Concat([]rat.Rat{box[k].Lo}, axis)
		}
		if axis[len(axis)-1].Less(box[k].Hi) {
			axis = slices.Concat(axis, []rat.Rat{box[k].Hi})
		}
		wider.Axes = append(wider.Axes, axis)
		nodes *= len(axis)
	}
	if nodes == len(g.Values[0]) {
		return g
	}
	for node := range nodes {
		for o, y := range g.Eval(wider.Node(node)) {
			wider.Values[o] = append(wider.Values[o], y)
		}
	}
	return wider
}

// fills reports whether a box is that of a grid.
func fills(box interval.Box, g *grid.Grid) bool {
	return slices.EqualFunc(box, g.Axes, func(side interval.Exact, axis []rat.Rat) bool {
		return side.Lo.Equal(axis[0]) && side.Hi.Equal(axis[len(axis)-1])
	})
}

func linesOf(g *grid.Grid) (lines []int) {
	for _, axis := range g.Axes {
		lines = append(lines, len(axis))
	}
	return lines
}

// nodesOf returns the mesh of a grid that fills a box.
func nodesOf(g *grid.Grid, box interval.Box) *Mesh {
	m := &Mesh{Lines: linesOf(g), Vertices: make([]Vertex, len(g.Values[0])), steepest: steepestOnGrid(g, box)}
	for node := range m.Vertices {
		v := Vertex{X: g.Node(node)}
		for _, values := range g.Values {
			v.Y = append(v.Y, values[node])
		}
		for _, i := range g.Index(node) {
			v.Position = append(v.Position, rat.Int(int64(i)))
		}
		m.Vertices[node] = v
	}
	return m
}

// cut returns the mesh of f, which is g of some forms, which stay in a box within g.
// It returns nil if the simplices have too many dimensions to list their vertices.
func cut(ctx context.Context, f *function.Func, g *grid.Grid, through []linear.Form, box interval.Box) (*Mesh, error) {
	m := &Mesh{Lines: linesOf(g), Sliced: !linear.EqualAll(through, linear.Variables(len(f.Inputs)))}
	m.steepest = steepestOnGrid(g, box)
	chart, _ := f.Domain.Hull() // in its coordinates a flat domain has an interior
	dim := len(chart.Coords)
	var seen linear.Set
	for tile := range f.Precompose(make([]string, dim), chart.Point).Tiles() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		points, exact := cells.NewBody(tile.Shape).Points()
		if len(points) <= dim { // too few to be the vertices
			return nil, nil
		}
		for i := range points {
			x := linearops.EvalAll(chart.Point, exact(i))
			if _, added := seen.Add(linear.FromDense(x, rat.Zero)); added {
				at := linearops.EvalAll(through, x)
				m.Vertices = append(m.Vertices, Vertex{X: x, Y: g.Eval(at), Position: position(g, at)})
			}
		}
	}
	return m, nil
}

// position measures a point of the box of g in grid lines.
func position(g *grid.Grid, x []rat.Rat) []rat.Rat {
	lines := make([]rat.Rat, len(x))
	for k, axis := range g.Axes {
		next, onLine := slices.BinarySearchFunc(axis, x[k], rat.Rat.Cmp)
		lines[k] = rat.Int(int64(next))
		if !onLine {
			lines[k] = lines[k].Sub(axis[next].Sub(x[k]).Div(axis[next].Sub(axis[next-1])))
		}
	}
	return lines
}

func pointBox(x []rat.Rat) interval.Box {
	box := make(interval.Box, len(x))
	for k, v := range x {
		box[k] = interval.Between(v, v)
	}
	return box
}
