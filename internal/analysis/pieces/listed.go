package pieces

import (
	"context"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// listedTile is a tile whose laws are at hand.
type listedTile struct {
	laws  []linear.Form
	shape func() polytope.Polyhedron
}

func (t listedTile) Law(o int) linear.Form      { return t.laws[o] }
func (t listedTile) Shape() polytope.Polyhedron { return t.shape() }
func (t listedTile) Order() []int32             { return nil }

func (t listedTile) Slopes(o int, slopes, errs []float64) {
	clear(slopes)
	clear(errs)
	for _, term := range t.laws[o].Terms {
		slopes[term.Var] = term.Coef.Approx()
		errs[term.Var] = float64(math.Abs(slopes[term.Var])*interval.Rounding(0)) + interval.Tiny
	}
}

// Listed reports whether the cells are known without a walk: between knots, or as regions or simplices.
func (p *Pieces) Listed() bool { return len(p.Inputs) == 1 || p.Piecewise() }

// list visits the cells of a function that is Listed, in order.
func (p *Pieces) list(ctx context.Context, visit func(listedTile) error) error {
	if p.IsCurve() {
		return p.listIntervals(ctx, visit)
	}
	var index *partition.Index
	if p.IsUnion() {
		index = partition.NewIndex(p.Regions())
	}
	for part := range p.Tiles() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if index != nil && p.hidden(part, index) {
			continue
		}
		shape := func() polytope.Polyhedron { return cells.Irredundant(part.Shape) }
		if err := visit(listedTile{part.Circuit.Outputs, shape}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pieces) listIntervals(ctx context.Context, visit func(listedTile) error) error {
	on := p.Domain.Bounds()[0]
	current := make([]int, len(p.Curves)) // by output, the piece of its spline
	for j := range len(p.borders) + 1 {
		if err := ctx.Err(); err != nil {
			return err
		}
		laws := make([]linear.Form, len(p.Curves))
		for o, s := range p.Curves {
			if j > 0 && current[o] < len(s.Knots) && s.Knots[current[o]].Equal(p.borders[j-1]) {
				current[o]++
			}
			laws[o] = s.Law(current[o])
		}
		shape := func() polytope.Polyhedron { return polytope.FromBox(interval.Box{splineops.Span(p.borders, j, on)}) }
		if err := visit(listedTile{laws, shape}); err != nil {
			return err
		}
	}
	return nil
}

// hidden reports whether earlier regions cover a part.
func (p *Pieces) hidden(part function.Part, index *partition.Index) bool {
	if index.Find(part.Inside(), part.Region) < 0 {
		return false
	}
	for range partition.Visible(part.Shape, p.Regions()[:part.Region]) {
		return false
	}
	return true
}
