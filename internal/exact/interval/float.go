package interval

import "math"

// This is the one convention for rounding errors in float64.
//
// An operation is off by at most 2^-53 of its result, or by 2^-1075 if a product underflows.
// Fusing a product into a sum only removes a rounding, so every allowance holds either way. The vector
// kernels fuse. Go code does not, because a product that meets a sum is written float64(x*y).
// Overflow gives an infinity or a NaN, so write each test to answer "unsure" for those.

// Tiny covers what underflow loses in any computation here, and its square is still a normal number.
const Tiny = 0x1p-500

// Rounding returns a share of the sum of the magnitudes of n products that is more than the error of
// their computed sum, in any order. That error is below (n + 1) 2^-53, and 8 * 2^-53 more if both
// factors came from rat.Approx. What is to spare pays for computing and applying the allowance.
func Rounding(n int) float64 { return float64(float64(n+8) * 0x1p-52) }

// Up returns a number that is at least the real result of the one or two operations without
// cancellation that gave x. Those, and the sum here, lose at most 3 * 2^-53 |x|.
func Up(x float64) float64 { return float64(x) + (float64(math.Abs(x)*0x1p-50) + 0x1p-1022) }

// Down is Up for a number that is at most the real result.
func Down(x float64) float64 { return -Up(-x) }

// Float is a closed interval of floats. An end may be infinite.
type Float struct{ Lo, Hi float64 }

// Outward returns the smallest interval of floats that holds a.
func (a Exact) Outward() Float {
	f := Float{math.Inf(-1), math.Inf(1)}
	if a.HasLo {
		f.Lo = a.Lo.FloatBelow()
	}
	if a.HasHi {
		f.Hi = a.Hi.FloatAbove()
	}
	return f
}

// Magnitude returns the largest absolute value in a.
func (a Float) Magnitude() float64 { return max(-a.Lo, a.Hi) }

// Chord returns a line with 0 <= relu(z) - slope z <= gap on a. The difference is
// convex and 0 at z = 0, so for any slope in [0, 1] it is largest at an end.
func (a Float) Chord() (slope, gap float64) {
	switch {
	case a.Lo >= 0:
		return 1, 0
	case a.Hi <= 0:
		return 0, 0
	}
	slope = a.Hi / (a.Hi - a.Lo)
	return slope, Up(max(-slope*a.Lo, (1-slope)*a.Hi))
}

// Add returns an interval that holds x + y for x in a and y in b.
func (a Float) Add(b Float) Float { return Float{Down(a.Lo + b.Lo), Up(a.Hi + b.Hi)} }

// Outward returns the smallest box of floats that holds b.
func (b Box) Outward() []Float {
	sides := make([]Float, len(b))
	for k, side := range b {
		sides[k] = side.Outward()
	}
	return sides
}
