// Package intervalops holds the operations on intervals that a checker has no use for.
// That keeps package interval, which the checker trusts, small.
package intervalops

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Contains reports whether x lies in a.
func Contains(a interval.Exact, x rat.Rat) bool {
	return (!a.HasLo || !x.Less(a.Lo)) && (!a.HasHi || !a.Hi.Less(x))
}

// Neg returns the range of -x for x in a.
func Neg(a interval.Exact) interval.Exact { return a.Scale(rat.One.Neg()) }

// Bounded reports whether every interval of b has both ends.
func Bounded(b interval.Box) bool {
	for _, a := range b {
		if !a.Bounded() {
			return false
		}
	}
	return true
}

// Text returns a as "[0, 1]" or "(-inf, 2]".
func Text(a interval.Exact) string {
	lo, hi := "(-inf", "inf)"
	if a.HasLo {
		lo = "[" + literal.Brief(a.Lo)
	}
	if a.HasHi {
		hi = literal.Brief(a.Hi) + "]"
	}
	return lo + ", " + hi
}

// Around returns an interval that holds every number within radius of mid.
func Around(mid, radius float64) interval.Float {
	mid, radius = float64(mid), float64(radius) // so that a caller's products are not fused into the sums
	return interval.Float{Lo: interval.Down(mid - radius), Hi: interval.Up(mid + radius)}
}

// WithZero returns the smallest interval that holds a and 0.
func WithZero(a interval.Float) interval.Float {
	return interval.Float{Lo: min(a.Lo, 0), Hi: max(a.Hi, 0)}
}

// Ball returns a centre and a radius that cover the finite a.
func Ball(a interval.Float) (mid, radius float64) {
	mid = float64(a.Lo/2) + float64(a.Hi/2)
	return mid, interval.Up(max(a.Hi-mid, mid-a.Lo))
}

// Top returns the largest value of c x on a. It is one product, rounded to nearest.
func Top(a interval.Float, c float64) float64 {
	if c < 0 {
		return c * a.Lo
	}
	return c * a.Hi
}
