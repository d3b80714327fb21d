// Package regrid finds a grid of triangles with few nodes that stays close to another grid, which may be multilinear.
//
// The search runs in floats, on the bound that the checker's rule gives. It has three parts.
//
//   - Candidates for the lines are the source's own, and for a multilinear source many between them.
//   - A sweep along an axis takes the fewest lines that keep the error of every cell below a level. The axes take
//     turns while the level rises, so that they share the error.
//   - The values at the nodes then move until the error fits. Interpolation errs to one side where the source is
//     convex, so this allows up to twice the error in the sweeps.
//
// Last the bound is computed exactly, so no rounding decides whether a result is accepted.
package regrid

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// maxAxes is the checker's limit.
const maxAxes = 16

// Result is a grid of triangles, and the step that leads to it. It has no axis whose coordinate is fixed.
type Result struct {
	Grid *proof.Grid
	Rule proof.Regrid
}

// ErrNoGain says that a grid of triangles is best left as it is.
var ErrNoGain = errors.New("no smaller grid stays within the error")

// Fit returns a grid that is within an error, by output, of the source on a box of inputs.
// Its error is ErrNoGain if the source is of triangles, and no smaller grid was found.
func Fit(ctx context.Context, from *proof.Grid, domain interval.Box, allowed []rat.Rat) (r *Result, err error) {
	defer evidence.Recover(&err)
	if len(from.Axes) > maxAxes {
		return nil, fault.TooLargef("the grid has %d axes, and at most %d can be approximated", len(from.Axes), maxAxes)
	}
	part := partOn(from, domain)
	s, err := newSearch(ctx, part, allowed)
	if err != nil {
		return nil, err
	}
	for _, found := range s.run() {
		if !from.Multilinear && found.nodes() >= part.nodesAsRead {
			break
		}
		r = part.result(s.exact(found))
		if r.prove(ctx, from, domain, allowed, s.quanta) {
			return r, nil
		}
	}
	if from.Multilinear {
		return nil, fault.TooLargef("triangles cannot come that close to the multilinear grid; allow a larger error")
	}
	return nil, ErrNoGain
}

// result returns a grid on the part's axes as one on the source's, with the cuts that compare the two.
func (p *part) result(g *grid.Grid) *Result {
	r := &Result{Grid: &proof.Grid{Axes: g.Axes, Values: g.Values}}
	r.Rule.Cuts = slices.Clone(p.lines)
	for k, axis := range p.varying {
		r.Grid.Through = append(r.Grid.Through, p.from.Through[axis])
		r.Rule.Cuts[axis] = union(p.lines[axis], g.Axes[k])
	}
	return r
}

// prove computes the bounds of the rule, and reports whether they are allowed.
// It rounds them up to multiples of the quanta, so that they are short.
func (r *Result) prove(ctx context.Context, from *proof.Grid, domain interval.Box, allowed, quanta []rat.Rat) bool {
	for o, quantum := range quanta {
		bound := check.GridGap(ctx, from, r.Grid, o, r.Rule.Cuts, domain)
		if allowed[o].Less(bound) {
			return false
		}
		if !quantum.IsZero() {
			bound = rat.Min(allowed[o], ratops.Ceil(bound.Div(quantum)).Mul(quantum))
		}
		r.Rule.Bounds = append(r.Rule.Bounds, bound)
	}
	return true
}

// union returns the numbers of two lists in ascending order, each once.
func union(a, b []rat.Rat) []rat.Rat {
	all := slices.Concat(a, b)
	slices.SortFunc(all, rat.Rat.Cmp)
	return slices.CompactFunc(all, rat.Rat.Equal)
}
