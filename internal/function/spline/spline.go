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

// FromHinges returns intercept + slope x plus the hinges, which it sorts in place.
func FromHinges(intercept, slope rat.Rat, hinges []Hinge) *Spline {
	byKnot := func(a, b Hinge) int { return a.Knot.Cmp(b.Knot) }
	if !slices.IsSortedFunc(hinges, byKnot) {
		slices.SortFunc(hinges, byKnot)
	}
	slopes := append(make([]rat.Rat, 0, len(hinges)+1), slope)
	s := &Spline{make([]rat.Rat, 0, len(hinges)), make([]rat.Rat, 0, len(hinges)), slopes, intercept}
	for i := 0; i < len(hinges); {
		x := hinges[i].Knot
		for ; i < len(hinges) && hinges[i].Knot.Equal(x); i++ {
			slope = slope.Add(hinges[i].Change)
		}
		if last := len(s.Knots); !slope.Equal(s.Slopes[last]) {
			y := s.EvalPiece(last, x)
			s.Knots, s.Values, s.Slopes = append(s.Knots, x), append(s.Values, y), append(s.Slopes, slope)
		}
	}
	return s
}

// FromLayer returns the spline of out + slope x, where variable i of out is relu(hidden[i]).
func FromLayer(hidden []linear.Form, out linear.Form, slope rat.Rat) *Spline {
	// relu(t - x) is the hinge at t minus x - t. Summed over a million hinges
	// the intercept would have a million denominators, so it comes last, from
	// one value: every hinge that faces left vanishes at the last of their knots.
	hinges, constant := make([]Hinge, 0, len(out.Terms)), out.Const
	var left []Hinge
	for _, t := range out.Terms {
		unit := hidden[t.Var]
		if unit.IsConstant() {
			constant = constant.Add(t.Coef.Mul(rat.Max(unit.Const, rat.Zero)))
			continue
		}
		w := unit.Terms[0].Coef
		h := Hinge{unit.Const.Div(w).Neg(), t.Coef.Mul(w.Abs())}
		if w.Sign() < 0 {
			left = append(left, h)
		}
		hinges = append(hinges, h)
	}
	slices.SortFunc(left, func(a, b Hinge) int { return b.Knot.Cmp(a.Knot) })
	x, y, rate := rat.Zero, constant, slope // walking left along the hinges that face left
	for _, h := range left {
		y = y.Add(rate.Mul(h.Knot.Sub(x)))
		x, rate = h.Knot, rate.Sub(h.Change)
	}
	return FromHinges(y.Sub(rate.Mul(x)), rate, hinges)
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
