package milp

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// The tolerances of solvers are absolute, so they suit only values of moderate size. As powers of two:
const (
	narrowLog2 = -6 // in a narrower range, a tolerance of 1e-6 is more than 1e-4 of it
	largeLog2  = 12 // a larger value leaves its coefficients little room above the 1e-9 at which they are dropped
)

// scale says how a value is held in a variable: it is the origin plus the unit times the variable.
type scale struct{ origin, unit rat.Rat }

// scaleFor returns the plain scale for a moderate range, and otherwise one that brings the range near [-1, 1].
func scaleFor(r interval.Exact) scale {
	s, span := scale{unit: rat.One}, spanOf(r)
	if span.Log2() >= narrowLog2 && magnitude(r).Log2() <= largeLog2 {
		return s
	}
	if span.Less(r.Clamp(rat.Zero).Abs()) {
		s.origin = literal.Shortest(r.Lo, r.Hi)
	}
	if span.Log2() < narrowLog2 || span.Log2() > largeLog2 || s.origin.IsZero() {
		s.unit = rat.Pow2(span.Log2())
	}
	return s
}

// twinScaleFor is scaleFor with a power of ten for its unit, since people write constraints in it.
func twinScaleFor(r interval.Exact) scale {
	s := scaleFor(r)
	s.unit = ratops.Pow(rat.Int(10), int(math.Round(float64(s.unit.Log2())*math.Log10(2))))
	return s
}

func (s scale) plain() bool { return s.origin.IsZero() && s.unit.IsOne() }

func magnitude(r interval.Exact) rat.Rat { return rat.Max(r.Hi, r.Lo.Neg()) }

// spanOf returns the width of a range, or the size of a single number.
func spanOf(r interval.Exact) rat.Rat {
	if r.Lo.Equal(r.Hi) {
		return r.Hi.Abs()
	}
	return r.Hi.Sub(r.Lo)
}

// quantity is a value in the model.
type quantity struct {
	linear.Form
	unit rat.Rat // of a row that defines it
}

// measure returns a value in a range, held in a new variable on a scale.
func (m *model) measure(name string, kind kind, r interval.Exact, s scale) quantity {
	held := interval.Between(r.Lo.Sub(s.origin), r.Hi.Sub(s.origin)).Scale(s.unit.Inv())
	return quantity{m.declare(name, kind, held).Scale(s.unit).Shift(s.origin), s.unit}
}

// define writes that a quantity equals a form.
func (m *model) define(name string, q quantity, f linear.Form) { m.row(name, q.Sub(f), equal, q.unit) }

// defineMix is define for a mix of values whose shares add up to 1. The mix is asked to take an origin from each value,
// since a solver would lose small differences in a sum of large ones.
func (m *model) defineMix(name string, q quantity, mix func(origin rat.Rat) linear.Form) {
	m.row(name, q.Linear().Sub(mix(q.Const)), equal, q.unit)
}
