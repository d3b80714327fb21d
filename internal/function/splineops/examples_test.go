package splineops

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

func numbers(text string) (all []rat.Rat) {
	for field := range strings.FieldsSeq(text) {
		all = append(all, literal.MustParse(field))
	}
	return all
}

// hinged reads an intercept, a slope, and then knots each followed by its change.
func hinged(text string) *spline.Spline {
	v := numbers(text)
	var hinges []spline.Hinge
	for i := 2; i < len(v); i += 2 {
		hinges = append(hinges, spline.Hinge{Knot: v[i], Change: v[i+1]})
	}
	return spline.FromHinges(v[0], v[1], hinges)
}

func TestTextbookExamples(t *testing.T) {
	between := func(lo, hi int64) interval.Exact { return interval.Between(rat.Int(lo), rat.Int(hi)) }
	for name, c := range map[string]struct {
		s                    *spline.Spline
		hinges, laws, values string
	}{
		"a peak made of one hinge": {hinged("3 2  1 -4"), "[{1 -4}]", "2 x + 3; -2 x + 7", "[5]"},
		"a ramp up to height 2": {Hold(FromPoints(numbers("-1 2"), numbers("0 2")), between(-1, 2)),
			"[{-1 2/3} {2 -2/3}]", "0; 2/3 x + 2/3; 2", "[0 2]"},
		"four points": {FromPoints(numbers("0 1 3 4"), numbers("1 3 2 4")),
			"[{1 -5/2} {3 5/2}]", "2 x + 1; -1/2 x + 7/2; 2 x - 4", "[3 2]"},
		"a hinge weighs the change, not the new slope": {FromSlopes(numbers("0 1"), numbers("2 -2")), "[{1 -4}]",
			"2 x; -2 x + 4", "[2]"},
		"1 - x turning to slope 3 at 2": {FromSlopes(numbers("1 2"), numbers("-1 3")), "[{2 4}]",
			"-x + 1; 3 x - 7", "[-1]"},
		"a ramp of slope 1/2 and length 4": {FromSlopes(numbers("-1 0 4"), numbers("0 1/2 0")),
			"[{0 1/2} {4 -1/2}]", "0; 1/2 x; 2", "[0 2]"},
		"slopes 1, 4 and 2": {FromSlopes(numbers("0 1 2"), numbers("1 4 2")), "[{1 3} {2 -2}]",
			"x; 4 x - 3; 2 x + 1", "[1 5]"},
		"points on a line are no knots":  {FromPoints(numbers("0 1 2 5"), numbers("1 3 5 11")), "[]", "2 x + 1", "[]"},
		"hinges that cancel are no knot": {hinged("0 1  2 5  2 -5"), "[]", "x", "[]"},
		"one point":                      {FromPoints(numbers("3"), numbers("7")), "[]", "7", "[]"},
	} {
		var laws []string
		for j := range c.s.Slopes {
			laws = append(laws, linearops.Text(c.s.Law(j), func(int) string { return "x" }, rat.Rat.String))
		}
		if got, want := fmt.Sprint(c.s.Hinges(), " ", strings.Join(laws, "; "), " ",
			c.s.Values), c.hinges+" "+c.laws+" "+c.values; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEqualSlopesAreNotEnough(t *testing.T) {
	low, high := hinged("0 1  2 3"), hinged("5 1  2 3")
	if low.Equal(high) || !Sub(high, low).Equal(hinged("5 0")) {
		t.Errorf("the difference is %v, want the constant 5", Sub(high, low))
	}
}

func TestTextbookNetworkComputesTheSpline(t *testing.T) {
	rng, x := seeded(), linear.Variable(0)
	for range 500 {
		s := randomSpline(rng)
		hidden, weights := []linear.Form{x, x.Neg()}, []rat.Rat{s.Slopes[0], s.Slopes[0].Neg()}
		for _, h := range s.Hinges() {
			hidden, weights = append(hidden, x.Shift(h.Knot.Neg())), append(weights, h.Change)
		}
		if got := spline.FromLayer(hidden, linear.FromDense(weights, s.Intercept), rat.Zero); !got.Equal(s) ||
			len(hidden) != len(s.Knots)+2 {
			t.Fatalf("%d neurons give %v, want %v", len(hidden), got, s)
		}
	}
}
