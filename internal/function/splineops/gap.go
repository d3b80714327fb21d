package splineops

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Sub returns s - t.
func Sub(s, t *spline.Spline) *spline.Spline {
	out := Line(s.Intercept.Sub(t.Intercept), s.Slopes[0].Sub(t.Slopes[0]))
	room := max(len(s.Knots), len(t.Knots))
	out.Knots = slices.Grow(out.Knots, room)
	out.Values = slices.Grow(out.Values, room)
	out.Slopes = slices.Grow(out.Slopes, room)
	for i, j := 0, 0; i < len(s.Knots) || j < len(t.Knots); {
		var x rat.Rat
		if j == len(t.Knots) || i < len(s.Knots) && s.Knots[i].Less(t.Knots[j]) {
			x, i = s.Knots[i], i+1
		} else {
			x, j = t.Knots[j], j+1
		}
		if i < len(s.Knots) && s.Knots[i].Equal(x) {
			i++
		}
		bend(out, x, s.EvalPiece(i, x).Sub(t.EvalPiece(j, x)), s.Slopes[i].Sub(t.Slopes[j]))
	}
	return out
}

// Peak returns where sense times s is largest on a nonempty interval. If it has
// no bound, x is a point from which it grows in the direction ray.
func Peak(s *spline.Spline, sense int, on interval.Exact) (x, y rat.Rat, ray int) {
	s = s.Within(on)
	x = on.Clamp(rat.Zero)
	k, first, last := len(s.Knots), x, x
	if k > 0 {
		first, last = s.Knots[0], s.Knots[k-1]
	}
	if !on.HasLo && sense*s.Slopes[0].Sign() < 0 {
		return first, s.Eval(first), -1
	}
	if !on.HasHi && sense*s.Slopes[k].Sign() > 0 {
		return last, s.Eval(last), 1
	}
	y = s.Eval(x)
	offer := func(at, value rat.Rat) {
		if sense*value.Cmp(y) > 0 {
			x, y = at, value
		}
	}
	if on.HasLo {
		offer(on.Lo, s.Eval(on.Lo))
	}
	for j, t := range s.Knots {
		offer(t, s.Values[j])
	}
	if on.HasHi {
		offer(on.Hi, s.Eval(on.Hi))
	}
	return x, y, 0
}
