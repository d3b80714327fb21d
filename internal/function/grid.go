package function

import (
	"iter"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Grid is a function that is given at the nodes of a rectilinear grid, and is affine on the simplices between them.
type Grid struct {
	Grid    *grid.Grid
	Through []linear.Form // nil, or the inputs of the grid as forms of the function's
}

// Coordinates returns the coordinate on each axis, as a form of the inputs.
func (b Grid) Coordinates() []linear.Form {
	if b.Through == nil {
		return linear.Variables(len(b.Grid.Axes))
	}
	return b.Through
}

// image returns a box that holds the inputs of the grid while those of the function are in a polyhedron.
func (b Grid) image(p polytope.Polyhedron) (image interval.Box) {
	box := p.Bounds()
	for _, u := range b.Coordinates() {
		image = append(image, box.Range(u))
	}
	return image
}

// Cropped returns the part of the grid that matters on the reach.
func (b Grid) Cropped(reach polytope.Polyhedron) *grid.Grid { return b.Grid.Crop(b.image(reach)) }

// fills reports whether a domain is a box of whole cells, so that it cuts no simplex.
func (b Grid) fills(domain polytope.Polyhedron) bool {
	box, isBox := domain.AsBox()
	if b.Through != nil || !isBox || !intervalops.Bounded(box) {
		return false
	}
	for k, axis := range b.Grid.Crop(box).Axes {
		if !axis[0].Equal(box[k].Lo) || !axis[len(axis)-1].Equal(box[k].Hi) {
			return false
		}
	}
	return true
}

func (b Grid) eval(x []rat.Rat) []rat.Rat { return b.Grid.Eval(linearops.EvalAll(b.Coordinates(), x)) }

func (b Grid) prepare() evaluation { return b.eval }

func (b Grid) selectOutputs(outputs []int) Body {
	b.Grid = &grid.Grid{Axes: b.Grid.Axes, Values: pick(b.Grid.Values, outputs)}
	return b
}

func (b Grid) precompose(_ []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	b.Through = linear.SubstituteAll(b.Coordinates(), affine)
	return b
}

func (b Grid) circuit(reach polytope.Polyhedron) *circuit.Circuit {
	c := b.Cropped(reach).Circuit(true)
	if b.Through == nil {
		return c
	}
	return c.Precompose(reach.Dim, b.Through).Prune()
}

func (b Grid) cost() int { return 0 }

func (b Grid) pieces(within polytope.Polyhedron, _ bool) iter.Seq2[int, partition.Region] {
	return func(yield func(int, partition.Region) bool) {
		for simplex := range b.Grid.Regions(within.Dim, b.Coordinates(), b.image(within)) {
			if !yield(0, simplex) {
				return
			}
		}
	}
}

func (b Grid) nodes() iter.Seq[[]rat.Rat] {
	return func(yield func([]rat.Rat) bool) {
		if b.Through != nil {
			return
		}
		for node := range b.Grid.Values[0] {
			if !yield(b.Grid.Node(node)) {
				return
			}
		}
	}
}

// leastPieces counts the simplices of the cells that lie wholly in the box: n! in each, for n axes.
func (b Grid) leastPieces(box interval.Box) float64 {
	if b.Through != nil {
		return 0
	}
	pieces := 1.0
	for k, axis := range b.Grid.Axes {
		nodes := 0
		for _, x := range axis {
			if intervalops.Contains(box[k], x) {
				nodes++
			}
		}
		pieces *= float64((k + 1) * max(nodes-1, 0))
	}
	return pieces
}
