package floaterror

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// The bounds are computed in float64, with the allowances of package interval.

// underflow is what interval.Up adds for underflow, which covers that of 2^52 products. The far larger
// interval.Tiny would do for a filter, but these bounds are reported, also for outputs as small as 1e-200.
var underflow = interval.Up(0)

// approxError is a share of a number from rat.Approx that covers its error, and that of a few operations on it.
var approxError = interval.Rounding(0)

// passRounding is the share of the magnitudes that covers any sum of a pass over n units or parts. The worst is
// in substitute: one Rounding pays for its coefficients, and two for its total, which has twice the terms and
// twice the magnitude. The fourth is to spare.
func passRounding(n int) float64 { return float64(4 * interval.Rounding(n)) }

func symmetric(radius float64) interval.Float { return interval.Float{Lo: -radius, Hi: radius} }

// narrow intersects a with b. An end of b that overflowed says nothing.
func narrow(a *interval.Float, b interval.Float) {
	if b.Lo > a.Lo && rat.Finite(b.Lo) {
		a.Lo = b.Lo
	}
	if b.Hi < a.Hi && rat.Finite(b.Hi) {
		a.Hi = b.Hi
	}
}
