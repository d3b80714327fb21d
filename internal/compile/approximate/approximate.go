// Package approximate finds the spline with the fewest knots that stays within a given
// distance of another, or of a smooth function of one input.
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
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Tube is the set of points from Margin below Floor to Margin above Ceiling, which is nowhere below Floor.
// Unless the two are one spline, it has no margin and lies over a bounded interval.
type Tube struct {
	Floor, Ceiling *spline.Spline
	Margin         rat.Rat
}

// around reports whether t is the points within its margin of one spline.
func (t Tube) around() bool { return t.Floor == t.Ceiling }

// middle returns a short value near the middle of the tube at x.
func (t Tube) middle(x rat.Rat) rat.Rat {
	lo, hi := t.Floor.Eval(x), t.Ceiling.Eval(x)
	inset := hi.Sub(lo).Mul(rat.New(7, 16))
	return literal.Shortest(lo.Add(inset), hi.Sub(inset))
}

func (t Tube) knots() []rat.Rat {
	if t.around() {
		return t.Floor.Knots
	}
	return splineops.Knots([]*spline.Spline{t.Floor, t.Ceiling})
}

// Through returns a spline with the fewest knots in each of some tubes, whose own knots lie strictly inside the
// interval. Each is found alone, unless a greedy choice of common knots leaves fewer distinct ones. That total
// need not be the least possible.
//
// An end of the interval may be missing: there a result keeps the end slope of its tube. Beyond the interval it
// extends its end slopes.
func Through(ctx context.Context, tubes []Tube, on interval.Exact) ([]*spline.Spline, error) {
	thinned := make([]*spline.Spline, len(tubes))
	exact := true
	for i, tube := range tubes {
		var err error
		if thinned[i], err = through(ctx, tube, on); err != nil {
			return nil, err
		}
		exact = exact && tube.around() && tube.Margin.IsZero()
	}
	knots := len(splineops.Knots(thinned))
	if len(tubes) > 1 && knots > 0 && !exact {
		shared, err := share(ctx, tubes, on, knots)
		if shared != nil || err != nil {
			return shared, err
		}
	}
	return thinned, nil
}

func through(ctx context.Context, t Tube, on interval.Exact) (*spline.Spline, error) {
	knots := t.knots()
	if len(knots) == 0 && !t.around() {
		ends := []rat.Rat{on.Lo, on.Hi}
		return splineops.FromPoints(ends, []rat.Rat{t.middle(on.Lo), t.middle(on.Hi)}), nil
	}
	if len(knots) == 0 || t.Margin.IsZero() && t.Floor.Equal(t.Ceiling) {
		return t.Floor, nil
	}
	b := newBand(t, knots, on)
	windows, last, err := b.sweep(ctx)
	if err != nil {
		return nil, err
	}
	if t.around() && len(windows) >= len(knots) {
		return t.Floor, nil
	}
	return b.place(ctx, windows, last)
}
