//go:build outside

package onnx

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// runtimeScript prints, per file, six random points and onnxruntime's values there. Half
// are in quarters, to meet ties. It first mends the two public files that break the specification.
const runtimeScript = `
import json, sys, numpy as np, onnx, onnxruntime
random, results = np.random.default_rng(1), []
for path in sys.argv[1:]:
    model = onnx.load(path)
    if model.producer_name == "hinge":
        onnx.checker.check_model(model, full_check=True)
    if path.endswith("small_1d_flux.onnx"):
        for value in [*model.graph.input, *model.graph.output]:
            value.type.tensor_type.elem_type = onnx.TensorProto.DOUBLE
    if path.endswith("acc_3x20_matlab.onnx"):
        model.opset_import[0].version = 7
        for node in model.graph.node:
            for a in [a for a in node.attribute if a.name == "broadcast"]:
                node.attribute.remove(a)
        for value in [*model.graph.input, *model.graph.output]:
            del value.type.tensor_type.shape.dim[:-2]
        for tensor in model.graph.initializer:
            del tensor.dims[:-2]
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session, samples = onnxruntime.InferenceSession(model.SerializeToString(), options), []
    for step in [2**-30, 1 / 4] * 3:
        feed = {v.name: (np.round(random.uniform(-1, 1, [d if isinstance(d, int) else 1 for d in v.shape]) / step) * step)
                .astype("float64" if "double" in v.type else "float32") for v in session.get_inputs()}
        flat = lambda arrays: np.concatenate([a.ravel() for a in arrays]).tolist()
        samples.append({"X": flat(feed.values()), "Y": flat(session.run(None, feed))})
    results.append(samples)
print(json.dumps(results))
`

// sample is a point and the values there.
type sample struct{ X, Y []float64 }

func inRuntime(t *testing.T, paths ...string) (results [][]sample) {
	err := json.Unmarshal(weightstest.Python(t, "", runtimeScript, paths...), &results)
	if err != nil || len(results) != len(paths) {
		t.Fatalf("%d results: %v", len(results), err)
	}
	return results
}

func agreeWithRuntime(t *testing.T, paths []string) {
	for i, samples := range inRuntime(t, paths...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) {
			m := open(t, paths[i])
			for _, s := range samples {
				weightstest.Close(t, circuitops.Eval(m.Circuit, weightstest.Point(s.X...)), s.Y, 2e-5)
			}
		})
	}
}

func TestPublicFilesAgreeWithRuntime(t *testing.T) { agreeWithRuntime(t, publicFiles(t)) }

func TestWrittenFilesPassTheCheckerAndRun(t *testing.T) {
	forEachWritten(t, func(t *testing.T, n *network.Network, d network.Dtype, path string) {
		tolerance := map[network.Dtype]float64{network.Float32: 1e-5, network.Float64: 1e-13}[d]
		for _, s := range inRuntime(t, path)[0] {
			weightstest.Close(t, n.Eval(weightstest.Point(s.X...)), s.Y, tolerance)
		}
	})
}

// generated runs a script of testdata that saves at least so many models, and returns their paths.
func generated(t *testing.T, name string, least int) []string {
	script, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	weightstest.Python(t, dir, string(script))
	paths, err := filepath.Glob(filepath.Join(dir, "*.onnx"))
	if err != nil || len(paths) < least {
		t.Fatalf("%d models: %v", len(paths), err)
	}
	return paths
}

func TestExportsAgreeWithRuntime(t *testing.T) {
	shared, err := filepath.Glob(filepath.Join(testfiles.Path(t, "cases/exports"), "*.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	paths := append(generated(t, "exports.py", 90), shared...)
	agreeWithRuntime(t, paths)
	for _, path := range paths {
		if open(t, path).Circuit.Conditional() {
			t.Errorf("%s keeps a conditional", filepath.Base(path))
		}
	}
}

func TestSmoothLayersAgreeWithRuntime(t *testing.T) {
	paths := generated(t, "smooth.py", 12)
	for i, samples := range inRuntime(t, paths...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) {
			c := open(t, paths[i]).Circuit
			for _, s := range samples {
				weightstest.Close(t, linearops.EvalAll(c.Outputs, valuesAt(c, weightstest.Point(s.X...))), s.Y, 2e-5)
			}
		})
	}
}

func TestRandomGraphsAgreeWithRuntime(t *testing.T) {
	agreeWithRuntime(t, generated(t, "random_graphs.py", 1800))
}

// TestAllOfTheProjectsCases runs every case in the onnx package that has only our operators, on constants
// and on a variable. Each passes, or is refused for a cause that the manual lists.
func TestAllOfTheProjectsCases(t *testing.T) {
	root := strings.TrimSpace(string(weightstest.Python(t, "", "import onnx; print(onnx.__path__[0])")))
	models, err := filepath.Glob(filepath.Join(root, "backend", "test", "data", "*", "*", "model.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	const always = "element type|training mode|only the first result|must be finite|is not a tensor|expands past|" +
		"activation is Relu|overflows|to steps"
	causes := map[bool]*regexp.Regexp{
		false: regexp.MustCompile(always),
		true:  regexp.MustCompile(always + "|not continuous|piecewise.linear|not depend on the inputs"),
	}
	// The two of Resize expect a fractional length_resized, where the specification and onnxruntime have the whole one.
	// The pool's values are given to only four digits.
	disputed := regexp.MustCompile("resize_downsample_scales_(linear|cubic)_align_corners|" +
		"averagepool_2d_ceil_last_window")
	passed := map[bool]int{}
	for _, path := range models {
		file, dir := new(onnxpb.ModelProto), filepath.Dir(path)
		load(t, path, file)
		foreign := slices.ContainsFunc(file.Graph.Node, func(n *onnxpb.NodeProto) bool {
			return operators[operatorName(n)].run == nil
		})
		data, err := os.Stat(filepath.Join(dir, "test_data_set_0", "output_0.pb"))
		if foreign || err != nil || data.Size() > 1<<20 || disputed.MatchString(dir) {
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			for variable, listed := range causes {
				err := conform(t, dir, variable)
				if err == nil {
					passed[variable]++
				} else if !listed.MatchString(err.Error()) {
					t.Error(err)
				}
			}
		})
	}
	t.Logf("%d cases pass on constants, and %d on a variable", passed[false], passed[true])
	if passed[false] < 1200 || passed[true] < 700 {
		t.Error("too few")
	}
}
