package onnx

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// sketch builds a small model from the input "x" to the output "y".
type sketch struct{ *onnxpb.ModelProto }

func newSketch(opset int64, shape ...int64) sketch {
	graph := &onnxpb.GraphProto{Input: new(writer).declare("x", 1), Output: new(writer).declare("y", 1)}
	declared := graph.Input[0].Type.GetTensorType().Shape
	declared.Dim = nil
	for _, dim := range shape {
		declared.Dim = append(declared.Dim, &onnxpb.TensorShapeProto_Dimension{
			Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: dim},
		})
	}
	return sketch{&onnxpb.ModelProto{Graph: graph, OpsetImport: []*onnxpb.OperatorSetIdProto{{Version: &opset}}}}
}

// node adds a node written as "y,z = Op a,b".
func (s sketch) node(text string, attributes ...*onnxpb.AttributeProto) sketch {
	fields := append(strings.Fields(text), "")
	n := &onnxpb.NodeProto{Output: strings.Split(fields[0], ","), OpType: &fields[2], Attribute: attributes}
	if dot := strings.LastIndex(fields[2], "."); dot >= 0 {
		n.Domain, n.OpType = new(fields[2][:dot]), new(fields[2][dot+1:])
	}
	if fields[3] != "" {
		n.Input = strings.Split(fields[3], ",")
	}
	s.Graph.Node = append(s.Graph.Node, n)
	return s
}

func (s sketch) with(name string, t *onnxpb.TensorProto) sketch {
	t.Name = &name
	s.Graph.Initializer = append(s.Graph.Initializer, t)
	return s
}

func (s sketch) floats(name string, shape []int64, values ...float32) sketch {
	return s.with(name, &onnxpb.TensorProto{
		DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: shape, FloatData: values,
	})
}

func (s sketch) doubles(name string, values ...float64) sketch {
	return s.with(name, &onnxpb.TensorProto{
		DataType: new(int32(onnxpb.TensorProto_DOUBLE)), Dims: dims(int64(len(values))), DoubleData: values,
	})
}

func (s sketch) ints(name string, values ...int64) sketch {
	return s.with(name, integers(values...))
}

func integers(values ...int64) *onnxpb.TensorProto {
	return &onnxpb.TensorProto{
		DataType: new(int32(onnxpb.TensorProto_INT64)), Dims: dims(int64(len(values))), Int64Data: values,
	}
}

// sparse adds a sparse initializer whose stored values are all 2.
func (s sketch) sparse(name string, shape []int64, indices *onnxpb.TensorProto) sketch {
	values := &onnxpb.TensorProto{Name: &name, DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: indices.Dims[:1]}
	for range indices.Dims[0] {
		values.FloatData = append(values.FloatData, 2)
	}
	s.Graph.SparseInitializer = append(s.Graph.SparseInitializer, &onnxpb.SparseTensorProto{
		Values: values, Indices: indices, Dims: shape,
	})
	return s
}

func (s sketch) bytes(t testing.TB) []byte {
	data, err := proto.Marshal(s.ModelProto)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func dims(shape ...int64) []int64 { return shape }

func intAttr(name string, value int64) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INT.Enum(), I: &value}
}

func intsAttr(name string, values ...int64) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INTS.Enum(), Ints: values}
}

func floatAttr(name string, value float32) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_FLOAT.Enum(), F: &value}
}

func floatsAttr(name string, values ...float32) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_FLOATS.Enum(), Floats: values}
}

func textAttr(name, value string) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_STRING.Enum(), S: []byte(value)}
}

func castTo(t onnxpb.TensorProto_DataType) *onnxpb.AttributeProto { return intAttr("to", int64(t)) }
