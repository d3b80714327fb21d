package onnx

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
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

// storedTensor returns a tensor of one of the ONNX project's test cases.
func storedTensor(t *testing.T, dir, kind string, i int) (*onnxpb.TensorProto, *tensor, error) {
	source := new(onnxpb.TensorProto)
	load(t, filepath.Join(dir, "test_data_set_0", fmt.Sprintf("%s_%d.pb", kind, i)), source)
	values, err := newGraph(t.Context(), 1<<20, nil).dense(source)
	return source, values, err
}

// conform runs one of the ONNX project's test cases. Its first input stays a variable if it can and if
// that is asked for, and the others are bound as constants. A refusal is returned.
func conform(t *testing.T, dir string, variable bool) error {
	file, g := new(onnxpb.ModelProto), newGraph(t.Context(), 1<<20, nil)
	load(t, filepath.Join(dir, "model.onnx"), file)
	for _, value := range slices.Concat(file.Graph.Input, file.Graph.Output) {
		if value.Type.GetTensorType() == nil {
			return fmt.Errorf("%s is not a tensor", value.GetName())
		}
	}
	inputs := slices.DeleteFunc(slices.Clone(file.Graph.Input), func(input *onnxpb.ValueInfoProto) bool {
		return slices.ContainsFunc(file.Graph.Initializer, func(w *onnxpb.TensorProto) bool {
			return w.GetName() == input.GetName()
		})
	})
	var x []rat.Rat
	for i, input := range inputs {
		source, values, err := storedTensor(t, dir, "input", i)
		if err != nil {
			return err
		}
		if i > 0 || !variable || values.size == 0 || values.notFinite != nil {
			sketch{file}.with(input.GetName(), source)
			continue
		}
		for k := range values.size {
			x = append(x, values.at(k).Const)
		}
		input.Type = newSketch(1, source.Dims...).Graph.Input[0].Type
		input.Type.GetTensorType().ElemType = source.DataType
	}
	outputs, err := g.run(file)
	if err != nil {
		return err
	}
	variables := valuesAt(g.circuit, x)
	for i, output := range outputs {
		source, values, err := storedTensor(t, dir, "output", i)
		if err != nil {
			return err
		}
		if values.notFinite != nil && g.circuit.Smooth() { // a root of a negative number, which compile refuses
			return values.notFinite
		}
		if !slices.Equal(output.shape, toInts(source.Dims)) {
			t.Fatalf("output %d has shape %v, want %v", i+1, output.shape, source.Dims)
		}
		got, want := make([]rat.Rat, output.size), make([]float64, output.size)
		for k := range got {
			got[k], want[k] = output.at(k).Eval(variables), toFloat(values.at(k))
		}
		// The stored values took a few roundings in float32, or in a coarser type of the result.
		tolerance := 4e-6
		if e := values.element; !e.integer {
			tolerance = max(tolerance, math.Ldexp(2, -e.precision))
		}
		weightstest.Close(t, got, want, tolerance)
	}
	return nil
}

// valuesAt returns every variable of a circuit: exactly, or for a smooth one in the middle of its enclosure.
func valuesAt(c *circuit.Circuit, x []rat.Rat) (values []rat.Rat) {
	if !c.Smooth() {
		return circuitops.Values(c, x)
	}
	inputs := make([]enclose.Jet, len(x))
	for k := range x {
		inputs[k].Value = enclose.Of(x[k])
	}
	for _, v := range enclose.NewCircuit(c).Variables(inputs...) {
		if !rat.Finite(v.Value.Middle()) {
			v.Value = enclose.Point(math.MaxFloat64) // so that any comparison with it fails
		}
		values = append(values, rat.FromFloat(v.Value.Middle()))
	}
	return values
}

func TestConformance(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(testfiles.Path(t, "corpus/onnx-conformance"), "test_*"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, dir := range cases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if err := conform(t, dir, true); err != nil {
				t.Error(err)
			}
		})
	}
}
