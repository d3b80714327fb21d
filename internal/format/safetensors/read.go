// Package safetensors reads and writes the state of a sequence of dense layers.
//
// The format stores tensors and no graph. A file is taken to hold NAME.weight
// and optionally NAME.bias for each layer, as torch.nn.Linear saves them, with
// the layers in the natural order of their names and a ReLU between each two.
package safetensors

import (
	"maps"
	"slices"
	"strings"

	st "github.com/nlpodyssey/safetensors"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/natural"
)

const remedy = "export any other model to .onnx"

// tensor is a named array of finite floats.
type tensor struct {
	name   string
	shape  []uint64
	format weights.Format
	data   []byte
}

// dense is the tensors of one layer; either may be missing.
type dense struct{ weight, bias *tensor }

// File is the contents of a .safetensors file.
type File struct {
	Network *network.Network

	// RecordedDomain is the domain that Write was given, and has no rows if there was none.
	// The network is defined beyond it too.
	RecordedDomain polytope.Polyhedron
}

// Read returns the network in a .safetensors file.
func Read(data []byte) (*File, error) {
	headerSize, header, err := st.ReadMetadata(data)
	if err != nil {
		return nil, fault.Inputf("not a complete .safetensors file (%w); save or copy it again", err)
	}
	chain, err := findLayers(header.Tensors(), data[8+headerSize:])
	if err != nil {
		return nil, err
	}
	if err := checkShapes(chain, uint64(len(data))); err != nil {
		return nil, err
	}
	layers := make([]network.Layer, len(chain))
	for l, d := range chain {
		layers[l] = d.layer()
	}
	n := network.New(int(chain[0].weight.shape[1]), layers)
	n.Inputs, n.Outputs = weights.Names(header.Metadata(), len(n.Inputs), len(n.Outputs))
	return &File{Network: n, RecordedDomain: weights.RecordedDomain(header.Metadata(), len(n.Inputs))}, nil
}

// findLayers pairs weights with biases, in the order of the layers.
func findLayers(infos map[string]*st.TensorInfo, body []byte) ([]dense, error) {
	byName := map[string]dense{}
	for _, name := range slices.SortedFunc(maps.Keys(infos), natural.Compare) {
		layer, isWeight := strings.CutSuffix(name, "weight")
		layer, isBias := strings.CutSuffix(layer, "bias")
		if isWeight == isBias {
			return nil, fault.Inputf("tensor %q is neither the weight nor the bias of a dense layer; %s", name, remedy)
		}
		t, err := newTensor(name, infos[name], body)
		if err != nil {
			return nil, err
		}
		d := byName[layer]
		if isWeight {
			d.weight = t
		} else {
			d.bias = t
		}
		byName[layer] = d
	}
	var chain []dense
	for _, name := range slices.SortedFunc(maps.Keys(byName), natural.Compare) {
		chain = append(chain, byName[name])
	}
	return chain, nil
}

func newTensor(name string, info *st.TensorInfo, body []byte) (*tensor, error) {
	format, ok := map[st.DType]weights.Format{
		st.F16: weights.Float16, st.BF16: weights.BFloat16, st.F32: weights.Float32, st.F64: weights.Float64,
	}[info.DType]
	if !ok {
		return nil, fault.Inputf("tensor %q has type %s; save the weights as F16, BF16, F32 or F64", name, info.DType)
	}
	t := &tensor{name, info.Shape, format, body[info.DataOffsets[0]:info.DataOffsets[1]]}
	for i := range len(t.data) / format.Size() {
		if x := format.At(t.data, i); !rat.Finite(x) {
			return nil, fault.Inputf("tensor %q, element %d is %v; weights must be finite", name, i+1, x)
		}
	}
	return t, nil
}

func checkShapes(chain []dense, fileSize uint64) error {
	if len(chain) == 0 {
		return fault.Inputf("the file holds no tensors; save the model's state_dict")
	}
	room := fileSize // an empty matrix backs neither of its sizes with data
	for l, d := range chain {
		w := d.weight
		switch {
		case w == nil:
			return fault.Inputf("tensor %q has no weight beside it; %s", d.bias.name, remedy)
		case len(w.shape) != 2:
			return fault.Inputf("tensor %q has shape %v, so it is not the matrix of a dense layer; %s", w.name, w.shape, remedy)
		case d.bias != nil && !slices.Equal(d.bias.shape, w.shape[:1]):
			return fault.Inputf("tensor %q has shape %v, but %q has %d rows; weights must be [outputs, inputs], as torch.nn.Linear saves them",
				d.bias.name, d.bias.shape, w.name, w.shape[0])
		case l > 0 && w.shape[1] != chain[l-1].weight.shape[0]:
			before := chain[l-1].weight
			return fault.Inputf("tensor %q reads %d values, but %q, the layer before it by name, gives %d; number the layers in order, or export to .onnx",
				w.name, w.shape[1], before.name, before.shape[0])
		case l == 0 && w.shape[1] == 0, l == len(chain)-1 && w.shape[0] == 0:
			return fault.Inputf("tensor %q has shape %v; a network needs an input and an output", w.name, w.shape)
		case w.shape[0] > room || l == 0 && w.shape[1] > room:
			return fault.Inputf("tensor %q claims the shape %v but holds no numbers; save the file again", w.name, w.shape)
		}
		room -= w.shape[0]
	}
	return nil
}

func (d dense) layer() network.Layer {
	layer, columns := make(network.Layer, d.weight.shape[0]), int(d.weight.shape[1])
	var terms []linear.Term
	for i := range layer {
		terms = terms[:0]
		for j := range columns {
			if x := d.weight.format.At(d.weight.data, i*columns+j); x != 0 {
				terms = append(terms, linear.Term{Var: j, Coef: rat.FromFloat(x)})
			}
		}
		layer[i].Terms = slices.Clone(terms)
		if d.bias != nil {
			layer[i].Const = rat.FromFloat(d.bias.format.At(d.bias.data, i))
		}
	}
	return layer
}
