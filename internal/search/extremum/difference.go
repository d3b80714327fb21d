package extremum

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/search/bounds"
)

// Difference returns a circuit for sign times (a - b), for all outputs and signs, in which a and b share what they can.
func Difference(a, b *circuit.Circuit, signs ...int) *circuit.Circuit {
	if len(b.Gates) > 0 && len(a.Gates) > 0 {
		table := circuit.NewNormal(a.Inputs)
		left, right := circuitops.Read(table, a), circuitops.Read(table, b)
		a, b = table.Atoms.WithOutputs(left...), table.Atoms.WithOutputs(right...)
	}
	out := a.WithOutputs()
	if len(b.Gates) > 0 {
		out = b.WithOutputs()
	}
	for o := range a.Outputs {
		out.Outputs = append(out.Outputs, a.Outputs[o].Sub(b.Outputs[o]))
	}
	out.Outputs = signed(out.Outputs, signs)
	return out.Prune()
}

// difference is Difference, but it keeps the neurons of like networks in pairs where boxes will be bounded.
func (s *Search) difference(a, b *circuit.Circuit, shape polytope.Polyhedron, signs []int) *circuit.Circuit {
	s.twins = nil
	if s.Floor.Sign() > 0 && s.suitsBoxes(a, shape) {
		c, twins := bounds.Twins(a, b)
		if c != nil {
			s.twins = twins
			return c.WithOutputs(signed(c.Outputs, signs)...)
		}
	}
	return Difference(a, b, signs...)
}

func signed(forms []linear.Form, signs []int) (each []linear.Form) {
	for _, form := range forms {
		for _, sign := range signs {
			each = append(each, form.Scale(rat.Int(int64(sign))))
		}
	}
	return each
}
