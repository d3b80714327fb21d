package hinge_test

import (
	"math"
	"math/big"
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
