package approximate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// ball stands for a real number within radius of mid. After an overflow it holds an infinity or a NaN,
// and has no sure sign. A product of two takes a third of the operations that one of two interval.Floats does.
type ball struct{ mid, radius float64 }

// perOperation is the share of a magnitude that interval.Rounding allows for each operation. A ball pays
// operation by operation, since the spare of a whole Rounding each time would hide data with a large offset.
func perOperation() float64 { return interval.Rounding(1) - interval.Rounding(0) }

// rounded returns the ball for a result mid of one float operation whose operands
// carried in the given error. The factor covers the few operations that computed the radius.
func rounded(mid, carried float64) ball {
	return ball{mid, float64((carried+float64(perOperation()*math.Abs(mid)))*(1+interval.Rounding(0))) + interval.Tiny}
}

// ballOf relies on Approx, which is within two operations.
func ballOf(r rat.Rat) ball {
	f := r.Approx()
	return rounded(f, float64(2*perOperation()*math.Abs(f)))
}

func (a ball) add(b ball) ball { return rounded(a.mid+b.mid, a.radius+b.radius) }
func (a ball) sub(b ball) ball { return rounded(a.mid-b.mid, a.radius+b.radius) }

func (a ball) mul(b ball) ball {
	return rounded(float64(a.mid*b.mid), float64(math.Abs(a.mid)*b.radius)+float64(a.radius*(math.Abs(b.mid)+b.radius)))
}

// div uses |a/b - q| = |a - q b| / |b| for q the quotient of the middles.
func (a ball) div(b ball) ball {
	q, least := a.mid/b.mid, math.Abs(b.mid)-b.radius
	if !(least > 0) {
		return ball{q, math.Inf(1)}
	}
	return rounded(q, (a.radius+float64(math.Abs(q)*b.radius))/least)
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
