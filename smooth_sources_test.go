package hinge_test

import (
	"math"
	"math/big"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

func TestWorstBracketsTheGapOfSmoothFunctions(t *testing.T) {
	t.Parallel()
	const gap = 0.25 // at x = y = 1/2
	f, g := smoothFormula(t, "x y", "0:1"), smoothFormula(t, "min(x, y)", "0:1")
	for tolerance, verdict := range map[string]hinge.Verdict{"0.01": hinge.Different, "1": hinge.Within} {
		got, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Tolerance: decimalOf(tolerance), Worst: true})
		if err != nil || got.Verdict != verdict {
			t.Fatalf("within %s: %v, %v", tolerance, got, err)
		}
		least, _ := got.Gap.Float64()
		if least > gap || got.Bound < gap || got.Bound-least > gap/20 || !strings.Contains(got.String(), "at most") {
			t.Errorf("within %s: %v", tolerance, got)
		}
	}
}

func TestASmoothConditionalMayBeAMaximum(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "if sin(x) <= y^2 then sin(x) + x else y^2 + x", "0:1")
	n := succeeded(hinge.Compile(t.Context(), f, hinge.CompileOptions{MaxError: decimalOf("0.01")}))
	for _, x := range [][2]int64{{1, 9}, {9, 1}, {5, 7}} {
		got, _ := succeeded(n.Func().Eval(big.NewRat(x[0], 10), big.NewRat(x[1], 10)))[0].Float64()
		a, b := float64(x[0])/10, float64(x[1])/10
		if want := min(math.Sin(a), b*b) + a; math.Abs(got-want) > 0.01 {
			t.Errorf("at %v, %v: got %v, want %v", a, b, got, want)
		}
	}
}

func TestTheRangeIsKeptTogetherWithASide(t *testing.T) {
	t.Parallel()
	for formula, domain := range map[string]string{"sqrt(x)": "0:1", "x^2": "-1:1", "sin(x)^2": "-1:2"} {
		for _, side := range []hinge.Side{hinge.Above, hinge.Below} {
			fit := hinge.Fit{KeepRange: true, Side: side}
			near := succeeded(hinge.Approximate(t.Context(), smoothFormula(t, formula, domain), decimalOf("0.05"), fit, hinge.Work{}))
			profile := succeeded(hinge.Inspect(t.Context(), near, hinge.Work{}))[0]
			bottom, _ := profile.Min.Value.Float64()
			top, _ := profile.Max.Value.Float64()
			if bottom < -1e-11 || top > 1+1e-11 {
				t.Errorf("%s, %s: the values go from %v to %v", formula, side, bottom, top)
			}
		}
	}
}

func TestTooFewKnotsForTheEndsAndASide(t *testing.T) {
	t.Parallel()
	fit := hinge.Fit{KeepEnds: true, Side: hinge.Below, MaxKnots: new(0)}
	for _, formula := range []string{"x^2", "abs(x)"} {
		_, err := hinge.Approximate(t.Context(), smoothFormula(t, formula, "-1:1"), nil, fit, hinge.Work{})
		if err == nil || !strings.Contains(err.Error(), "allow more knots") {
			t.Errorf("%s: %v", formula, err)
		}
	}
}

func multilinearGrid(t *testing.T) *hinge.Func {
	t.Helper()
	source := hinge.Source{Path: "map.csv", Reader: strings.NewReader(",0,1,2\n0,0,0,0\n1,0,1,2\n2,0,2,5\n")}
	source.Options = hinge.ReadOptions{Grid: true, Between: "multilinear"}
	return succeeded(hinge.Open(t.Context(), source))
}

func TestAPrunedFileWithASideIsCertifiedInEitherOrder(t *testing.T) {
	t.Parallel()
	inPart := smoothFormula(t, "max(x, y, x y + 0.3) + abs(x - y + abs(x + y - 1) - 1.1)", "0:1")
	for _, f := range []*hinge.Func{smoothFormula(t, "x y", "0:1"), multilinearGrid(t), inPart} {
		o := hinge.CompileOptions{MaxError: decimalOf("0.2"), Prune: true}
		o.Side = hinge.Above
		path := filepath.Join(t.TempDir(), "above.json")
		succeeded(succeeded(hinge.Compile(t.Context(), f, o)).Save(t.Context(), hinge.WriteOptions{}, path))
		file := succeeded(hinge.Open(t.Context(), hinge.Source{Path: path}))
		for _, pair := range [][2]*hinge.Func{{f, file}, {file, f}} {
			got, err := hinge.Verify(t.Context(), pair[0], pair[1], hinge.VerifyOptions{Tolerance: o.MaxError, Certify: true})
			if err != nil || got.Verdict != hinge.Within || got.Certificate == nil {
				t.Errorf("%v, %v", got, err)
			}
		}
	}
}

func TestAMultilinearGridIsNoPartOfOtherFunctions(t *testing.T) {
	t.Parallel()
	grid, plane := multilinearGrid(t), succeeded(hinge.Identity(2))
	errorOf := func(_ *hinge.Func, err error) error { return err }
	for _, err := range []error{errorOf(hinge.Max(grid, grid)), errorOf(hinge.Compose(grid, plane))} {
		if err == nil || !strings.Contains(err.Error(), "Approximate") {
			t.Errorf("got %v, want advice to approximate it", err)
		}
	}
}

func TestWithMaxKnotsTheSideHoldsForTheFile(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "exp(x)", "1:2")
	fit := hinge.Fit{MaxKnots: new(4), Side: hinge.Above}
	exact := succeeded(hinge.Approximate(t.Context(), f, nil, fit, hinge.Work{}))
	o := hinge.PiecesOptions{Dtype: hinge.Int32, InSteps: []*big.Rat{decimalOf("0.001")}, OutSteps: []*big.Rat{decimalOf("0.1")}}
	o.Fit = fit
	census, _, err := hinge.ExportPieces(t.Context(), f, o, filepath.Join(t.TempDir(), "f.c"))
	stopOn(t, err)
	if room := new(big.Rat).Sub(census.Deviation, exact.Deviation()); room.Cmp(decimalOf("0.05")) < 0 || len(census.Knots) > 4 {
		t.Errorf("rounding to a count may cost 0.05, but %s is left for it:\n%s", room.FloatString(3), census)
	}

	floats := hinge.CompileOptions{RoomFor: hinge.Float32}
	floats.Fit = fit
	line := succeeded(hinge.Compile(t.Context(), smoothFormula(t, "0.3 - x", "1:2"), floats))
	if y := succeeded(line.Func().Eval(big.NewRat(1, 1)))[0]; y.Cmp(decimalOf("-0.7")) <= 0 {
		t.Errorf("the value %s leaves no room for float32", y)
	}
}

func TestAnOutputWithoutRoomLeavesTheOthersTheirs(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "u(x) = x^2; v(x) = 1e6 + 0.1", "-3.5:3.5")
	o := hinge.CompileOptions{MaxError: decimalOf("0.001"), RoomFor: hinge.Float32}
	near := succeeded(hinge.Compile(t.Context(), f, o)).Func()
	network := succeeded(near.Evaluator())
	y, worst := make([]float64, 2), 0.0
	for x := -3.5; x <= 3.5; x += 1.0 / 1024 {
		stopOn(t, network.Eval([]float64{x}, y))
		worst = max(worst, math.Abs(y[0]-x*x))
	}
	if worst > 0.00099 {
		t.Errorf("the first output is off by %v, which leaves no room for float32", worst)
	}
}

func TestAPercentageOfAConstantOutput(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "u(x, y) = x y; v(x, y) = log(2)", "0:1")
	fit := hinge.Fit{Percent: true, Side: hinge.Below}
	near := succeeded(hinge.Approximate(t.Context(), f, big.NewRat(5, 1), fit, hinge.Work{}))
	if v, _ := succeeded(near.Eval(new(big.Rat), new(big.Rat)))[1].Float64(); math.Abs(v-math.Ln2) > 1e-8 {
		t.Errorf("the constant is %v", v)
	}
}
