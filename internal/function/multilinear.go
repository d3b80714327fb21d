package function

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Multilinear is a grid that is linear along each axis within a cell, as in bilinear interpolation.
// It is not piecewise linear.
type Multilinear struct {
	Nodes        Grid
	Extrapolates bool // beyond its axes the nearest cell goes on; otherwise the value of the nearest point holds
}

func (b Multilinear) eval(x []rat.Rat) []rat.Rat {
	coordinates := linearops.EvalAll(b.Nodes.Coordinates(), x)
	cell := make(interval.Box, len(coordinates))
	point := make([][]rat.Rat, len(coordinates))
	for k, u := range coordinates {
		cell[k] = interval.Between(u, u)
		point[k] = []rat.Rat{u}
	}
	if b.Extrapolates {
		return slices.Concat(b.Nodes.Grid.Crop(cell).Extrapolate(point).Values...)
	}
	return slices.Concat(b.Nodes.Grid.Crop(cell).Resample(point, true).Values...)
}

func (b Multilinear) smooth() bool { return true }

func (b Multilinear) enclose(x []rat.Rat) []interval.Exact { return exactly(b.eval(x)) }

func (b Multilinear) nodes() iter.Seq[[]rat.Rat] { return b.Nodes.nodes() }

func (b Multilinear) leastPieces(interval.Box) float64 { return 0 }

func (b Multilinear) prepare() evaluation { return b.eval }

func (b Multilinear) selectOutputs(outputs []int) Body {
	b.Nodes = b.Nodes.selectOutputs(outputs).(Grid)
	return b
}

func (b Multilinear) precompose(inputs []string, affine []linear.Form, reach polytope.Polyhedron) Body {
	b.Nodes = b.Nodes.precompose(inputs, affine, reach).(Grid)
	return b
}

func (b Multilinear) circuit(polytope.Polyhedron) *circuit.Circuit { return nil }

func (b Multilinear) cost() int { return 0 }

// plain returns no kind of body if b extrapolates, since a certificate's grids hold their border values.
func (b Multilinear) plain() proof.Body {
	if b.Extrapolates {
		return proof.Body{}
	}
	body := b.Nodes.plain()
	body.Grid.Multilinear = true
	return body
}

// heldOn returns a body that does not extrapolate and equals b on a domain, or else b, if that is unbounded.
func (b Multilinear) heldOn(domain polytope.Polyhedron) Body {
	image := b.Nodes.image(domain)
	if !b.Extrapolates || !intervalops.Bounded(image) {
		return b
	}
	axes := slices.Clone(b.Nodes.Grid.Axes)
	for k, reach := range image {
		if reach.Lo.Less(axes[k][0]) {
			axes[k] = slices.Concat([]rat.Rat{reach.Lo}, axes[k])
		}
		if axes[k][len(axes[k])-1].Less(reach.Hi) {
			axes[k] = slices.Concat(axes[k], []rat.Rat{reach.Hi})
		}
	}
	return Multilinear{Nodes: Grid{b.Nodes.Grid.Extrapolate(axes), b.Nodes.Through}}
}
