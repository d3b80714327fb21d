//go:build outside

package hinge_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// timeModels prints, for each model, the least CPU seconds that one thread takes for a point in a batch.
const timeModels = `
import sys, time, numpy, onnxruntime
batch, options = int(sys.argv[1]), onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for path in sys.argv[2:]:
    session, seconds = onnxruntime.InferenceSession(path, options), []
    points = numpy.random.default_rng(1).random((batch, session.get_inputs()[0].shape[1]), "float32")
    for _ in range(5 + 100 // batch):
        start = time.process_time()
        session.run(None, {"input": points})
        seconds.append(time.process_time() - start)
    print(min(seconds) / batch)
`

// BenchmarkPeerSparseLayout runs the battery map in onnxruntime, in both layouts.
func BenchmarkPeerSparseLayout(b *testing.B) {
	battery := public("corpus/grids/battery_r0_3d_long.csv", "x=1", "x=2", "x=3", "y=4").open(b)
	n, dir := networkOf(b, battery, hinge.CompileOptions{}), b.TempDir()
	densePath, sparsePath := filepath.Join(dir, "dense.onnx"), filepath.Join(dir, "sparse.onnx")
	denseFile := saveAs(b, n, densePath, hinge.WriteOptions{})
	sparseFile := saveAs(b, n, sparsePath, hinge.WriteOptions{Sparse: true})
	for _, batch := range []int{1, 100, 1000} {
		b.Run(fmt.Sprint("batch=", batch), func(b *testing.B) {
			var dense, sparse float64
			for b.Loop() {
				printed := weightstest.Python(b, "", timeModels, strconv.Itoa(batch), densePath, sparsePath)
				_, err := fmt.Sscan(string(printed), &dense, &sparse)
				stopOn(b, err)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(dense*1e6, "dense-us/point")
			b.ReportMetric(sparse*1e6, "sparse-us/point")
			b.ReportMetric(dense/sparse, "x-dense")
			b.ReportMetric(float64(denseFile.Bytes), "dense-bytes")
			b.ReportMetric(float64(sparseFile.Bytes), "sparse-bytes")
		})
	}
}
