// Package decimal writes exact numbers as decimals for people, and rounds bounds so that they stay bounds.
package decimal

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Direction is the way in which a number is rounded.
type Direction int

// The directions. Up and Down are towards plus and minus infinity.
const (
	Down    Direction = -1
	Nearest Direction = 0
	Up      Direction = 1
)

const (
	// exactDigits is the length up to which a decimal is shown whole.
	exactDigits = 12
	// Digits is how many are shown of a longer one: enough to tell any two float32 apart.
	Digits = 9
	// boundDigits is how many are shown of a bound on an error, whose size matters more than its value.
	boundDigits = 3
)

var ten = rat.Int(10)

// exponent returns the e for which 10^e <= |x| < 10^(e+1). The number must not be 0.
func exponent(x rat.Rat) int {
	e := int(float64(x.Log2())*math.Log10(2)) + 2 // not too small, since Log2 is within 1
	for x.Abs().Less(ratops.Pow(ten, e)) {
		e--
	}
	return e
}

// Round returns x rounded to a number of significant digits.
func Round(x rat.Rat, digits int, d Direction) rat.Rat {
	if x.IsZero() {
		return x
	}
	step := ratops.Pow(ten, exponent(x)+1-digits)
	switch d {
	case Down:
		return x.Div(step).Floor().Mul(step)
	case Up:
		return x.Neg().Div(step).Floor().Mul(step).Neg()
	default:
		return ratops.RoundTo(x, step)
	}
}

// Fits reports whether x is a decimal of at most so many significant digits.
func Fits(x rat.Rat, digits int) bool { return Round(x, digits, Down).Equal(x) }

// Text writes x rounded to a number of significant digits, with an exponent if it is very large or small.
func Text(x rat.Rat, digits int, d Direction) string {
	const smallest, largest = -4, 14 // the exponents that are written out
	x = Round(x, digits, d)
	if x.IsZero() {
		return "0"
	}
	e := exponent(x)
	if smallest <= e && e <= largest {
		text, _ := literal.Decimal(x) // it was rounded, so it ends
		return text
	}
	mantissa, _ := literal.Decimal(x.Div(ratops.Pow(ten, e)))
	return fmt.Sprintf("%se%+03d", mantissa, e)
}

// Marked writes x whole if it is short or has at most so many digits, and otherwise rounded, after a "~".
func Marked(x rat.Rat, digits int, d Direction) string {
	if whole := max(digits, exactDigits); Fits(x, whole) {
		return Text(x, whole, d)
	}
	return "~" + Text(x, digits, d)
}

// Value writes a number that bounds nothing.
func Value(x rat.Rat) string { return Marked(x, Digits, Nearest) }

// Values returns Value of each number.
func Values(x []rat.Rat) []string {
	texts := make([]string, len(x))
	for k, v := range x {
		texts[k] = Value(v)
	}
	return texts
}

// AtMost writes an upper bound on an error: whole if it is short, and otherwise rounded up.
func AtMost(x rat.Rat) string {
	if Fits(x, exactDigits) {
		return Text(x, exactDigits, Up)
	}
	return Text(x, boundDigits, Up)
}

// FloatAbove returns a float64 that is at least x, and whose shortest decimal, which is what JSON and fmt print, is
// too. That decimal may lie below the float itself, but never as low as the float before it.
func FloatAbove(x rat.Rat) float64 {
	f := x.FloatAbove()
	if !rat.Finite(f) {
		return f
	}
	printed, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64)) // it is well formed
	if rat.FromBig(printed).Less(x) {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

// RaiseFloat is FloatAbove for a bound that is a float already, and may be infinite.
func RaiseFloat(bound float64) float64 {
	if !rat.Finite(bound) {
		return bound
	}
	return FloatAbove(rat.FromFloat(bound))
}
