package evaluate

import (
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

const acasXuFile = "corpus/networks/acasxu_1_1_pytorch.onnx"

// acasXuAt returns ACAS Xu and random points for it.
func acasXuAt(t testing.TB, points int) (e *Evaluator, in []float64, in32 []float32) {
	t.Helper()
	model, err := onnx.Read(t.Context(), testfiles.Read(t, acasXuFile), nil)
	if err != nil {
		t.Fatal(err)
	}
	e = Network(model.Network)
	in = randomPoints(seeded(), points*e.inputs)
	for i := range in {
		in[i] /= 4 // the network's inputs are normalised to about [-0.5, 0.5]
	}
	in32 = make([]float32, len(in))
	convert(in32, in)
	return e, in, in32
}

// BenchmarkKernels runs the best kernel on batches that are small enough to trace each instruction.
func BenchmarkKernels(b *testing.B) {
	const networkPoints, splinePoints = 32, 4096
	for _, name := range []string{"float32", "float64"} {
		b.Run("acasxu-"+name, func(b *testing.B) {
			e, in, in32 := acasXuAt(b, networkPoints)
			out, out32 := slices.Clone(in), slices.Clone(in32)
			for b.Loop() {
				if name == "float32" {
					e.Eval32(in32, out32)
				} else {
					e.Eval(in, out)
				}
			}
		})
	}
	for _, order := range []string{"shuffled", "sorted"} {
		b.Run("table-"+order, func(b *testing.B) {
			random := seeded()
			xs, ys := randomTable(random, 16, spacings[0].at)
			e, in := Splines([]*spline.Spline{interpolate(xs, ys)}), queries(random, xs, splinePoints)
			if order == "sorted" {
				slices.Sort(in)
			}
			out := slices.Clone(in)
			for b.Loop() {
				e.Eval(in, out)
			}
		})
	}
}
