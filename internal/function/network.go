package function

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Network is a plain ReLU network. Only its layers count: names and domain are those of the Func.
type Network struct {
	Network *network.Network
}

// FromNetwork returns n on its domain.
func FromNetwork(n *network.Network) *Func {
	return New(n.Inputs, n.Outputs, Network{n}).On(n.Domain)
}

func (b Network) eval(x []rat.Rat) []rat.Rat { return b.Network.Eval(x) }

func (b Network) prepare() evaluation {
	if len(b.Network.Inputs) == 1 {
		if eval := splineEvaluation(b); eval != nil {
			return eval
		}
	}
	return b.Network.Integral()
}

func (b Network) selectOutputs(outputs []int) Body {
	n := *b.Network
	n.Layers = append(slices.Clone(n.Hidden()), pick(n.Last(), outputs))
	n.Outputs = pick(n.Outputs, outputs)
	if n.Skip != nil {
		n.Skip = pick(n.Skip, outputs)
	}
	return Network{&n}
}

func (b Network) precompose(inputs []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	return Network{b.Network.Precompose(inputs, affine)}
}

func (b Network) circuit(polytope.Polyhedron) *circuit.Circuit { return b.Network.Circuit() }

func (b Network) cost() int { return b.Network.Neurons() }

func (b Network) network() *network.Network { return b.Network }

// splines reads the hinges off a network of one hidden layer.
func (b Network) splines() (splines []*spline.Spline) {
	n := b.Network
	if len(n.Hidden()) != 1 {
		return nil
	}
	for o, out := range n.Last() {
		slope := rat.Zero
		if n.Skip != nil {
			slope = n.Skip[o].Coef(0)
		}
		splines = append(splines, spline.FromLayer(n.Layers[0], out, slope))
	}
	return splines
}
