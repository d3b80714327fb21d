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

// unevenGrid writes a table of side by side nodes, whose columns are gridColumns.
func unevenGrid(t testing.TB, side int) string {
	random := rand.New(rand.NewPCG(3, 4))
	text := []byte("u,v,z\n")
	for i := range side {
		for j := range side {
			u, v := float64(i*(i+50))/100, float64(j)/8
			text = fmt.Appendf(text, "%g,%g,%.5g\n", u, v, math.Sin(u/20)*math.Cos(v)+0.01*random.NormFloat64())
		}
	}
	return scratchFile(t, "grid.csv", text)
}

var gridColumns = []string{"x=u", "x=v", "y=z"}

// maximumOf writes the formula for the maximum of n terms.
func maximumOf(t testing.TB, n int, term func(i int) string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = term(i)
	}
	return scratchFile(t, "max.pwl", []byte("max("+strings.Join(terms, ", ")+")"))
}

// maximumOfPlanes has random planes, few of which show in their maximum, or else ones
// that are tangent to a paraboloid, which all do.
func maximumOfPlanes(t testing.TB, planes, inputs int, tangent bool) string {
	random := rand.New(rand.NewPCG(5, 6))
	return maximumOf(t, planes, func(int) (plane string) {
		var square int
		for k := range inputs {
			slope := random.IntN(201) - 100
			plane += fmt.Sprintf("%+d x%d ", slope, k+1)
			square += slope * slope
		}
		if tangent {
			return plane + fmt.Sprintf("- %d/200", square)
		}
		return plane + fmt.Sprintf("%+d", random.IntN(201)-100)
	})
}

func maximumOfInputs(t testing.TB, n int) string {
	return maximumOf(t, n, func(i int) string { return fmt.Sprint("x", i+1) })
}

// compileCase is a source that is timed here, and beside the release.
type compileCase struct {
	name    string
	file    func(testing.TB) string
	flags   []string
	options hinge.CompileOptions
	long    bool // it takes seconds
}

func (p publicFile) compileCase(o hinge.CompileOptions) compileCase {
	file := func(t testing.TB) string { return testfiles.Path(t, p.path) }
	return compileCase{name: p.name(), file: file, flags: p.flags, options: o}
}

func tableCases() (cases []compileCase) {
	for _, digits := range []int{7, 17} {
		for _, rows := range []int{100_000, 1_000_000} {
			file := func(t testing.TB) string { return noisyTable(t, rows, digits == 17) }
			name := fmt.Sprintf("digits=%d/rows=%d", digits, rows)
			cases = append(cases, compileCase{name: name, file: file, long: rows == 1_000_000})
		}
	}
	return cases
}

// thinningCases thin a million noisy points, to a band inside the noise and to one around it.
func thinningCases() (cases []compileCase) {
	file := func(t testing.TB) string { return noisyTable(t, 1_000_000, false) }
	for _, band := range []*big.Rat{big.NewRat(1, 100), big.NewRat(1, 10)} {
		options := hinge.CompileOptions{MaxError: band}
		cases = append(cases, compileCase{name: "max-error=" + band.FloatString(2), file: file, options: options,
			long: true})
	}
	return cases
}

func controllerCases() (cases []compileCase) {
	for _, p := range publicControllers {
		cases = append(cases, p.compileCase(hinge.CompileOptions{}))
	}
	return cases
}

func gridCases() []compileCase {
	file := func(t testing.TB) string { return unevenGrid(t, 100) }
	return []compileCase{{name: "100x100", file: file, flags: gridColumns}}
}

func scatteredCases() (cases []compileCase) {
	for _, c := range []struct{ points, inputs int }{{1000, 2}, {10_000, 2}, {1000, 3}} {
		file := func(t testing.TB) string {
			return scratchFile(t, "points.csv", []byte(strings.Join(randomRows(c.points, c.inputs), "\n")))
		}
		flags := []string{"scattered=true", "x=1", "x=2", "x=3"}[:1+c.inputs]
		name := fmt.Sprintf("%d_in_%d_inputs", c.points, c.inputs)
		cases = append(cases, compileCase{name: name, file: file, flags: flags})
	}
	return cases
}

// regridCases approximate grids within 1% of their range.
func regridCases() (cases []compileCase) {
	options := hinge.CompileOptions{MaxError: big.NewRat(1, 1), Fit: hinge.Fit{Percent: true}}
	battery := func(t testing.TB) string { return testfiles.Path(t, "corpus/grids/battery_r0_3d_long.csv") }
	noisy := func(t testing.TB) string { return unevenGrid(t, 100) }
	for _, between := range []string{"between=triangles", "between=multilinear"} {
		cases = append(cases,
			compileCase{"battery/" + between, battery, []string{"x=1", "x=2", "x=3", "y=4", between}, options, true},
			compileCase{"100x100/" + between, noisy, append([]string{between}, gridColumns...), options, true})
	}
	return cases
}

func fewLayerCases() (cases []compileCase) {
	two := hinge.CompileOptions{Depth: 2}
	cases = []compileCase{solarSpectrum.compileCase(two), doubleIntegrator.compileCase(two), twoMasses.compileCase(two)}
	cases[2].long = true
	for _, c := range []struct{ planes, inputs int }{{60, 2}, {16, 4}} {
		for _, kind := range []string{"random", "tangent"} {
			name := fmt.Sprintf("%d_%s_planes_in_%d_inputs", c.planes, kind, c.inputs)
			file := func(t testing.TB) string { return maximumOfPlanes(t, c.planes, c.inputs, kind == "tangent") }
			cases = append(cases, compileCase{name: name, file: file, options: two})
		}
	}
	for _, c := range []struct{ values, depth int }{{5, 2}, {6, 2}, {7, 2}, {8, 2}, {12, 3}} {
		cases = append(cases, compileCase{
			name:    fmt.Sprint("max_of_", c.values),
			file:    func(t testing.TB) string { return maximumOfInputs(t, c.values) },
			options: hinge.CompileOptions{Depth: c.depth},
			long:    c.values == 7 || c.values == 8,
		})
	}
	return cases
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

func timeEach(b *testing.B, cases []compileCase) {
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) { timeCompile(b, c.options, c.file(b), c.flags...) })
	}
}

// BenchmarkTable reports as growth how many times as long ten times the rows take.
func BenchmarkTable(b *testing.B) {
	var before float64
	for _, c := range tableCases() {
		b.Run(c.name, func(b *testing.B) {
			seconds := timeCompile(b, c.options, c.file(b))
			if !c.long {
				before = seconds
			} else if before > 0 {
				b.ReportMetric(seconds/before, "growth")
			}
		})
	}
}

func BenchmarkThinning(b *testing.B)   { timeEach(b, thinningCases()) }
func BenchmarkController(b *testing.B) { timeEach(b, controllerCases()) }
func BenchmarkGrid(b *testing.B)       { timeEach(b, gridCases()) }
func BenchmarkScattered(b *testing.B)  { timeEach(b, scatteredCases()) }
func BenchmarkRegrid(b *testing.B)     { timeEach(b, regridCases()) }
func BenchmarkFewLayers(b *testing.B)  { timeEach(b, fewLayerCases()) }
