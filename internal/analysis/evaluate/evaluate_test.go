package evaluate

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func numbers(texts ...string) []rat.Rat {
	values := make([]rat.Rat, len(texts))
	for i, text := range texts {
		values[i] = literal.MustParse(text)
	}
	return values
}

// form takes the coefficients and then the constant.
func form(texts ...string) linear.Form {
	values := numbers(texts...)
	return linear.FromDense(values[:len(values)-1], values[len(values)-1])
}

func randomForm(random *rand.Rand, vars int, density float64) linear.Form {
	coefs := make([]rat.Rat, vars)
	for v := range coefs {
		if random.Float64() < density {
			coefs[v] = rat.New(random.Int64N(65)-32, 64)
		}
	}
	return linear.FromDense(coefs, rat.New(random.Int64N(21)-10, 10))
}

func randomNetwork(random *rand.Rand, density float64, sizes ...int) *network.Network {
	layers := make([]network.Layer, len(sizes)-1)
	for l := range layers {
		for range sizes[l+1] {
			layers[l] = append(layers[l], randomForm(random, sizes[l], density))
		}
	}
	return network.New(sizes[0], layers)
}

// randomPoints returns coordinates in [-2, 2] that float32 holds exactly.
func randomPoints(random *rand.Rand, n int) []float64 {
	in := make([]float64, n)
	for i := range in {
		in[i] = float64(random.IntN(1025)-512) / 256
	}
	return in
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// results evaluates a batch on each kernel that this processor has. It also
// checks that a result does not depend on the batch, and that nothing else is written.
func results[T float](t *testing.T, e *Evaluator, eval func(in, out []T), points []float64, check func(out []float64)) {
	t.Helper()
	n := len(points) / e.inputs
	in := make([]T, len(points))
	convert(in, points)
	for e.kernel = portable; e.kernel <= bestKernel(); e.kernel++ {
		out, alone := slices.Repeat([]T{7}, n*e.outputs+1), make([]T, e.outputs)
		if eval(in, out); out[n*e.outputs] != 7 {
			t.Fatalf("%v wrote past the end", e.kernel)
		}
		for i := range n {
			eval(in[i*e.inputs:][:e.inputs], alone)
			for j, y := range alone {
				if batch := out[i*e.outputs+j]; !same(float64(y), float64(batch)) {
					t.Fatalf("%v at %v: %v alone, %v in a batch", e.kernel, in[i*e.inputs:][:e.inputs], y, batch)
				}
			}
		}
		wide := make([]float64, n*e.outputs)
		convert(wide, out)
		check(wide)
	}
	e.kernel = bestKernel()
}

// agree compares e, in both precisions, with exact evaluation of a function whose values are about 1.
func agree(t *testing.T, e *Evaluator, in []float64, exact func(x []rat.Rat) []rat.Rat) {
	t.Helper()
	var want []float64
	for point := range slices.Chunk(in, e.inputs) {
		x := make([]rat.Rat, len(point))
		for v := range x {
			x[v] = rat.FromFloat(point[v])
		}
		for _, y := range exact(x) {
			want = append(want, y.Float64())
		}
	}
	within := func(tolerance float64) func([]float64) {
		return func(out []float64) {
			for i, y := range want {
				if !(math.Abs(out[i]-y) <= tolerance*max(1, math.Abs(y))) {
					t.Fatalf("%v at %v: %v, want %v", e.kernel, in[i/e.outputs*e.inputs:][:e.inputs], out[i], y)
				}
			}
		}
	}
	results(t, e, e.Eval, in, within(1e-13))
	results(t, e, e.Eval32, in, within(2e-5))
}

// expect compares e with values that floats hold exactly.
func expect(t *testing.T, e *Evaluator, in []float64, want ...float64) {
	t.Helper()
	const copies = 33 // enough to reach the vector kernels
	results(t, e, e.Eval, slices.Repeat(in, copies), func(out []float64) {
		if !slices.EqualFunc(out, slices.Repeat(want, copies), same) {
			t.Fatalf("%v at %v: %v, want %v", e.kernel, in, out[:len(want)], want)
		}
	})
}

func TestNetwork(t *testing.T) {
	random := seeded()
	for _, sizes := range [][]int{{1, 1}, {3, 5}, {2, 7, 1}, {5, 20, 13, 4, 16, 5}, {4, 0, 6}, {9, 3, 31, 11}} {
		for _, density := range []float64{1, 0.2} {
			n := randomNetwork(random, density, sizes...)
			agree(t, Network(n), randomPoints(random, 150*sizes[0]), n.Eval)
			for range n.Outputs {
				n.Skip = append(n.Skip, randomForm(random, sizes[0], density).Linear())
			}
			agree(t, Network(n), randomPoints(random, 70*sizes[0]), n.Eval)
		}
	}
}

func TestVeryWideNetwork(t *testing.T) {
	hidden := slices.Repeat(network.Layer{form("1", "0")}, maxVectorSlots)
	n := network.New(1, []network.Layer{hidden, {linear.Variable(maxVectorSlots - 1)}})
	out := make([]float64, 5)
	if Network(n).Eval([]float64{-1, 2, 3, -4, 5}, out); !slices.Equal(out, []float64{0, 2, 3, 0, 5}) {
		t.Errorf("relu gives %v", out)
	}
}

func TestCircuit(t *testing.T) {
	random := seeded()
	for round := range 30 {
		c := circuit.New(1 + round%4)
		next := func() linear.Form { return randomForm(random, c.Vars(), 0.6) }
		for range round {
			switch random.IntN(5) {
			case 0:
				c.Max(next(), next(), next())
			case 1:
				c.Min(next(), next())
			case 2: // the condition is exact in floats, and often 0
				c.Choose(linear.Variable(0), next(), next())
			default:
				c.Relu(next())
			}
		}
		c.Outputs = []linear.Form{next(), next()}
		agree(t, Circuit(c), append(make([]float64, c.Inputs), randomPoints(random, 70*c.Inputs)...),
			func(x []rat.Rat) []rat.Rat { return circuitops.Eval(c, x) })
	}
}

func TestGrid(t *testing.T) {
	// The maximum of the indices is linear on each simplex, and on no other triangulation's.
	axes := [][]rat.Rat{numbers("-1", "0.1", "1.5"), numbers("-1.5", "1/3"), numbers("-1", "0", "0.25", "1")}
	g := &grid.Grid{Axes: axes, Values: make([][]rat.Rat, 2)}
	exact := func(x []rat.Rat) []rat.Rat {
		var highest, sum rat.Rat
		for v, axis := range axes {
			warp := splineops.FromPoints(axis, numbers("0", "1", "2", "3")[:len(axis)])
			index := warp.Eval(interval.Between(axis[0], axis[len(axis)-1]).Clamp(x[v]))
			highest, sum = rat.Max(highest, index), sum.Add(sum).Add(index)
		}
		return []rat.Rat{highest, sum}
	}
	for node := range 3 * 2 * 4 {
		for j, y := range exact([]rat.Rat{axes[0][node/8], axes[1][node/4%2], axes[2][node%4]}) {
			g.Values[j] = append(g.Values[j], y)
		}
	}
	agree(t, Grid(g), randomPoints(seeded(), 3*600), exact)
	expect(t, Grid(g), []float64{math.Inf(1), math.Inf(-1), 1e300}, 3, 11)
}

func onLine(law linear.Form, rows ...linear.Form) partition.Region {
	return partition.Region{Shape: polytope.Polyhedron{Dim: 1, Rows: rows}, Laws: []linear.Form{law}}
}

func TestRegions(t *testing.T) {
	e := Regions(1, []partition.Region{
		onLine(form("0", "9"), form("0", "-1")), // empty
		onLine(form("0", "1"), form("1", "0"), form("-1", "2")),
		onLine(form("0", "2"), form("1e6", "-1e6"), form("-1", "3")),
		onLine(form("0", "3"), form("1", "-3.000000000001"), form("-1", "4")),
		onLine(form("2", "1"), form("1", "-5")),
	})
	nan := math.NaN()
	for _, c := range [][2]float64{
		{0, 1}, {1.5, 1}, {2, 1}, {2 + 1e-12, 2}, // the first wins
		{3 + 2e-13, 2}, {3 + 8e-13, 3}, {-1e-12, 1}, // the nearest wins in a gap
		{4 + 1e-7, 3}, {-1e-4, nan}, {4.5, nan}, {math.Inf(-1), nan}, {6, 13},
	} {
		expect(t, e, c[:1], c[1])
	}
}

// everyKind returns evaluators with one input.
func everyKind(y rat.Rat) map[string]*Evaluator {
	n := network.New(1, []network.Layer{{form("1", "0")}, {linear.Constant(y)}})
	line := splineops.Line(y, rat.Zero)
	return map[string]*Evaluator{
		"spline":  Splines([]*spline.Spline{line}),
		"splines": Splines([]*spline.Spline{line, line}),
		"network": Network(n),
		"circuit": Circuit(n.Circuit()),
		"grid":    Grid(&grid.Grid{Axes: [][]rat.Rat{numbers("0", "1")}, Values: [][]rat.Rat{{y, y}}}),
		"regions": Regions(1, []partition.Region{onLine(linear.Constant(y))}),
	}
}

func TestNaNSpreads(t *testing.T) {
	for _, e := range everyKind(rat.One) {
		expect(t, e, []float64{math.NaN(), 0},
			slices.Concat(slices.Repeat([]float64{math.NaN()}, e.outputs), slices.Repeat([]float64{1}, e.outputs))...)
	}
}

func TestOverflowIsReported(t *testing.T) {
	for name, e := range everyKind(rat.Pow2(1024)) {
		if e.Err() == nil {
			t.Errorf("%s: no error", name)
		}
		expect(t, e, []float64{0}, slices.Repeat([]float64{math.NaN()}, e.outputs)...)
	}
	// Weights beyond float32 may still give a result within it.
	e := Network(network.New(1, []network.Layer{{form("1e60", "0")}, {form("1e-60", "0")}}))
	out := []float32{0}
	if e.Eval32([]float32{3}, out); e.Err() != nil || out[0] != 3 {
		t.Errorf("got %v, %v; want 3", out, e.Err())
	}
}

func TestNoInputs(t *testing.T) {
	out := make([]float64, 3)
	if Circuit(circuit.Affine(0, []linear.Form{form("2")})).Eval(nil, out); !slices.Equal(out, []float64{2, 2, 2}) {
		t.Errorf("got %v", out)
	}
}

func TestNoAllocations(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector a sync.Pool drops buffers on purpose")
	}
	in, out, in32, out32 := make([]float64, 300), make([]float64, 600), make([]float32, 300), make([]float32, 600)
	for name, e := range everyKind(rat.One) {
		if n := testing.AllocsPerRun(200, func() { e.Eval(in, out) }); n > 0 {
			t.Errorf("%s: Eval allocates %v times", name, n)
		}
		if n := testing.AllocsPerRun(200, func() { e.Eval32(in32, out32) }); n > 0 {
			t.Errorf("%s: Eval32 allocates %v times", name, n)
		}
	}
}

func TestConcurrentCalls(t *testing.T) {
	random := seeded()
	e := Network(randomNetwork(random, 1, 3, 20, 20, 2))
	var group sync.WaitGroup
	for range 8 {
		in, want := randomPoints(random, 3*500), make([]float64, 2*500)
		e.Eval(in, want)
		group.Go(func() {
			out := make([]float64, len(want))
			for range 30 {
				if e.Eval(in, out); !slices.Equal(out, want) {
					t.Error("a concurrent call changed the result")
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkNetwork(b *testing.B) {
	random := seeded()
	e := Network(randomNetwork(random, 1, 5, 50, 50, 50, 50, 50, 50, 5))
	in := randomPoints(random, 5*4096)
	out, in32, out32 := make([]float64, len(in)), make([]float32, len(in)), make([]float32, len(in))
	convert(in32, in)
	for e.kernel = portable; e.kernel <= bestKernel(); e.kernel++ {
		measure(b, "float32/"+e.kernel.String(), 4096, func() { e.Eval32(in32, out32) })
		measure(b, "float64/"+e.kernel.String(), 4096, func() { e.Eval(in, out) })
	}
}

func measure(b *testing.B, name string, points int, run func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*points), "ns/point")
	})
}
