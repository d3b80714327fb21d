package hinge

import (
	"fmt"
	"math/big"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/source"
)

// Layer is the affine map x -> Weights x + Biases. A ReLU follows each layer of a network but the last.
type Layer struct {
	Weights [][]*big.Rat // one row per neuron or output, with one number for each value of the layer before
	Biases  []*big.Rat   // one per row
	// Skip is nil, except in the last layer of a network with a skip connection. There it has one row per output
	// and one number per input of the network, and Skip times the inputs is added to the outputs.
	Skip [][]*big.Rat
}

// maxDenseWeights bounds what Layers returns, since each weight takes about 100 bytes.
const maxDenseWeights = 20_000_000

// Layers returns the exact weights: the hidden layers, and then the output layer. The matrices include their
// zeros, so the error is TooLarge if they would hold more than 20 million numbers.
func (n *Network) Layers() (layers []Layer, err error) {
	defer rescue(&err)
	own := n.Func().src.Network()
	weights := int64(len(own.Skip)) * int64(len(own.Inputs))
	for l, layer := range own.Layers {
		weights += int64(len(layer)) * int64(own.FanIn(l))
	}
	if weights > maxDenseWeights {
		return nil, fault.TooLargef("with their zeros the layers hold %d weights, above the limit of %d; "+
			"write the network as JSON or ONNX, which can leave zeros out", weights, maxDenseWeights)
	}
	layers = make([]Layer, len(own.Layers))
	for l, layer := range own.Layers {
		layers[l].Weights, layers[l].Biases = matrix(layer, own.FanIn(l))
	}
	layers[len(layers)-1].Skip, _ = matrix(own.Skip, len(own.Inputs))
	return layers, nil
}

// FromLayers returns the network of the given layers, with inputs x1, x2, ... and outputs y1, y2, ...
// A nil number is 0. Compile keeps the layers as they are, as it does for a network from a file;
// to keep a skip connection too, set CompileOptions.SkipConnection.
func FromLayers(layers []Layer) (f *Func, err error) {
	defer rescue(&err)
	if len(layers) == 0 {
		return nil, fault.Inputf("a network needs at least one layer, that of its outputs")
	}
	last := len(layers) - 1
	for _, l := range []int{0, last} {
		if len(layers[l].Weights) == 0 {
			return nil, fault.Inputf("layer %d has no rows of weights; give one row per neuron or output", l+1)
		}
	}
	inputs := len(layers[0].Weights[0])
	own := make([]network.Layer, len(layers))
	columns, each := inputs, "input"
	for l, layer := range layers {
		if layer.Skip != nil && l != last {
			return nil, fault.Inputf("layer %d has a skip connection, which only the last layer may have", l+1)
		}
		own[l], err = denseLayer(layer.Weights, layer.Biases, columns, each)
		if err != nil {
			return nil, fault.Inputf("layer %d: %w", l+1, err)
		}
		columns, each = len(layer.Weights), fmt.Sprint("neuron of layer ", l+1)
	}
	n := network.New(inputs, own)
	if err := addSkip(n, layers[last].Skip); err != nil {
		return nil, fault.Inputf("the skip connection: %w", err)
	}
	return built(function.FromNetwork(n), source.NetworkSummary(n)), nil
}

// denseLayer returns the rows of weights x + biases. The noun says what a column stands for.
func denseLayer(weights [][]*big.Rat, biases []*big.Rat, columns int, noun string) (network.Layer, error) {
	if len(biases) != len(weights) {
		return nil, fault.Inputf("it has %s of weights, so it needs as many biases, not %d",
			phrase.Plural(len(weights), "row"), len(biases))
	}
	for i, row := range weights {
		if len(row) != columns {
			return nil, fault.Inputf("row %d has %s, but needs %d: one for each %s",
				i+1, phrase.Plural(len(row), "weight"), columns, noun)
		}
	}
	return forms(weights, biases, columns)
}

func addSkip(n *network.Network, weights [][]*big.Rat) error {
	if weights == nil {
		return nil
	}
	if len(weights) != len(n.Outputs) {
		return fault.Inputf("it has %s, but needs %d: one for each output",
			phrase.Plural(len(weights), "row"), len(n.Outputs))
	}
	skip, err := denseLayer(weights, make([]*big.Rat, len(weights)), len(n.Inputs), "input")
	if err != nil {
		return err
	}
	if len(n.Hidden()) > 0 {
		n.Skip = skip
		return nil
	}
	for o, direct := range skip { // there is no layer to skip
		n.Layers[0][o] = n.Layers[0][o].Add(direct)
	}
	return nil
}
