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
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/require"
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

// Bounds returns, by output, the bound of the step.
func (r *Result) Bounds() (bounds []rat.Rat) {
	for o, most := range r.Rule.Most {
		bounds = append(bounds, rat.Max(most, r.Rule.Least[o].Neg()))
	}
	return bounds
}

// Fit returns a grid whose difference from the source lies, on a box of inputs, in an interval for each output.
// Those are bounded and hold 0. The error is ErrNoGain if the source is of triangles, and no smaller grid was found.
func Fit(ctx context.Context, from *proof.Grid, domain interval.Box, allowed []interval.Exact) (r *Result, err error) {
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
		return nil, fault.TooLargef("the error is too small for a multilinear grid, which triangles only approach; allow more")
	}
	return nil, ErrNoGain
}

// ErrNoGain says that a grid of triangles is best left as it is.
var ErrNoGain = fault.Inputf("no smaller grid stays within the error")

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

// prove computes the bounds of the rule, and reports whether they are allowed. For an error on one side, it first
// shifts the values to that side. Bounds are rounded outwards to multiples of the quanta where there is room.
func (r *Result) prove(
	ctx context.Context, from *proof.Grid, domain interval.Box, allowed []interval.Exact, quanta []rat.Rat,
) bool {
	for o, band := range allowed {
		var gap interval.Exact
		check.GridGaps(from, r.Grid, o, r.Rule.Cuts, domain, func(onBox interval.Exact) {
			require.Time(ctx)
			if !gap.Bounded() {
				gap = onBox
			}
			gap = gap.Hull(onBox)
		})
		if quantum := quanta[o]; !quantum.IsZero() {
			short := interval.Between(gap.Lo.Div(quantum).Floor(), ratops.Ceil(gap.Hi.Div(quantum))).Scale(quantum)
			if !shifts(short, band).Empty() {
				gap = short
			}
		}
		if shifts(gap, band).Empty() {
			return false
		}
		shift := shifts(gap, band).Clamp(rat.Zero)
		for node, value := range r.Grid.Values[o] {
			r.Grid.Values[o][node] = value.Add(shift)
		}
		r.Rule.Least = append(r.Rule.Least, gap.Lo.Add(shift))
		r.Rule.Most = append(r.Rule.Most, gap.Hi.Add(shift))
	}
	return true
}

// shifts returns the numbers that move an interval into a band.
func shifts(gap, band interval.Exact) interval.Exact {
	return interval.Between(band.Lo.Sub(gap.Lo), band.Hi.Sub(gap.Hi))
}

// union returns the numbers of two lists in ascending order, each once.
func union(a, b []rat.Rat) []rat.Rat {
	all := slices.Concat(a, b)
	slices.SortFunc(all, rat.Rat.Cmp)
	return slices.CompactFunc(all, rat.Rat.Equal)
}
