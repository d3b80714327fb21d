package oneinput

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// The condition number of a network is the largest sum of the magnitudes of an output's terms, relative to the
// size of that output. Its error in floats is about proportional to it.

// anchorConditions returns the condition number of one layer, for each knot as the anchor.
// The sum of magnitudes is convex in x, so it is largest at an end.
func (a aligned) anchorConditions(on interval.Exact) []float64 {
	k := len(a.knots)
	conditions := make([]float64, k)
	lo, hi := a.ends(on)
	sweeps := [2]struct {
		end         float64
		first, step int // the knots, going inwards
		outer       int // what to add to a knot for its piece towards the end
	}{
		{end: lo, first: 0, step: 1, outer: 0},
		{end: hi, first: k - 1, step: -1, outer: 1},
	}
	for _, s := range a.splines {
		scale := 1 / magnitude(s)
		for _, sweep := range sweeps {
			passed := 0.0 // the magnitudes, at the end, of the hinges between it and knot j
			outerSlope := s.Slopes[sweep.first+sweep.outer].Approx()
			for j := sweep.first; 0 <= j && j < k; j += sweep.step {
				distance := math.Abs(a.knots[j].Approx() - sweep.end)
				sum := passed + float64(math.Abs(outerSlope)*distance) + math.Abs(s.Values[j].Approx())
				conditions[j] = max(conditions[j], sum*scale)
				innerSlope := s.Slopes[j+1-sweep.outer].Approx()
				passed += float64(math.Abs(innerSlope-outerSlope) * distance)
				outerSlope = innerSlope
			}
		}
	}
	return conditions
}

// rampCondition returns the condition number of ramps, whose terms add up to the total variation.
func (a aligned) rampCondition(on interval.Exact) (condition float64) {
	lo, hi := a.ends(on)
	k := len(a.knots)
	for _, s := range a.splines {
		sum := math.Abs(s.Slopes[0].Approx() * (a.knots[0].Approx() - lo))
		sum += math.Abs(s.Slopes[k].Approx() * (hi - a.knots[k-1].Approx()))
		for j := 1; j < k; j++ {
			sum += math.Abs(s.Values[j].Approx() - s.Values[j-1].Approx())
		}
		sum += math.Abs(s.Values[k-1].Approx())
		condition = max(condition, sum/magnitude(s))
	}
	return condition
}

// ends returns the ends of an interval in floats, or else the outer knots.
func (a aligned) ends(on interval.Exact) (lo, hi float64) {
	lo, hi = a.knots[0].Approx(), a.knots[len(a.knots)-1].Approx()
	if on.HasLo {
		lo = min(lo, on.Lo.Approx())
	}
	if on.HasHi {
		hi = max(hi, on.Hi.Approx())
	}
	return lo, hi
}

// magnitude returns the largest magnitude of s at a knot.
func magnitude(s *spline.Spline) (size float64) {
	const tiny = 0x1p-500 // so that a quotient stays finite for a spline that is 0 at every knot
	for _, y := range s.Values {
		size = max(size, math.Abs(y.Approx()))
	}
	return size + tiny
}
