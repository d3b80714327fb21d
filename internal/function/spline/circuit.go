package spline

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxKnots bounds the knots held while a circuit is taken apart, beside a few for each of its gates.
const maxKnots = 1 << 23

// Sum is a hinge formula in the making. The zero value is 0.
type Sum struct {
	intercept, slope rat.Rat
	hinges           []Hinge
}

// AddLine adds c (intercept + slope x).
func (s *Sum) AddLine(c, intercept, slope rat.Rat) {
	s.intercept, s.slope = s.intercept.Add(c.Mul(intercept)), s.slope.Add(c.Mul(slope))
}

// Add adds c f.
func (s *Sum) Add(c rat.Rat, f *Spline) {
	s.AddLine(c, f.Intercept, f.Slopes[0])
	for j, t := range f.Knots {
		s.hinges = append(s.hinges, Hinge{t, f.Change(j).Mul(c)})
	}
}

// Spline returns the total.
func (s *Sum) Spline() *Spline { return FromHinges(s.intercept, s.slope, s.hinges) }

// Sub returns s - t.
func (s *Spline) Sub(t *Spline) *Spline {
	out := grow(s.Intercept.Sub(t.Intercept), s.Slopes[0].Sub(t.Slopes[0]), max(len(s.Knots), len(t.Knots)))
	merge(s, t, func(x rat.Rat, i, j int) {
		out.bend(x, s.EvalPiece(i, x).Sub(t.EvalPiece(j, x)), s.Slopes[i].Sub(t.Slopes[j]))
	})
	return out
}

// merge visits the knots of s and t in order, with the pieces right of each.
func merge(s, t *Spline, visit func(x rat.Rat, i, j int)) {
	for i, j := 0, 0; i < len(s.Knots) || j < len(t.Knots); {
		order := -1
		if i == len(s.Knots) {
			order = 1
		} else if j < len(t.Knots) {
			order = s.Knots[i].Cmp(t.Knots[j])
		}
		var x rat.Rat
		if order <= 0 {
			x, i = s.Knots[i], i+1
		}
		if order >= 0 {
			x, j = t.Knots[j], j+1
		}
		visit(x, i, j)
	}
}

// Extremum returns the larger of s and t at every point for sense 1, and the smaller for sense -1.
func Extremum(sense int, s, t *Spline) *Spline {
	lead := sense * t.Slopes[0].Cmp(s.Slopes[0]) // positive where s wins, at first far to the left
	if lead == 0 {
		lead = sense * s.Intercept.Cmp(t.Intercept)
	}
	out := Line(t.Intercept, t.Slopes[0])
	if lead > 0 {
		out = Line(s.Intercept, s.Slopes[0])
	}
	slope := func(i, j int) rat.Rat {
		if lead > 0 {
			return s.Slopes[i]
		}
		return t.Slopes[j]
	}
	cross := func(i, j int) {
		x := t.EvalPiece(j, rat.Zero).Sub(s.EvalPiece(i, rat.Zero)).Div(s.Slopes[i].Sub(t.Slopes[j]))
		lead = -lead
		out.bend(x, s.EvalPiece(i, x), slope(i, j))
	}
	i, j := 0, 0
	merge(s, t, func(x rat.Rat, nextI, nextJ int) {
		y, other := s.EvalPiece(nextI, x), t.EvalPiece(nextJ, x)
		here := sense * y.Cmp(other)
		if here*lead < 0 {
			cross(i, j)
		}
		if i, j, lead = nextI, nextJ, here; here == 0 {
			lead = sense * s.Slopes[i].Cmp(t.Slopes[j])
		} else if here < 0 {
			y = other
		}
		out.bend(x, y, slope(i, j))
	})
	if lead*sense*s.Slopes[i].Cmp(t.Slopes[j]) < 0 {
		cross(i, j)
	}
	return out
}

// FromCircuit returns splines that agree with the outputs of a one-input
// circuit on an interval, and the spline of every gate.
func FromCircuit(ctx context.Context, c *circuit.Circuit, on interval.Exact) (outputs, gates []*Spline, err error) {
	values := append(make([]*Spline, 0, c.Vars()), Line(rat.Zero, rat.One))
	combine := func(f linear.Form) *Spline {
		if v, ok := f.AsVariable(); ok {
			return values[v]
		}
		sum := Sum{intercept: f.Const}
		for _, t := range f.Terms {
			sum.Add(t.Coef, values[t.Var])
		}
		return sum.Spline()
	}
	var fold func(sense int, args []linear.Form) *Spline
	fold = func(sense int, args []linear.Form) *Spline {
		if len(args) == 1 {
			return combine(args[0])
		}
		return Extremum(sense, fold(sense, args[:len(args)/2]), fold(sense, args[len(args)/2:])).Within(on)
	}
	room, levels := maxKnots+4*len(c.Gates), c.Levels()
	most := make([]int, slices.Max(levels)+1) // knots of one gate, by level
	for i, g := range c.Gates {
		s, level := fold(g.Op.Sense().Sign(), g.Args), levels[1+i]
		most[level] = max(most[level], len(s.Knots))
		if room -= len(s.Knots); room < 0 || explodes(most, level) {
			return nil, nil, fault.TooLargef("the function has millions of knots or more; narrow it with --domain, or compile it with a large --depth")
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		values = append(values, s)
	}
	for _, f := range c.Outputs {
		outputs = append(outputs, combine(f).Within(on))
	}
	return outputs, values[1:], nil
}

// explodes reports whether the knots, already many, are multiplying at a rate that ends far past the limit.
func explodes(most []int, level int) bool {
	const window = 4
	if level <= window || most[level] < 1<<16 {
		return false
	}
	rate := float64(most[level]) / float64(most[level-window]+1)
	return rate > 2 && most[level-window] > 1<<8 && float64(most[level])*math.Pow(rate, float64(len(most)-1-level)/window) > 64*maxKnots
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
		x, y, rate = h.Knot, y.Add(rate.Mul(h.Knot.Sub(x))), rate.Sub(h.Change)
	}
	return FromHinges(y.Sub(rate.Mul(x)), rate, hinges)
}

// Form adds s(u) to c, as its hinge formula.
func (s *Spline) Form(c *circuit.Circuit, u linear.Form) linear.Form {
	var sum linear.Sum
	sum.Add(s.Slopes[0], u)
	for j, t := range s.Knots {
		sum.Add(s.Change(j), c.Relu(u.Shift(t.Neg())))
	}
	return sum.Form().Shift(s.Intercept)
}

// Compose returns x -> s(a x + b).
func (s *Spline) Compose(a, b rat.Rat) *Spline {
	if a.IsZero() {
		return Line(s.Eval(b), a)
	}
	first, k := 0, len(s.Knots)
	if a.Sign() < 0 {
		first = k
	}
	out := grow(s.EvalPiece(first, b), s.Slopes[first].Mul(a), k)
	for i := range k {
		j, piece := i, i+1
		if a.Sign() < 0 {
			j, piece = k-1-i, k-1-i
		}
		out.bend(s.Knots[j].Sub(b).Div(a), s.Values[j], s.Slopes[piece].Mul(a))
	}
	return out
}

// Peak returns where sense times s is largest on a nonempty interval. If it has
// no bound, x is a point from which it grows in the direction ray.
func (s *Spline) Peak(sense int, on interval.Exact) (x, y rat.Rat, ray int) {
	s = s.Within(on)
	k := len(s.Knots)
	switch {
	case !on.HasLo && sense*s.Slopes[0].Sign() < 0:
		x, ray = on.Clamp(rat.Zero), -1
		if k > 0 {
			x = s.Knots[0]
		}
		return x, s.Eval(x), ray
	case !on.HasHi && sense*s.Slopes[k].Sign() > 0:
		x, ray = on.Clamp(rat.Zero), 1
		if k > 0 {
			x = s.Knots[k-1]
		}
		return x, s.Eval(x), ray
	}
	x = on.Clamp(rat.Zero)
	y = s.Eval(x)
	offer := func(at, value rat.Rat) {
		if sense*value.Cmp(y) > 0 {
			x, y = at, value
		}
	}
	if on.HasLo {
		offer(on.Lo, s.Eval(on.Lo))
	}
	for j, t := range s.Knots {
		offer(t, s.Values[j])
	}
	if on.HasHi {
		offer(on.Hi, s.Eval(on.Hi))
	}
	return x, y, 0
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
