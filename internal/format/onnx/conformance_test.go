package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func load(t *testing.T, path string, message proto.Message) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = proto.Unmarshal(data, message)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// conform runs one of the ONNX project's test cases. Its first input stays a
// variable, and the others are bound as constants. A refusal is returned.
func conform(t *testing.T, dir string) error {
	file, g := new(onnxpb.ModelProto), newGraph(t.Context(), 1<<20, nil)
	load(t, filepath.Join(dir, "model.onnx"), file)
	sample := func(kind string, i int) (*onnxpb.TensorProto, []rat.Rat, error) {
		source := new(onnxpb.TensorProto)
		load(t, filepath.Join(dir, "test_data_set_0", fmt.Sprintf("%s_%d.pb", kind, i)), source)
		values, err := g.dense(source)
		if err != nil {
			return nil, nil, err
		}
		if values.notFinite != nil {
			return nil, nil, values.notFinite
		}
		list := make([]rat.Rat, values.size)
		for k := range list {
			list[k] = values.at(k).Const
		}
		return source, list, nil
	}
	inputs := slices.DeleteFunc(slices.Clone(file.Graph.Input), func(input *onnxpb.ValueInfoProto) bool {
		return slices.ContainsFunc(file.Graph.Initializer, func(w *onnxpb.TensorProto) bool { return w.GetName() == input.GetName() })
	})
	var x []rat.Rat
	for i, input := range inputs {
		if input.Type.GetTensorType() == nil {
			return fmt.Errorf("input %d is not a tensor", i+1)
		}
		source, values, err := sample("input", i)
		if err != nil {
			return err
		}
		if i == 0 && len(values) > 0 {
			x = values
		} else {
			sketch{file}.with(input.GetName(), source)
		}
	}
	outputs, err := g.run(file)
	if err != nil {
		return err
	}
	variables := g.circuit.Values(x)
	for i, output := range outputs {
		source, values, err := sample("output", i)
		if err != nil {
			return err
		}
		if !slices.Equal(output.shape, toInts(source.Dims)) {
			t.Fatalf("output %d has shape %v, want %v", i+1, output.shape, source.Dims)
		}
		got, want := make([]rat.Rat, output.size), make([]float64, output.size)
		for k := range got {
			got[k], want[k] = output.at(k).Eval(variables), values[k].Float64()
		}
		tolerance := 2e-6
		if len(g.warnings) > 0 && file.Graph.Node[0].GetOpType() == "Cast" { // a cast that rounds
			tolerance = 4e-3
		}
		weightstest.Close(t, got, want, tolerance)
	}
	return nil
}

func TestConformance(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(testfiles.Path(t, "corpus/onnx-conformance"), "test_*"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, dir := range cases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if err := conform(t, dir); err != nil {
				t.Error(err)
			}
		})
	}
}
