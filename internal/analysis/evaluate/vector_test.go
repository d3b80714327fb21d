//go:build (amd64 || arm64) && !purego

package evaluate

import (
	"math"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Results reach files and guide choices, so the AVX2, AVX-512 and NEON kernels must give the same bits.
func TestVectorKernelsRoundAlike(t *testing.T) {
	if bestKernel() == portable {
		t.Skip("this processor runs the plain Go")
	}
	random := seeded()
	uniform := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = random.Float64()
		}
		return x
	}
	ascending := func(n int) []float64 { return slices.Sorted(slices.Values(uniform(n))) }
	in := slices.Concat(uniform(300), ascending(600), slices.Repeat([]float64{-0x1p-1074}, 60))
	in32 := make([]float32, len(in))
	convert(in32, in)
	evaluators := []*Evaluator{
		Network(randomNetwork(random, 1, 3, 22, 13, 5)),
		Network(randomNetwork(random, 0.2, 3, 22, 13, 5)),
		Splines([]*spline.Spline{interpolate(ascending(9), uniform(9))}),
		Splines([]*spline.Spline{interpolate(ascending(40), uniform(40))}),
	}
	for k := portable + 1; k <= bestKernel(); k++ {
		var digest uint64
		for _, e := range evaluators {
			e.kernel = k
			out, out32 := make([]float64, len(in)/e.inputs*e.outputs), make([]float32, len(in)/e.inputs*e.outputs)
			e.Eval(in, out)
			e.Eval32(in32, out32)
			for i := range out {
				digest = rat.Mix(rat.Mix(digest, math.Float64bits(out[i])), uint64(math.Float32bits(out32[i])))
			}
		}
		if want := uint64(0x36fae416e49d60db); digest != want {
			t.Errorf("%v: the results have the digest %#x, want %#x", k, digest, want)
		}
	}
}
