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

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Write writes the model that maximises y1 over the domain of n, which must be
// bounded. Per hidden layer, ranges bounds each neuron's argument on that domain.
func Write(w io.Writer, n *network.Network, ranges []interval.Box) error {
	box, err := inputBox(n)
	if err != nil {
		return err
	}
	if err := checkRanges(n, ranges); err != nil {
		return err
	}
	m := &model{file: newFile(w), ranges: withoutSpecks(ranges)}
	for i, side := range box {
		m.inputs = append(m.inputs, newInput(i, side))
	}
	m.line(`\ A ReLU network, written by hinge. Variable hL_I is neuron I of layer L, and zL_I is 1 where it is active.`)
	m.line(`\ A neuron of extreme range is divided by a power of two, and such an input xI has a rescaled twin uI.`)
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
		x := m.inputs[i]
		m.bound(x.variable, side.Lo.Sub(x.origin).Div(x.coef), side.Hi.Sub(x.origin).Div(x.coef))
		if x.rescaled() { // a solver would take a narrow range for a single point
			m.line("", variable("x", 0, i), "free")
		}
	}
	for i := range n.Outputs {
		m.line("", variable("y", 0, i), "free")
	}
	m.neurons(func(l, i int, r interval.Exact) {
		m.bound(variable("h", l, i), rat.Max(r.Lo, rat.Zero).Div(scale(r)), r.Hi.Div(scale(r)))
	})
	heading := "Binaries\n"
	m.neurons(func(l, i int, r interval.Exact) {
		if r.Lo.Sign() < 0 {
			m.line(heading, variable("z", l, i))
			heading = ""
		}
	})
	m.line("End")
	return m.close()
}

func inputBox(n *network.Network) (interval.Box, error) {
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

func checkRanges(n *network.Network, ranges []interval.Box) error {
	for l, layer := range n.Hidden() {
		if len(ranges) != len(n.Hidden()) || len(ranges[l]) != len(layer) || !ranges[l].Bounded() {
			return fault.Internalf("layer %d lacks a bounded range for each neuron", l+1)
		}
	}
	return nil
}

// withoutSpecks widens an end that is barely across 0, since solvers drop tiny coefficients with a warning.
func withoutSpecks(ranges []interval.Box) []interval.Box {
	wider := make([]interval.Box, len(ranges))
	for l, layer := range ranges {
		for _, r := range layer {
			if speck := rat.Max(r.Hi, r.Lo.Neg()).Mul(rat.Pow2(-20)); r.Lo.Sign() < 0 && r.Hi.Sign() > 0 {
				r.Lo, r.Hi = rat.Min(r.Lo, speck.Neg()), rat.Max(r.Hi, speck)
			}
			wider[l] = append(wider[l], r)
		}
	}
	return wider
}

type model struct {
	*file
	ranges []interval.Box
	inputs []input
}

// variable names item i of hidden layer l, counted from 1, or of no layer for l = 0.
func variable(prefix string, l, i int) string {
	if l > 0 {
		prefix += strconv.Itoa(l) + "_"
	}
	return prefix + strconv.Itoa(i+1)
}

// neurons visits those that are not always 0.
func (m *model) neurons(visit func(l, i int, r interval.Exact)) {
	for l, layer := range m.ranges {
		for i, r := range layer {
			if r.Hi.Sign() > 0 {
				visit(l+1, i, r)
			}
		}
	}
}
