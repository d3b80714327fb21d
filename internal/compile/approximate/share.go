package approximate

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// track is a path through one tube, with knots that all share.
type track struct {
	Tube
	pieces [2]int         // of its floor and ceiling, at the last station
	y      rat.Rat        // its floor there
	values []rat.Rat      // at the knots so far
	slopes interval.Exact // that the link from the last knot may take
}

// share finds paths through tubes, whose knots lie strictly inside the interval, at a common
// subset of those knots. It greedily extends each link for as long as every
// tube allows. It returns nil unless it needs fewer knots than limit.
func share(ctx context.Context, tubes []Tube, on interval.Exact, limit int) ([]*spline.Spline, error) {
	var splines []*spline.Spline
	for _, t := range tubes {
		splines = slices.Compact(append(splines, t.Floor, t.Ceiling))
	}
	stations := slices.Clone(splineops.Knots(splines))
	if on.HasLo {
		stations = slices.Insert(stations, 0, on.Lo)
	}
	if on.HasHi {
		stations = append(stations, on.Hi)
	}
	tracks, next := make([]track, len(tubes)), make([]track, len(tubes))
	for j, t := range tubes {
		y := t.middle(stations[0])
		tracks[j] = track{Tube: t, y: y, values: []rat.Rat{y}}
	}
	xs := []rat.Rat{stations[0]}
	bend := func(x rat.Rat) {
		for j := range tracks {
			tracks[j].bend(x, x.Sub(xs[len(xs)-1]))
		}
		xs = append(xs, x)
	}
	for i := 1; i < len(stations); {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		open, run := true, stations[i].Sub(xs[len(xs)-1])
		for j := 0; open && j < len(tracks); j++ {
			next[j] = tracks[j].through(stations[i], run)
			open = !next[j].slopes.Empty()
		}
		if open {
			tracks, next = next, tracks
			i++
			continue
		}
		bend(stations[i-1])
		if len(xs) > limit {
			return nil, nil
		}
	}
	if len(stations) > 1 {
		bend(stations[len(stations)-1])
	}
	shared := make([]*spline.Spline, len(tracks))
	for j, t := range tracks {
		shared[j] = t.spline(xs, on)
	}
	if len(splineops.Knots(shared)) >= limit {
		return nil, nil
	}
	return shared, nil
}

// through returns t with its link taken on to the next station x, which is run from the last knot.
func (t track) through(x, run rat.Rat) track {
	lo := evalFrom(t.Floor, &t.pieces[floor], x)
	hi := lo
	t.y = lo
	if !t.around() {
		hi = evalFrom(t.Ceiling, &t.pieces[ceiling], x)
	}
	start := t.values[len(t.values)-1]
	rises := interval.Between(lo.Sub(start).Sub(t.Margin), hi.Sub(start).Add(t.Margin))
	t.slopes = t.slopes.Intersect(rises.Scale(run.Inv()))
	return t
}

// evalFrom returns s(x), and moves a piece that is not right of x on to it.
func evalFrom(s *spline.Spline, piece *int, x rat.Rat) rat.Rat {
	for *piece < len(s.Knots) && !x.Less(s.Knots[*piece]) {
		*piece++
	}
	return s.EvalPiece(*piece, x)
}

// bend ends the link at the last station x, at the source or a short value near it.
func (t *track) bend(x, run rat.Rat) {
	start := t.values[len(t.values)-1]
	reach := t.slopes.Scale(run).Add(interval.Between(start, start))
	y := t.y
	if !t.around() {
		y = t.middle(x)
	}
	if !intervalops.Contains(reach, y) {
		near, middle := reach.Clamp(y), ratops.Mid(reach.Lo, reach.Hi)
		y = literal.Shortest(rat.Min(near, middle), rat.Max(near, middle))
	}
	t.values = append(t.values, y)
	t.slopes = interval.Exact{}
}

// spline joins the values at xs, and keeps the source's slope where an end is missing.
func (t track) spline(xs []rat.Rat, on interval.Exact) *spline.Spline {
	ys := t.values
	if !on.HasLo {
		xs = slices.Concat([]rat.Rat{xs[0].Sub(rat.One)}, xs)
		ys = slices.Concat([]rat.Rat{ys[0].Sub(t.Floor.Slopes[0])}, ys)
	}
	if !on.HasHi {
		last := len(xs) - 1
		xs = slices.Concat(xs, []rat.Rat{xs[last].Add(rat.One)})
		ys = append(ys, ys[last].Add(t.Floor.Slopes[len(t.Floor.Knots)]))
	}
	return splineops.FromPoints(xs, ys)
}
