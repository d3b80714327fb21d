// Package approximate finds the spline with the fewest knots that stays within a given
// distance of another.
//
// The splines within e of the source are the paths through a band, and the one
// with the fewest knots is a minimum-link path (Imai and Iri; Suri). A sweep from
// the left finds how far each link can reach: as far as a window, a chord of the
// band that the next link must cross. The number of windows is the number of
// knots. A second pass, from the right, places the knots, and spends whatever
// slack there is on short decimals. Both take linear time.
//
// # Exactness
//
// Floats decide a sign only under an error bound, so the result always lies in
// the band, and touching its border counts as inside.
//
// The count is the true minimum, with one exception. Along a convex or concave
// stretch each window ends at a point that is computed from the end of the window
// before, so exact coordinates grow with every link. An end that has outgrown the
// data around it by 192 bits is moved inward, to where the band's border is less
// than 2^-96 e away. That can cost a knot only if every shortest path bends
// between the true window and the shortened one. It takes such a chain of
// windows, and a tie or very nearly one at its end. Ties among short numbers, as
// in a zigzag of integers, are never affected.
package approximate

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Fit returns splines with the fewest knots that stay within e >= 0 of the given
// ones on the interval, knots free to move, in linear time. An end of the
// interval may be missing: there the result keeps the source's end slope.
//
// A spline comes back unchanged on the interval if it cannot lose a knot. Beyond
// the interval a result extends its end slopes.
//
// Several splines are each thinned alone, unless a greedy choice of common knots
// leaves fewer distinct ones. That total is never above the sources', but it need
// not be the least possible.
func Fit(ctx context.Context, splines []*spline.Spline, on interval.Exact, e rat.Rat) ([]*spline.Spline, error) {
	if e.Sign() < 0 {
		return nil, fault.Inputf("the largest error is %s; give one that is 0 or more", literal.Brief(e))
	}
	if on.Empty() {
		return nil, fault.Inputf("the domain %s is empty; put its lower end first", intervalops.Text(on))
	}
	sources, thinned := make([]*spline.Spline, len(splines)), make([]*spline.Spline, len(splines))
	for i, s := range splines {
		var err error
		sources[i] = s.Within(on)
		thinned[i], err = fit(ctx, sources[i], on, e)
		if err != nil {
			return nil, err
		}
	}
	knots := len(splineops.Knots(thinned))
	if len(splines) > 1 && knots > 0 && !e.IsZero() {
		shared, err := share(ctx, sources, on, e, knots)
		if shared != nil || err != nil {
			return shared, err
		}
	}
	return thinned, nil
}

// fit thins s, whose knots lie strictly inside the interval.
func fit(ctx context.Context, s *spline.Spline, on interval.Exact, e rat.Rat) (*spline.Spline, error) {
	if e.IsZero() || len(s.Knots) == 0 {
		return s, nil
	}
	b := newBand(s, on, e)
	windows, last, err := b.sweep(ctx)
	if err != nil {
		return nil, err
	}
	if len(windows) >= len(s.Knots) {
		return s, nil
	}
	return b.place(ctx, windows, last)
}
