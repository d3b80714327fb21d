package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func open(t testing.TB, path string) *Model {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := Read(t.Context(), data, os.DirFS(filepath.Dir(path)))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return m
}

// publicFiles returns the paths of the public models that load.
func publicFiles(t *testing.T) (paths []string) {
	for _, dir := range []string{"corpus/networks", "cases/networks"} {
		found, err := filepath.Glob(filepath.Join(testfiles.Path(t, dir), "*.onnx"))
		if err != nil || len(found) == 0 {
			t.Fatalf("no models in %s: %v", dir, err)
		}
		for _, path := range found {
			if !strings.HasPrefix(filepath.Base(path), "refuse_") {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func TestPublicFilesLoad(t *testing.T) {
	shapes := map[string]string{
		"acc_3x20_matlab": "5 [20 20 20] 1", "small_1d_flux": "1 [2 2 1] 1", "batchnorm_pytorch": "2 [] 1",
		"pytorch_external": "15 [150 150] 3", "sklearn_scaler": "2 [8 8] 1", "identity_pair": "2 [4] 1",
		"two_branches": "12 branches 24", "two_inputs_pytorch": "8 branches 4",
	}
	for _, path := range publicFiles(t) {
		m, name, layers := open(t, path), strings.TrimSuffix(filepath.Base(path), ".onnx"), "branches"
		if m.Network != nil {
			layers = fmt.Sprint(m.Network.Widths())
		}
		got := fmt.Sprint(len(m.Inputs), " ", layers, " ", len(m.Outputs))
		if want, listed := shapes[name]; listed && got != want || !listed && m.Network == nil {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
		if (len(m.Warnings) > 0) != (name == "batchnorm_pytorch") {
			t.Errorf("%s has the warnings %q", name, m.Warnings)
		}
	}
	m := open(t, testfiles.Path(t, "corpus/networks/refuse_sigmoid.onnx"))
	if !m.Circuit.Smooth() || !strings.HasPrefix(m.SmoothPart, "node 3 (Sigmoid ") {
		t.Errorf("the smooth part is %q", m.SmoothPart)
	}
}

func TestSpellingsOfOneNetworkKeepItsWeights(t *testing.T) {
	read := func(name string) *network.Network { return open(t, testfiles.Path(t, name+".onnx")).Network }
	weightstest.Same(t, read("cases/networks/conv_2-8-8-1"), read("cases/networks/random_2-8-8-1"))
	source, err := nnet.Read(string(testfiles.Read(t, "corpus/networks/acasxu_1_1.nnet")))
	if err != nil {
		t.Fatal(err)
	}
	rounded := open(t, written(t, source.Network, network.Float32, 0)).Network
	weightstest.Same(t, read("corpus/networks/acasxu_1_1_matlab"), rounded)
	weightstest.Same(t, read("corpus/networks/acasxu_1_1_pytorch"), rounded)
}

func TestTwinIsConstant(t *testing.T) {
	twin := open(t, testfiles.Path(t, "corpus/networks/twin_5in_float64.onnx"))
	weightstest.Close(t, circuitops.Eval(twin.Circuit, weightstest.Point(1, -2, 0.5, 3, -1)), []float64{1}, 1e-6)
}

func TestExternalData(t *testing.T) {
	dir := fstest.MapFS{"sub/w.bin": {Data: weights.Bytes([]float64{9, 3, 4}, network.Float32)}}
	read := func(pairs ...string) (*Model, error) {
		w := &onnxpb.TensorProto{
			DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: dims(2),
			DataLocation: onnxpb.TensorProto_EXTERNAL.Enum(),
		}
		for i := 0; i < len(pairs); i += 2 {
			w.ExternalData = append(w.ExternalData, &onnxpb.StringStringEntryProto{Key: &pairs[i], Value: &pairs[i+1]})
		}
		return Read(t.Context(), newSketch(13, 1).with("w", w).node("y = Mul x,w").bytes(t), dir)
	}
	m, err := read("location", "./sub/w.bin", "offset", "4")
	if err != nil {
		t.Fatal(err)
	}
	weightstest.Close(t, circuitops.Eval(m.Circuit, weightstest.Point(2)), []float64{6, 8}, 0)
	for _, location := range []string{"../w.bin", "/sub/w.bin", "sub/../sub/w.bin", `sub\w.bin`, "C:w.bin", ""} {
		_, err := read("location", location)
		weightstest.Refused(t, err, fault.Input, "not a plain path")
	}
	for part, pairs := range map[string][]string{
		"keep that file beside the model": {"location", "missing.bin"},
		"not a regular file":              {"location", "sub"},
		"has only 12":                     {"location", "sub/w.bin", "offset", "8"},
		"its shape needs 8 bytes":         {"location", "sub/w.bin", "length", "99999999999"},
		`key "zip"`:                       {"location", "sub/w.bin", "zip", "1"},
	} {
		_, err := read(pairs...)
		weightstest.Refused(t, err, fault.Input, part)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"corpus/networks/acasxu_1_1_matlab", "cases/networks/random_2-128-128-128-128-1",
		"corpus/networks/wind_controller_linear"} {
		path := testfiles.Path(b, name+".onnx")
		b.Run(filepath.Base(name), func(b *testing.B) {
			for b.Loop() {
				open(b, path)
			}
		})
	}
}
