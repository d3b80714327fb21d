package approximate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// ball stands for a real number within radius of mid. After an overflow it holds
// an infinity or a NaN, and has no sure sign.
type ball struct{ mid, radius float64 }

// rounded returns the ball for a result mid of one float operation whose operands
// carried in the given error. The operation adds at most 2^-53 |mid|, or nothing
// if it is fused with the next. The factor covers the few roundings of 2^-53 each
// in computing the radius itself, and the constant covers every underflow.
func rounded(mid, carried float64) ball {
	return ball{mid, (carried+0x1p-52*math.Abs(mid))*(1+0x1p-48) + 0x1p-500}
}

// enclose relies on the relative error of Approx, which is below 2^-51.
func enclose(r rat.Rat) ball {
	f := r.Approx()
	return rounded(f, 0x1p-51*math.Abs(f))
}

func (a ball) add(b ball) ball { return rounded(a.mid+b.mid, a.radius+b.radius) }
func (a ball) sub(b ball) ball { return rounded(a.mid-b.mid, a.radius+b.radius) }

func (a ball) mul(b ball) ball {
	return rounded(float64(a.mid*b.mid), math.Abs(a.mid)*b.radius+a.radius*(math.Abs(b.mid)+b.radius))
}

// div uses |a/b - q| = |a - q b| / |b| for q the quotient of the middles.
func (a ball) div(b ball) ball {
	q, least := a.mid/b.mid, math.Abs(b.mid)-b.radius
	if !(least > 0) {
		return ball{q, math.Inf(1)}
	}
	return rounded(q, (a.radius+math.Abs(q)*b.radius)/least)
}

// sign returns the sign of the number, or 0 if that is unsure.
func (a ball) sign() int {
	switch {
	case a.mid > a.radius:
		return 1
	case -a.mid > a.radius:
		return -1
	}
	return 0
}
