package report

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// coordinateDigits is the length up to which a coordinate is shown whole, so that it can be given to eval.
const coordinateDigits = 40

func coordinate(x rat.Rat) string {
	if decimal.Fits(x, coordinateDigits) {
		return decimal.Text(x, coordinateDigits, decimal.Nearest)
	}
	return decimal.Value(x)
}

// coordinates writes a point without names, as "1" or "(1, 2)".
func coordinates(x []rat.Rat) string {
	items := make([]string, len(x))
	for k, v := range x {
		items[k] = coordinate(v)
	}
	if len(items) == 1 {
		return items[0]
	}
	return phrase.Tuple(items)
}

// namedPoint writes every coordinate of a point, as "x = 1, y = 2".
func namedPoint(names []string, x []rat.Rat) string {
	if len(x) == 0 {
		return "the only point"
	}
	items := make([]string, len(x))
	for k, v := range x {
		items[k] = names[k] + " = " + coordinate(v)
	}
	return strings.Join(items, ", ")
}

// shortPoint is namedPoint if that fits on a line.
func shortPoint(names []string, x []rat.Rat) string {
	const mostNames = 4
	if len(x) > mostNames {
		return coordinates(x)
	}
	return namedPoint(names, x)
}

// apart writes two numbers with enough digits to show how they differ.
func apart(a, b rat.Rat) (first, second string) {
	digits := decimal.Digits
	same := func() bool { // with one digit less, so that two digits of the difference show
		return decimal.Round(a, digits-1, decimal.Nearest).Equal(decimal.Round(b, digits-1, decimal.Nearest))
	}
	for !a.Equal(b) && digits < coordinateDigits && same() {
		digits++
	}
	return decimal.Marked(a, digits, decimal.Nearest), decimal.Marked(b, digits, decimal.Nearest)
}

// outward writes an exact value that people use as a bound, such as a maximum, and never understates it.
func outward(x rat.Rat, d decimal.Direction) string { return decimal.Marked(x, decimal.Digits, d) }

// floatText writes a finite float in a few digits.
func floatText(x float64, digits int, d decimal.Direction) string {
	return decimal.Text(rat.FromFloat(x), digits, d)
}
