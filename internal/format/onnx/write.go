package onnx

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/network"
)

const (
	writtenOpset = 13
	writtenIR    = 7 // the version of the container that came with that opset

	// A layer is stored sparsely if its zeros would take the weights of the file
	// past denseFileBytes, unless they take less than denseLayerBytes.
	denseFileBytes  = 256 << 20
	denseLayerBytes = 1 << 20
	indexBytes      = 8

	notPlain = "so it is not a plain chain of Gemm and Relu, which some optimisers and verifiers require"
)

// writer builds the graph of a network.
type writer struct {
	graph *onnxpb.GraphProto
	dtype network.Dtype
	bytes int // of the weights so far
	notes []string
}

// Options says how a network is laid out, and what the file holds beside it.
type Options struct {
	Hint   string              // how the network was compiled
	Domain polytope.Polyhedron // what it was compiled for
	Sparse bool                // leave out the zeros of layers that are mostly zeros
}

// Write writes n as a chain of Gemm and Relu from "input" [batch, n] to "output"
// [batch, m], with its names, hint and domain as metadata. The notes tell the user of each
// departure from that form: a skip connection, or a layer that is stored sparsely.
// They also warn of float64. The sparse layout is a departure that was asked for, and gets no note.
func Write(w io.Writer, n *network.Stored, o Options) (notes []string, err error) {
	b := &writer{graph: &onnxpb.GraphProto{Name: new("network")}, dtype: n.Dtype}
	last := len(n.Layers) - 1
	b.graph.Input = b.declare("input", n.Layers[0].Columns)
	b.graph.Output = b.declare("output", len(n.Layers[last].Bias))
	if o.Sparse && slices.ContainsFunc(matricesOf(n), mostlyZero) {
		b.sparseChain(n)
	} else {
		b.denseChain(n)
	}
	if n.Dtype == network.Float64 {
		b.notes = append(b.notes, "nnenum and Marabou cannot load float64 ONNX; write float32 or .nnet for them")
	}
	b.graph.Node[len(b.graph.Node)-1].Output[0] = "output"

	file := &onnxpb.ModelProto{
		IrVersion: new(int64(writtenIR)), ProducerName: new("hinge"), Graph: b.graph,
		OpsetImport: []*onnxpb.OperatorSetIdProto{{Domain: new(""), Version: new(int64(writtenOpset))}},
	}
	metadata := weights.Metadata(n.Exact, o.Domain)
	if o.Hint != "" {
		metadata[hintKey] = o.Hint
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		file.MetadataProps = append(file.MetadataProps, &onnxpb.StringStringEntryProto{
			Key: new(key), Value: new(metadata[key]),
		})
	}
	if proto.Size(file) >= fault.MaxFileBytes {
		return nil, fault.TooLargef("the network takes more than the 2 GiB that an ONNX file can hold; write .json, " +
			"or ask for a smaller network")
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(file)
	if err != nil {
		return nil, fault.Internalf("encoding ONNX: %w", err)
	}
	_, err = w.Write(data)
	return b.notes, err
}

// denseChain adds the nodes from "input" to the result of n.
func (b *writer) denseChain(n *network.Stored) {
	value := "input"
	for l, m := range n.Layers {
		value = b.gemm(fmt.Sprintf("layer%d", l+1), value, m)
		if l < len(n.Layers)-1 {
			value = b.node("Relu", fmt.Sprintf("relu%d", l+1), []string{value})
		}
	}
	if n.Skip != nil {
		b.node("Add", "sum", []string{value, b.gemm("skip", "input", n.Skip)})
		b.notes = append(b.notes, "the ONNX file has a skip connection, "+notPlain)
	}
}

func (b *writer) dataType() *int32 {
	if b.dtype == network.Float32 {
		return new(int32(onnxpb.TensorProto_FLOAT))
	}
	return new(int32(onnxpb.TensorProto_DOUBLE))
}

// declare returns the one input or output of the graph.
func (b *writer) declare(name string, width int) []*onnxpb.ValueInfoProto {
	shape := &onnxpb.TensorShapeProto{Dim: []*onnxpb.TensorShapeProto_Dimension{
		{Value: &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: "batch"}},
		{Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: int64(width)}},
	}}
	declared := &onnxpb.TypeProto_TensorType{TensorType: &onnxpb.TypeProto_Tensor{ElemType: b.dataType(), Shape: shape}}
	return []*onnxpb.ValueInfoProto{{Name: &name, Type: &onnxpb.TypeProto{Value: declared}}}
}

// node adds a node and returns its name, which is also that of its result.
func (b *writer) node(op, name string, inputs []string, attributes ...*onnxpb.AttributeProto) string {
	b.graph.Node = append(b.graph.Node, &onnxpb.NodeProto{
		OpType: &op, Name: &name, Input: inputs, Output: []string{name}, Attribute: attributes,
	})
	return name
}

func (b *writer) tensor(name string, data []byte, dims ...int64) *onnxpb.TensorProto {
	b.bytes += len(data)
	return &onnxpb.TensorProto{Name: &name, DataType: b.dataType(), Dims: dims, RawData: data}
}

// initializer adds a constant and returns its name.
func (b *writer) initializer(t *onnxpb.TensorProto) string {
	b.graph.Initializer = append(b.graph.Initializer, t)
	return t.GetName()
}

func integerAttribute(name string, value int64) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INT.Enum(), I: &value}
}

// gemm adds the layer m after the value input.
func (b *writer) gemm(name, input string, m *network.Matrix) string {
	weight, bias, rows := name+".weight", name+".bias", int64(len(m.Bias))
	size := weights.FormatOf(b.dtype).Size()
	dense, sparse := len(m.Bias)*m.Columns*size, len(m.Weight)*(size+indexBytes)
	if b.bytes+dense > denseFileBytes && dense > sparse+denseLayerBytes {
		b.node("Constant", weight, nil, &onnxpb.AttributeProto{
			Name: new("sparse_value"), Type: onnxpb.AttributeProto_SPARSE_TENSOR.Enum(),
			SparseTensor: b.sparse(weight, m),
		})
		b.notes = append(b.notes, fmt.Sprintf("the ONNX file holds %s (%d x %d) as a sparse Constant, %s; "+
			"a runtime may expand it to %d MiB, which --layout sparse avoids",
			weight, rows, m.Columns, notPlain, dense>>20))
	} else {
		b.initializer(b.tensor(weight, weights.DenseBytes(m, b.dtype), rows, int64(m.Columns)))
	}
	b.floats(bias, m.Bias, rows)
	return b.node("Gemm", name, []string{input, weight, bias},
		&onnxpb.AttributeProto{Name: new("alpha"), Type: onnxpb.AttributeProto_FLOAT.Enum(), F: new(float32(1))},
		&onnxpb.AttributeProto{Name: new("beta"), Type: onnxpb.AttributeProto_FLOAT.Enum(), F: new(float32(1))},
		integerAttribute("transB", 1))
}

func (b *writer) sparse(name string, m *network.Matrix) *onnxpb.SparseTensorProto {
	positions := make([]byte, 0, indexBytes*len(m.Weight))
	for i := range m.Bias {
		for _, column := range m.Column[m.Start[i]:m.Start[i+1]] {
			positions = binary.LittleEndian.AppendUint64(positions, uint64(i*m.Columns+int(column)))
		}
	}
	count := int64(len(m.Weight))
	indices := b.tensor(name+".indices", positions, count)
	indices.DataType = new(int32(onnxpb.TensorProto_INT64))
	return &onnxpb.SparseTensorProto{
		Values: b.tensor(name+".values", weights.Bytes(m.Weight, b.dtype), count), Indices: indices,
		Dims: []int64{int64(len(m.Bias)), int64(m.Columns)},
	}
}
