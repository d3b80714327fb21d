package lookup

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// onPlane is the distance, as a share of the domain, within which floats take a vertex to lie on a plane.
// They only rank planes; which side a piece lies on is decided exactly.
const onPlane = 1e-7

// plane is a hyperplane that a tree may test.
type plane struct {
	exact  *cell.Law
	margin rat.Rat   // its value at the distance of a rounding gap
	floats []float64 // its coefficients and then its constant, scaled to vary by 1 over the domain
	key    uint64    // the same for planes that nearly coincide, whichever way they face
}

func (g *grower) newPlane(form linear.Form) *plane {
	p := &plane{exact: cell.NewLaw(form), margin: partition.Reach(form.Linear(), g.gap)}
	p.floats = ratops.Approxes(append(form.Dense(len(g.widths)), form.Const))
	variation := 0.0
	for k, width := range g.widths {
		variation += float64(math.Abs(p.floats[k]) * width)
	}
	facing := 0.0
	for k := range p.floats {
		p.floats[k] /= variation
		steps := p.floats[k] / onPlane
		if k < len(g.widths) {
			steps *= g.widths[k]
		}
		steps = math.Round(steps)
		if facing == 0 && steps != 0 {
			facing = math.Copysign(1, steps)
		}
		p.key = rat.Mix(p.key, math.Float64bits(float64(steps*facing)+0.5)) // the half makes -0 and 0 alike
	}
	return p
}

func (p *plane) at(x []float64) float64 {
	value := p.floats[len(x)]
	for k, coordinate := range x {
		value += float64(p.floats[k] * coordinate)
	}
	return value
}

// fragment is the part of a piece that lies in the cell of a node.
type fragment struct {
	class    int // of its law
	cell     *cell.Cell
	vertices [][]float64
	walls    []*plane // of the piece
}

// Vertices returns the vertices of a bounded cell of few dimensions, roughly.
func Vertices(c *cell.Cell) (vertices [][]float64) {
	for _, corner := range cells.Corners(c) {
		x := make([]float64, len(corner))
		for k, side := range corner {
			x[k], _ = intervalops.Ball(side)
		}
		vertices = append(vertices, x)
	}
	return vertices
}

// Cut is Cell.Cut for closed rows, whose result stays usable beside other parts of c.
func Cut(c *cell.Cell, rows ...linear.Form) *cell.Cell {
	own := *c
	own.Rows = slices.Clip(c.Rows)
	return own.Cut(rows, 0)
}

func (f fragment) cut(row linear.Form) fragment {
	f.cell = Cut(f.cell, row)
	f.vertices = Vertices(f.cell)
	return f
}

// sides guesses whether f reaches above and below a plane.
func (f fragment) sides(p *plane) (above, below bool) {
	for _, x := range f.vertices {
		value := p.at(x)
		above = above || value > onPlane
		below = below || value < -onPlane
		if above && below {
			break
		}
	}
	return above, below
}

// borders guesses whether a facet of f lies in a plane.
func (f fragment) borders(p *plane) bool {
	count := 0
	for _, x := range f.vertices {
		if math.Abs(p.at(x)) <= onPlane {
			count++
		}
	}
	return count >= len(f.cell.Box)
}

// thickness guesses how far f extends from the wall that it keeps closest to.
func (f fragment) thickness() float64 {
	least := math.Inf(1)
	for _, wall := range f.walls {
		farthest := 0.0
		for _, x := range f.vertices {
			farthest = max(farthest, wall.at(x))
		}
		least = min(least, farthest)
	}
	return least
}

// classify gives the fragments of whole pieces their classes, and the grower a law for each class.
// Thick pieces go first: their laws are the most accurate, and a sliver can then share its neighbour's.
func (g *grower) classify(fragments []fragment, pieces []partition.Region) {
	order := make([]int, len(fragments))
	thickness := make([]float64, len(fragments))
	for i, f := range fragments {
		order[i] = i
		thickness[i] = f.thickness()
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(thickness[b], thickness[a]) })
	var classes [][]*cell.Law
	for _, i := range order {
		f := &fragments[i]
		var own []*cell.Law
		for _, law := range pieces[i].Laws {
			own = append(own, cell.NewLaw(law))
		}
		f.class = slices.IndexFunc(classes, func(laws []*cell.Law) bool { return g.agree(f.cell, own, laws) })
		if f.class < 0 {
			f.class = len(classes)
			classes = append(classes, own)
			g.leaves = append(g.leaves, &Tree{Laws: pieces[i].Laws})
		}
	}
}

// agree reports whether two lists of laws are within the tolerance of each other on a cell.
func (g *grower) agree(c *cell.Cell, own, other []*cell.Law) bool {
	for o, law := range own {
		if law.Equal(other[o].Form) {
			continue
		}
		if g.laws == nil || !c.AtMost(law, other[o], g.laws[o]) || !c.AtMost(other[o], law, g.laws[o]) {
			return false
		}
	}
	return true
}
