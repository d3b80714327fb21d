package evaluate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// spacings place knots, for t from 0 to 1.
var spacings = []struct {
	name string
	at   func(t float64) float64
}{
	{"even", func(t float64) float64 { return 10*t - 3 }},
	{"logarithmic", func(t float64) float64 { return math.Exp(30*t - 15) }},
	{"two-sided", func(t float64) float64 { return math.Sinh(40*t - 20) }},
	{"clustered", func(t float64) float64 { return math.Floor(4*t) + t/1000 }},
}

// randomTable returns points whose spline has the given number of knots.
func randomTable(random *rand.Rand, knots int, at func(float64) float64) (xs, ys []float64) {
	for i := range knots + 2 {
		xs, ys = append(xs, at((float64(i)+random.Float64()/2)/float64(knots+2))), append(ys, random.Float64())
	}
	return xs, ys
}

func interpolate(xs, ys []float64) *spline.Spline {
	x, y := make([]rat.Rat, len(xs)), make([]rat.Rat, len(xs))
	for i := range xs {
		x[i], y[i] = rat.FromFloat(xs[i]), rat.FromFloat(ys[i])
	}
	return splineops.FromPoints(x, y)
}

// queries returns points in random order that are as dense as the knots are.
func queries(random *rand.Rand, xs []float64, n int) []float64 {
	in := make([]float64, n)
	for i := range in {
		j := random.IntN(len(xs) - 1)
		in[i] = xs[j] + random.Float64()*(xs[j+1]-xs[j])
	}
	return in
}

func TestSplines(t *testing.T) {
	random := seeded()
	for _, spacing := range spacings {
		for _, knots := range []int{0, 1, 2, 15, 16, 17, 700} {
			xs, ys := randomTable(random, knots, spacing.at)
			s, e := interpolate(xs, ys), Splines([]*spline.Spline{interpolate(xs, ys)})
			in := append(queries(random, xs, 300), -1e30, 1e30, 0, math.Copysign(0, -1))
			for _, x := range xs {
				in = append(in, x, math.Nextafter(x, math.Inf(-1)), math.Nextafter(x, math.Inf(1)))
			}
			dense := queries(random, xs[:min(4, len(xs))], 400) // whole groups on one piece
			slices.Sort(dense)
			in = append(in, dense...)
			results(t, e, e.Eval, in, func(out []float64) {
				for i, x := range in {
					if want := s.Eval(rat.FromFloat(x)).Float64(); !(math.Abs(out[i]-want) <= 1e-15*max(1,
						math.Abs(want))) {
						t.Fatalf("%v, %d %s knots, at %v: %v, want %v", e.kernel, knots, spacing.name, x, out[i], want)
					}
				}
			})
		}
	}
}

func TestSeveralSplines(t *testing.T) {
	random := seeded()
	a, b := interpolate(randomTable(random, 5, spacings[0].at)), interpolate(randomTable(random, 90, spacings[0].at))
	agree(t, Splines([]*spline.Spline{a, b}), randomPoints(random, 2*chunk+9), func(x []rat.Rat) []rat.Rat {
		return []rat.Rat{a.Eval(x[0]), b.Eval(x[0])}
	})
}

func TestSplineExtremes(t *testing.T) {
	through := func(xs, ys []rat.Rat) *Evaluator { return Splines([]*spline.Spline{splineops.FromPoints(xs, ys)}) }
	inf, ramp := math.Inf(1), numbers("0", "0", "1", "1")
	expect(t, through(numbers("0", "1", "2", "3"), ramp), []float64{-inf, inf, -math.MaxFloat64}, 0, 1, 0)
	expect(t, through(numbers("0", "1", "2"), numbers("0", "1", "0")), []float64{-inf, inf}, -inf, -inf)
	// No float lies on the rise, and the float 0.1 lies right of it.
	steep := through(numbers("0", "0.1", "0.1000000000000000000001", "1"), ramp)
	expect(t, steep, []float64{math.Nextafter(0.1, 0), 0.1}, 0, 1)
	vast := through(numbers("-1.5e308", "-1e308", "1e308", "1.5e308"), numbers("1", "0", "0", "1"))
	expect(t, vast, []float64{-9e307, 0, 9e307}, 0, 0, 0)
}

// Knots and points of any bit pattern: the kernels index memory by them without a bounds check.
func TestIndexFindsEveryFloat(t *testing.T) {
	random := seeded()
	for round := range 300 {
		base, spread := random.Uint64(), uint(round%64)
		draw := func() float64 { return math.Float64frombits(base ^ random.Uint64()>>spread) }
		var starts []float64
		for len(starts) <= round {
			if x := draw(); math.Abs(x) <= math.MaxFloat64 {
				starts = append(starts, x)
			} else {
				base = random.Uint64()
			}
		}
		slices.Sort(starts)
		starts = slices.Compact(starts)
		pieces := []piece{{start: starts[0]}}
		for i, x := range starts {
			pieces = append(pieces, piece{start: x, value: float64(i + 1)})
		}
		e := newEvaluator(1, 1, (&curves{tables: []*table{newTable(pieces)}}).run)
		in := append(slices.Clone(starts), math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(), 0)
		for range 50 {
			in = append(in, draw(), math.Float64frombits(random.Uint64()))
		}
		results(t, e, e.Eval, in, func(out []float64) {
			for i, x := range in {
				want := float64(sort.Search(len(starts), func(j int) bool { return starts[j] > x }))
				if math.IsNaN(x) {
					want = x
				}
				if !same(out[i], want) {
					t.Fatalf("%v, round %d: piece %v at %v, want %v", e.kernel, round, out[i], x, want)
				}
			}
		})
	}
}

func BenchmarkSplines(b *testing.B) {
	for _, knots := range []int{16, 1000} {
		for _, spacing := range spacings {
			random := seeded()
			xs, ys := randomTable(random, knots, spacing.at)
			e, in := Splines([]*spline.Spline{interpolate(xs, ys)}), queries(random, xs, 1<<16)
			out := slices.Clone(in)
			for e.kernel = portable; e.kernel <= bestKernel(); e.kernel++ {
				measure(b, fmt.Sprintf("%d/%s/%v", knots, spacing.name, e.kernel), len(in), func() { e.Eval(in, out) })
			}
		}
	}
}
