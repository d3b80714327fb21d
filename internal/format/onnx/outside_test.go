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

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// runtimeScript prints, per file, three random points and onnxruntime's values
// there. It first mends the two public files that break the specification.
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
    session, samples = onnxruntime.InferenceSession(model.SerializeToString()), []
    for _ in range(3):
        feed = {v.name: random.uniform(-1, 1, [d if isinstance(d, int) else 1 for d in v.shape])
                .astype("float64" if "double" in v.type else "float32") for v in session.get_inputs()}
        flat = lambda arrays: np.concatenate([a.ravel() for a in arrays]).tolist()
        samples.append({"X": flat(feed.values()), "Y": flat(session.run(None, feed))})
    results.append(samples)
print(json.dumps(results))
`

// sample is a point and the values there.
type sample struct{ X, Y []float64 }

func inRuntime(t *testing.T, paths ...string) (results [][]sample) {
	if err := json.Unmarshal(weightstest.Python(t, "", runtimeScript, paths...), &results); err != nil || len(results) != len(paths) {
		t.Fatalf("%d results: %v", len(results), err)
	}
	return results
}

func agreeWithRuntime(t *testing.T, paths []string) {
	for i, samples := range inRuntime(t, paths...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) {
			m := open(t, paths[i])
			for _, s := range samples {
				weightstest.Close(t, m.Circuit.Eval(weightstest.Point(s.X...)), s.Y, 2e-5)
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

// windowScript saves convolutions and poolings with random attributes.
const windowScript = `
import numpy as np, onnx
from onnx import helper, numpy_helper
random = np.random.default_rng(2)
for i in range(200):
    rank, groups = 1 + i // 2 % 3, int(random.integers(1, 3))
    draw = lambda low, high: random.integers(low, high + 1, rank).tolist()
    kernel, weights = draw(2, 3), []
    attributes = {"kernel_shape": kernel, "strides": draw(1, 2)}
    if i % 5 < 3:
        attributes.update(pads=draw(0, 1) + draw(0, 1), dilations=draw(1, 2))
    else:
        attributes["auto_pad"] = str(random.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]))
    if i % 2:
        attributes["group"] = groups
        weights = [numpy_helper.from_array(random.normal(size=shape).astype("float32"), name)
                   for name, shape in [("w", [2 * groups, 2, *kernel]), ("b", [2 * groups])]]
    elif "pads" in attributes:
        attributes["ceil_mode"] = int(random.integers(2))
    node = helper.make_node("Conv" if i % 2 else "MaxPool", ["x"] + [w.name for w in weights], ["y"], **attributes)
    x, y = (helper.make_tensor_value_info(name, 1, shape) for name, shape in [("x", [2, 2 * groups, *draw(5, 6)]), ("y", None)])
    graph = helper.make_graph([node], "g", [x], [y], weights)
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 22)]), f"{i}.onnx")
`

func TestWindowsAgreeWithRuntime(t *testing.T) {
	dir := t.TempDir()
	weightstest.Python(t, dir, windowScript)
	paths, err := filepath.Glob(filepath.Join(dir, "*.onnx"))
	if err != nil || len(paths) != 200 {
		t.Fatalf("%d models: %v", len(paths), err)
	}
	agreeWithRuntime(t, paths)
}

// TestAllOfTheProjectsCases runs every case in the onnx package that has only
// our operators. Each passes, or is refused for a cause that the manual lists.
func TestAllOfTheProjectsCases(t *testing.T) {
	root := strings.TrimSpace(string(weightstest.Python(t, "", "import onnx; print(onnx.__path__[0])")))
	models, err := filepath.Glob(filepath.Join(root, "backend", "test", "data", "*", "*", "model.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	listed := regexp.MustCompile("element type|training mode|only the first result|must be finite|is not a tensor|not continuous|not piecewise linear|expands past|indices: these")
	passed := 0
	for _, path := range models {
		file := new(onnxpb.ModelProto)
		load(t, path, file)
		foreign := slices.ContainsFunc(file.Graph.Node, func(n *onnxpb.NodeProto) bool { return operators()[operatorName(n)].run == nil })
		if data, err := os.Stat(filepath.Join(filepath.Dir(path), "test_data_set_0", "output_0.pb")); foreign || err != nil || data.Size() > 1<<20 {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			if err := conform(t, filepath.Dir(path)); err == nil {
				passed++
			} else if t.Log(err); !listed.MatchString(err.Error()) {
				t.Fail()
			}
		})
	}
	if t.Logf("%d cases pass", passed); passed < 250 {
		t.Error("too few")
	}
}
