// Package pieces takes a function apart into its cells, each with its affine laws.
package pieces

import (
	"context"
	"math"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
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
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// Pieces is a function, ready to be taken apart on its domain.
type Pieces struct {
	*function.Func
	Curves    []*spline.Spline // for one input; for regions with gaps or rounding, their continuous version
	Deviation []rat.Rat        // by output: how far Func, or else Curves, may be from the function as read
	breaks    []rat.Rat        // for one input other than regions: the borders of the cells
}

// New prepares f.
func New(ctx context.Context, f *function.Func) (*Pieces, error) {
	if err := f.Finite(); err != nil {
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
		p.Curves, p.breaks, err = curves.WithBorders(ctx, f)
	default:
		p.Curves, err = curves.Of(ctx, f)
		p.breaks = splineops.Knots(p.Curves)
	}
	return p, err
}

// Tile is a cell during a visit.
type Tile interface {
	Law(output int) linear.Form
	Slopes(output int, slopes, errs []float64)
	Shape() polytope.Polyhedron
	Order() []int32 // nil where tiles come in order
}

// known is a tile whose laws are at hand.
type known struct {
	laws  []linear.Form
	shape func() polytope.Polyhedron
}

func (k known) Law(o int) linear.Form      { return k.laws[o] }
func (k known) Shape() polytope.Polyhedron { return k.shape() }

func (k known) Order() []int32 { return nil }

func (k known) Slopes(o int, slopes, errs []float64) {
	clear(slopes)
	clear(errs)
	for _, t := range k.laws[o].Terms {
		slopes[t.Var] = t.Coef.Approx()
		errs[t.Var] = math.Abs(slopes[t.Var])*interval.Rounding(0) + interval.Tiny
	}
}

// Listed reports whether the cells are known without a walk.
func (p *Pieces) Listed() bool { return len(p.Inputs) == 1 || p.Piecewise() }

func (p *Pieces) list(ctx context.Context, visit func(known) error) (err error) {
	if !p.IsCurve() {
		for part := range p.Tiles() {
			if err = ctx.Err(); err == nil && !p.hidden(part) {
				err = visit(known{part.Circuit.Outputs, func() polytope.Polyhedron { return cells.Irredundant(part.Shape) }})
			}
			if err != nil {
				break
			}
		}
		return err
	}
	on, pieces := p.Domain.Bounds()[0], make([]int, len(p.Curves))
	for j := 0; j <= len(p.breaks) && err == nil; j++ {
		laws := make([]linear.Form, len(p.Curves))
		for o, s := range p.Curves {
			if j > 0 && pieces[o] < len(s.Knots) && s.Knots[pieces[o]].Equal(p.breaks[j-1]) {
				pieces[o]++
			}
			laws[o] = s.Law(pieces[o])
		}
		if err = ctx.Err(); err == nil {
			err = visit(known{laws, func() polytope.Polyhedron { return polytope.FromBox(interval.Box{splineops.Span(p.breaks, j, on)}) }})
		}
	}
	return err
}

// hidden reports whether earlier regions cover a part.
func (p *Pieces) hidden(part function.Part) bool {
	if !p.IsUnion() {
		return false
	}
	x := part.Shape.Inside()
	if near := p.Near(x, part.Region); partition.Find(near, x) < 0 {
		return false
	}
	for range partition.Visible(part.Shape, p.Regions()[:part.Region]) {
		return false
	}
	return true
}

// Gates returns the gates that cut the domain: a network's own, and otherwise as few as can be.
func (p *Pieces) Gates() *circuit.Circuit {
	if p.Neural {
		return p.AsCircuit()
	}
	return simplify.Flatten(simplify.ByIntervals(p.AsCircuit().Prune(), p.Domain.Bounds()).Circuit, false).Circuit
}

// Count counts the cells.
func (p *Pieces) Count(ctx context.Context, o cells.Options) (n int64, err error) {
	if p.IsCurve() {
		return int64(len(p.breaks) + 1), nil
	}
	if p.Listed() {
		err = p.list(ctx, func(known) error { n++; return nil })
		return n, err
	}
	x, err := cells.New(p.Gates(), p.Domain)
	if err != nil {
		return 0, err
	}
	stats, err := x.Count(ctx, o)
	return stats.Cells, err
}

// Each hands over every cell with its laws, in the same order for any number of threads.
func (p *Pieces) Each(ctx context.Context, o cells.Options, emit func(partition.Region) error) error {
	if p.Listed() {
		return p.list(ctx, func(k known) error { return emit(partition.Region{Shape: k.shape(), Laws: k.laws}) })
	}
	x, err := cells.New(p.Gates(), p.Domain)
	if err != nil {
		return err
	}
	return cells.Ordered(ctx, x, o, func(c *cells.Cell) partition.Region { return partition.Region{Shape: c.Shape(), Laws: c.Laws()} }, emit)
}

// Visit visits every cell, in any order and from many threads at once.
func (p *Pieces) Visit(ctx context.Context, o cells.Options, visit func(Tile) error) error {
	if p.Listed() {
		return p.list(ctx, func(k known) error { return visit(k) })
	}
	x, err := cells.New(p.Gates().Prune(), p.Domain)
	if err == nil {
		_, err = x.Visit(ctx, o, func(c *cells.Cell) error { return visit(c) })
	}
	return err
}
