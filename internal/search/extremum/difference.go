package extremum

import (
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Difference returns a circuit for sign times (a - b), for all outputs and signs, in which a and b share what they can.
func Difference(a, b *circuit.Circuit, signs ...int) *circuit.Circuit {
	if len(b.Gates) > 0 && len(a.Gates) > 0 {
		table := circuit.NewNormal(a.Inputs)
		left, right := table.Read(a), table.Read(b)
		a, b = table.Atoms.WithOutputs(left...), table.Atoms.WithOutputs(right...)
	}
	out := a.WithOutputs()
	if len(b.Gates) > 0 {
		out = b.WithOutputs()
	}
	for o := range a.Outputs {
		for _, sign := range signs {
			out.Outputs = append(out.Outputs, a.Outputs[o].Sub(b.Outputs[o]).Scale(rat.Int(int64(sign))))
		}
	}
	return out.Prune()
}
