package scene

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// maxUnits is the most inputs, neurons and outputs that are listed one by one. Nobody reads a longer list.
const maxUnits = 250

// Unit is an input, a neuron or an output of a network.
type Unit struct {
	Name    string  `json:"name"`
	Sum     string  `json:"sum"` // of the layer before, without the relu; empty for an input
	Bias    float64 `json:"bias"`
	Weights []Edge  `json:"weights"`
}

// Edge is a weight that is not 0.
type Edge struct {
	From   int     `json:"from"` // a position in the layer before
	Weight float64 `json:"weight"`
}

// Layers returns the inputs, each hidden layer and the outputs of a network without a skip connection,
// or nil if it is too large. Neurons have the names that the derivation gives them.
func Layers(n *network.Network) [][]Unit {
	if len(n.Inputs)+n.Neurons()+len(n.Outputs) > maxUnits {
		return nil
	}
	layers := make([][]Unit, len(n.Layers)+1)
	for _, name := range n.Inputs {
		layers[0] = append(layers[0], Unit{Name: name})
	}
	for l, layer := range n.Layers {
		for i, sum := range layer {
			layers[l+1] = append(layers[l+1], newUnit(unitName(n, l, i), sum, layers[l]))
		}
	}
	return layers
}

func unitName(n *network.Network, layer, i int) string {
	switch hidden := len(n.Hidden()); {
	case layer == hidden:
		return n.Outputs[i]
	case hidden == 1:
		return fmt.Sprintf("h%d", i+1)
	}
	return fmt.Sprintf("h%d_%d", layer+1, i+1)
}

func newUnit(name string, sum linear.Form, before []Unit) Unit {
	text := formText(sum, func(v int) string { return before[v].Name })
	unit := Unit{Name: name, Sum: text, Bias: sum.Const.Float64()}
	for _, term := range sum.Terms {
		unit.Weights = append(unit.Weights, Edge{term.Var, term.Coef.Float64()})
	}
	return unit
}
