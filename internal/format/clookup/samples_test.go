package clookup

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/source"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// sample is a source, and how its code must find a piece.
type sample struct {
	source string // a formula, a path in the repository or among the public files, or the contents of a file
	flags  string // as in "x=1 x=2 y=3"
	method string // a part of Code.Method
}

func (s sample) String() string {
	line, _, _ := strings.Cut(s.source, "\n")
	line = strings.TrimPrefix(strings.TrimPrefix(line, "corpus/"), "cases/")
	return strings.TrimSpace(line[:min(len(line), 50)] + " " + s.flags)
}

func (s sample) open(t testing.TB) *function.Func {
	t.Helper()
	spec := source.Spec{Flags: source.Flags{}}
	for flag := range strings.FieldsSeq(s.flags) {
		name, value, _ := strings.Cut(flag, "=")
		spec.Flags[name] = append(spec.Flags[name], value)
	}
	switch folder, _, _ := strings.Cut(s.source, "/"); {
	case folder == "examples":
		spec.Path = filepath.Join(testfiles.Root(), s.source)
	case folder == "corpus" || folder == "cases":
		spec.Path = testfiles.Path(t, s.source)
	case strings.HasPrefix(s.source, "{"):
		spec.Path, spec.Reader = "regions.json", strings.NewReader(s.source)
	case strings.Contains(s.source, "\n"):
		spec.Path, spec.Reader = "table.csv", strings.NewReader(s.source)
	default:
		spec.Formula = s.source
	}
	opened, err := source.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return opened.Func
}

func codeOf(t testing.TB, f *function.Func, o program.Options) *Code {
	t.Helper()
	p, err := program.New(t.Context(), f, o, cells.Options{})
	if err != nil {
		t.Fatal(err)
	}
	code, err := New(p, "f")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func (c *Code) source(t testing.TB) string {
	t.Helper()
	var text strings.Builder
	if err := c.WriteSource(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// integers returns the options for steps such as "1,0.1".
func integers(t testing.TB, in, out string) program.Options {
	t.Helper()
	parse := func(list string) (steps []rat.Rat) {
		for text := range strings.SplitSeq(list, ",") {
			step, err := literal.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			steps = append(steps, step)
		}
		return steps
	}
	return program.Options{Type: program.Int32, InSteps: parse(in), OutSteps: parse(out)}
}

// randomGrid returns a table of two outputs in long form, whose odd axes are uneven.
func randomGrid(axes, lines int) sample {
	random := rand.New(rand.NewPCG(uint64(axes), uint64(lines)))
	var text, flags strings.Builder
	nodes := 1
	for k := range axes {
		fmt.Fprintf(&text, "x%d,", k)
		fmt.Fprintf(&flags, "x=%d ", k+1)
		nodes *= lines
	}
	text.WriteString("y,z\n")
	for node := range nodes {
		for k := range axes {
			i := node % lines
			node /= lines
			fmt.Fprintf(&text, "%de-1,", 7*i+k%2*i*i*i-9)
		}
		fmt.Fprintf(&text, "%.3f,%.3f\n", random.NormFloat64(), 100+random.Float64())
	}
	return sample{text.String(), fmt.Sprintf("%sy=%d y=%d", &flags, axes+1, axes+2), "a grid"}
}

func regions(list ...string) string {
	return `{"hinge": "regions", "version": 1, "regions": [` + strings.Join(list, ", ") + `]}`
}

// rectangle is a region of two inputs, from y = 0 upwards, with the law a x + b y + c.
func rectangle(left, right, top, a, b, c float64) string {
	return fmt.Sprintf(`{"A": [[-1, 0], [1, 0], [0, -1], [0, 1]], "b": [%v, %v, 0, %v], "F": [[%v, %v]], "g": [%v]}`,
		0-left, right, top, a, b, c)
}

var (
	thermistor       = sample{"corpus/tables/thermistor_murata_ncp18.csv", "x=Resistance y=Temperature", "a table"}
	thermistorADC    = sample{"corpus/tables/thermistor_adc_lut.csv", "x=3 y=2 duplicates=first", "by index"}
	motorMap         = sample{"corpus/grids/motor_efficiency_map.csv", "x=1 x=2 y=3", "a grid"}
	batteryMap       = sample{"corpus/grids/battery_r0_3d_long.csv", "x=1 x=2 x=3 y=4", "a grid"}
	doubleIntegrator = sample{"corpus/controllers/mpt3_double_integrator.m", "", "a tree"}
	threeMasses      = sample{"cases/controllers/three_masses_437.json", "", "early exits"}

	// The corner from (1, 1) to (2, 2) is missing.
	lShape = sample{regions(rectangle(0, 1, 2, 1, 1, 0), rectangle(1, 2, 1, -1, 1, 2)), "", "a tree"}
	// The second region disagrees with the first only where that hides it.
	overlap = sample{regions(rectangle(0, 2, 1, 0, 0, 2), rectangle(1, 3, 1, 1, 0, 0)), "", "a tree"}
	step    = sample{regions(rectangle(0, 0.3, 1, 0, 1, 0), rectangle(0.3, 1, 1, 0, 1, 5)), "", "a tree"}
	// The walls of these regions have six digits, so they overlap and leave gaps along their border.
	slivers = sample{regions(
		`{"A": [[-1, 0], [0, -1], [0.393919, 0.919145]], "b": [0, 0, 0.131306], "F": [[3, 7]], "g": [-1]}`,
		`{"A": [[-0.428571, -1]], "b": [-0.142857], "F": [[-3, -7]], "g": [1]}`), "domain=0:1 data-tol=1e-4", "a tree"}
	cliff = sample{regions(
		`{"A": [[-1, 0], [0, -1], [3, 7]], "b": [0, 0, 1], "F": [[0, 0]], "g": [0]}`,
		`{"A": [[1, 0], [0, 1], [-3, -7]], "b": [1, 1, -1], "F": [[0, 0]], "g": [5]}`), "domain=0:1", "a tree"}
)
