package network

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Precompose returns n after an affine map of new inputs, with the same hidden layers.
func (n *Network) Precompose(inputs []string, affine []linear.Form) *Network {
	out := &Network{
		Inputs:  inputs,
		Outputs: n.Outputs,
		Layers:  slices.Clone(n.Layers),
		Domain:  n.Domain.Preimage(len(inputs), affine),
	}
	out.Layers[0] = linear.SubstituteAll(n.Layers[0], affine)
	if n.Skip != nil {
		last := slices.Clone(out.Last())
		out.Layers[len(out.Layers)-1] = last
		out.Skip = linear.SubstituteAll(n.Skip, affine)
		for o, direct := range out.Skip {
			last[o] = last[o].Shift(direct.Const) // a skip connection has no bias
			out.Skip[o] = direct.Linear()
		}
	}
	return out
}

// Pad returns n with further hidden layers, up to depth. Each passes every
// output y on as relu(y) - relu(-y), in two neurons.
func (n *Network) Pad(depth int) *Network {
	out := *n
	out.Layers = slices.Clone(n.Layers)
	for len(out.Hidden()) < depth {
		var pairs, outputs Layer
		for o, y := range out.Last() {
			pairs = append(pairs, y, y.Neg())
			outputs = append(outputs, linear.Variable(2*o).AddScaled(rat.One.Neg(), linear.Variable(2*o+1)))
		}
		out.Layers = append(out.Hidden(), pairs, outputs)
	}
	return &out
}
