package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// dense returns a tensor of the file. Its elements stay in their bytes until they are asked for.
func (g *graph) dense(source *onnxpb.TensorProto) (*tensor, error) {
	e, err := elementOf(int64(source.GetDataType()))
	if err != nil {
		return nil, err
	}
	t := &tensor{shape: toInts(source.GetDims()), element: e}
	if t.size, err = sizeOf(t.shape); err != nil {
		return nil, err
	}
	data := source.RawData
	switch {
	case source.Segment != nil:
		return nil, errors.New("a tensor stored in segments is not supported; export the model again")
	case source.GetDataLocation() == onnxpb.TensorProto_EXTERNAL:
		if data, err = g.readExternal(source.ExternalData, e.bytes(t.size)); err != nil {
			return nil, err
		}
	case len(data) == 0:
		data = pack(source, e)
	}
	if len(data) != e.bytes(t.size) {
		return nil, fmt.Errorf("the shape %v needs %d numbers, but the file holds %d bytes of %s for them; "+
			"export or copy it again", t.shape, t.size, len(data), e.name)
	}
	t.at = func(i int) linear.Form { return e.at(data, i) }
	if !e.integer {
		t.scan(func(i int) float64 { return e.decode(data, i) })
	}
	return t, g.budget.work(t.size / 8) // a subgraph may decode its constants at every turn
}

// scan notes a stored number that is not finite, and the support of a large constant that is nearly all 0.
func (t *tensor) scan(number func(position int) float64) {
	const (
		large  = 1 << 16
		sparse = 32 // one number in so many
	)
	support := []int{}
	for i := range t.size {
		x := number(i)
		if !rat.Finite(x) {
			t.notFinite = errNotFinite(i, x)
			return
		}
		if x != 0 && len(support) <= t.size/sparse {
			support = append(support, i)
		}
	}
	if t.size >= large && len(support) <= t.size/sparse {
		t.support = support
	}
}

// pack returns the numbers in the typed fields of source as raw data.
func pack(source *onnxpb.TensorProto, e *element) (data []byte) {
	// Append cannot fail on slices of fixed-size numbers.
	switch e.name {
	case "float32":
		data, _ = binary.Append(nil, binary.LittleEndian, source.FloatData)
	case "float64":
		data, _ = binary.Append(nil, binary.LittleEndian, source.DoubleData)
	case "int64":
		data, _ = binary.Append(nil, binary.LittleEndian, source.Int64Data)
	case "uint32", "uint64":
		for _, x := range source.Uint64Data {
			data = binary.LittleEndian.AppendUint64(data, x)[:len(data)+e.bytes(1)]
		}
	default:
		for _, x := range source.Int32Data {
			data = binary.LittleEndian.AppendUint32(data, uint32(x))[:len(data)+e.bytes(1)]
		}
	}
	return data
}

// sparse returns a sparse tensor of the file, without spelling out its zeros.
func (g *graph) sparse(source *onnxpb.SparseTensorProto) (*tensor, error) {
	values, err := g.dense(source.GetValues())
	if err != nil {
		return nil, err
	}
	if values.notFinite != nil {
		return nil, values.notFinite
	}
	t := &tensor{shape: toInts(source.Dims), element: values.element, support: []int{}}
	if t.size, err = sizeOf(t.shape); err != nil {
		return nil, err
	}
	if values.size > 0 {
		if t.support, err = g.sparsePositions(source.Indices, values.size, t.shape); err != nil {
			return nil, err
		}
	}
	t.at = func(i int) linear.Form {
		if k, ok := slices.BinarySearch(t.support, i); ok {
			return values.at(k)
		}
		return linear.Form{}
	}
	return t, nil
}

// sparsePositions reads count indices, each either a position or one coordinate per axis.
func (g *graph) sparsePositions(source *onnxpb.TensorProto, count int, shape []int) ([]int, error) {
	t, err := g.dense(source)
	if err != nil {
		return nil, err
	}
	if len(t.shape) == 1 {
		shape = []int{product(shape)}
	}
	if !t.element.integer || t.size != count*len(shape) {
		return nil, fmt.Errorf("%d sparse values come with %s indices of shape %v; export the model again",
			count, t.element.name, t.shape)
	}
	indices, err := g.integersOf(t)
	if err != nil {
		return nil, err
	}
	positions := make([]int, count)
	for k := range positions {
		for axis, dim := range shape {
			index := indices[k*len(shape)+axis]
			if index < 0 || index >= dim {
				return nil, fmt.Errorf("sparse index %d lies outside the tensor; export the model again", k+1)
			}
			positions[k] = positions[k]*dim + index
		}
		if k > 0 && positions[k] <= positions[k-1] {
			return nil, fmt.Errorf("sparse index %d does not ascend; export the model again", k+1)
		}
	}
	return positions, nil
}

func (g *graph) fromFloats(values []float32, dims ...int64) (*tensor, error) {
	return g.dense(&onnxpb.TensorProto{DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: dims, FloatData: values})
}

func (g *graph) fromIntegers(values []int64, dims ...int64) (*tensor, error) {
	return g.dense(&onnxpb.TensorProto{DataType: new(int32(onnxpb.TensorProto_INT64)), Dims: dims, Int64Data: values})
}

func constant(n *node) (*tensor, error) {
	if len(n.source.Attribute) != 1 {
		return nil, fmt.Errorf("there are %d attributes instead of one value; export the model again",
			len(n.source.Attribute))
	}
	if a := n.take("value", onnxpb.AttributeProto_TENSOR); a != nil {
		return n.dense(a.T)
	}
	if a := n.take("sparse_value", onnxpb.AttributeProto_SPARSE_TENSOR); a != nil {
		return n.sparse(a.SparseTensor)
	}
	if a := n.take("value_float", onnxpb.AttributeProto_FLOAT); a != nil {
		return n.fromFloats([]float32{a.GetF()})
	}
	if a := n.take("value_floats", onnxpb.AttributeProto_FLOATS); a != nil {
		return n.fromFloats(a.Floats, int64(len(a.Floats)))
	}
	if a := n.take("value_int", onnxpb.AttributeProto_INT); a != nil {
		return n.fromIntegers([]int64{a.GetI()})
	}
	if a := n.take("value_ints", onnxpb.AttributeProto_INTS); a != nil {
		return n.fromIntegers(a.Ints, int64(len(a.Ints)))
	}
	return nil, fmt.Errorf("the attribute %q is not supported; a constant must hold numbers",
		n.source.Attribute[0].GetName())
}

func identity(n *node) (*tensor, error) { return n.args[0], nil }

var errTraining = errors.New("the node is in training mode; export the model for inference, as after model.eval()")

// inTrainingMode reads the attribute with which opsets before 7 choose the mode.
func (n *node) inTrainingMode() bool { return n.opset < 7 && !n.flag("is_test") }

func dropout(n *node) (*tensor, error) {
	n.float("ratio", 0) // these two concern only training
	n.integer("seed", 0)
	mode := n.args[2]
	if n.inTrainingMode() || mode != nil && (mode.size != 1 || !mode.at(0).IsZero()) {
		return nil, errTraining
	}
	return n.args[0], nil
}
