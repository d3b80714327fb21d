package atlas

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// AsSplines returns the splines through the ends of regions of one input, if they
// are exactly the law of each on its interval, and whether those leave no gap.
// They are not made to climb steeply across a gap as narrow as rounding.
func (a *Atlas) AsSplines(rounding rat.Rat) (splines []*spline.Spline, whole bool) {
	type end struct {
		x      rat.Rat
		region int
	}
	var ends []end
	spans := make([]interval.Exact, len(a.Bodies))
	for i, body := range a.Bodies {
		spans[i] = body.Shape.Bounds()[0]
		ends = append(ends, end{spans[i].Clamp(rat.Zero), i})
		if on := spans[i]; on.HasLo {
			ends = append(ends, end{on.Lo, i}, end{on.Clamp(on.Lo.Add(rat.One)), i})
		}
		if on := spans[i]; on.HasHi {
			ends = append(ends, end{on.Hi, i}, end{on.Clamp(on.Hi.Sub(rat.One)), i})
		} else if !on.HasLo {
			ends = append(ends, end{rat.One, i})
		}
	}
	slices.SortStableFunc(ends, func(a, b end) int { return a.x.Cmp(b.x) })
	ends = slices.CompactFunc(ends, func(a, b end) bool { return a.x.Equal(b.x) })
	for _, laws := range a.Laws {
		x, y := make([]rat.Rat, len(ends)), make([]rat.Rat, len(ends))
		for i, e := range ends {
			x[i], y[i] = e.x, laws[e.region].Eval([]rat.Rat{e.x})
		}
		splines = append(splines, splineops.FromPoints(x, y))
		for i, law := range laws {
			gap := extremum.Band(splines[len(splines)-1:], []*spline.Spline{splineops.Line(law.Const, law.Coef(0))},
				spans[i])
			if gap.Ray != nil || !gap.Value.IsZero() {
				return nil, false
			}
		}
	}
	slices.SortFunc(spans, func(a, b interval.Exact) int {
		if a.HasLo && b.HasLo {
			return a.Lo.Cmp(b.Lo)
		}
		return slices.Index([]bool{false, true}, a.HasLo) - slices.Index([]bool{false, true}, b.HasLo)
	})
	all, whole := spans[0], true
	for _, on := range spans {
		if all.Intersect(on).Empty() {
			if !rounding.Less(on.Lo.Sub(all.Hi)) {
				return nil, false
			}
			whole = false
		}
		all = all.Hull(on)
	}
	return splines, whole
}
