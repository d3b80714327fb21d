package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// format describes the arithmetic of a dtype, which rounds to nearest.
type format struct {
	roundoff float64 // half the distance from 1 to the next number
	normal   float64 // the smallest normal number: anything below may become 0
	largest  float64
}

func formatOf(d network.Dtype) *format {
	if d == network.Float32 {
		return &format{0x1p-24, 0x1p-126, math.MaxFloat32}
	}
	return &format{0x1p-53, 0x1p-1022, math.MaxFloat64}
}

const (
	mantissaBits = 1<<52 - 1
	exponentBits = 0x7ff << 52
)

// halfUlp bounds the error of one rounding of a number of at most the given
// size, underflow aside: half the spacing of the numbers at that size.
func (f *format) halfUlp(size float64) float64 {
	return float64(f.roundoff * math.Float64frombits(math.Float64bits(size)&exponentBits))
}

// scalesExactly reports whether products with w need no rounding, underflow aside.
func scalesExactly(w float64) bool { return math.Float64bits(w)&mantissaBits == 0 }

// summation bounds the error of adding up n nonzero products, given that the
// positive ones total at most side and so do the negative ones. The rounding of
// the products themselves is not included, but their underflow is.
//
// Adding 0 is exact, so whatever the order, at most n-1 additions round. Each of
// the 2n operations may also lose a subnormal number.
func (f *format) summation(n, side float64) float64 {
	return interval.Up(interval.Up(max(n-1, 0)*f.additionError(n, side)) + float64(2*n*f.normal))
}

// additionError bounds the error of any one addition in such a sum. It is +Inf if one may overflow.
//
// Rounding is monotone, so a partial sum lies between the computed sums of its negative and
// of its positive terms, and these are at most side (1+u)^n in size, for the roundoff u.
func (f *format) additionError(n, side float64) float64 {
	growth := 1 + float64(2*n*f.roundoff) // at least exp(nu) while nu <= 1
	if n*f.roundoff > 1 {
		growth = 2 * math.Exp(n*f.roundoff)
	}
	reach := interval.Up(side * interval.Up(growth))
	if !(reach <= f.largest) {
		return math.Inf(1)
	}
	return f.halfUlp(reach)
}

// weight is a coefficient of the reference network beside that of its twin.
type weight struct {
	value       float64 // the reference's, as close as rat.Approx gives it
	shift       float64 // the twin's minus the reference's ...
	uncertainty float64 // ... give or take this
}

// stored pairs x with w, the number of format f nearest to it.
func (f *format) stored(x rat.Rat, w float64) weight {
	switch {
	case math.Abs(w) < f.normal && !x.IsZero():
		// The run may read w as 0. Either is within |x| of x.
		v := x.Approx()
		return weight{v, 0, interval.Up(math.Abs(v))}
	case equal(x, w):
		return weight{value: w}
	case f.largest == math.MaxFloat64:
		return weight{w, 0, interval.Up(f.halfUlp(math.Abs(w)))}
	}
	v := x.Approx()
	return weight{v, w - v, math.Abs(v) * approxError}
}

// paired pairs the reference's coefficient a with the twin's b.
func paired(a, b rat.Rat) weight {
	v := a.Approx()
	if a.Equal(b) {
		return weight{value: v}
	}
	shift := b.Approx() - v
	const resolved = 0x1p-36 // from this share of a on, the floats give the shift to four digits
	if math.Abs(shift) > math.Abs(v)*resolved {
		return weight{v, shift, interval.Up((math.Abs(v) + math.Abs(shift)) * approxError)}
	}
	shift = b.Sub(a).Approx()
	return weight{v, shift, interval.Up(math.Abs(shift) * approxError)}
}

// distance bounds the difference between the two coefficients.
func (w weight) distance() float64 { return math.Abs(w.shift) + w.uncertainty }

// magnitude bounds both coefficients.
func (w weight) magnitude() float64 { return math.Abs(w.value) + w.distance() }

// equal reports whether x is the finite w.
func equal(x rat.Rat, w float64) bool {
	n, ok := x.Int64()
	if ok && -1<<53 <= n && n <= 1<<53 {
		return float64(n) == w
	}
	// Approx is exact on a number that a float64 holds, and cheaper than FromFloat.
	return x.Approx() == w && rat.FromFloat(w).Equal(x)
}
