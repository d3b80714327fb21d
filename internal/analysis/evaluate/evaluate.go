// Package evaluate runs functions in floating point, quickly.
//
// An Evaluator is built once from an exact function. It may then be used from
// many goroutines at a time, and allocates nothing per call. It is quickest on
// batches of a hundred points or more. Its results are estimates: nothing that
// hinge proves rests on them.
//
// Splines find their piece through an index. Networks and circuits run on blocks
// of points, one point to each lane of a vector. There are kernels for AVX-512,
// AVX2 with FMA, and NEON, which all give the same bits. Other processors, and
// builds with the tag purego, get their twins in Go, which may differ from them in
// the last bits. A point's result does not depend on the rest of its batch.
//
// A NaN in a point makes all of its outputs NaN. At an infinite point, splines
// and grids give their limits; the other kinds may give NaN.
package evaluate

//go:generate go run -C ../../../tools ./evalgen -pkg evaluate -out ../internal/analysis/evaluate/kernels_amd64.s -stubs ../internal/analysis/evaluate/kernels_amd64.go

import (
	"fmt"
	"math"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

type float interface{ float32 | float64 }

// kernel is a family of inner loops.
type kernel int

// portable is in plain Go. The vector kernels of an architecture follow it, the quickest last.
const portable kernel = 0

func (k kernel) String() string { return kernelNames[k] }

// engine evaluates points, which are given and returned row by row.
type engine[T float] func(k kernel, points int, in, out []T)

// Evaluator computes a function in floats. It is safe for concurrent use.
type Evaluator struct {
	inputs, outputs int
	kernel          kernel
	double          engine[float64]
	single          engine[float32]
	err             error
}

// newEvaluator returns an Evaluator that computes in float64 for either type.
func newEvaluator(inputs, outputs int, double engine[float64]) *Evaluator {
	single := &widened{double, inputs, outputs, newScratch[float64](chunk * (inputs + outputs))}
	return &Evaluator{inputs: inputs, outputs: outputs, kernel: bestKernel(), double: double, single: single.run}
}

// failed returns an Evaluator for a function that floats cannot hold.
func failed(inputs, outputs int, err error) *Evaluator {
	e := newEvaluator(inputs, outputs, func(_ kernel, points int, _, out []float64) { fillNaN(out[:points*outputs]) })
	e.err = err
	return e
}

// Err says why the function cannot be run in floats, as when one of its numbers
// overflows float64. Every result is then NaN.
func (e *Evaluator) Err() error { return e.err }

// Eval evaluates the len(in)/inputs points of in, row by row, and writes their
// outputs to the start of out, likewise. The slices must not overlap. It panics
// if in ends within a point or out is too short. A function without inputs fills out.
func (e *Evaluator) Eval(in, out []float64) {
	e.double(e.kernel, e.points(len(in), len(out)), in, out)
}

// Eval32 is Eval for float32. A network computes in float32, unless one of its
// weights overflows that type. All else computes in float64 and rounds the result.
func (e *Evaluator) Eval32(in, out []float32) {
	e.single(e.kernel, e.points(len(in), len(out)), in, out)
}

func (e *Evaluator) points(in, out int) int {
	n := out / max(e.outputs, 1)
	if e.inputs > 0 {
		n = in / e.inputs
	}
	if n*e.inputs != in || n*e.outputs > out {
		panic(fmt.Sprintf(
			"evaluate: %d numbers in and room for %d out do not fit a function of %d inputs and %d outputs",
			in, out, e.inputs, e.outputs))
	}
	return n
}

// chunk is the number of points that are converted or reordered at a time. So many stay in the nearest cache.
const chunk = 256

// widened serves float32 with an engine for float64.
type widened struct {
	double          engine[float64]
	inputs, outputs int
	scratch         *scratch[float64]
}

func (w *widened) run(k kernel, points int, in, out []float32) {
	buffer := w.scratch.get()
	defer w.scratch.put(buffer)
	for at := 0; at < points; at += chunk {
		n := min(chunk, points-at)
		x, y := (*buffer)[:n*w.inputs], (*buffer)[n*w.inputs:][:n*w.outputs]
		convert(x, in[at*w.inputs:])
		w.double(k, n, x, y)
		convert(out[at*w.outputs:][:len(y)], y)
	}
}

func convert[To, From float](to []To, from []From) {
	for i, v := range from[:len(to)] {
		to[i] = To(v)
	}
}

// scratch lends working memory of one size to concurrent calls.
type scratch[T any] struct{ pool sync.Pool }

func newScratch[T any](size int) *scratch[T] {
	return &scratch[T]{sync.Pool{New: func() any {
		buffer := make([]T, size)
		return &buffer
	}}}
}

func (s *scratch[T]) get() *[]T       { return s.pool.Get().(*[]T) }
func (s *scratch[T]) put(buffer *[]T) { s.pool.Put(buffer) }

// converter rounds exact numbers to T, and remembers the first that overflows.
type converter[T float] struct{ err error }

func (r *converter[T]) round(x rat.Rat) T {
	var f T
	if _, single := any(f).(float32); single {
		f = T(ratops.Float32(x))
	} else {
		f = T(x.Float64())
	}
	if math.IsInf(float64(f), 0) {
		r.overflow(x)
	}
	return f
}

// above returns the least float64 that is at least x, and its exact value.
func (r *converter[T]) above(x rat.Rat) (float64, rat.Rat) {
	f := x.FloatAbove()
	if math.IsInf(f, 0) || f == -math.MaxFloat64 && x.Less(rat.FromFloat(f)) {
		r.overflow(x)
		return 0, x
	}
	return f, rat.FromFloat(f)
}

func (r *converter[T]) overflow(x rat.Rat) {
	if r.err == nil {
		r.err = fault.Inputf("the number %s overflows %T; rescale the data, or evaluate exactly", literal.Brief(x),
			T(0))
	}
}

func hasNaN[T float](x []T) bool {
	for _, v := range x {
		if math.IsNaN(float64(v)) {
			return true
		}
	}
	return false
}

func fillNaN[T float](y []T) {
	for i := range y {
		y[i] = T(math.NaN())
	}
}
