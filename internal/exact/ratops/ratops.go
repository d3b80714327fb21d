// Package ratops holds the operations on rationals that a checker has no use for.
// That keeps package rat, which the checker trusts, small.
package ratops

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// IsInt reports whether a is an integer.
func IsInt(a rat.Rat) bool {
	if _, d, ok := a.Words(); ok {
		return d == 1
	}
	_, d := a.Fraction()
	return d.BitLen() == 1
}

var half = rat.New(1, 2)

// Mid returns the number halfway between a and b.
func Mid(a, b rat.Rat) rat.Rat { return a.Add(b).Mul(half) }

// Ceil returns the smallest integer that is at least a.
func Ceil(a rat.Rat) rat.Rat { return a.Neg().Floor().Neg() }

// RoundTo returns the multiple of step nearest to a.
func RoundTo(a, step rat.Rat) rat.Rat { return a.Div(step).Add(half).Floor().Mul(step) }

// Pow returns a^k. It panics if a is zero and k negative.
func Pow(a rat.Rat, k int) rat.Rat {
	if k < 0 {
		return Pow(a.Inv(), -k)
	}
	n, d := a.Fraction()
	e := big.NewInt(int64(k))
	return rat.FromFraction(n.Exp(n, e, nil), d.Exp(d, e, nil))
}

// Float32 returns the nearest float32, ties to even; ±Inf on overflow.
func Float32(a rat.Rat) float32 {
	// A float64 within a few ulps rounds the same way unless it lies beside a
	// midpoint of float32s, where its low 29 bits are close to 2^28.
	f := a.Approx()
	low := int64(math.Float64bits(f)&(1<<29-1)) - 1<<28
	if size := math.Abs(f); a.IsZero() || (low < -16 || low > 16) && size > 0x1p-126 && size < 0x1p127 {
		return float32(f)
	}
	if f = a.Round(24, -149); math.Abs(f) > math.MaxFloat32 {
		return float32(math.Inf(a.Sign()))
	}
	return float32(f)
}

// Approxes returns Approx of each number.
func Approxes(x []rat.Rat) []float64 {
	out := make([]float64, len(x))
	for k, v := range x {
		out[k] = v.Approx()
	}
	return out
}
