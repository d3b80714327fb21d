package hinge_test

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// succeeded returns a value, and stops the test binary at an error that no case expects.
func succeeded[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func maxFormula(n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("x", i+1)
	}
	return "max(" + strings.Join(names, ", ") + ")"
}

// tangentPlanes returns the maximum of planes that touch a paraboloid, so that none is redundant.
func tangentPlanes(planes, inputs int) string {
	rng := rand.New(rand.NewPCG(1, 1))
	laws := make([]string, planes)
	for i := range laws {
		for k := range inputs {
			laws[i] += fmt.Sprintf(" + (2 x%d - %[2]d/1000) * %[2]d/1000", k+1, rng.IntN(2001)-1000)
		}
	}
	return "max(" + strings.Join(laws, ", ") + ")"
}

// pinnedCase is a source with the size of its network. A change in a construction shows here.
type pinnedCase struct {
	source, flags   string // a formula, or a public file
	depth           int
	maxError        string // a number or a percentage, which then bounds the deviation
	layers, neurons int
	deviation       float64 // below which it must be; 0 for exact
	slow            bool
}

var pinnedCases = []pinnedCase{
	{source: "corpus/tables/thermistor_murata_ncp18.csv", flags: "x=Resistance y=Temperature", layers: 1, neurons: 33},
	{source: "corpus/tables/solar_astm_g173.csv", flags: "y=global", layers: 1, neurons: 1996},
	{source: "corpus/tables/solar_astm_g173.csv", flags: "y=global", depth: 2, layers: 2, neurons: 133},
	{source: "corpus/grids/autoware_accel_map.csv", flags: "grid=true", layers: 4, neurons: 108},
	{source: "corpus/grids/autoware_accel_map.csv", flags: "grid=true", depth: 3, layers: 3, neurons: 106},
	{source: "corpus/grids/modelica_semicolon_2d.csv", flags: "grid=true", layers: 4, neurons: 94},
	{source: "corpus/grids/motor_efficiency_map.csv", flags: "x=1 x=2 y=3", layers: 4, neurons: 288},
	{source: "corpus/grids/battery_r0_3d_long.csv", flags: "x=1 x=2 x=3 y=4", layers: 5, neurons: 11724, slow: true},
	{source: "corpus/grids/airbrake_cd_incomplete.csv", flags: "scattered=true", layers: 3, neurons: 872},
	{source: "corpus/grids/airbrake_cd_incomplete.csv", flags: "scattered=true", depth: 2, layers: 2, neurons: 631},
	{source: "corpus/grids/turbofan_scattered_3d.csv", flags: "x=1 x=2 x=3 y=4 scattered=true", layers: 4, neurons: 9368},
	{source: "corpus/grids/autoware_accel_map.csv", flags: "grid=true", maxError: "1%",
		layers: 4, neurons: 78},
	{source: "corpus/grids/modelica_semicolon_2d.csv", flags: "grid=true between=multilinear", maxError: "5%",
		layers: 4, neurons: 86},
	{source: "corpus/grids/motor_efficiency_map.csv", flags: "x=1 x=2 y=3", maxError: "1%",
		layers: 4, neurons: 156},
	{source: "corpus/grids/battery_r0_3d_long.csv", flags: "x=1 x=2 x=3 y=4", maxError: "1%",
		layers: 5, neurons: 494, slow: true},
	{source: "corpus/controllers/mpt3_double_integrator.m", layers: 10, neurons: 45, deviation: 1e-10},
	{source: "corpus/controllers/mpt3_double_integrator.m", depth: 2, layers: 2, neurons: 85, deviation: 1e-10},
	{source: "corpus/controllers/mpt3_building_8d.m", layers: 5, neurons: 27, deviation: 1e-8},
	{source: "cases/controllers/pit.json", layers: 3, neurons: 6},
	{source: "cases/controllers/ppopt_double_integrator.json", layers: 3, neurons: 10, deviation: 1e-10},
	{source: "cases/controllers/triple_integrator.json", layers: 11, neurons: 54, deviation: 1e-10},
	{source: "cases/controllers/two_masses.json", layers: 33, neurons: 602, deviation: 1e-10, slow: true},
	{source: "cases/controllers/two_masses_two_inputs.c", layers: 13, neurons: 487, deviation: 1e-10, slow: true},
	{source: "cases/networks/random_2-8-8-1.onnx", layers: 2, neurons: 16},
	{source: "x*y", flags: "domain=0:1", maxError: "0.001", layers: 1, neurons: 31},
	{source: "x*sin(y)", flags: "domain=1:4,0.05:3.1", maxError: "0.01", layers: 2, neurons: 43},
	{source: "x*y + exp(-((x - 0.3)/1e-6)^2)", flags: "domain=0:1", maxError: "0.01", layers: 1, neurons: 28},
	{source: "x*y*z", flags: "domain=0:1", maxError: "0.01", layers: 2, neurons: 31},
	{source: "corpus/networks/refuse_sigmoid.onnx", flags: "domain=-1:1", maxError: "1%", layers: 1, neurons: 7},
	{source: "3 + 2x - 4 relu(x - 1)", layers: 1, neurons: 2},
	{source: "x - 2y + 1", layers: 0, neurons: 0},
	{source: "max(x, y)", layers: 1, neurons: 3},
	{source: "max(x, y, z) - min(x, y, z)", depth: hinge.LeastDepth, layers: 1, neurons: 4},
	{source: maxFormula(3), depth: 2, layers: 2, neurons: 7},
	{source: maxFormula(4), depth: 2, layers: 2, neurons: 9},
	{source: maxFormula(5), depth: 2, layers: 2, neurons: 16},
	{source: maxFormula(6), depth: 2, layers: 2, neurons: 89},
	{source: maxFormula(7), depth: 2, layers: 2, neurons: 61175, slow: true},
	{source: maxFormula(12), depth: 3, layers: 3, neurons: 59},
	{source: maxFormula(16), layers: 4, neurons: 45},
	{source: maxFormula(16), flags: "domain=-1:1", layers: 4, neurons: 30},
	{source: tangentPlanes(60, 2), depth: 2, layers: 2, neurons: 281},
	{source: tangentPlanes(16, 4), depth: 2, layers: 2, neurons: 815},
}

func (c pinnedCase) open(t *testing.T) *hinge.Func {
	t.Helper()
	s := hinge.Source{Formula: c.source}
	if strings.HasPrefix(c.source, "corpus/") || strings.HasPrefix(c.source, "cases/") {
		s = hinge.Source{Path: testfiles.Path(t, c.source)}
	}
	for flag := range strings.FieldsSeq(c.flags) {
		name, value, _ := strings.Cut(flag, "=")
		if err := s.Options.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return succeeded(hinge.Open(context.Background(), s))
}

func TestPinnedSizes(t *testing.T) {
	for _, c := range pinnedCases {
		t.Run(fmt.Sprintf("%.50s depth %d", c.source, c.depth), func(t *testing.T) {
			if t.Parallel(); c.slow && testing.Short() {
				t.Skip("slow")
			}
			o := hinge.CompileOptions{Depth: c.depth}
			if c.maxError != "" {
				number, percent := strings.CutSuffix(c.maxError, "%")
				o.MaxError, o.Percent = decimalOf(number), percent
				c.deviation, _ = o.MaxError.Float64()
			}
			n, err := hinge.Compile(context.Background(), c.open(t), o)
			if err != nil {
				t.Fatal(err)
			}
			if len(n.Widths()) != c.layers || n.Neurons() != c.neurons {
				t.Errorf("%d neurons in %d layers, want %d in %d", n.Neurons(), len(n.Widths()), c.neurons, c.layers)
			}
			if n.Deviation().Cmp(new(big.Rat).SetFloat64(c.deviation)) > 0 {
				t.Errorf("deviation %s, want at most %g", n.Deviation().FloatString(20), c.deviation)
			}
		})
	}
}

func TestImpossibleAndTooLargeStayApart(t *testing.T) {
	for _, c := range []struct {
		formula string
		options hinge.CompileOptions
		kind    hinge.ErrorKind
		says    string
	}{
		{"max(x, y, z)", hinge.CompileOptions{Depth: 1}, hinge.Impossible, "changes by"},
		{"abs(x)", hinge.CompileOptions{Depth: hinge.NoHiddenLayer}, hinge.Impossible, "bends at x = 0"},
		{"abs(x - y)", hinge.CompileOptions{Depth: hinge.NoHiddenLayer}, hinge.Impossible, "bends along"},
		{maxFormula(40), hinge.CompileOptions{Depth: 2}, hinge.TooLarge, "--depth 4"},
		{maxFormula(8), hinge.CompileOptions{Depth: 2, MaxNeurons: 1000}, hinge.TooLarge, "--depth 3"},
		{maxFormula(4), hinge.CompileOptions{MaxNeurons: 8}, hinge.TooLarge, "9 neurons"},
		{"if x < y then 0 else 1/2", hinge.CompileOptions{}, hinge.BadInput, "jumps by 0.5"},
	} {
		_, err := hinge.Compile(context.Background(), succeeded(hinge.Parse(c.formula)), c.options)
		if err == nil || hinge.KindOf(err) != c.kind || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.30s, %+v: got %v, want %s with %q", c.formula, c.options, err, c.kind, c.says)
		}
	}
}

func ratios(text string) []*big.Rat { return succeeded(hinge.ParseNumbers(text)) }

// mustHaveDepth compiles f within a depth, and proves the network equal to a formula.
func mustHaveDepth(t *testing.T, f *hinge.Func, depth int, formula string) *hinge.Network {
	t.Helper()
	n, err := hinge.Compile(context.Background(), f, hinge.CompileOptions{Depth: depth})
	if err != nil || len(n.Widths()) > max(depth, 0) {
		t.Fatalf("%s at depth %d: %v", formula, depth, err)
	}
	mustBe(t, n.Func(), formula)
	return n
}

func mustBe(t *testing.T, f *hinge.Func, formula string) {
	t.Helper()
	if c := succeeded(hinge.Verify(context.Background(), f, succeeded(hinge.Parse(formula)), hinge.VerifyOptions{})); c.Verdict != hinge.Equal {
		t.Errorf("not %s:\n%s", formula, c)
	}
}

func TestClosureKeepsItsDepthGuarantees(t *testing.T) {
	affine := succeeded(hinge.Affine([][]*big.Rat{ratios("1, 2"), ratios("0, -1"), ratios("1/3, 0")}, ratios("0, 1, 0")))
	mustHaveDepth(t, affine, hinge.NoHiddenLayer, "a(x1, x2) = x1 + 2 x2; b(x1, x2) = 1 - x2; c(x1, x2) = x1/3")

	identity := mustHaveDepth(t, succeeded(hinge.Identity(1)), hinge.NoHiddenLayer, "x").Pad(1)
	if mustBe(t, identity.Func(), "x"); !slices.Equal(identity.Widths(), []int{2}) {
		t.Errorf("the identity in one layer has widths %v", identity.Widths())
	}

	three, pair := succeeded(hinge.Parse("max(x, y, z)")), succeeded(hinge.Parse("abs(x - z)"))
	padded := mustHaveDepth(t, three, 2, "max(x, y, z)").Pad(5)
	if mustBe(t, padded.Func(), "max(x, y, z)"); len(padded.Widths()) != 5 {
		t.Errorf("padded to 5 layers, it has widths %v", padded.Widths())
	}
	mustHaveDepth(t, succeeded(hinge.Combine(ratios("2, -1/3"), three, pair)), 2, "2 max(x, y, z) - abs(x - z)/3")
	mustHaveDepth(t, succeeded(hinge.Compose(three, affine)), 2, "max(x1 + 2 x2, 1 - x2, x1/3)")
	mustHaveDepth(t, succeeded(hinge.Compose(pair, three, pair)), 3, "abs(max(x, y, z) - abs(x - z))")
	mustHaveDepth(t, succeeded(hinge.Min(three, pair)), 3, "min(max(x, y, z), abs(x - z))")
}

func TestMaximumOfNInLogarithmicDepth(t *testing.T) {
	for n, depth := 2, 1; n <= 33; n++ {
		if n > 1<<depth {
			depth++
		}
		values := make([]*hinge.Func, n)
		for i := range values {
			values[i] = succeeded(hinge.Parse(fmt.Sprint("x", i+1)))
		}
		if net := mustHaveDepth(t, succeeded(hinge.Max(values...)), depth, maxFormula(n)); n == 1<<depth && net.Neurons() > 3*(n-1) {
			t.Errorf("%d values take %d neurons", n, net.Neurons())
		}
		boxed := succeeded(hinge.Compile(context.Background(), pinnedCase{source: maxFormula(n), flags: "domain=-3:5"}.open(t), hinge.CompileOptions{Depth: depth}))
		if n == 1<<depth && boxed.Neurons() > 2*(n-1) {
			t.Errorf("%d values on a box take %d neurons", n, boxed.Neurons())
		}
	}
}

func TestSplinesFromNumbers(t *testing.T) {
	for _, c := range []struct {
		f       *hinge.Func
		formula string
		neurons int
	}{
		{succeeded(hinge.Interpolate(ratios("3, 0, 1, 4, 2"), ratios("2, 1, 3, 4, 5/2"))), "1 + 2x - 5/2 relu(x - 1) + 5/2 relu(x - 3)", 3},
		{succeeded(hinge.FromSlopes(ratios("0, 1, 2"), ratios("1, 4, 2"))), "x + 3 relu(x - 1) - 2 relu(x - 2)", 3},
		{succeeded(hinge.FromHinges(nil, nil, ratios("2, -1, 7"), ratios("-2/3, 2/3, 0"))), "clamp(2(x + 1)/3, 0, 2)", 2},
		{succeeded(hinge.FromHinges(nil, big.NewRat(1, 1), ratios("0, 1, 2"), ratios("1, 2, -3"))), "x + relu(x) + 2 relu(x - 1) - 3 relu(x - 2)", 3},
	} {
		if n := mustHaveDepth(t, c.f, 1, c.formula); n.Neurons() != c.neurons {
			t.Errorf("%s takes %d neurons, want %d", c.formula, n.Neurons(), c.neurons)
		}
	}
}

func throughPieces(f *hinge.Func) *hinge.Func {
	var regions []hinge.Region
	for r, err := range hinge.Pieces(context.Background(), f, hinge.Work{}) {
		regions = append(regions, succeeded(r, err))
	}
	return succeeded(hinge.FromRegions(regions))
}

func TestRegionsOfOneLayerGetOneLayer(t *testing.T) {
	rng, formula := rand.New(rand.NewPCG(2, 2)), "0"
	for range 5 {
		formula += " + relu(1/10"
		for k := range 100 {
			formula += fmt.Sprintf(" + %d/100 x%d", 2*rng.IntN(100)-99, k+1)
		}
		formula += ")"
	}
	if n := mustHaveDepth(t, throughPieces(succeeded(hinge.Parse(formula))), 1, formula); n.Neurons() > 7 {
		t.Errorf("32 regions came back as %d neurons", n.Neurons())
	}
}

func TestExactRegionsKeepLawsThatAlmostAgree(t *testing.T) {
	const formula = "min(max(x, x + 1e-15 y), 1 - y)"
	n := mustHaveDepth(t, throughPieces(pinnedCase{source: formula, flags: "domain=-2:2"}.open(t)), 2, formula)
	if n.Deviation().Sign() != 0 {
		t.Errorf("deviation %v", n.Deviation())
	}
}

// slab returns a region between two corners, with one row "gradient..., constant" per output.
func slab(lo, hi string, laws ...string) (r hinge.Region) {
	low, high := ratios(lo), ratios(hi)
	for k := range low {
		for sign, end := range []*big.Rat{new(big.Rat).Neg(low[k]), high[k]} {
			row := ratios(strings.Repeat("0,", len(low)-1) + "0")
			row[k] = big.NewRat(int64(2*sign-1), 1)
			r.A, r.B = append(r.A, row), append(r.B, end)
		}
	}
	for _, law := range laws {
		row := ratios(law)
		r.F, r.G = append(r.F, row[:len(low)]), append(r.G, row[len(low)])
	}
	return r
}

func TestAwkwardRegions(t *testing.T) {
	u := []hinge.Region{slab("0,0", "3,1", "0,0,0"), slab("0,1", "1,2", "0,1,-1"), slab("2,1", "3,2", "0,-1,1")}
	for name, c := range map[string]struct {
		regions         []hinge.Region
		depth           int
		within, refusal string
		undecided       bool // it may be refused, but not as impossible
	}{
		"a jump behind a gap, one input":  {regions: []hinge.Region{slab("-1", "0", "1,0"), slab("1e-13", "1", "1,1")}, refusal: "differ by 1,"},
		"a jump behind a gap, two inputs": {regions: []hinge.Region{slab("-1,0", "0,1", "1,0,0"), slab("1e-13,0", "1,1", "1,0,1")}, refusal: "differ by 1,"},
		"rounding and a hole":             {regions: []hinge.Region{slab("-1", "0", "0,0"), slab("0", "1", "1,1e-12"), slab("2", "3", "0,5")}, within: "1e-11"},
		"rounding and an output of 0":     {regions: []hinge.Region{slab("-1", "0", "0,0", "0,0"), slab("0", "1", "1,1e-12", "0,0")}, within: "1e-11"},
		"a U":                             {regions: u, within: "0"},
		"a U in two layers":               {regions: u, depth: 2, within: "0"},
		"a U in one layer":                {regions: u, depth: 1, refusal: "changes by"},
		"a crease that rounding splits": {depth: 1, within: "1e-11", undecided: true, regions: []hinge.Region{
			slab("-1,0", "0,1", "0,0,0"), slab("0,0", "1,1", "1,0,1e-12"), slab("-1,2", "0,3", "0,0,1"), slab("0,2", "1,3", "1,0,1.000000000003"),
		}},
		"two islands":               {regions: []hinge.Region{slab("0,0", "1,1", "0,0,0"), slab("2,0", "3,1", "0,0,1")}, depth: 1, within: "0"},
		"flat regions in one plane": {regions: []hinge.Region{slab("0,0", "1,0", "1,5,0"), slab("0,0", "0,1", "7,2,0")}, depth: hinge.NoHiddenLayer, within: "0"},
	} {
		f := succeeded(hinge.FromRegions(c.regions))
		n, err := hinge.Compile(context.Background(), f, hinge.CompileOptions{Depth: c.depth})
		if c.undecided && err != nil && hinge.KindOf(err) == hinge.TooLarge {
			continue
		}
		if err != nil || c.refusal != "" {
			if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v, want %q", name, err, c.refusal)
			}
			continue
		}
		gap := succeeded(hinge.Verify(context.Background(), f, n.Func(), hinge.VerifyOptions{Tolerance: n.Deviation()}))
		if n.Deviation().Cmp(ratios(c.within)[0]) > 0 || gap.Verdict != hinge.Equal && gap.Verdict != hinge.Within {
			t.Errorf("%s: deviation %v\n%s", name, n.Deviation(), gap)
		}
	}
}

func TestConditionalsOfASumAreRemovedApart(t *testing.T) {
	sum, want := "0", "0"
	for k := range 20 {
		sum += fmt.Sprintf(" + (if x%d < 0 then 0 else min(x%[1]d, 1))", k)
		want += fmt.Sprintf(" + relu(x%d) - relu(x%[1]d - 1)", k)
	}
	mustHaveDepth(t, succeeded(hinge.Parse(sum)), 1, want)
	_, err := hinge.Compile(context.Background(), succeeded(hinge.Parse(sum+" + 2 (if y < 0 then 0 else 1)")), hinge.CompileOptions{})
	if err == nil || !strings.Contains(err.Error(), "jumps by 2,") {
		t.Errorf("one term jumps: got %v", err)
	}
	mustHaveDepth(t, succeeded(hinge.Parse("(if x < 0 then 0 else 1) - (if x < 0 then y else 1 + x + y)")), 1, "-y - relu(x)")
}

func TestWeightsThatAgreeModuloAPrime(t *testing.T) {
	for _, formula := range []string{"max(x, y, z) + (2^61 - 1) w", "f(x, y, z) = max(x, y, z) + x + y; g(x, y, z) = x + 2^61 y"} {
		mustHaveDepth(t, succeeded(hinge.Parse(formula)), 2, formula)
	}
}

func TestMaxNeuronsCountsASmallNetworkRatherThanEstimates(t *testing.T) {
	f := succeeded(hinge.Parse("max(a, b, c, d, e, 0) - min(a, b, c, d, e)"))
	if _, err := hinge.Compile(context.Background(), f, hinge.CompileOptions{Depth: 2, MaxNeurons: 92}); err != nil {
		t.Error(err)
	}
}

func TestDeepNetworkInTwoLayers(t *testing.T) {
	const deep = "let a = relu(x + 2y - 1) - relu(y - x); let b = relu(a + x/2) - relu(y - 2a); let c = relu(b - a + 1); relu(c - y) + relu(2b + x - c)"
	n := succeeded(hinge.Compile(context.Background(), succeeded(hinge.Parse(deep)), hinge.CompileOptions{Depth: 2}))
	if len(n.Widths()) != 2 {
		t.Fatalf("widths %v", n.Widths())
	}
	mustBe(t, throughPieces(n.Func()), deep) // by cells, with no hint of how it was compiled
}

func TestNetworkFromPiecesVerifiesAgainstTheOriginal(t *testing.T) {
	f := pinnedCase{source: "cases/networks/random_2-32-32-1.onnx", flags: "domain=0:1"}.open(t)
	n := succeeded(hinge.Compile(context.Background(), throughPieces(f), hinge.CompileOptions{}))
	c := succeeded(hinge.Verify(context.Background(), n.Func(), f, hinge.VerifyOptions{}))
	if c.Verdict != hinge.Equal || !strings.Contains(c.Method, "compiling the source again") {
		t.Error(c)
	}
}
