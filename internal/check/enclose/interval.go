// Package enclose bounds smooth functions, and their first two derivatives, by intervals of floats.
//
// Every operation is rounded outwards, and the elementary functions come from series with a bound on the remainder,
// since package math promises no accuracy. An infinite end stands for a finite number that floats cannot hold.
package enclose

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Interval holds a real number. If an end is NaN, the number may not exist, as at a pole.
type Interval interval.Float

var undefined = Interval{math.NaN(), math.NaN()}

// Point returns the interval that holds only x.
func Point(x float64) Interval { return Interval{x, x} }

// Between returns the smallest interval that holds lo and hi.
func Between(lo, hi rat.Rat) Interval { return Interval{lo.FloatBelow(), hi.FloatAbove()} }

// Of returns the smallest interval that holds x.
func Of(x rat.Rat) Interval { return Between(x, x) }

// outward takes ends that are each the result of one operation.
func outward(lo, hi float64) Interval {
	return Interval{interval.Down(min(lo, math.MaxFloat64)), interval.Up(max(hi, -math.MaxFloat64))}
}

// Defined reports whether the number is known to exist.
func (a Interval) Defined() bool { return a.Lo <= a.Hi }

// Magnitude returns the largest absolute value in a.
func (a Interval) Magnitude() float64 { return max(-a.Lo, a.Hi) }

// Hull returns the smallest interval that holds a and b.
func (a Interval) Hull(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

// Meet takes two intervals for one number, and returns what they have in common. It ignores b if that is undefined.
func (a Interval) Meet(b Interval) Interval {
	if !b.Defined() {
		return a
	}
	return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)}
}

// Neg encloses -a.
func (a Interval) Neg() Interval { return Interval{-a.Hi, -a.Lo} }

// Add encloses a + b.
func (a Interval) Add(b Interval) Interval {
	switch {
	case a == Interval{}:
		return b
	case b == Interval{}:
		return a
	}
	return outward(a.Lo+b.Lo, a.Hi+b.Hi)
}

// Sub encloses a - b.
func (a Interval) Sub(b Interval) Interval { return a.Add(b.Neg()) }

// Mul encloses a b. Exactly 0 times anything is 0, so a constant's derivative stays 0 under any function.
func (a Interval) Mul(b Interval) Interval {
	switch {
	case a == Interval{} || b == one:
		return a
	case b == Interval{} || a == one:
		return b
	case a.Lo > 0 && b.Lo > 0: // as in most terms of a series; min and max are slow in a browser
		return outward(float64(a.Lo*b.Lo), float64(a.Hi*b.Hi))
	}
	p, q := times(a.Lo, b.Lo), times(a.Lo, b.Hi)
	r, s := times(a.Hi, b.Lo), times(a.Hi, b.Hi)
	return outward(min(p, q, r, s), max(p, q, r, s))
}

// times multiplies two ends, of which an infinite one stands for a finite number.
func times(x, y float64) float64 {
	if x == 0 && math.IsInf(y, 0) || y == 0 && math.IsInf(x, 0) {
		return 0
	}
	return float64(x * y)
}

// Div encloses a / b.
func (a Interval) Div(b Interval) Interval {
	if !(b.Lo > 0 || b.Hi < 0) {
		return undefined
	}
	return a.Mul(outward(1/b.Hi, 1/b.Lo))
}

// Square encloses a a.
func (a Interval) Square() Interval {
	size := Interval{max(a.Lo, -a.Hi, 0), a.Magnitude()}
	return size.Mul(size).Meet(Interval{0, math.Inf(1)})
}

// Middle returns a number of a.
func (a Interval) Middle() float64 { return min(max(float64(a.Lo/2)+float64(a.Hi/2), a.Lo), a.Hi) }
