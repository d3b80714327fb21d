// Package spline provides continuous piecewise-linear functions of one input.
package spline

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Spline is a continuous piecewise-linear function on the whole line. Every
// knot is genuine, so equal functions are equal field by field. It is immutable.
type Spline struct {
	Knots     []rat.Rat // ascending
	Values    []rat.Rat // at the knots
	Slopes    []rat.Rat // Slopes[j] holds left of knot j; the last, right of all knots
	Intercept rat.Rat   // left of all knots the function is Intercept + Slopes[0] x
}

// Hinge is the function Change * relu(x - Knot).
type Hinge struct{ Knot, Change rat.Rat }

// Line returns intercept + slope x.
func Line(intercept, slope rat.Rat) *Spline {
	return &Spline{Slopes: []rat.Rat{slope}, Intercept: intercept}
}

// grow returns a Line with room for the given number of knots.
func grow(intercept, slope rat.Rat, knots int) *Spline {
	slopes := append(make([]rat.Rat, 0, knots+1), slope)
	return &Spline{make([]rat.Rat, 0, knots), make([]rat.Rat, 0, knots), slopes, intercept}
}

// bend continues s from (x, y), right of its knots, with the given slope.
func (s *Spline) bend(x, y, slope rat.Rat) {
	if !slope.Equal(s.Slopes[len(s.Knots)]) {
		s.Knots, s.Values, s.Slopes = append(s.Knots, x), append(s.Values, y), append(s.Slopes, slope)
	}
}

// FromPoints interpolates one or more points with strictly ascending x, and
// extends the end slopes.
func FromPoints(x, y []rat.Rat) *Spline {
	if len(x) == 1 {
		return Line(y[0], rat.Zero)
	}
	slope := func(i int) rat.Rat { return y[i+1].Sub(y[i]).Div(x[i+1].Sub(x[i])) }
	s := grow(y[0].Sub(slope(0).Mul(x[0])), slope(0), len(x)-2)
	for i := 1; i < len(x)-1; i++ {
		s.bend(x[i], y[i], slope(i))
	}
	return s
}

// FromSlopes returns the function that is 0 at x[0] and has slopes[i] right of
// x[i], for one or more strictly ascending x. The first slope extends to the left.
func FromSlopes(x, slopes []rat.Rat) *Spline {
	s, y := grow(slopes[0].Mul(x[0]).Neg(), slopes[0], len(x)-1), rat.Zero
	for i := 1; i < len(x); i++ {
		y = y.Add(slopes[i-1].Mul(x[i].Sub(x[i-1])))
		s.bend(x[i], y, slopes[i])
	}
	return s
}

// FromHinges returns intercept + slope x plus the hinges, which it sorts in place.
func FromHinges(intercept, slope rat.Rat, hinges []Hinge) *Spline {
	byKnot := func(a, b Hinge) int { return a.Knot.Cmp(b.Knot) }
	if !slices.IsSortedFunc(hinges, byKnot) {
		slices.SortFunc(hinges, byKnot)
	}
	s := grow(intercept, slope, len(hinges))
	for i := 0; i < len(hinges); {
		x := hinges[i].Knot
		for ; i < len(hinges) && hinges[i].Knot.Equal(x); i++ {
			slope = slope.Add(hinges[i].Change)
		}
		s.bend(x, s.EvalPiece(len(s.Knots), x), slope)
	}
	return s
}

// Change returns the slope change at knot j, the coefficient of its hinge.
func (s *Spline) Change(j int) rat.Rat { return s.Slopes[j+1].Sub(s.Slopes[j]) }

// Hinges returns the hinge formula: s is Intercept + Slopes[0] x plus these.
func (s *Spline) Hinges() []Hinge {
	hinges := make([]Hinge, len(s.Knots))
	for j, t := range s.Knots {
		hinges[j] = Hinge{t, s.Change(j)}
	}
	return hinges
}

// Piece returns the number of knots that are at most x: the piece right of x.
func (s *Spline) Piece(x rat.Rat) int {
	j, found := slices.BinarySearchFunc(s.Knots, x, rat.Rat.Cmp)
	if found {
		j++
	}
	return j
}

// EvalPiece returns the value at x of the law of piece j.
func (s *Spline) EvalPiece(j int, x rat.Rat) rat.Rat {
	if j == 0 {
		return s.Intercept.Add(s.Slopes[0].Mul(x))
	}
	return s.Values[j-1].Add(s.Slopes[j].Mul(x.Sub(s.Knots[j-1])))
}

// Law returns the law of piece j as a form of variable 0.
func (s *Spline) Law(j int) linear.Form {
	return linear.FromDense(s.Slopes[j:j+1], s.EvalPiece(j, rat.Zero))
}

// Eval returns the value at x.
func (s *Spline) Eval(x rat.Rat) rat.Rat { return s.EvalPiece(s.Piece(x), x) }

// Equal reports whether s and t are the same function.
func (s *Spline) Equal(t *Spline) bool {
	return s.Intercept.Equal(t.Intercept) && slices.EqualFunc(s.Knots, t.Knots, rat.Rat.Equal) &&
		slices.EqualFunc(s.Slopes, t.Slopes, rat.Rat.Equal) && slices.EqualFunc(s.Values, t.Values, rat.Rat.Equal)
}

// Within returns the spline that agrees with s on the nonempty interval and
// has knots only strictly inside it.
func (s *Spline) Within(on interval.Exact) *Spline {
	first, end := 0, len(s.Knots)
	if on.HasLo {
		first = s.Piece(on.Lo)
	}
	if on.HasHi {
		end, _ = slices.BinarySearchFunc(s.Knots, on.Hi, rat.Rat.Cmp)
	}
	end = max(end, first)
	return &Spline{s.Knots[first:end], s.Values[first:end], s.Slopes[first : end+1], s.EvalPiece(first, rat.Zero)}
}

// Hold returns the spline that agrees with s on the nonempty interval and is flat outside it.
func (s *Spline) Hold(on interval.Exact) *Spline {
	if on.Bounded() && on.Lo.Equal(on.Hi) {
		return Line(s.Eval(on.Lo), rat.Zero)
	}
	s = s.Within(on)
	held := grow(s.Intercept, s.Slopes[0], len(s.Knots)+2)
	if on.HasLo {
		held.Intercept, held.Slopes[0] = s.Eval(on.Lo), rat.Zero
		held.bend(on.Lo, held.Intercept, s.Slopes[0])
	}
	for j, t := range s.Knots {
		held.bend(t, s.Values[j], s.Slopes[j+1])
	}
	if on.HasHi {
		held.bend(on.Hi, s.Eval(on.Hi), rat.Zero)
	}
	return held
}

// Knots returns the union of the knots of the splines, ascending.
func Knots(splines []*Spline) []rat.Rat {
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
