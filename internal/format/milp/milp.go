// Package milp writes a network as a mixed-integer linear program in the LP
// format of CPLEX, which HiGHS, Gurobi, SCIP and CBC read too.
//
// A neuron h = relu(a) with a in [lo, hi] is left out if hi <= 0, is h = a if
// lo >= 0, and otherwise takes a binary z:
//
//	h >= a,  h <= a - lo (1 - z),  0 <= h <= hi z.
package milp

import (
	"io"
	"strconv"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/network"
	"github.com/hinge-relu/hinge/internal/rat"
)

// Write writes the model that maximises y1 over the domain of n, which must be
// bounded. Per hidden layer, ranges bounds each neuron's argument on that domain.
func Write(w io.Writer, n *network.Network, ranges []linear.Box) error {
	box, err := inputBox(n)
	if err != nil {
		return err
	}
	if err := checkRanges(n, ranges); err != nil {
		return err
	}
	m := &model{file: newFile(w), ranges: ranges}
	m.line(`\ A ReLU network, written by hinge. Variable hL_I is neuron I of layer L, and zL_I is 1 where it is active.`)
	m.line(`\ A neuron with a very large or very small range is divided by a power of two.`)
	for i, name := range n.Inputs {
		m.line(`\`, variable("x", 0, i), "is", identifier.Quote(name))
	}
	for i, name := range n.Outputs {
		m.line(`\`, variable("y", 0, i), "is", identifier.Quote(name))
	}
	m.line("Maximize\n obj: y1\nSubject To")
	m.constraints(n)
	m.line("Bounds")
	for i, side := range box {
		m.bound(variable("x", 0, i), side.Lo, side.Hi)
	}
	for i := range n.Outputs {
		m.line("", variable("y", 0, i), "free")
	}
	m.neurons(func(l, i int, r linear.Interval) {
		m.bound(variable("h", l, i), rat.Max(r.Lo, rat.Zero).Div(scale(r)), r.Hi.Div(scale(r)))
	})
	heading := "Binaries\n"
	m.neurons(func(l, i int, r linear.Interval) {
		if r.Lo.Sign() < 0 {
			m.line(heading, variable("z", l, i))
			heading = ""
		}
	})
	m.line("End")
	return m.close()
}

func inputBox(n *network.Network) (linear.Box, error) {
	box, whole := n.Domain.AsBox()
	if !whole {
		if n.Domain.Empty() {
			return nil, fault.Inputf("the domain is empty, so the model has no solution")
		}
		box = n.Domain.Bounds()
	}
	for i, name := range n.Inputs {
		if i >= len(box) || !box[i].Bounded() {
			return nil, fault.Inputf("an .lp model needs a bounded domain, but the input %q is unbounded; give --domain LO:HI", name)
		}
	}
	return box, nil
}

func checkRanges(n *network.Network, ranges []linear.Box) error {
	for l, layer := range n.Hidden() {
		if len(ranges) != len(n.Hidden()) || len(ranges[l]) != len(layer) || !ranges[l].Bounded() {
			return fault.Internalf("layer %d lacks a bounded range for each neuron", l+1)
		}
	}
	return nil
}

type model struct {
	*file
	ranges []linear.Box
}

// variable names item i of hidden layer l, counted from 1, or of no layer for l = 0.
func variable(prefix string, l, i int) string {
	if l > 0 {
		prefix += strconv.Itoa(l) + "_"
	}
	return prefix + strconv.Itoa(i+1)
}

// neurons visits those that are not always 0.
func (m *model) neurons(visit func(l, i int, r linear.Interval)) {
	for l, layer := range m.ranges {
		for i, r := range layer {
			if r.Hi.Sign() > 0 {
				visit(l+1, i, r)
			}
		}
	}
}

// scale returns the unit in which a neuron is measured. Solvers have absolute
// tolerances and drop tiny coefficients, so an extreme range is brought near 1.
func scale(r linear.Interval) rat.Rat {
	if e := rat.Max(r.Hi, r.Lo.Neg()).Log2(); e < -6 || e > 12 {
		return rat.Pow2(e)
	}
	return rat.One
}

// minus returns the terms of -f, for a form over hidden layer l or the inputs.
func (m *model) minus(f linear.Form, l int) []term {
	terms := make([]term, 0, len(f.Terms)+2)
	for _, t := range f.Terms {
		if l == 0 {
			terms = append(terms, term{t.Coef.Neg(), variable("x", 0, t.Var)})
		} else if r := m.ranges[l-1][t.Var]; r.Hi.Sign() > 0 {
			terms = append(terms, term{t.Coef.Mul(scale(r)).Neg(), variable("h", l, t.Var)})
		}
	}
	return terms
}

func (m *model) constraints(n *network.Network) {
	for i, f := range n.Domain.Rows {
		if len(f.Terms) > 1 { // the others are bounds
			m.row(variable("domain", 0, i), m.minus(f, 0), "<=", f.Const, rat.One)
		}
	}
	m.neurons(func(l, i int, r linear.Interval) {
		a, unit := n.Layers[l-1][i], scale(r)
		h, z := term{unit, variable("h", l, i)}, variable("z", l, i)
		gap := append(m.minus(a, l-1), h)
		divisor := unit
		if l == 1 && rat.One.Less(unit) { // inputs keep their scale, so share the imbalance with them
			divisor = rat.Pow2(unit.Log2() / 2)
		}
		if r.Lo.Sign() >= 0 {
			m.row(variable("active", l, i), gap, "=", a.Const, divisor)
			return
		}
		m.row(variable("above", l, i), gap, ">=", a.Const, divisor)
		lo, hi := m.roundedUp(r.Lo.Neg()).Neg(), m.roundedUp(r.Hi)
		m.row(variable("on", l, i), append(gap, term{lo.Neg(), z}), "<=", a.Const.Sub(lo), divisor)
		m.row(variable("off", l, i), []term{h, {hi.Neg(), z}}, "<=", rat.Zero, unit)
	})
	for i, f := range n.Last() {
		terms := []term{{rat.One, variable("y", 0, i)}}
		switch {
		case n.Skip != nil && len(n.Layers) == 1: // a row may name a variable only once
			f = f.Add(n.Skip[i])
		case n.Skip != nil:
			terms = append(terms, m.minus(n.Skip[i], 0)...)
		}
		m.row(variable("output", 0, i), append(terms, m.minus(f, len(n.Hidden()))...), "=", f.Const, rat.One)
	}
}
