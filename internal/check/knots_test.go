package check

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

func TestLargestGapIsThePeakOfTheDifference(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	small := func(most int64) rat.Rat { return rat.Int(rng.Int64N(2*most+1) - most) }
	random := func() *spline.Spline {
		hinges := make([]spline.Hinge, rng.IntN(4))
		for j := range hinges {
			hinges[j] = spline.Hinge{Knot: small(4), Change: small(2)}
		}
		return spline.FromHinges(small(2), small(1), hinges)
	}
	for range 3000 {
		a, b := small(5), small(5)
		on := interval.Exact{Lo: rat.Min(a, b), Hi: rat.Max(a, b), HasLo: rng.IntN(3) > 0, HasHi: rng.IntN(3) > 0}
		first, second := random().Within(on), random().Within(on)
		_, high, up := splineops.Peak(splineops.Sub(first, second), 1, on)
		_, low, down := splineops.Peak(splineops.Sub(first, second), -1, on)
		got, bounded := gapOrRefusal(first, second, on)
		if bounded != (up == 0 && down == 0) || bounded && !got.Equal(rat.Max(high, low.Neg())) {
			t.Fatalf("%v and %v on %v: gap %v, bounded %v; they differ by %v to %v", first, second, on, got, bounded, low, high)
		}
	}
}

func gapOrRefusal(s, t *spline.Spline, on interval.Exact) (gap rat.Rat, bounded bool) {
	defer func() { bounded = recover() == nil }()
	return largestGap(s, t, on), true
}
