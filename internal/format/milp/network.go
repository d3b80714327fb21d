package milp

import (
	"io"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// WriteNetwork writes a model of n on its domain, which must be bounded. A union, unless it is nil, narrows that
// domain. Every name starts with the prefix.
func WriteNetwork(w io.Writer, n *network.Network, union formulation.Cells, prefix string) (Summary, error) {
	m, err := newModel(w, prefix)
	if err != nil {
		return Summary{}, err
	}
	if err := formulation.Bounded(function.FromNetwork(n)); err != nil {
		return Summary{}, err
	}
	box := n.Domain.Bounds()
	ranges := floaterror.Ranges(n, box)
	sizes, cancelling := outputSizes(n, box, ranges)
	if cancelling >= 0 {
		m.warn("%s is a small difference of large neurons, which may magnify a solver's tolerances "+
			"into a wrong answer. The model of hinge pieces does not", prefix+name("y", cancelling))
	}
	m.comment("A ReLU network, written by hinge.")
	m.comment("Variable hL_I is neuron I of layer L, and zL_I is 1 where it is active.")
	x, y := m.begin(n.Inputs, n.Outputs, box, sizes)
	inputs := make([]linear.Form, len(x))
	for k, q := range x {
		inputs[k] = q.Form
	}
	if union != nil {
		m.chooseCell(union, x, nil)
	} else {
		for i, row := range n.Domain.Rows { // also the bounds, since fixing a variable replaces those
			m.wall(name("domain", i), row.Substitute(inputs))
		}
	}
	for k, side := range box {
		if side.Lo.Equal(side.Hi) { // its weights may be of any size
			inputs[k] = linear.Constant(side.Lo)
		}
	}
	values := inputs
	for l, layer := range n.Hidden() {
		next := make([]linear.Form, len(layer))
		for i, argument := range layer {
			next[i] = m.neuron(l, i, argument.Substitute(values), ranges[l][i])
		}
		values = next
	}
	for o, f := range n.Last() {
		output := f.Substitute(values)
		if n.Skip != nil {
			output = output.Add(n.Skip[o].Substitute(inputs))
		}
		m.define(name("output", o), y[o], output)
	}
	return m.end()
}

// neuron returns h = relu(a) for a in [lo, hi]. That is 0 if hi <= 0, and a if lo >= 0. Otherwise it takes a binary z:
//
//	h >= a,  h <= a - lo (1 - z),  0 <= h <= hi z.
func (m *model) neuron(l, i int, a linear.Form, r interval.Exact) linear.Form {
	switch {
	case r.Hi.Sign() <= 0:
		return linear.Form{}
	case r.Lo.Equal(r.Hi):
		return linear.Constant(r.Hi)
	case r.Lo.Sign() >= 0:
		h := m.measure(name("h", l, i), bounded, r, scaleFor(r))
		m.define(name("active", l, i), h, a)
		return h.Form
	}
	// An end that is barely across 0 moves out, since it is a coefficient.
	least := magnitude(r).Mul(rat.Pow2(-coefficientLog2))
	lo, hi := rat.Min(r.Lo, least.Neg()), rat.Max(r.Hi, least)
	h := m.measure(name("h", l, i), bounded, interval.Between(rat.Zero, hi), scaleFor(r))
	z := m.share(name("z", l, i), binary)
	m.row(name("above", l, i), h.Sub(a), atLeast, h.unit)
	m.row(name("on", l, i), h.Sub(a).AddScaled(lo, z.Neg().Shift(rat.One)), atMost, h.unit)
	m.row(name("off", l, i), h.AddScaled(hi.Neg(), z), atMost, h.unit)
	return h.Form
}
