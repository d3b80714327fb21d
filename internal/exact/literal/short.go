package literal

import (
	"math"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Shortest returns a decimal in [lo, hi] with the fewest digits, the one
// nearest the middle among those; or lo, if hi equals it.
func Shortest(lo, hi rat.Rat) rat.Rat {
	if lo.Sign() <= 0 && hi.Sign() >= 0 {
		return rat.Zero
	}
	if !lo.Less(hi) {
		return lo
	}
	mid, ten := ratops.Mid(lo, hi), rat.Int(10)
	// A step longer than the interval has at most one multiple in it.
	step := ratops.Pow(ten, int(math.Ceil(float64(hi.Sub(lo).Log2()+1)*math.Log10(2))))
	for ; ; step = step.Div(ten) {
		if r := ratops.RoundTo(mid, step); !r.Less(lo) && !hi.Less(r) {
			return r
		}
	}
}

// Point returns the coordinates of x, exactly, as "(1, -5/3)".
func Point(x []rat.Rat) string {
	parts := make([]string, len(x))
	for i, v := range x {
		parts[i] = Exact(v)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
