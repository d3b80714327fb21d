package milp

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// scale returns the unit in which a value is measured. Solvers have absolute
// tolerances and drop tiny coefficients, so an extreme range is brought near 1.
func scale(r interval.Exact) rat.Rat {
	if e := rat.Max(r.Hi, r.Lo.Neg()).Log2(); e < -6 || e > 12 {
		return rat.Pow2(e)
	}
	return rat.One
}

// input is origin plus a term. That is just xI, unless its range is extreme or far from 0.
type input struct {
	origin rat.Rat
	term
}

func newInput(i int, r interval.Exact) input {
	var x input
	if nearest := r.Clamp(rat.Zero); nearest.Log2() > 12 {
		x.origin = literal.Shortest(r.Lo, r.Hi)
	}
	x.term = term{scale(interval.Between(r.Lo.Sub(x.origin), r.Hi.Sub(x.origin))), variable("x", 0, i)}
	if x.rescaled() {
		x.variable = variable("u", 0, i)
	}
	return x
}

func (x input) rescaled() bool { return !x.origin.IsZero() || !x.coef.IsOne() }

// sides turns "0 = f", for a form over hidden layer l or the inputs, into "left = right".
func (m *model) sides(f linear.Form, l int) (left []term, right rat.Rat) {
	right = f.Const
	for _, t := range f.Terms {
		if l == 0 {
			x := m.inputs[t.Var]
			left, right = append(left, term{t.Coef.Mul(x.coef).Neg(), x.variable}), right.Add(t.Coef.Mul(x.origin))
		} else if r := m.ranges[l-1][t.Var]; r.Hi.Sign() > 0 {
			left = append(left, term{t.Coef.Mul(scale(r)).Neg(), variable("h", l, t.Var)})
		}
	}
	return left, right
}

func (m *model) constraints(n *network.Network) {
	for i, x := range m.inputs {
		if x.rescaled() {
			link := []term{{rat.One, variable("x", 0, i)}, {x.coef.Neg(), x.variable}}
			m.row(variable("input", 0, i), link, "=", x.origin, rat.Pow2(x.coef.Log2()/2)) // both share the imbalance
		}
	}
	for i, f := range n.Domain.Rows {
		if len(f.Terms) > 1 { // the others are bounds
			left, right := m.sides(f, 0)
			largest := rat.Zero
			for _, t := range left {
				largest = rat.Max(largest, t.coef.Abs())
			}
			m.row(variable("domain", 0, i), left, "<=", right, scale(interval.Between(rat.Zero, largest)))
		}
	}
	m.neurons(func(l, i int, r interval.Exact) {
		unit := scale(r)
		h, z := term{unit, variable("h", l, i)}, variable("z", l, i)
		left, right := m.sides(n.Layers[l-1][i], l-1)
		if left = append(left, h); r.Lo.Sign() >= 0 {
			m.row(variable("active", l, i), left, "=", right, unit)
			return
		}
		lo, hi := m.roundedUp(r.Lo.Neg()).Neg(), m.roundedUp(r.Hi)
		m.row(variable("above", l, i), left, ">=", right, unit)
		m.row(variable("on", l, i), append(left, term{lo.Neg(), z}), "<=", right.Sub(lo), unit)
		m.row(variable("off", l, i), []term{h, {hi.Neg(), z}}, "<=", rat.Zero, unit)
	})
	for i, f := range n.Last() {
		var skip linear.Form
		switch {
		case n.Skip != nil && len(n.Layers) == 1: // a row may name a variable only once
			f = f.Add(n.Skip[i])
		case n.Skip != nil:
			skip = n.Skip[i]
		}
		left, right := m.sides(f, len(n.Hidden()))
		direct, offset := m.sides(skip, 0)
		m.row(variable("output", 0, i), slices.Concat([]term{{rat.One, variable("y", 0, i)}}, left, direct), "=", right.Add(offset), rat.One)
	}
}
