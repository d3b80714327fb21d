// Package pieces takes a function apart into its cells, each with its affine laws.
package pieces

import (
	"context"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/curves"
	"github.com/hinge-relu/hinge/internal/search/shard"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// Pieces is a function, ready to be taken apart on its domain.
type Pieces struct {
	*function.Func
	Curves    []*spline.Spline // for one input; for regions with gaps or rounding, their continuous version
	Deviation []rat.Rat        // by output: how far Func, or else Curves, may be from the function as read
	borders   []rat.Rat        // for one input other than regions: the borders of the cells
}

// New prepares f.
func New(ctx context.Context, f *function.Func) (*Pieces, error) {
	if err := f.Finite(); err != nil {
		return nil, err
	}
	if err := f.RefuseSmooth(compile.AddMaxError); err != nil {
		return nil, err
	}
	prepared, deviation, err := compile.Prepare(ctx, compile.AsRead(ctx, f.On(f.Domain)))
	if err == nil {
		prepared, err = compile.Straighten(ctx, prepared)
	}
	if err != nil {
		return nil, err
	}
	f = prepared.Func
	p := &Pieces{Func: f, Deviation: deviation}
	switch {
	case len(f.Inputs) != 1:
	case f.HasRegions():
		p.Curves, deviation, err = compile.Curves(ctx, f)
		if err == nil {
			p.Deviation = deviation
		} else if fault.KindOf(err) == fault.Input { // regions that jump have pieces, but no knots to speak of
			err = nil
		}
	case f.Neural && (f.Network() != nil || f.Expression() != nil):
		p.Curves, p.borders, err = curves.WithBorders(ctx, f)
	default:
		p.Curves, err = curves.Of(ctx, f)
		p.borders = splineops.Knots(p.Curves)
	}
	return p, err
}

// Tile is a cell during a visit.
type Tile interface {
	Law(output int) linear.Form
	// Slopes writes the coefficients of the law in floats, and a bound on the error of each. It is quicker than Law.
	Slopes(output int, slopes, errs []float64)
	Shape() polytope.Polyhedron
	// Order is the tile's place in the walk, or nil where tiles come in order.
	Order() []int32
}

// Gates returns the gates that cut the domain: a network's own, and otherwise as few as can be.
func (p *Pieces) Gates() *circuit.Circuit {
	if p.Neural {
		return p.AsCircuit()
	}
	return simplify.Flatten(simplify.ByIntervals(p.AsCircuit().Prune(), p.Domain.Bounds()).Circuit, false).Circuit
}

// Count counts the cells that fall to a shard.
func (p *Pieces) Count(ctx context.Context, o cells.Options, s shard.Shard) (int64, error) {
	if p.IsCurve() {
		return s.Portion(int64(len(p.borders) + 1)), nil
	}
	if p.Listed() {
		var all int64
		err := p.list(ctx, func(listedTile) error {
			all++
			return nil
		})
		return s.Portion(all), err
	}
	x, err := cells.New(p.Gates(), p.Domain)
	if err != nil {
		return 0, err
	}
	stats, err := x.CountShard(ctx, o, s)
	return stats.Cells, err
}

// Each hands over every cell with its laws, in the same order for any number of threads.
func (p *Pieces) Each(ctx context.Context, o cells.Options, emit func(partition.Region) error) error {
	if p.Listed() {
		return p.list(ctx, func(t listedTile) error {
			return emit(partition.Region{Shape: t.shape(), Laws: t.laws})
		})
	}
	x, err := cells.New(p.Gates(), p.Domain)
	if err != nil {
		return err
	}
	region := func(c *cells.Cell) partition.Region { return partition.Region{Shape: c.Shape(), Laws: c.Laws()} }
	return cells.Ordered(ctx, x, o, region, emit)
}

// EachLaw is Each for a caller that needs no shapes, which cost more than laws do.
func (p *Pieces) EachLaw(ctx context.Context, o cells.Options, emit func(laws []linear.Form) error) error {
	if p.Listed() {
		return p.list(ctx, func(k listedTile) error { return emit(k.laws) })
	}
	x, err := cells.New(p.Gates(), p.Domain)
	if err != nil {
		return err
	}
	return cells.Ordered(ctx, x, o, (*cells.Cell).Laws, emit)
}

// Visit visits every cell, in any order and from many threads at once.
func (p *Pieces) Visit(ctx context.Context, o cells.Options, visit func(Tile) error) error {
	if p.Listed() {
		return p.list(ctx, func(t listedTile) error { return visit(t) })
	}
	x, err := cells.New(p.Gates().Prune(), p.Domain)
	if err == nil {
		_, err = x.Visit(ctx, o, func(c *cells.Cell) error { return visit(c) })
	}
	return err
}
