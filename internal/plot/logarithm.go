package plot

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// warp takes a fraction of an axis to its place in the panel. The zero value changes nothing.
//
// All geometry is done in plain fractions, where pieces are straight. A logarithmic axis bends it only as it is drawn.
type warp struct {
	growth float64 // the upper end over the lower, minus 1; 0 for a linear axis
	margin float64 // beyond each end, as a share of the distance between them
}

// maxDecades keeps fractions of a logarithmic axis well within the range of floats.
const maxDecades = 150

// newLogAxis is newAxis for a logarithmic axis, with 0 < lo <= hi.
func newLogAxis(name string, lo, hi rat.Rat, margin int64) axis {
	a := newAxis(name, lo, hi, 0)
	a.warp = warp{a.width.Div(a.lo).Approx(), float64(margin) / 100}
	return a
}

// place returns where the fraction t is drawn. What is too low for a logarithmic axis lies on its edge.
func (w warp) place(t float64) float64 {
	if w.growth == 0 {
		return t
	}
	share := math.Log1p(max(t*w.growth, -1)) / math.Log1p(w.growth)
	return max((share+w.margin)/(1+2*w.margin), 0)
}

// fraction is the inverse of place.
func (w warp) fraction(place float64) float64 {
	if w.growth == 0 {
		return place
	}
	return math.Expm1((float64(place*(1+2*w.margin))-w.margin)*math.Log1p(w.growth)) / w.growth
}

// logValueAxis returns a logarithmic axis for the positive ones among the values, and notes any that are cut off.
func (fig *figure) logValueAxis(name string, margin int64, values ...[]rat.Rat) (axis, error) {
	lo, hi := extent(values...)
	if hi.Sign() <= 0 {
		return axis{}, fault.Inputf("%s is nowhere above 0, so a logarithmic axis cannot show it", name)
	}
	bottom := rat.Max(lo, hi.Div(pow10(maxDecades)))
	if lo.Sign() <= 0 {
		// A function that passes through 0 takes values of every size, so the axis has to stop somewhere.
		const fewestDecades, mostDecades = 3, 9
		bottom = hi.Div(pow10(fewestDecades))
		for _, list := range values {
			for _, y := range list {
				if y.Sign() > 0 {
					bottom = rat.Min(bottom, y)
				}
			}
		}
		bottom = rat.Max(bottom, hi.Div(pow10(mostDecades)))
	}
	if lo.Less(bottom) {
		fig.note("%s goes down to %s, but its logarithmic axis ends at %s; lower values are drawn at that end",
			name, number(lo, interval.Exact{}), number(bottom, interval.Exact{}))
	}
	return newLogAxis(name, bottom, hi, margin), nil
}

// inputAxis returns the axis of input k.
func (fig *figure) inputAxis(k int, margin int64) (axis, error) {
	f := fig.fs[0]
	name, on := f.Inputs[k], f.Domain.Bounds()[k]
	switch {
	case !fig.Log[k]:
		return newAxis(name, on.Lo, on.Hi, margin), nil
	case on.Lo.Sign() <= 0:
		return axis{}, fault.Inputf(
			"a logarithmic axis needs %s above 0, but it is in %s; start it higher with --domain",
			name, intervalops.Text(on))
	case on.Lo.Mul(pow10(maxDecades)).Less(on.Hi):
		return axis{}, fault.Inputf(
			"a logarithmic axis spans at most %d powers of ten, but %s is in %s; narrow it with --domain",
			maxDecades, name, intervalops.Text(on))
	}
	return newLogAxis(name, on.Lo, on.Hi, margin), nil
}

// logTicks returns about most labelled ticks at powers of ten, for an axis that spans one
// or more. Where there is room, 2 and 5 times those get labels, and the other digits bare ticks.
func (a axis) logTicks(most int64) (ticks []tick) {
	const bareDigits = 8 // the most decades in which nine ticks each can be told apart
	on := interval.Between(a.lo, a.lo.Add(a.width))
	_, first := scientific(on.Lo)
	_, last := scientific(on.Hi)
	ratio := 1 + a.growth
	decades := max(floatops.CeilLog10(ratio), 1)
	stride := (decades + int(most) - 1) / int(most)
	roomForThree := ratio*ratio*ratio <= math.Pow10(int(most))
	for exp := first; exp <= last; exp++ {
		for digit := int64(1); digit <= 9; digit++ {
			x := pow10(exp).Mul(rat.Int(digit))
			labelled := digit == 1 && exp%stride == 0 || roomForThree && (digit == 2 || digit == 5)
			if !intervalops.Contains(on, x) || !labelled && decades > bareDigits {
				continue
			}
			t := tick{value: x, at: a.place(a.at(x))}
			if labelled {
				t.label = number(x, interval.Exact{})
			}
			ticks = append(ticks, t)
		}
	}
	return ticks
}

// follow appends the points of the straight line from u to v, as it is drawn, without u.
func (f frame) follow(path []vg.Point, u, v point) []vg.Point {
	// The line is monotone along both axes, so it stays within the box between its ends.
	const invisible = 0.5 // points
	from, to := f.at(u), f.at(v)
	thickness := min(math.Abs(float64(to.X-from.X)), math.Abs(float64(to.Y-from.Y)))
	middle := between(u, v, 0.5)
	if f.x == (warp{}) && f.y == (warp{}) || !(thickness > invisible) || middle == u || middle == v {
		return append(path, to)
	}
	return f.follow(f.follow(path, u, middle), middle, v)
}
