package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// A float64 operation is off by at most 2^-53 of its result, or by 2^-1075 if a
// product underflows. Fusing a product into a sum only removes a rounding, so
// every allowance here holds either way.

// tiny covers the underflow of up to 2^52 products.
const tiny = 0x1p-1022

// up returns a number that is at least the real result of the one or two
// operations without cancellation that gave x. Those, and the sum here, lose
// at most 3 * 2^-53 |x|.
func up(x float64) float64 { return x + (math.Abs(x)*0x1p-50 + tiny) }

func down(x float64) float64 { return -up(-x) }

// slack returns a share of the sum of the magnitudes of n products that exceeds
// the error of their computed sum eightfold. That error is below (n+1) 2^-53,
// and 4 * 2^-53 more where a weight came from rat.Approx. What is to spare pays
// for the few operations that compute and apply the allowance itself.
func slack(n int) float64 { return float64(n+8) * 0x1p-50 }

// span is a closed interval.
type span struct{ lo, hi float64 }

func around(mid, radius float64) span { return span{down(mid - radius), up(mid + radius)} }

func (s span) size() float64 { return max(-s.lo, s.hi) }

func (s span) plus(t span) span { return span{down(s.lo + t.lo), up(s.hi + t.hi)} }

func (s span) withZero() span { return span{min(s.lo, 0), max(s.hi, 0)} }

// ball returns a centre and a radius that cover s.
func (s span) ball() (mid, radius float64) {
	mid = s.lo/2 + s.hi/2
	return mid, up(max(s.hi-mid, mid-s.lo))
}

// top returns the largest value of c x on s, rounded to nearest.
func (s span) top(c float64) float64 {
	if c < 0 {
		return c * s.lo
	}
	return c * s.hi
}

// narrow intersects s with t. An end of t that overflowed says nothing.
func (s *span) narrow(t span) {
	if t.lo > s.lo && rat.Finite(t.lo) {
		s.lo = t.lo
	}
	if t.hi < s.hi && rat.Finite(t.hi) {
		s.hi = t.hi
	}
}

// chord returns a line with 0 <= relu(z) - slope z <= gap on s. The difference
// is convex and 0 at z = 0, so for any slope in [0, 1] it peaks at an end.
func (s span) chord() (slope, gap float64) {
	switch {
	case s.lo >= 0:
		return 1, 0
	case s.hi <= 0:
		return 0, 0
	}
	slope = s.hi / (s.hi - s.lo)
	return slope, up(max(-slope*s.lo, (1-slope)*s.hi))
}
