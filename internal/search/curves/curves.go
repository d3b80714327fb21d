// Package curves finds the splines of a function of one input, by the quickest method for its kind.
package curves

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

const (
	leastLevels  = 3 // hinge builds at most two layers for one input
	termsPerGate = 8 // below this, the exact products are few either way
)

// Of returns what f.AsSplines returns.
func Of(ctx context.Context, f *function.Func) ([]*spline.Spline, error) {
	n := f.Network()
	shallow := f.Expression() == nil && (n == nil || len(n.Hidden()) < leastLevels) // known without building a circuit
	if shallow || !isDeepAndDense(f.AsCircuit()) {
		return f.AsSplines(ctx)
	}
	splines, _, err := WithBorders(ctx, f)
	return splines, err
}

// WithBorders returns the splines of a network on its reach, and the borders of its cells.
//
// Splines cost an exact product for each weight and knot, also on neurons that are off. The walk through the
// cells decides those in floats, so it is several times as quick on dense layers. Elsewhere splines are as quick,
// and they notice in time when the knots multiply beyond reach.
func WithBorders(ctx context.Context, f *function.Func) ([]*spline.Spline, []rat.Rat, error) {
	c, on := f.AsCircuit(), f.Reach().Bounds()[0]
	if !isDeepAndDense(c) || on.Bounded() && on.Lo.Equal(on.Hi) {
		return splineops.Cells(ctx, c, on)
	}
	return byWalk(ctx, c, f.Reach())
}

// byWalk joins the laws of the cells into splines.
func byWalk(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) ([]*spline.Spline, []rat.Rat, error) {
	x, err := cells.New(c, domain)
	if err != nil {
		return nil, nil, err
	}
	type piece struct {
		on   interval.Exact
		laws []linear.Form
	}
	var pieces []piece
	_, err = x.Visit(ctx, cells.Options{Threads: 1}, func(cell *cells.Cell) error {
		if len(pieces) > spline.MaxKnots {
			return fault.TooLargef("%v; narrow it with --domain", spline.ErrTooManyKnots)
		}
		pieces = append(pieces, piece{cell.Shape().Bounds()[0], cell.Laws()})
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(pieces, func(a, b piece) int {
		switch {
		case !a.on.HasLo:
			return -1
		case !b.on.HasLo:
			return 1
		}
		return a.on.Lo.Cmp(b.on.Lo)
	})
	var borders []rat.Rat
	for _, p := range pieces[1:] {
		borders = append(borders, p.on.Lo)
	}
	curves := make([]*spline.Spline, len(c.Outputs))
	for o := range curves {
		hinges := make([]spline.Hinge, len(borders))
		for j, x := range borders {
			hinges[j] = spline.Hinge{Knot: x, Change: pieces[j+1].laws[o].Coef(0).Sub(pieces[j].laws[o].Coef(0))}
		}
		first := pieces[0].laws[o]
		curves[o] = spline.FromHinges(first.Const, first.Coef(0), hinges)
	}
	return curves, borders, nil
}

// isDeepAndDense tells trained networks from the sparse or shallow ones that hinge builds for curves.
func isDeepAndDense(c *circuit.Circuit) bool {
	terms := 0
	for _, g := range c.Gates {
		for _, arg := range g.Args {
			terms += len(arg.Terms)
		}
	}
	return slices.Max(c.Levels()) >= leastLevels && terms >= termsPerGate*len(c.Gates)
}
