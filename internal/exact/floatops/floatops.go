// Package floatops stands in for functions of the standard library whose last bit depends on the processor.
// Its results are the same on all, so they may guide a choice that reaches a file.
package floatops

import (
	"math"
	"math/rand/v2"
)

// FloorLog10 returns the largest e with math.Pow10(e) <= x, for a positive finite x.
func FloorLog10(x float64) int {
	_, exp := math.Frexp(x)
	e := int(math.Floor(float64(exp-1) * (math.Ln2 / math.Ln10))) // that of the power of two below x
	if math.Pow10(e+1) <= x {
		return e + 1
	}
	return e
}

// CeilLog10 returns the least e with math.Pow10(e) >= x, for a positive finite x.
func CeilLog10(x float64) int {
	e := FloorLog10(x)
	if math.Pow10(e) < x {
		return e + 1
	}
	return e
}

// Hypot returns the length of (x, y), without needless overflow or underflow.
func Hypot(x, y float64) float64 {
	long, short := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	if long == 0 || math.IsInf(long, 1) {
		return long
	}
	ratio := short / long
	return long * math.Sqrt(1+float64(ratio*ratio))
}

// Cbrt returns the cube root of x, to within two units in the last place.
func Cbrt(x float64) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return x
	}
	const steps = 8 // of Newton's method, which from 1 reach the root of anything from 1/8 to 4
	fraction, exp := math.Frexp(math.Abs(x))
	reduced, root := math.Ldexp(fraction, exp%3), 1.0
	for range steps {
		root += (reduced/(root*root) - root) / 3
	}
	return math.Copysign(math.Ldexp(root, exp/3), x)
}

// Bearing ascends with math.Atan2(y, x), from -2 to 2. Opposite directions differ by 2.
func Bearing(y, x float64) float64 {
	if x == 0 && y == 0 {
		return 0
	}
	return math.Copysign(1-x/(math.Abs(x)+math.Abs(y)), y)
}

// Normal draws from the standard normal distribution. One draw in some thousands takes a logarithm, whose last bit
// the rounding to float32 hides in all but one of 2^28 such cases.
func Normal(random *rand.Rand) float64 { return float64(float32(random.NormFloat64())) }
