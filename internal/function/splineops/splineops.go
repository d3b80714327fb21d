// Package splineops builds and transforms splines in the ways that a checker has no use for.
// That keeps package spline, which the checker trusts, small.
package splineops

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Line returns intercept + slope x.
func Line(intercept, slope rat.Rat) *spline.Spline {
	return &spline.Spline{Slopes: []rat.Rat{slope}, Intercept: intercept}
}

// FromPoints interpolates one or more points with strictly ascending x, and extends the end slopes.
func FromPoints(x, y []rat.Rat) *spline.Spline { return AdoptPoints(slices.Clone(x), slices.Clone(y)) }

// manyPoints is the number from which it is worth a second pass to allocate no more slopes than there are pieces.
const manyPoints = 1 << 22

// AdoptPoints is FromPoints in the memory of x and y, which the caller gives up.
func AdoptPoints(x, y []rat.Rat) *spline.Spline {
	if len(x) == 1 {
		return Line(y[0], rat.Zero)
	}
	slopeAfter := func(i int) rat.Rat { return y[i+1].Sub(y[i]).Div(x[i+1].Sub(x[i])) }
	s := &spline.Spline{Knots: x[:0], Values: y[:0], Intercept: y[0].Sub(slopeAfter(0).Mul(x[0]))}
	pieces := len(x) - 1
	if len(x) > manyPoints {
		pieces = 1
		for i, before := 1, slopeAfter(0); i < len(x)-1; i++ {
			after := slopeAfter(i)
			if !after.Equal(before) {
				pieces++
			}
			before = after
		}
	}
	s.Slopes = append(make([]rat.Rat, 0, pieces), slopeAfter(0))
	for i := 1; i < len(x)-1; i++ {
		bend(s, x[i], y[i], slopeAfter(i))
	}
	return s
}

// FromSlopes returns the function that is 0 at x[0] and has slopes[i] right of
// x[i], for one or more strictly ascending x. The first slope extends to the left.
func FromSlopes(x, slopes []rat.Rat) *spline.Spline {
	return AdoptSlopes(slices.Clone(x), slices.Clone(slopes))
}

// AdoptSlopes is FromSlopes in the memory of x and slopes, which the caller gives up.
func AdoptSlopes(x, slopes []rat.Rat) *spline.Spline {
	s := &spline.Spline{Knots: x[:0], Slopes: slopes[:1], Intercept: slopes[0].Mul(x[0]).Neg()}
	s.Values = make([]rat.Rat, 0, len(x)-1)
	y := rat.Zero
	for i := 1; i < len(x); i++ {
		y = y.Add(slopes[i-1].Mul(x[i].Sub(x[i-1])))
		bend(s, x[i], y, slopes[i])
	}
	return s
}

// bend continues s from (x, y), right of its knots, with the given slope.
func bend(s *spline.Spline, x, y, slope rat.Rat) {
	if !slope.Equal(s.Slopes[len(s.Knots)]) {
		s.Knots = append(s.Knots, x)
		s.Values = append(s.Values, y)
		s.Slopes = append(s.Slopes, slope)
	}
}

// Hold returns the spline that agrees with s on the nonempty interval and is flat outside it.
func Hold(s *spline.Spline, on interval.Exact) *spline.Spline {
	if on.Bounded() && on.Lo.Equal(on.Hi) {
		return Line(s.Eval(on.Lo), rat.Zero)
	}
	held := *s.Within(on)
	if on.HasLo && !held.Slopes[0].IsZero() {
		held.Intercept = s.Eval(on.Lo)
		held.Knots = slices.Concat([]rat.Rat{on.Lo}, held.Knots)
		held.Values = slices.Concat([]rat.Rat{held.Intercept}, held.Values)
		held.Slopes = slices.Concat([]rat.Rat{rat.Zero}, held.Slopes)
	}
	if on.HasHi && !held.Slopes[len(held.Knots)].IsZero() {
		held.Knots = slices.Concat(held.Knots, []rat.Rat{on.Hi})
		held.Values = slices.Concat(held.Values, []rat.Rat{s.Eval(on.Hi)})
		held.Slopes = slices.Concat(held.Slopes, []rat.Rat{rat.Zero})
	}
	return &held
}

// Raise returns s + c.
func Raise(s *spline.Spline, c rat.Rat) *spline.Spline {
	if c.IsZero() {
		return s
	}
	raised := *s
	raised.Intercept, raised.Values = s.Intercept.Add(c), make([]rat.Rat, len(s.Values))
	for j, y := range s.Values {
		raised.Values[j] = y.Add(c)
	}
	return &raised
}

// Shorten returns a spline with the knots of s and slopes that are short decimals, which is within a positive
// distance of s on a bounded interval that holds those knots.
func Shorten(s *spline.Spline, on interval.Exact, distance rat.Rat) *spline.Spline {
	if on.Lo.Equal(on.Hi) {
		return s
	}
	// The first piece starts at a short point just left of the interval, where it is within the distance too.
	width := on.Hi.Sub(on.Lo)
	from := literal.Shortest(on.Lo.Sub(width.Div(rat.Int(1000))), on.Lo)
	start := s.Eval(from)
	x := slices.Concat([]rat.Rat{from}, s.Knots, []rat.Rat{on.Hi})
	y := []rat.Rat{literal.Shortest(start.Sub(distance), start.Add(distance))}
	for i, to := range x[1:] {
		run, rise := to.Sub(x[i]), s.Eval(to).Sub(y[i])
		if run.Sign() <= 0 {
			return s
		}
		slope := literal.Shortest(rise.Sub(distance).Div(run), rise.Add(distance).Div(run))
		y = append(y, y[i].Add(slope.Mul(run)))
	}
	return AdoptPoints(x, y)
}

// Compose returns x -> s(a x + b).
func Compose(s *spline.Spline, a, b rat.Rat) *spline.Spline {
	if a.IsZero() {
		return Line(s.Eval(b), rat.Zero)
	}
	out := &spline.Spline{Values: slices.Clone(s.Values), Intercept: s.EvalPiece(0, b)}
	for _, t := range s.Knots {
		out.Knots = append(out.Knots, t.Sub(b).Div(a))
	}
	for _, slope := range s.Slopes {
		out.Slopes = append(out.Slopes, slope.Mul(a))
	}
	if a.Sign() < 0 {
		slices.Reverse(out.Knots)
		slices.Reverse(out.Values)
		slices.Reverse(out.Slopes)
		out.Intercept = s.EvalPiece(len(s.Knots), b)
	}
	return out
}

// Relu returns max(s, 0).
func Relu(s *spline.Spline) *spline.Spline {
	corners := slices.Clone(s.Knots)
	for j, slope := range s.Slopes {
		if slope.IsZero() {
			continue
		}
		root := s.EvalPiece(j, rat.Zero).Div(slope).Neg()
		if intervalops.Contains(Span(s.Knots, j, interval.Exact{}), root) {
			corners = append(corners, root)
		}
	}
	if len(corners) == 0 {
		return Line(rat.Max(s.Intercept, rat.Zero), rat.Zero)
	}
	// A point beyond each end gives the outer pieces their slopes.
	slices.SortFunc(corners, rat.Rat.Cmp)
	first, last := corners[0].Sub(rat.One), corners[len(corners)-1].Add(rat.One)
	x := slices.Concat([]rat.Rat{first}, slices.CompactFunc(corners, rat.Rat.Equal), []rat.Rat{last})
	y := make([]rat.Rat, len(x))
	for i := range x {
		y[i] = rat.Max(s.Eval(x[i]), rat.Zero)
	}
	return FromPoints(x, y)
}

// Knots returns the union of the knots of the splines, ascending.
func Knots(splines []*spline.Spline) []rat.Rat {
	if len(splines) == 1 {
		return splines[0].Knots
	}
	var all []rat.Rat
	for _, s := range splines {
		all = append(all, s.Knots...)
	}
	slices.SortFunc(all, rat.Rat.Cmp)
	return slices.CompactFunc(all, rat.Rat.Equal)
}

// Span returns piece j of an interval that the knots cut.
func Span(knots []rat.Rat, j int, on interval.Exact) interval.Exact {
	if j > 0 {
		on.Lo, on.HasLo = knots[j-1], true
	}
	if j < len(knots) {
		on.Hi, on.HasHi = knots[j], true
	}
	return on
}

// Sum is a hinge formula in the making. The zero value is 0.
type Sum struct {
	intercept, slope rat.Rat
	hinges           []spline.Hinge
}

// Add adds c f.
func (s *Sum) Add(c rat.Rat, f *spline.Spline) {
	s.intercept, s.slope = s.intercept.Add(c.Mul(f.Intercept)), s.slope.Add(c.Mul(f.Slopes[0]))
	for j, t := range f.Knots {
		s.hinges = append(s.hinges, spline.Hinge{Knot: t, Change: f.Change(j).Mul(c)})
	}
}

// Spline returns the total.
func (s *Sum) Spline() *spline.Spline { return spline.FromHinges(s.intercept, s.slope, s.hinges) }
