package hinge_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

func smoothFormula(t testing.TB, formula, domain string) *hinge.Func {
	t.Helper()
	f, err := hinge.Open(t.Context(), hinge.Source{Formula: formula, Options: hinge.ReadOptions{Domain: domain}})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func decimalOf(text string) *big.Rat { return succeeded(hinge.ParseNumbers(text))[0] }

// knotTable has the knots at errors of 0.1, 0.01 and 0.001. Thinning 20,001 samples at 0.999 of each error, which
// proves nothing between them, gives the same numbers.
var knotTable = []struct {
	formula, domain string
	knots           [3]int
}{
	{"x^2", "-3.5:3.5", [3]int{7, 24, 78}},
	{"log(x)", "1:32", [3]int{2, 8, 27}},
	{"sqrt(x)", "0:1", [3]int{1, 4, 15}},
	{"tanh(x)", "-5:5", [3]int{2, 8, 26}},
	{"gelu(x)", "-6:6", [3]int{1, 6, 22}},
	{"exp(-x)*sin(x)", "-4:4", [3]int{13, 42, 135}},
}

var knotErrors = [3]string{"0.1", "0.01", "0.001"}

func TestPinnedKnots(t *testing.T) {
	t.Parallel()
	for _, c := range knotTable {
		for i, e := range knotErrors {
			o := hinge.PiecesOptions{MaxError: decimalOf(e)}
			census, _, err := hinge.ExportPieces(t.Context(), smoothFormula(t, c.formula, c.domain), o)
			if err != nil || len(census.Knots) != c.knots[i] || census.Deviation.Cmp(o.MaxError) > 0 {
				t.Errorf("%s at %s: %d knots within %v, want %d: %v", c.formula, e, len(census.Knots), census.Deviation, c.knots[i], err)
			}
		}
	}
}

// randomSmooth returns a formula in some inputs that has a value everywhere, and the same function in Go.
func randomSmooth(rng *rand.Rand, inputs, depth int) (string, func(x []float64) float64) {
	if depth == 0 {
		k, c := rng.IntN(inputs), float64(rng.IntN(9)-4)/4
		return fmt.Sprintf("(x%d + %v)", k+1, c), func(x []float64) float64 { return x[k] + c }
	}
	a, f := randomSmooth(rng, inputs, depth-1)
	b, g := randomSmooth(rng, inputs, rng.IntN(depth))
	sigmoid := func(u float64) float64 { return 1 / (1 + math.Exp(-u)) }
	choices := []struct {
		text string
		of   func(a, b float64) float64
	}{
		{"(A * B)", func(a, b float64) float64 { return a * b }},
		{"(A / (1 + B^2))", func(a, b float64) float64 { return a / (1 + b*b) }},
		{"(sin(2 A) - B)", func(a, b float64) float64 { return math.Sin(2*a) - b }},
		{"cos(pi A + B)", func(a, b float64) float64 { return math.Cos(math.Pi*a + b) }},
		{"max(A, tanh(B))", func(a, b float64) float64 { return max(a, math.Tanh(b)) }},
		{"log(2 + abs(A - B))", func(a, b float64) float64 { return math.Log(2 + math.Abs(a-b)) }},
		{"(atan(A) + erf(B))", func(a, b float64) float64 { return math.Atan(a) + math.Erf(b) }},
		{"(silu(A) + exp(-B^2))", func(a, b float64) float64 { return a*sigmoid(a) + math.Exp(-b*b) }},
		{"sqrt(0.1 + softplus(A + B))", func(a, b float64) float64 { return math.Sqrt(0.1 + math.Log1p(math.Exp(a+b))) }},
		{"(gelu(A) - 2^tanh(B))", func(a, b float64) float64 { return a*(1+math.Erf(a/math.Sqrt2))/2 - math.Exp2(math.Tanh(b)) }},
	}
	c := choices[rng.IntN(len(choices))]
	return strings.NewReplacer("A", a, "B", b).Replace(c.text), func(x []float64) float64 { return c.of(f(x), g(x)) }
}

// The proof is the checker's. This test holds the checker and the reader to package math.
func TestApproximationsAgreeWithPackageMath(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(15, 15))
	for range 40 {
		inputs := 1 + rng.IntN(3)
		body, want := randomSmooth(rng, inputs, 1+rng.IntN(2))
		f := smoothFormula(t, "f("+strings.Join([]string{"x1", "x2", "x3"}[:inputs], ", ")+") = "+body, "-1:1")
		const e = 0.03125
		o := hinge.CompileOptions{MaxError: big.NewRat(1, 32)}
		o.Side = []hinge.Side{"", hinge.Above, hinge.Below}[rng.IntN(3)]
		n, err := hinge.Compile(t.Context(), f, o)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		network, source := succeeded(n.Func().Evaluator()), succeeded(f.Evaluator())
		x, y := make([]float64, inputs), make([]float64, 2)
		for range 200 {
			for k := range x {
				x[k] = max(-1, min(1, 2.2*rng.Float64()-1.1))
			}
			stopOn(t, network.Eval(x, y[:1]))
			stopOn(t, source.Eval(x, y[1:]))
			gap := y[0] - want(x)
			wrongSide := o.Side == hinge.Above && gap < -1e-12 || o.Side == hinge.Below && gap > 1e-12
			if math.Abs(gap) > e || wrongSide || math.Abs(y[1]-want(x)) > 1e-12 {
				t.Fatalf("%s, side %q, at %v: the network and the source give %v, want %v", body, o.Side, x, y, want(x))
			}
		}
	}
}

func TestANarrowSpikeIsFound(t *testing.T) {
	t.Parallel()
	spike := smoothFormula(t, "exp(-((x - 0.3217)/1e-6)^2)", "0:1")
	near := succeeded(hinge.Approximate(t.Context(), spike, big.NewRat(1, 1), hinge.Fit{Percent: true}, hinge.Work{}))
	if top := succeeded(near.Eval(decimalOf("0.3217")))[0]; top.Cmp(decimalOf("0.99")) < 0 {
		t.Errorf("the top of the spike is at %s", top.FloatString(4))
	}
	c := succeeded(hinge.Verify(t.Context(), spike, smoothFormula(t, "0 x", "0:1"), hinge.VerifyOptions{Tolerance: decimalOf("0.9")}))
	if c.Verdict != hinge.Different || c.Gap.Cmp(big.NewRat(1, 1)) > 0 {
		t.Errorf("against 0, the spike is %s", c)
	}
}

func TestWhatHasNoValueIsRefusedWithThePlace(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"1/(x - 0.3)", "0:1", "pole at x = 0.3,"},
		{"1/(x^2 - 2x + 1)", "0:3", "pole at x = 1,"},
		{"tan(x)", "0:2", "x = 1.570796"},
		{"sin(x)/x", "-1:1", "pole at x = 0,"},
		{"x log(x)", "0:1", "no value at x = 0,"},
		{"max(1, 1/x)", "-1:0", "pole at x = 0,"},
		{"sqrt(x - 1e-9)", "0:1", "no value at x = 0,"},
		{"sqrt(x - y)", "0:1", "x - y of a root"},
		{"y/(x + y - 1)", "0:1", "the divisor x + y - 1 is 0"},
		{"if x < 0.3 then exp(x) else x", "0:1", "jumps at x = 0.3,"},
		{"if x < y then x y else 0", "0:1", "one value only"},
		{"exp(x)", "0:", "--domain"},
		{"exp(x)", "0:1000", "too large"},
		{"1e20 + sin(x)", "0:1", "too small"},
	} {
		_, err := hinge.Compile(t.Context(), smoothFormula(t, c[0], c[1]), hinge.CompileOptions{MaxError: decimalOf("0.01")})
		if err == nil || hinge.KindOf(err) != hinge.BadInput || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %s: got %v, want an error with %q", c[0], c[1], err, c[2])
		}
	}
}

func TestMaxKnotsGivesTheLeastError(t *testing.T) {
	t.Parallel()
	// Each of n equal pieces of x^2 on [0, 1] is within 1 / (8 n^2) of a line, and twice that on one side.
	for _, knots := range []int{0, 1, 9} {
		for side, factor := range map[hinge.Side]float64{"": 1, hinge.Above: 2} {
			fit := hinge.Fit{MaxKnots: &knots, Side: side}
			near := succeeded(hinge.Approximate(t.Context(), smoothFormula(t, "x^2", "0:1"), nil, fit, hinge.Work{}))
			got, _ := near.Deviation().Float64()
			least := factor / float64(8*(knots+1)*(knots+1))
			census := succeeded(hinge.CountPieces(t.Context(), near, hinge.Work{}))
			if got < least || got > 1.01*least || len(census.Knots) > knots || census.Deviation.Cmp(near.Deviation()) != 0 {
				t.Errorf("%d knots, side %q: %s, want an error of %v", knots, side, census, least)
			}
		}
	}
}

func TestKeepHoldsForSmoothSources(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "sqrt(x) (2 - x)", "0:1")
	fit := hinge.Fit{KeepEnds: true, KeepRange: true}
	near := succeeded(hinge.Approximate(t.Context(), f, decimalOf("0.02"), fit, hinge.Work{}))
	profile := succeeded(hinge.Inspect(t.Context(), near, hinge.Work{}))[0]
	top, _ := profile.Max.Value.Float64()
	ends := fmt.Sprint(succeeded(near.Eval(new(big.Rat))), succeeded(near.Eval(big.NewRat(1, 1))))
	if ends != "[0/1] [1/1]" || profile.Min.Value.Sign() != 0 || top > math.Sqrt(2.0/3)*4/3 {
		t.Errorf("the ends are %s, and %s", ends, profile)
	}
}

func TestAPercentageIsOfEachOutputsOwnRange(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "a(x) = x^2; b(x) = 1000 x^2; c(x) = 3", "0:2")
	near := succeeded(hinge.Approximate(t.Context(), f, big.NewRat(1, 1), hinge.Fit{Percent: true}, hinge.Work{}))
	for i := range int64(41) {
		x := float64(i) / 20
		y := succeeded(near.Eval(big.NewRat(i, 20)))
		a, _ := y[0].Float64()
		b, _ := y[1].Float64()
		if math.Abs(a-x*x) > 0.04 || math.Abs(b-1000*x*x) > 40 || y[2].Cmp(big.NewRat(3, 1)) != 0 {
			t.Fatalf("at %v the outputs are %v", x, y)
		}
	}
	if census := succeeded(hinge.CountPieces(t.Context(), near, hinge.Work{})); len(census.Knots) > 4 {
		t.Errorf("outputs of one shape do not share their knots: %s", census)
	}
}

func TestMaxErrorHoldsForTheFile(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{{"x^2", "-3.5:3.5", "0.001"}, {"x sin(y)", "1:3", "0.01"}, {"100 + abs(x)^1.5", "-1:1", "0.001"}} {
		f, e := smoothFormula(t, c[0], c[1]), decimalOf(c[2])
		allowed, _ := e.Float64()
		n := succeeded(hinge.Compile(t.Context(), f, hinge.CompileOptions{MaxError: e, RoomFor: hinge.Float32}))
		written := succeeded(n.Write(t.Context(), io.Discard, hinge.ONNX, hinge.WriteOptions{}))
		_, files, err := hinge.ExportPieces(t.Context(), f, hinge.PiecesOptions{MaxError: e}, filepath.Join(t.TempDir(), "f.c"))
		stopOn(t, err)
		if written.FloatError > allowed || files[0].MaxError > allowed || len(written.Warnings)+len(files[0].Warnings) > 0 {
			t.Errorf("%s: %s\n%s", c[0], written, files[0])
		}
	}

	// Here float32 alone is further off than is allowed.
	o := hinge.CompileOptions{MaxError: decimalOf("0.001"), RoomFor: hinge.Float32}
	n := succeeded(hinge.Compile(t.Context(), smoothFormula(t, "1e5 + sin(x)", "0:1"), o))
	written := succeeded(n.Write(t.Context(), io.Discard, hinge.ONNX, hinge.WriteOptions{}))
	if !strings.Contains(strings.Join(written.Warnings, " "), "no room was left") {
		t.Errorf("the warnings are %q", written.Warnings)
	}
}

func TestIntegerCodeStaysWithinMaxError(t *testing.T) {
	t.Parallel()
	f := smoothFormula(t, "1/(1/298.15 + log(counts/(4096 - counts))/3950) - 273.15", "200:3900")
	o := hinge.PiecesOptions{MaxError: decimalOf("0.1"), Dtype: hinge.Int32, OutSteps: []*big.Rat{decimalOf("0.05")}}
	census, files, err := hinge.ExportPieces(t.Context(), f, o, filepath.Join(t.TempDir(), "f.c"))
	stopOn(t, err)
	if files[0].MaxError > 0.1 || census.Deviation.Cmp(decimalOf("0.075")) > 0 || len(files[0].Warnings) > 0 {
		t.Errorf("%s\n%s", census, files[0])
	}
}

func TestVerifyAgainstSmoothFormulas(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b, domain string
		gap          float64 // the largest
	}{
		{"x^2", "x", "0:1", 0.25},
		{"sin(x)", "x - x^3/6", "0:1", math.Sin(1) - 5.0/6},
		{"x y", "min(x, y)", "0:1", 0.25},
		{"sqrt(x)", "interp(x, (0, 0), (0.01, 0.1), (1, 1))", "0:1", 0.55 - 0.1 - 0.2925*0.9/0.99},
	} {
		for verdict, factor := range map[hinge.Verdict]float64{hinge.Within: 1.02, hinge.Different: 0.98} {
			for _, order := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
				o := hinge.VerifyOptions{Tolerance: new(big.Rat).SetFloat64(c.gap * factor), Certify: true}
				f, g := smoothFormula(t, order[0], c.domain), smoothFormula(t, order[1], c.domain)
				got, err := hinge.Verify(t.Context(), f, g, o)
				if err != nil || got.Verdict != verdict {
					t.Fatalf("%q within %v times their gap: %v, %v", order, factor, got, err)
				}
				if verdict == hinge.Different {
					if gap, _ := got.Gap.Float64(); gap > c.gap+1e-15 || got.Gap.Cmp(o.Tolerance) <= 0 {
						t.Errorf("%q: %v is no lower bound on %v that passes the tolerance", order, gap, c.gap)
					}
					continue
				}
				var certificate bytes.Buffer
				stopOn(t, got.Certificate.Write(&certificate))
				judged, err := hinge.Check(t.Context(), hinge.Source{Reader: &certificate}, f, g)
				if err != nil || judged.Verdict != hinge.Valid {
					t.Errorf("%q: %v, %v", order, judged, err)
				}
			}
		}
	}

	o := hinge.VerifyOptions{Tolerance: big.NewRat(1, 4)}
	tie, err := hinge.Verify(t.Context(), smoothFormula(t, "x^2", "0:1"), smoothFormula(t, "x", "0:1"), o)
	if err == nil || tie.Verdict != hinge.Unknown {
		t.Errorf("a gap that equals the tolerance gave %v, %v", tie, err)
	}
}

func TestSmoothSourcesNameTheFlagThatTheyNeed(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), smoothFormula(t, "x + x y", "0:1")
	errorOf := func(_ any, err error) error { return err }
	for flag, err := range map[string]error{
		"--max-error E": errorOf(hinge.Compile(ctx, f, hinge.CompileOptions{})),
		"--max-error":   errorOf(hinge.CountPieces(ctx, f, hinge.Work{})),
		"--tol":         errorOf(hinge.Verify(ctx, f, f, hinge.VerifyOptions{})),
		"--float":       errorOf(f.Eval(new(big.Rat), new(big.Rat))),
		"compile it":    errorOf(hinge.Inspect(ctx, f, hinge.Work{})),
		"use that":      errorOf(hinge.Prove(ctx, f, hinge.Property{Claim: "f <= 2"}, hinge.ProveOptions{})),
	} {
		if err == nil || !strings.Contains(err.Error(), flag) || !strings.Contains(err.Error(), "column 7") {
			t.Errorf("got %v, want the place and %q", err, flag)
		}
	}
}
