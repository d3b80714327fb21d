package formula

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// load knows pair.onnx, which is (max(a, b), a - b), and abs.csv.
func load(path string, _ []Setting) (*circuit.Circuit, error) {
	a, b := linear.Variable(0), linear.Variable(1)
	switch path {
	case "pair.onnx":
		c := circuit.New(2)
		c.Outputs = []linear.Form{c.Max(a, b), a.Sub(b)}
		return c, nil
	case "abs.csv":
		c := circuit.New(1)
		c.Outputs = []linear.Form{circuitops.Abs(c, a)}
		return c, nil
	}
	return nil, fault.TooLargef("%s is too large", path)
}

func parse(t testing.TB, text string) *Formula {
	t.Helper()
	f, err := Parse(t.Context(), text, load, nil)
	if err != nil {
		t.Fatalf("%.200q: %v", text, err)
	}
	return f
}

// cases reads a data file: a formula, in which ⏎ is a line break, then " => " and what it gives.
func cases(t testing.TB, name string) (list [][2]string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if text, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
			list = append(list, [2]string{strings.ReplaceAll(text, "⏎", "\n"), want})
		}
	}
	return list
}

func TestValues(t *testing.T) {
	at := []rat.Rat{rat.Int(2), rat.Int(-3), rat.Int(5), rat.Int(7)}
	for _, c := range cases(t, "values.txt") {
		for _, typed := range []*strings.Replacer{
			strings.NewReplacer(), strings.NewReplacer("\n", "\r\n"), strings.NewReplacer("\n", "\r"),
			strings.NewReplacer(" = ", "\u00a0=\t", "-", "−", "<=", "≤", ">=", "≥", "\n", " # note\n"),
		} {
			f := parse(t, typed.Replace(c[0]))
			got := fmt.Sprintf("%s(%s) = %v", strings.Join(f.Outputs, ","), strings.Join(f.Inputs, ","),
				circuitops.Eval(f.Circuit, at[:len(f.Inputs)]))
			if got != c[1] {
				t.Errorf("%q: got %s, want %s", typed.Replace(c[0]), got, c[1])
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range cases(t, "errors.txt") {
		place, cause, _ := strings.Cut(c[1], " ")
		place = "line " + strings.Replace(place, ":", ", column ", 1) + ":"
		_, err := Parse(t.Context(), strings.ReplaceAll(c[0], "\n", "\r\n"), load, nil)
		if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), cause) || fault.KindOf(err) != fault.Input {
			t.Errorf("%q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestSmoothPartsAreNamed(t *testing.T) {
	for _, c := range cases(t, "smooth.txt") {
		place, part, _ := strings.Cut(c[1], " ")
		place = "line " + strings.Replace(place, ":", ", column ", 1) + ":"
		f := parse(t, c[0])
		if !f.Circuit.Smooth() || !strings.HasPrefix(f.SmoothPart, place) || !strings.Contains(f.SmoothPart, part) {
			t.Errorf("%q: got %q, want %s", c[0], f.SmoothPart, c[1])
		}
	}
}

func TestNamesOfSmoothFunctionsAreNotReserved(t *testing.T) {
	for text, want := range map[string]string{ // at 2, and then 3
		"f(exp) = exp(5)":                     "10",
		"f(sin, cos) = sin (4) + cos":         "11",
		"exp + 2 log":                         "8",
		"let sqrt = 7; sqrt(x)":               "14",
		"let tanh(u) = abs(u) + 1; tanh(-x)":  "3",
		"let pi = 3; pi x":                    "6",
		"f(pi) = 2 pi":                        "4",
		"`pi` + x":                            "5",
		"sqrt(9/4) x + 4^0.5 + x^1 + x^0":     "8",
		"let sq(u) = u^2; f(x) = sq(3) x + 1": "19",
	} {
		f := parse(t, text)
		at := []rat.Rat{rat.Int(2), rat.Int(3)}[:len(f.Inputs)]
		if f.Circuit.Smooth() || circuitops.Eval(f.Circuit, at)[0].String() != want {
			t.Errorf("%q is %v, want %s at %v", text, circuitops.Text(f.Circuit, f.Inputs, f.Outputs), want, at)
		}
	}
}

func TestConditionsAreStrict(t *testing.T) {
	for text, want := range map[string]string{ // at x = -1, 0, 1, 2
		"x < 0": "1000", "x <= 0": "1100", "x > 0": "0011", "x >= 0": "0111", "x == 0": "0100", "x = 0": "0100", "x != 0": "1011",
		"0 <= x <= 1": "0110", "0 < x <= 1": "0010", "not x < 0": "0111", "not not x < 0": "1000", "not (0 <= x < 2)": "1001",
		"x < 0 or x > 1": "1001", "x > -1 and x != 1": "0101", "x == 2 or x >= 0 and x < 1": "0101", "(x == 2 or x >= 0) and (x) < 1": "0100",
		"(x + 1) * 2 > abs(x) || 1 < 0": "0111", "not x < 0 && not x > 0": "0100",
	} {
		f, got := parse(t, "if "+text+" then 1 else 0"), ""
		for x := range int64(4) {
			got += circuitops.Eval(f.Circuit, []rat.Rat{rat.Int(x - 1)})[0].String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(parts, separator)
}

func TestMedian(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 20; n++ {
		f := parse(t, "median("+series(n, "x%[1]d", ",")+")")
		for range 100 {
			x := make([]rat.Rat, n)
			for i := range x {
				x[i] = rat.Int(rng.Int64N(20))
			}
			sorted := slices.SortedFunc(slices.Values(x), rat.Rat.Cmp)
			if got := circuitops.Eval(f.Circuit, x)[0]; !got.Equal(ratops.Mid(sorted[(n-1)/2], sorted[n/2])) {
				t.Fatalf("median of %v is not %v", x, got)
			}
		}
	}
}

func TestUse(t *testing.T) {
	var got []Setting
	text := `use t = "C:\new\t.csv" with x="a ""b"", c", x=2,` + "\n  header-row = 3, data_tol=1e-9, domain=−1:1, slopes, delimiter=';', y=“°C”; t(x)"
	f, err := Parse(t.Context(), text, func(path string, with []Setting) (*circuit.Circuit, error) {
		got = append(slices.Clone(with), Setting{"path", path})
		return load("abs.csv", nil)
	}, nil)
	want := []Setting{{"x", `a "b", c`}, {"x", "2"}, {"header-row", "3"}, {"data_tol", "1e-9"}, {"domain", "-1:1"},
		{"slopes", "true"}, {"delimiter", ";"}, {"y", "°C"}, {"path", `C:\new\t.csv`}}
	if err != nil || !f.Bare || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Parse(t.Context(), `use t = "big.onnx"; t(x)`, load, nil); fault.KindOf(err) != fault.TooLarge {
		t.Errorf("the loader's kind of error is lost: %v", err)
	}
	if _, err := Parse(t.Context(), `use t = "abs.csv"; t(x)`, nil, nil); err == nil {
		t.Error("a file was used without a loader")
	}
}

func nested(n int, open, shut string) string {
	return strings.Repeat(open, n) + "x" + strings.Repeat(shut, n)
}

func TestLongIsNotDeep(t *testing.T) {
	const n = 20_000
	for text, want := range map[string]string{ // at x = 3
		series(n, "relu(x - %[1]d)", " + "):                                   "6",
		"interp(x, " + series(n, "(%[1]d, %[1]d^2)", ", ") + ")":              "9",
		series(n, "if x < %[1]d then %[1]d else", "\n") + " 0":                "4",
		"if " + series(n, "x == %[1]d", " or ") + " then 1 else 0":            "1",
		strings.Repeat("-", n) + "x":                                          "3",
		nested(fault.MaxNesting, "abs(", ")"):                                 "3",
		"2^999999 x / 2^999999":                                               "3",
		"let a0 = x;" + series(n, "let a%[2]d = abs(a%[1]d);", "") + "a20000": "3",
	} {
		if got := circuitops.Eval(parse(t, text).Circuit, []rat.Rat{rat.Int(3)})[0]; got.String() != want {
			t.Errorf("%.40q: got %v, want %s", text, got, want)
		}
	}
}

func TestRunningTotals(t *testing.T) {
	const n = 10_000
	for text, want := range map[string]string{ // at x = 3
		"let s0 = 0;" + series(n, "let s%[2]d = s%[1]d + relu(x - %[1]d);", "") + "s10000":                 "6",
		"let s0 = 0;" + series(n, "let s%[2]d = relu(x - %[1]d) - 2 (s%[1]d) / 2;", "") + "s10000":         "-2",
		"let s0(x) = 0;" + series(n, "let s%[2]d(x) = s%[1]d(x) + relu(x - %[1]d);", "") + "s10000(x - 1)": "3",
		"let s0 = 0;" + series(n, "let s%[2]d = s%[1]d + relu(x - %[1]d);", "") +
			"max(s9000, 7) + s5000 (s200 - s200 + 2) + (s300 - s300 + 3)^2 - s100": "22",
	} {
		if got := circuitops.Eval(parse(t, text).Circuit, []rat.Rat{rat.Int(3)})[0]; got.String() != want {
			t.Errorf("%.60q: got %v, want %s", text, got, want)
		}
	}
}

// The count that refuses early must never pass that of the nodes which are then built.
func TestCountIsALowerBound(t *testing.T) {
	for _, c := range cases(t, "values.txt") {
		p := &parser{scanner: scanner{text: c[0]}, load: load, symbols: map[string]*symbol{}}
		p.builder = builder{ctx: t.Context(), circuit: circuit.New(len(c[0]) + 1)}
		p.file()
		count := counter{parser: parser{scanner: scanner{text: c[0]}, builder: builder{ctx: t.Context()}}, sizes: map[string]int{}}
		if count.firstTooLarge(); count.terms == 0 || count.terms > p.nodes {
			t.Errorf("%q: counted %d terms, and built %d nodes", c[0], count.terms, p.nodes)
		}
	}
}

func doubling(body string) string {
	return "let f0(x) = abs(x - 1);" + series(60, "let f%[2]d(x) = "+body+";", "") + "f60(x)"
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		nested(1001, "(", ")"):                    "1000 levels",
		nested(1001, "max(1, ", ")"):              "1000 levels",
		nested(1001, "if x < 0 then ", " else 0"): "1000 levels",
		nested(1001, "1^", ""):                    "1000 levels",
		strings.Repeat("1", 1001):                 "1000 significant digits",
		"1e5001":                                  "5000",
		"9^9^9^9":                                 "1000000 bits",
		"2^1000000":                               "1000000 bits",
		"x/2^600000 + x/3^300000":                 "1000000 bits",
		"let a0 = 3;" + series(60, "let a%[2]d = a%[1]d a%[1]d;", ""):            "1000000 bits",
		"let f0(x) = 3x;" + series(60, "let f%[2]d(x) = f%[1]d(f%[1]d(x));", ""): "1000000 bits",
		"2^999999 (" + series(10_000, "x%[1]d", "+") + ")":                       "10 million",
		"median(" + series(100_000, "x%[1]d", ",") + ")":                         "10 million",
		doubling("f%[1]d(f%[1]d(x))"):                                            "10 million",
	} {
		if _, err := Parse(t.Context(), text, nil, nil); err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) != fault.Input {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Parse(ctx, "x + 1", nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range append(cases(f, "values.txt"), cases(f, "errors.txt")...) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got, err := Parse(ctx, text, load, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("no place in %v", err)
			}
			return
		}
		if y := circuitops.Eval(got.Circuit, make([]rat.Rat, len(got.Inputs))); len(y) != len(got.Outputs) ||
			got.Circuit.Inputs != len(got.Inputs) {
			t.Fatalf("the names %v and %v do not fit the circuit", got.Inputs, got.Outputs)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, text := range map[string]string{
		"hinges": series(1_000_000, "%[2]d/7 relu(x - %[1]d)", " + "),
		"totals": "let s0 = 0;" + series(100_000, "let s%[2]d = s%[1]d + relu(x - %[1]d);", "") + "s100000",
		"chain":  series(100_000, "if x < %[1]d then %[1]d x else", "\n") + " 0",
		"interp": "interp(x, " + series(1_000_000, "(%[1]d, %[1]d.%[2]d)", ", ") + ")",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(b, text)
			}
		})
	}
}

// Written out, f30 has a billion terms. Its calls share one gate, so it costs next to nothing.
func TestCallsThatShareTheirGatesAreNotRefusedByTheirCount(t *testing.T) {
	var text strings.Builder
	text.WriteString("f0(x) = abs(x)\n")
	for i := range 30 {
		fmt.Fprintf(&text, "f%d(x) = f%d(x) + f%d(x)\n", i+1, i, i)
	}
	text.WriteString("g(x) = x")
	for k := range 2000 {
		fmt.Fprintf(&text, " + abs(x - %d)", k+1)
	}
	text.WriteString("\nh(x) = f30(x)")
	for k := range 150 { // enough copies to have the whole text counted
		fmt.Fprintf(&text, " + g(x + %d)", k)
	}
	parse(t, text.String())
}
