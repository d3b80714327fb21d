package hinge_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// verifyPair makes two sources: unrelated, or the second from the first, perhaps with a small change.
func verifyPair(t *testing.T, r oracleMaker, dim int) (a, b oracleSource) {
	a, b = r.source(dim), r.source(dim)
	switch r.IntN(5) {
	case 0:
		if dim > 0 && !a.ragged {
			b = r.tiled(dim, a.model, r.IntN(2) == 0)
		}
	case 1:
		f, err := a.open(t)
		if err != nil || a.ragged || dim == 0 {
			break
		}
		n, err := hinge.Compile(t.Context(), f, hinge.CompileOptions{Depth: 2 * r.IntN(2), SkipConnection: r.IntN(2) == 0})
		if err != nil {
			t.Fatalf("%v%v", a, err)
		}
		var text bytes.Buffer
		if _, err := n.Write(t.Context(), &text, hinge.JSON, hinge.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
		if b = (oracleSource{path: "g.json", text: text.String(), model: a.model}); a.options.Along != "" {
			b.model = b.model.within(a.own...)
		}
	case 2: // a spike that sampling does not find
		a = r.formula(dim, r.IntN(2) == 0)
		if b = a; dim > 0 {
			b.text += " + relu(1/1000 - abs(x1 - 1/7))"
			b.model = a.model.minus(func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
				u := x[0].Shift(rat.New(-1, 7))
				if u = u.Scale(rat.Int(int64(sign(u)))).Shift(rat.New(-1, 1000)); sign(u) < 0 {
					return u, true
				}
				return linear.Form{}, true
			})
		}
	}
	if r.confine(dim, &a, &b); r.IntN(2) == 0 {
		return b, a
	}
	return a, b
}

func TestVerifyAgreesWithOracle(t *testing.T) {
	oracleRun(t, 300, func(t *testing.T, r oracleMaker, dim int) {
		a, b := verifyPair(t, r, dim)
		defer func() {
			if t.Failed() {
				t.Logf("%v%v", a, b)
			}
		}()
		difference := a.model.minus(b.model)
		faces := difference.faces(dim)
		f, err := a.open(t)
		g, otherErr := b.open(t)
		var worst *hinge.Comparison
		if err == nil {
			if err = otherErr; err == nil {
				worst, err = hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Worst: true})
			}
		}
		if (err != nil) != (faces == nil) || err != nil && hinge.KindOf(err) != hinge.BadInput {
			t.Fatalf("%d common faces, and the error %v", len(faces), err)
		} else if err != nil {
			return
		}
		want := oracleSup(faces, 1, -1)
		tolerances := []*big.Rat{new(big.Rat), big.NewRat(1000, 1)}
		there, defined := difference.at(oraclePoint(worst.Witness))
		if want == nil {
			if _, ok := oracleEscapes(difference, worst.Witness, worst.Ray); !ok || !defined || worst.Verdict != hinge.Different {
				t.Fatalf("the gap has no bound, but:\n%v", worst)
			}
		} else {
			if worst.Ray != nil || worst.Gap.Cmp(want) != 0 || !defined || !a.ragged && !b.ragged && there.Abs().Big().Cmp(want) != 0 {
				t.Fatalf("the gap is %v, but:\n%v", want, worst)
			}
			tolerances = append(tolerances, want, new(big.Rat).Mul(want, big.NewRat(999_999_999, 1_000_000_000)))
		}
		for _, tolerance := range tolerances {
			verifyTolerance(t, f, g, difference, tolerance, want)
		}
	})
}

// verifyTolerance checks a verdict and its witness, given the true gap, which is nil if it has no bound.
func verifyTolerance(t *testing.T, f, g *hinge.Func, difference oracleModel, tolerance, want *big.Rat) {
	c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Tolerance: tolerance, Work: hinge.Work{Threads: 3}})
	if err != nil {
		t.Fatalf("tolerance %v: %v", tolerance, err)
	}
	gap, defined := difference.at(oraclePoint(c.Witness))
	switch different := want == nil || want.Cmp(tolerance) > 0; {
	case different != (c.Verdict == hinge.Different),
		different && (!defined || gap.Abs().Big().Cmp(c.Gap) != 0 || c.Gap.Cmp(tolerance) <= 0),
		c.Verdict == hinge.Equal && want.Sign() != 0,
		c.Verdict == hinge.Within && tolerance.Sign() == 0,
		want != nil && c.Bound < rat.FromBig(want).FloatBelow():
		t.Fatalf("tolerance %v and gap %v, but:\n%v", tolerance, want, c)
	}
	if alone, _ := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Tolerance: tolerance, Work: hinge.Work{Threads: 1}}); alone.String() != c.String() {
		t.Fatalf("one thread:\n%v\nthree:\n%v", alone, c)
	}
}

// verifyOpen reads a public file, JSON or a formula.
func verifyOpen(t *testing.T, text string, o hinge.ReadOptions) *hinge.Func {
	t.Helper()
	s := hinge.Source{Formula: text, Options: o}
	switch {
	case strings.HasPrefix(text, "cases/") || strings.HasPrefix(text, "corpus/"):
		s = hinge.Source{Path: testfiles.Path(t, text), Options: o}
	case strings.HasPrefix(text, "{"):
		s = hinge.Source{Path: "f.json", Reader: strings.NewReader(text), Options: o}
	}
	f, err := hinge.Open(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func verifyNumber(text string) *big.Rat { return literal.MustParse(cmp.Or(text, "0")).Big() }

// verifyNear reports whether a number has the digits of a decimal, to 12 places.
func verifyNear(got *big.Rat, want string) bool {
	return got != nil && rat.FromBig(got).Sub(literal.MustParse(want)).Abs().Less(literal.MustParse("1e-12"))
}

func verifyMax(n int) string { return "max(" + strings.Join(network.Names("x", n), ", ") + ")" }

func TestVerifyKnownAnswers(t *testing.T) {
	const nets, max5 = "cases/networks/", `let m01 = max(a, b); let m02 = max(a, c); let m12 = max(b, c); let m13 = max(b, d); let m14 = max(b, e); let m34 = max(d, e)
f(a, b, c, d, e) = m01 + relu(m34 - m02) - relu(m01 + m12 - m13 - m14 + 2 m34 - 2 m02)/2 + relu(m12 + m14 - m01 - m13)/2 + relu(m12 + m13 - m01 - m14)/2`
	for _, c := range []struct {
		a, b, domain, tolerance string
		want                    hinge.Verdict
		shows                   string // in the report or the method
		worst                   string
	}{
		{a: "corpus/networks/acasxu_1_1_matlab.onnx", b: "corpus/networks/acasxu_1_1_pytorch.onnx", want: hinge.Equal, shows: "normal form"},
		{a: nets + "random_4-16-16-1.onnx", b: nets + "permuted_4-16-16-1.onnx", want: hinge.Equal, shows: "normal form"},
		{a: nets + "random_2-32-32-1.onnx", b: nets + "rescaled_2-32-32-1.onnx", want: hinge.Equal, shows: "normal form"},
		{a: nets + "random_2-8-8-1.onnx", b: nets + "conv_2-8-8-1.onnx", want: hinge.Equal, shows: "normal form"},
		{a: nets + "random_2-32-32-1.onnx", b: nets + "half_2-32-32-1.onnx", domain: "-1:1", tolerance: "1.400918709e-3", want: hinge.Within, worst: "1.400918708675e-3"},
		{a: nets + "random_4-16-16-1.onnx", b: nets + "half_4-16-16-1.onnx", domain: "-1:1", tolerance: "1.096936350e-3", want: hinge.Different, worst: "1.096936350726e-3"},
		{a: nets + "thin_spike.json", b: "f(a, b) = 0", domain: "-1:1", want: hinge.Different, worst: "1"},
		{a: "2^30 relu(2^-30 x)", b: "x", want: hinge.Different, shows: "x = -1\n"},
		{a: "x + y + 5e-324", b: "x + y", want: hinge.Different, shows: "x = 0, y = 0\n"},
		{a: "x - y", b: "y - z", want: hinge.Different},
		{a: "max(x, y) + 1e-30 relu(x - y)", b: "max(x, y)", tolerance: "1", want: hinge.Different, shows: "far out"},
		{a: "max(x, y) + relu(z - 2)", b: "max(x, y) + 0 z", domain: "-1:1", want: hinge.Equal, shows: "never switch"},
		{a: max5, b: verifyMax(5), want: hinge.Equal},
		{a: "if x + y > 0 then x + y else 0", b: "relu(x + y)", want: hinge.Equal},
	} {
		o := hinge.ReadOptions{Domain: c.domain}
		f, g := verifyOpen(t, c.a, o), verifyOpen(t, c.b, o)
		got, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Tolerance: verifyNumber(c.tolerance), Worst: c.worst != ""})
		if err != nil || got.Verdict != c.want || !strings.Contains(got.String()+"\n"+got.Method, c.shows) || c.worst != "" && !verifyNear(got.Gap, c.worst) {
			t.Errorf("%s against %s: %v\n%v", c.a, c.b, err, got)
		}
	}
}

func TestVerifyRefuses(t *testing.T) {
	region := func(a, b int) string {
		return fmt.Sprintf(`{"regions": [{"A": [[%d, 0]], "b": [%d], "F": [[1, 1]], "g": [0]}]}`, a, b)
	}
	for _, c := range [][3]string{
		{region(1, -1), region(-1, -1), "no point in common"},
		{"if x >= 0 then y + 1 else y", "x + y", "jumps by 1"},
		{"if x == 0 and y == 0 then 1 else 0", "0 x + 0 y", "jumps by 1"},
	} {
		_, err := hinge.Verify(t.Context(), verifyOpen(t, c[0], hinge.ReadOptions{}), verifyOpen(t, c[1], hinge.ReadOptions{}), hinge.VerifyOptions{})
		if err == nil || hinge.KindOf(err) != hinge.BadInput || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestVerifySuggestsToleranceOnlyForRounding(t *testing.T) {
	const net = `{"hinge": "network", "version": 1, "inputs": ["x", "y"], "outputs": ["u"],
		"layers": [{"weights": [[0, 0, "1"], [0, 1, "1"]], "bias": ["0"]}, {"weights": [[0, 0, "%s"]], "bias": ["0"]}]}`
	box := hinge.ReadOptions{Domain: "-1:1"}
	for weight, want := range map[string]bool{"8388609/8388608": true, "1.01": false} { // the first is a float32
		for _, worst := range []bool{false, true} {
			f, g := verifyOpen(t, fmt.Sprintf(net, weight), box), verifyOpen(t, "relu(x + y)", box)
			c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Worst: worst, Advise: true})
			if err != nil || strings.Contains(c.String(), "float rounding") != want {
				t.Errorf("weight %s: %v\n%v", weight, err, c)
			}
		}
	}
}

// Walking the cells of these networks would take far longer than compiling, so the method is part of the answer.
func TestVerifyCompiledFiles(t *testing.T) {
	box := hinge.ReadOptions{Domain: "-0.1:0.7"}
	for _, c := range []struct {
		source, deviation string
		read              hinge.ReadOptions
		options           hinge.CompileOptions
	}{
		{source: verifyMax(32)},
		{source: verifyMax(32) + "/3", read: box, options: hinge.CompileOptions{Depth: 4}},
		{source: verifyMax(20) + "/3 + x1/7", read: box, options: hinge.CompileOptions{SkipConnection: true}},
		{source: verifyMax(6), read: box, options: hinge.CompileOptions{Depth: hinge.LeastDepth}},
		{source: "corpus/tables/battery_graphite_ocp.csv", options: hinge.CompileOptions{Depth: 2}},
		{source: "corpus/grids/airbrake_cd_incomplete.csv", read: hinge.ReadOptions{Scattered: true}},
		{source: "corpus/grids/autoware_accel_map.csv", read: hinge.ReadOptions{Grid: true}},
		{source: "corpus/controllers/mpt3_double_integrator.m", deviation: "1e-10", options: hinge.CompileOptions{Depth: 2}},
		{source: "corpus/networks/two_branches.onnx", read: box},
	} {
		f := verifyOpen(t, c.source, c.read)
		n, err := hinge.Compile(t.Context(), f, c.options)
		if err != nil {
			t.Fatal(err)
		}
		formats := []hinge.Format{hinge.JSON, hinge.Formula, hinge.ONNX, hinge.NNet, hinge.Safetensors}
		if c.options.SkipConnection {
			formats = formats[:3]
		}
		for i, format := range formats {
			var file bytes.Buffer
			if _, err := n.Write(t.Context(), &file, format, hinge.WriteOptions{}); err != nil {
				t.Fatal(err)
			}
			g, err := hinge.Open(t.Context(), hinge.Source{Path: "g" + string(format), Reader: &file})
			if err != nil {
				t.Fatal(err)
			}
			tolerance := c.deviation
			if i >= 2 {
				tolerance = "1e-3"
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			got, err := hinge.Verify(ctx, g, f, hinge.VerifyOptions{Tolerance: verifyNumber(tolerance)})
			if cancel(); err != nil || got.Verdict == hinge.Different || strings.Contains(got.Method, "branch and bound") {
				t.Errorf("%s as %s: %v\n%v", c.source, format, err, got)
			}
		}
	}
}

func TestVerifyFindsOneChangedWeight(t *testing.T) {
	f := verifyOpen(t, verifyMax(32), hinge.ReadOptions{})
	n, err := hinge.Compile(t.Context(), f, hinge.CompileOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	if _, err := n.Write(t.Context(), &file, hinge.JSON, hinge.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(file.String(), `"1"]`)
	if len(parts) < 50 {
		t.Fatalf("only %d weights are 1", len(parts))
	}
	for i := 1; i < len(parts); i += 7 {
		g := verifyOpen(t, strings.Join(parts[:i], `"1"]`)+`"1.000001"]`+strings.Join(parts[i:], `"1"]`), hinge.ReadOptions{})
		if c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{}); err != nil || c.Verdict != hinge.Different {
			t.Errorf("weight %d: %v\n%v", i, err, c)
		}
	}
}

// verifyInterrupted returns work that is cancelled once it has seen some cells.
func verifyInterrupted(t *testing.T) (context.Context, hinge.Work) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, hinge.Work{Progress: func(int64) { cancel() }}
}

func TestVerifyInterruptedKeepsItsBounds(t *testing.T) {
	box := hinge.ReadOptions{Domain: "-1:1"}
	f, g := verifyOpen(t, "cases/networks/random_4-16-16-1.onnx", box), verifyOpen(t, "cases/networks/half_4-16-16-1.onnx", box)
	ctx, work := verifyInterrupted(t)
	c, err := hinge.Verify(ctx, f, g, hinge.VerifyOptions{Worst: true, Work: work})
	if hinge.KindOf(err) != hinge.Timeout || c.Verdict != hinge.Unknown || c.Gap.Sign() <= 0 || c.Gap.Cmp(verifyNumber("1.0969364e-3")) > 0 || c.Bound < 1.0969363e-3 || c.Bound > 100 {
		t.Errorf("%v\n%v", err, c)
	}
}
