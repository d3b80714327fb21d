package hinge_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// noisyTable writes a sine wave with noise of 0.01 at uneven x. With long, both columns
// have 17 digits; otherwise x has 3 decimals and y 7 digits.
func noisyTable(t testing.TB, rows int, long bool) string {
	random := rand.New(rand.NewPCG(1, 2))
	format := "%.3f,%.7g\n"
	if long {
		format = "%.17g,%.17g\n"
	}
	text, x := []byte("x,y\n"), 0.0
	for range rows {
		x += 0.002 + 0.1*random.Float64()
		text = fmt.Appendf(text, format, x, 5+3*math.Sin(x/50)+0.01*random.NormFloat64())
	}
	return scratchFile(t, "table.csv", text)
}

// timeCompile does what hinge compile SOURCE -o FILE.onnx does: it reads, builds, proves,
// bounds the float error and writes. It returns the seconds per run.
func timeCompile(b *testing.B, o hinge.CompileOptions, path string, flags ...string) float64 {
	out := filepath.Join(b.TempDir(), "out.onnx")
	var neurons, layers int
	seconds := onThreads(b, 1, func() {
		n := networkOf(b, openFile(b, path, flags...), o)
		saveAs(b, n, out, hinge.WriteOptions{})
		neurons, layers = n.Neurons(), len(n.Widths())
	})
	b.ReportMetric(float64(neurons), "neurons")
	b.ReportMetric(float64(layers), "layers")
	return seconds
}

// BenchmarkTable reports as growth how many times as long ten times the rows take.
func BenchmarkTable(b *testing.B) {
	for _, digits := range []int{7, 17} {
		var before float64
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("digits=%d/rows=%d", digits, rows), func(b *testing.B) {
				seconds := timeCompile(b, hinge.CompileOptions{}, noisyTable(b, rows, digits == 17))
				if before > 0 && rows == 1_000_000 {
					b.ReportMetric(seconds/before, "growth")
				}
				before = seconds
			})
		}
	}
}

// BenchmarkThinning thins a million noisy points, to a band inside the noise and to one around it.
func BenchmarkThinning(b *testing.B) {
	for _, band := range []*big.Rat{big.NewRat(1, 100), big.NewRat(1, 10)} {
		b.Run("max-error="+band.FloatString(2), func(b *testing.B) {
			timeCompile(b, hinge.CompileOptions{MaxError: band}, noisyTable(b, 1_000_000, false))
		})
	}
}

func BenchmarkController(b *testing.B) {
	for _, p := range publicControllers {
		b.Run(p.name(), func(b *testing.B) { timeCompile(b, hinge.CompileOptions{}, testfiles.Path(b, p.path)) })
	}
}

func BenchmarkGrid100x100(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 4))
	text := []byte("u,v,z\n")
	for i := range 100 {
		for j := range 100 {
			u, v := float64(i*(i+50))/100, float64(j)/8
			text = fmt.Appendf(text, "%g,%g,%.5g\n", u, v, math.Sin(u/20)*math.Cos(v)+0.01*random.NormFloat64())
		}
	}
	timeCompile(b, hinge.CompileOptions{}, scratchFile(b, "grid.csv", text), "x=u", "x=v", "y=z")
}

// maximumOf writes the formula for the maximum of n terms.
func maximumOf(t testing.TB, n int, term func(i int) string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = term(i)
	}
	return scratchFile(t, "max.pwl", []byte("max("+strings.Join(terms, ", ")+")"))
}

func BenchmarkFewLayers(b *testing.B) {
	two := hinge.CompileOptions{Depth: 2}
	for _, p := range []publicFile{solarSpectrum, doubleIntegrator, twoMasses} {
		b.Run(p.name(), func(b *testing.B) { timeCompile(b, two, testfiles.Path(b, p.path), p.flags...) })
	}
	for _, c := range []struct{ planes, inputs int }{{60, 2}, {16, 4}} {
		// Few random planes show in their maximum. Those tangent to a paraboloid all do.
		for _, kind := range []string{"random", "tangent"} {
			b.Run(fmt.Sprintf("%d_%s_planes_in_%d_inputs", c.planes, kind, c.inputs), func(b *testing.B) {
				random := rand.New(rand.NewPCG(5, 6))
				timeCompile(b, two, maximumOf(b, c.planes, func(int) (plane string) {
					var square int
					for k := range c.inputs {
						slope := random.IntN(201) - 100
						plane, square = plane+fmt.Sprintf("%+d x%d ", slope, k+1), square+slope*slope
					}
					if kind == "random" {
						return plane + fmt.Sprintf("%+d", random.IntN(201)-100)
					}
					return plane + fmt.Sprintf("- %d/200", square)
				}))
			})
		}
	}
	for _, c := range []struct{ values, depth int }{{5, 2}, {6, 2}, {7, 2}, {8, 2}, {12, 3}} {
		b.Run(fmt.Sprintf("max_of_%d", c.values), func(b *testing.B) {
			timeCompile(b, hinge.CompileOptions{Depth: c.depth}, maximumOf(b, c.values, func(i int) string { return fmt.Sprint("x", i+1) }))
		})
	}
}
