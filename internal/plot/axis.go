package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// axis maps an interval to [0, 1].
type axis struct {
	name string
	warp
	lo, width  rat.Rat
	from, span float64 // the same in floats; span is 0 where they are too coarse
}

// newAxis returns the axis of [lo, hi], with a margin of some percent at each end. A point gets room around it.
func newAxis(name string, lo, hi rat.Rat, margin int64) axis {
	room := hi.Sub(lo).Mul(rat.New(margin, 100))
	if lo.Equal(hi) {
		room = lo.Abs().Div(rat.Int(10))
		if room.IsZero() {
			room = rat.One
		}
	}
	a := axis{name: name, lo: lo.Sub(room), width: hi.Sub(lo).Add(room).Add(room)}
	const (
		maxSpan   = 1e200 // leaves room to divide slopes by it
		maxOffset = 1e9   // in spans: floats then still place a point within a thousandth of a pixel
	)
	from, span := a.lo.Approx(), a.width.Approx()
	if span > 1/maxSpan && span < maxSpan && math.Abs(from) < maxOffset*span {
		a.from, a.span = from, span
	}
	return a
}

// at returns x as a fraction of the interval.
func (a axis) at(x rat.Rat) float64 {
	if a.span != 0 {
		return (x.Approx() - a.from) / a.span
	}
	return x.Sub(a.lo).Div(a.width).Approx()
}

// inFloats returns the axis with its floats, if they can tell the pixels apart.
func (a axis) inFloats() (axis, error) {
	const (
		maxSpan   = 1e300 // leaves room to add two inputs
		maxOffset = 1e12  // in spans: a pixel then still holds several floats
	)
	a.from, a.span = a.lo.Approx(), a.width.Approx()
	if !(a.span > 1/maxSpan && a.span < maxSpan && math.Abs(a.from)/a.span < maxOffset) {
		return a, fault.Inputf("a smooth function is drawn in float64, for which the range of %s is too wide, "+
			"too narrow or too far from 0; scale or shift it", a.name)
	}
	return a, nil
}

// steps returns floats that divide an axis without margins into n parts of equal length, as it is drawn.
func (a axis) steps(n int) ([]float64, error) {
	a, err := a.inFloats()
	if err != nil {
		return nil, err
	}
	xs := make([]float64, n+1)
	for i := range xs {
		xs[i] = a.from + float64(a.span*a.fraction(float64(i)/float64(n)))
	}
	xs[0], xs[n] = a.lo.FloatAbove(), a.lo.Add(a.width).FloatBelow()
	return xs, nil
}

// extent returns the least and the largest of the numbers, or zeros if there are none.
func extent(lists ...[]rat.Rat) (lo, hi rat.Rat) {
	found := false
	for _, list := range lists {
		for _, x := range list {
			switch {
			case !found:
				lo, hi = x, x
				found = true
			case x.Less(lo):
				lo = x
			case hi.Less(x):
				hi = x
			}
		}
	}
	return lo, hi
}

func pow10(k int) rat.Rat { return ratops.Pow(rat.Int(10), k) }

// scientific returns x, which is not 0, as m 10^exp with 1 <= |m| < 10.
func scientific(x rat.Rat) (m float64, exp int) {
	exp = int(math.Floor(float64(x.Log2()-1) * math.Ln2 / math.Ln10))
	for x = x.Div(pow10(exp)); !x.Abs().Less(rat.Int(10)); exp++ {
		x = x.Div(rat.Int(10))
	}
	return x.Float64(), exp
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least the positive x, and that power.
func roundStep(x rat.Rat) (step rat.Rat, exp int) {
	m, exp := scientific(x)
	for _, digit := range []int64{1, 2, 5} {
		if m <= float64(digit) {
			return pow10(exp).Mul(rat.Int(digit)), exp
		}
	}
	return pow10(exp + 1), exp + 1
}

// number writes x with four digits, or with those that place it within an interval.
func number(x rat.Rat, within interval.Exact) string {
	if x.IsZero() {
		return "0"
	}
	m, exp := scientific(x)
	digits := 4
	if within.Bounded() && within.Lo.Less(within.Hi) {
		_, size := scientific(within.Hi.Sub(within.Lo))
		digits = min(digits+max(exp-size, 0), 15)
	}
	if exp < -4 || exp >= max(digits, 7) {
		return minus(fmt.Sprintf("%.*ge%d", digits, m, exp))
	}
	return minus(strconv.FormatFloat(ratops.RoundTo(x, pow10(exp+1-digits)).Float64(), 'f', -1, 64))
}

// offsetText writes a positive decimal in full, unless that is very long.
func offsetText(x rat.Rat) string {
	m, exp := scientific(x)
	if (exp < -4 || exp > 12) && ratops.IsInt(x.Div(pow10(exp-5))) {
		return minus(fmt.Sprintf("%ge%d", m, exp))
	}
	return minus(literal.Brief(x))
}

func minus(number string) string { return strings.ReplaceAll(number, "-", "−") }

type tick struct {
	value rat.Rat
	at    float64 // its place in the panel
	label string  // empty for a minor tick
}

// ticks returns at most most+1 round numbers. Where their labels would be long,
// they are those of (x - offset) / unit, and before and after say so around the name.
func (a axis) ticks(most int64) (ticks []tick, before, after string) {
	const (
		decade     = 9 // the growth of an axis whose ends differ tenfold
		longDigits = 6 // labels of so many digits run into each other
	)
	if a.growth >= decade {
		return a.logTicks(most), "", ""
	}
	step, exp := roundStep(a.width.Div(rat.Int(most)))
	hi := a.lo.Add(a.width)
	var offset rat.Rat
	var unit int // the exponent
	_, size := scientific(rat.Max(a.lo.Abs(), hi.Abs()))
	if size-exp >= longDigits {
		offset = hi.Div(pow10(exp + 2)).Floor().Mul(pow10(exp + 2))
		after = " − " + offsetText(offset.Abs())
		if offset.Sign() < 0 {
			after = " + " + offsetText(offset.Abs())
		}
	}
	_, size = scientific(rat.Max(a.lo.Sub(offset).Abs(), hi.Sub(offset).Abs()))
	if size >= longDigits || exp <= -longDigits {
		unit = size - (size%3+3)%3 // a multiple of 3, as engineers write it
		if after != "" {
			before, after = "(", after+")"
		}
		after += minus(fmt.Sprintf(" / 1e%d", unit))
	}
	for x := ratops.Ceil(a.lo.Div(step)).Mul(step); !hi.Less(x); x = x.Add(step) {
		label := strconv.FormatFloat(x.Sub(offset).Div(pow10(unit)).Float64(), 'f', max(unit-exp, 0), 64)
		ticks = append(ticks, tick{x, a.place(a.at(x)), minus(label)})
	}
	return ticks, before, after
}
