package hinge_test

import (
	"math"
	"testing"
)

// The checker knows few functions, and trusts the reader of formulas to write the others in those.
func TestDerivedFunctionsAgreeWithPackageMath(t *testing.T) {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for formula, want := range map[string]func(float64) float64{
		"tan(x)": math.Tan, "asin(x)": math.Asin, "acos(x)": math.Acos, "sinh(x)": math.Sinh, "cosh(x)": math.Cosh,
		"sigmoid(x)":        sigmoid,
		"silu(x)":           func(x float64) float64 { return x * sigmoid(x) },
		"softplus(x)":       func(x float64) float64 { return math.Log1p(math.Exp(x)) },
		"gelu(x)":           func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 },
		"log2(x + 1)":       func(x float64) float64 { return math.Log2(x + 1) },
		"log10(x + 1)":      func(x float64) float64 { return math.Log10(x + 1) },
		"(x + 1)^x":         func(x float64) float64 { return math.Pow(x+1, x) },
		"pi / (x + 1)":      func(x float64) float64 { return math.Pi / (x + 1) },
		"(x + 1)*(-2x - 2)": func(x float64) float64 { return -2 * (x + 1) * (x + 1) },
	} {
		evaluator := succeeded(smoothFormula(t, formula, "-1:1").Evaluator())
		for _, x := range []float64{-0.9, -0.3, 0, 0.5, 1} {
			y := make([]float64, 1)
			stopOn(t, evaluator.Eval([]float64{x}, y))
			if !(math.Abs(y[0]-want(x)) < 1e-12) {
				t.Errorf("%s is %v at %v, and should be %v", formula, y[0], x, want(x))
			}
		}
	}
}
