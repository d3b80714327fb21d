package approximate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Small whole numbers make ties the normal case: corridors that narrow to a point, or to a line.
func TestThinKeepsWhatItIsAskedTo(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for trial := range 4000 {
		rows, spread := 2+rng.IntN(14), 2+rng.IntN(8)
		var sources []*spline.Spline
		var on interval.Exact
		for range 1 + rng.IntN(5)/4 {
			var s *spline.Spline
			s, on = randomSource(rows, func(i int) (x, y rat.Rat) { return whole(i), whole(rng.IntN(spread)) })
			sources = append(sources, s)
		}
		goal := Goal{Side: rng.IntN(3) - 1, Keep: Keep{Ends: rng.IntN(2) == 0, Range: rng.IntN(2) == 0}}
		errors := slices.Repeat([]rat.Rat{rat.New(int64(rng.IntN(9)), 2)}, len(sources))
		leeway := goal.Leeway(errors, make([]rat.Rat, len(sources)))
		thinned, err := Thin(t.Context(), sources, on, leeway, goal.Keep)
		if err != nil {
			t.Fatal(err)
		}
		for o, s := range sources {
			if fault := faultOf(thinned[o], s, on, leeway[o], goal.Keep); fault != "" {
				t.Fatalf("trial %d, %+v within %s: %v for %v %s", trial, goal, errors[o], thinned[o], s, fault)
			}
		}
		if len(sources) > 1 {
			continue
		}
		// Each end that is kept costs a knot at most, and one that is not kept never saves one.
		free, _ := Thin(t.Context(), sources, on, leeway, Keep{Range: goal.Range})
		if extra := len(thinned[0].Within(on).Knots) - len(free[0].Within(on).Knots); extra < 0 || extra > 2 {
			t.Fatalf("trial %d: keeping the ends of %v takes %d more knots", trial, sources[0], extra)
		}
	}
}

func faultOf(got, source *spline.Spline, on, leeway interval.Exact, keep Keep) string {
	_, lowest, _ := splineops.Peak(source, -1, on)
	_, highest, _ := splineops.Peak(source, 1, on)
	for _, x := range slices.Concat(got.Within(on).Knots, source.Knots, []rat.Rat{on.Lo, on.Hi}) {
		y, want := got.Eval(x), source.Eval(x)
		switch {
		case !intervalops.Contains(leeway, y.Sub(want)):
			return "leaves the leeway at " + x.String()
		case keep.Range && !intervalops.Contains(interval.Between(lowest, highest), y):
			return "leaves the range at " + x.String()
		case keep.Ends && (x.Equal(on.Lo) || x.Equal(on.Hi)) && !y.Equal(want):
			return "moves the end at " + x.String()
		}
	}
	return ""
}
