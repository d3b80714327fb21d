// Package formulation describes the graph of a function as a choice among polytopes, which is what a mixed-integer
// model of it needs. Tables and grids become a [Mesh], and all else becomes [Cells]. Everything here is exact.
package formulation

import (
	"context"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Graph is the set of the points (x, f(x)) for x in a bounded domain. Exactly one of Mesh and Cells is set.
type Graph struct {
	Inputs, Outputs []string
	X, Y            interval.Box // the smallest boxes around the inputs and the outputs
	Steepest        []rat.Rat    // by output, the most that its slope in one input would add up to across the domain

	Mesh  *Mesh
	Cells Cells
}

// Of returns the graph of a function whose domain is Bounded. Where regions jump, it returns the closure.
func Of(ctx context.Context, p *pieces.Pieces, o cells.Options) (*Graph, error) {
	g := &Graph{Inputs: p.Inputs, Outputs: p.Outputs}
	var err error
	g.Mesh, err = meshOf(ctx, p)
	if err != nil {
		return nil, err
	}
	if g.Mesh != nil {
		for _, v := range g.Mesh.Vertices {
			g.X = hull(g.X, pointBox(v.X))
			g.Y = hull(g.Y, pointBox(v.Y))
		}
		g.Steepest = g.Mesh.steepest
		return g, nil
	}
	var parts []*part
	if p.IsUnion() {
		parts, err = visibleParts(ctx, p.Func)
	} else {
		err = p.Each(ctx, o, func(r partition.Region) error {
			parts = append(parts, newPart(r, cells.NewBody(r.Shape)))
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		g.X = hull(g.X, part.x)
		g.Y = hull(g.Y, part.y)
	}
	g.Steepest = steepestOnParts(parts, g.X)
	g.Cells, err = cellsOf(ctx, parts, g.Y)
	return g, err
}

// Union returns cells without laws whose union is the domain of f, or nil if f has no regions.
func Union(ctx context.Context, f *function.Func) (Cells, error) {
	if !f.HasRegions() {
		return nil, nil
	}
	if err := Bounded(f); err != nil {
		return nil, err
	}
	regions, err := candidates(ctx, f.Select(nil))
	if err != nil {
		return nil, err
	}
	parts := make([]*part, len(regions))
	for i, r := range regions {
		parts[i] = r.part
	}
	return cellsOf(ctx, parts, nil)
}

// Bounded returns an error unless the domain of f is bounded.
func Bounded(f *function.Func) error {
	box := f.Domain.Bounds()
	if f.HasRegions() && !intervalops.Bounded(box) {
		box = nil
		for _, r := range f.Regions() {
			if body := cells.NewBody(r.Shape.With(f.Domain.Rows...)); body != nil {
				box = hull(box, body.Bounds())
			}
		}
	}
	for k, side := range box {
		if !side.Bounded() {
			return fault.Inputf("a mixed-integer model needs a bounded domain, but %q is unbounded; "+
				"bound every input with --domain", f.Inputs[k])
		}
	}
	return nil
}

// hull widens a box in place so that it holds another. A nil box holds nothing yet.
func hull(box, other interval.Box) interval.Box {
	if box == nil {
		return append(box, other...)
	}
	for k, side := range other {
		box[k] = box[k].Hull(side)
	}
	return box
}
