package enclose

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// The constants of package math are exact to 63 digits, so each is rounded once.
var (
	ln2       = outward(math.Ln2, math.Ln2)
	pi        = outward(math.Pi, math.Pi)
	halfPi    = outward(math.Pi/2, math.Pi/2)
	erfFactor = outward(2/math.SqrtPi, 2/math.SqrtPi)
	one, unit = Point(1), Interval{-1, 1}
)

// series encloses 1 + x r(1) + x^2 r(1) r(2) + ..., where ratio gives r(k) as a fraction of integers.
// From k = terms + 1 on, |x r(k)| must be at most 1/2. The rest of the series is then its first term times 0 to 2.
func series(x Interval, terms int, ratio func(k float64) (numerator, denominator float64)) Interval {
	sum := Interval{0, 2}
	for k := terms; k > 0; k-- {
		n, d := ratio(float64(k))
		sum = one.Add(sum.Mul(x).Mul(outward(n/d, n/d)))
	}
	return sum
}

// arcSeries encloses atanh(z) for sign 1, and atan(z) for sign -1, where |z| <= 1/2.
func arcSeries(z Interval, sign float64) Interval {
	ratio := func(k float64) (float64, float64) { return sign * (2*k - 1), 2*k + 1 }
	return z.Mul(series(z.Square(), 22, ratio))
}

// increasing encloses a function that increases, from its enclosures at the ends.
func increasing(f func(float64) Interval, a Interval) Interval {
	switch {
	case !a.Defined():
		return undefined
	case a.Lo == a.Hi:
		return f(a.Lo)
	}
	return f(a.Lo).Hull(f(a.Hi))
}

// expAt uses exp(x) = 2^k exp(x - k ln 2), with k such that the new argument is below 1/2.
func expAt(x float64) Interval {
	switch {
	case x > 709:
		return Interval{0x1p1022, math.Inf(1)}
	case x < -700:
		return Interval{0, 0x1p-1009}
	}
	k := math.Round(x / math.Ln2)
	rest := series(Point(x).Sub(ln2.Mul(Point(k))), 15, func(k float64) (float64, float64) { return 1, k })
	return rest.Mul(Point(math.Ldexp(1, int(k))))
}

// logAt uses log(2^k m) = k ln 2 + 2 atanh((m - 1) / (m + 1)), for m from 0.7 to 1.4.
func logAt(x float64) Interval {
	switch {
	case x <= 0:
		return undefined
	case math.IsInf(x, 1):
		return Interval{709, x}
	}
	m, k := math.Frexp(x)
	if m < 0.7 {
		m, k = 2*m, k-1
	}
	z := Point(m).Sub(one).Div(Point(m).Add(one))
	return ln2.Mul(Point(float64(k))).Add(arcSeries(z, 1).Mul(Point(2)))
}

// atanAt takes x to within 0.42 of 0, by the addition formula with pi/2 or pi/4.
func atanAt(x float64) Interval {
	switch {
	case x < 0:
		return atanAt(-x).Neg()
	case x > 2.4:
		return halfPi.Sub(arcSeries(one.Div(Point(x)), -1))
	case x > 0.42:
		return halfPi.Mul(Point(0.5)).Add(arcSeries(Point(x).Sub(one).Div(Point(x).Add(one)), -1))
	}
	return arcSeries(Point(x), -1)
}

func tanhAt(x float64) Interval { return one.Sub(Point(2).Div(expAt(2 * x).Add(one))).Meet(unit) }

// erfAt uses erf(x) = 2/sqrt(pi) x exp(-x^2) (1 + 2x^2/3 + (2x^2)^2/15 + ...). Beyond 6 it is within 2^-55 of 1.
func erfAt(x float64) Interval {
	switch {
	case x < 0:
		return erfAt(-x).Neg()
	case x > 6:
		return Interval{1 - 0x1p-52, 1}
	}
	square := Point(x).Square()
	sum := series(square, 25+3*int(square.Hi), func(k float64) (float64, float64) { return 2, 2*k + 1 })
	return erfFactor.Mul(Point(x)).Mul(increasing(expAt, square.Neg())).Mul(sum).Meet(unit)
}

// sin uses sin(x) = (-1)^k sin(x - k pi) in the middle of a, and that its slope is at most 1.
func sin(a Interval) Interval {
	if !a.Defined() {
		return undefined
	}
	middle := Point(a.Middle())
	k := math.Round(middle.Lo / math.Pi)
	r := middle.Sub(pi.Mul(Point(k)))
	if !(r.Magnitude() < 2) {
		return unit
	}
	y := r.Mul(series(r.Square(), 12, func(k float64) (float64, float64) { return -1, 2 * k * (2*k + 1) }))
	if math.Mod(k, 2) != 0 {
		y = y.Neg()
	}
	return y.Add(a.Sub(middle).Mul(unit)).Meet(unit)
}

// power encloses a^p. If p is not an integer, a negative a counts as 0.
func power(a Interval, p rat.Rat) Interval {
	n, whole := p.Int64()
	switch {
	case p.Sign() < 0:
		return one.Div(power(a, p.Neg()))
	case !whole && !p.Floor().Equal(p):
		root := func(x float64) Interval {
			if x <= 0 {
				return Interval{}
			}
			return increasing(expAt, Of(p).Mul(logAt(x)))
		}
		return increasing(root, a)
	case !whole || !a.Defined():
		return undefined
	case n == 0:
		return one
	case n%2 == 0:
		return power(a.Square(), rat.Int(n/2))
	}
	return increasing(func(x float64) Interval { return Point(x).Mul(power(Point(x), rat.Int(n-1))) }, a)
}
