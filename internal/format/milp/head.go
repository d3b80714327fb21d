package milp

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/identifier"
)

// The sizes at which a solver can no longer work with an input or output itself, as powers of two:
const (
	tinyLog2 = -13 // below this, its tolerance of 1e-6 for rows and for the objective is more than 1% of the value
	hugeLog2 = 26  // above this, a step of 1 changes the rest by less than its tolerance of 1e-7, and so seems useless

	hugeObjectiveLog2 = 50 // above this, costs near the 1e20 that it takes for infinity
)

// begin writes the head of the file, and returns the inputs and the outputs, which lie in the boxes x and y.
func (m *model) begin(inputs, outputs []string, x, y interval.Box) (in, out []quantity) {
	m.describe("x", "u", inputs, x)
	m.describe("y", "v", outputs, y)
	m.line("Maximize")
	m.line("", m.prefix+"obj:", m.objective(y[0]))
	m.line("Subject To")
	for i, r := range x {
		in = append(in, m.expose(name("x", i), name("u", i), bounded, r))
	}
	for i, r := range y {
		out = append(out, m.expose(name("y", i), name("v", i), free, r))
	}
	return in, out
}

func (m *model) warn(format string, args ...any) {
	m.summary.Warnings = append(m.summary.Warnings, fmt.Sprintf(format, args...))
}

// describe says in comments what the inputs or the outputs are called, and how their twins are scaled.
// It warns of the first one that users had better leave out of their own rows.
func (m *model) describe(stem, twinStem string, names []string, box interval.Box) {
	warned := false
	for i, text := range names {
		own, twin := m.prefix+name(stem, i), m.prefix+name(twinStem, i)
		m.comment(own, "is", identifier.Quote(text))
		s := twinScaleFor(box[i])
		if s.plain() {
			continue
		}
		equation := decimal(m.nearest(s.unit)) + " " + twin
		if !s.origin.IsZero() {
			equation = decimal(m.nearest(s.origin)) + " + " + equation
		}
		m.comment(own, "=", equation)
		if span := spanOf(box[i]).Log2(); !warned && (span < tinyLog2 || span > hugeLog2) {
			m.warn("the range of %s is too extreme for a solver's tolerances, so write your own constraints "+
				"and objectives with %s, where %[1]s = %[3]s", own, twin, equation)
			warned = true
		}
	}
}

// objective returns the first output, or its twin if a solver could not optimise values in that range.
func (m *model) objective(r interval.Exact) string {
	if size := magnitude(r).Log2(); size >= tinyLog2 && size <= hugeObjectiveLog2 {
		return m.prefix + "y1"
	}
	m.warn("the objective is %sv1, which is %[1]sy1 rescaled, so read the result from the variable %[1]sy1", m.prefix)
	return m.prefix + "v1"
}

// expose returns an input or output, whose variable is in the user's units. If its range is extreme,
// the rest of the model sees only a rescaled twin.
func (m *model) expose(own, twin string, kind kind, r interval.Exact) quantity {
	s := twinScaleFor(r)
	if s.plain() {
		return m.measure(own, kind, r, s)
	}
	ownKind := kind
	if spanOf(r).Log2() < narrowLog2 || magnitude(r).Log2() > hugeLog2 {
		ownKind = free // a solver would take narrow bounds for a single point, and huge ones for infinity
	}
	value := m.declare(own, ownKind, r)
	q := m.measure(twin, kind, r, s)
	m.link(twin, value, q, r)
	return q
}

// link writes that a value in a range equals its twin. Where their units are too far apart for one row,
// it goes through further variables.
func (m *model) link(twin string, value linear.Form, q quantity, r interval.Exact) {
	const originLog2 = 26 // the rounding of a right-hand side of this size, 1e-8, is still below the tolerance
	unit := rat.Max(q.unit, q.Const.Abs().Mul(rat.Pow2(-originLog2)))
	most := rat.Pow2(coefficientLog2) // steps by a power of two round nothing
	factor := most
	if unit.Less(rat.One) {
		factor = most.Inv()
	}
	reached := rat.One
	farApart := func() bool { return most.Less(rat.Max(unit.Div(reached), reached.Div(unit))) }
	tie := func(label string, f linear.Form, unit rat.Rat) { m.row("link_"+label, f, equal, unit) }
	if farApart() { // given equations, GLPK puts the extreme variable in the place of its twin, and then loses it
		tie = func(label string, f linear.Form, unit rat.Rat) {
			m.row("least_"+label, f, atLeast, unit)
			m.row("most_"+label, f, atMost, unit)
		}
	}
	for step := 0; farApart(); step++ {
		reached = reached.Mul(factor)
		label := twin + name("_", step)
		next := m.measure(label, free, r, scale{unit: reached})
		tie(label, value.Sub(next.Form), reached)
		value = next.Form
	}
	tie(twin, value.Sub(q.Form), unit)
}
