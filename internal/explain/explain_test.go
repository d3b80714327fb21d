package explain

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

const fourPoints = "f(x) = interp(x, (0,1), (1,3), (3,2), (4,4))"

var anyDepth = compile.Options{Depth: compile.AnyDepth}

func parse(t *testing.T, text string) *function.Func {
	t.Helper()
	f, err := formula.Parse(t.Context(), text, nil, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: f.Circuit})
}

func compiled(t *testing.T, text string, o compile.Options) Subject {
	t.Helper()
	f := parse(t, text)
	o.Threads = 1
	r, err := compile.Compile(t.Context(), f, o)
	if err != nil {
		t.Fatal(err)
	}
	s := SubjectOf(r, f)
	for i := 0; r.Splines == nil && i < len(f.Outputs); i++ {
		sum := minima.Expand(t.Context(), f.Select([]int{i}).Expression(), 1000)
		var terms []minima.Term
		for size := minima.MaxArity; size > 0; size-- {
			terms = append(terms, sum.Terms(size)...)
		}
		s.Minima = append(s.Minima, terms)
	}
	return s
}

func render(t *testing.T, write func(io.Writer, Subject) error, s Subject) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, s); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// mentions requires each phrase, wherever the lines were broken.
func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("no %q in\n%s", phrase, text)
		}
	}
}

func TestFourPoints(t *testing.T) {
	s := compiled(t, fourPoints, anyDepth)
	mentions(t, render(t, Text, s), "1 3 2 -1/2 -5/2 3 2 -1/2 2 5/2", "K + 2 = 4 neurons", "K + 1 = 3 neurons",
		"f(x) = 1 + 2x - 5/2 relu(x - 1) + 5/2 relu(x - 3)",
		"f(x) = 1 + 2 relu(x) - 2 relu(-x) - 5/2 relu(x - 1) + 5/2 relu(x - 3)")
	mentions(t, render(t, TeX, s), `$f(x) = 1 + 2x - \tfrac{5}{2}\,\relu(x - 1) + \tfrac{5}{2}\,\relu(x - 3)$`)
}

func parabola(knots int) string {
	text := "f(x) = x"
	for j := range knots {
		text += " + relu(x - " + rat.Int(int64(j)).String() + ")"
	}
	return text
}

func TestSavings(t *testing.T) {
	for _, c := range []struct {
		text string
		compile.Options
		want string
	}{
		{"f(x) = 2x + 1", anyDepth, "needs no neuron"},
		{"f(x) = 2/3 relu(x + 1) - 2/3 relu(x - 2)", anyDepth, "no linear term to carry, which leaves one neuron per knot, K = 2."},
		{"f(x) = min(x, 1)", anyDepth, "cancel that term, which leaves one neuron per knot, K = 1."},
		{fourPoints, anyDepth, "K + 1 is the fewest"},
		{fourPoints, compile.Options{Depth: 1, Skip: true}, "A skip connection carries the linear term"},
		{"f(x) = x + 2 relu(x) - relu(x - 1)", compile.Options{Depth: 1, Accuracy: true}, "There is such a choice here"},
		{"f(x) = min(x, 1); g(x) = max(x, 1)", anyDepth, "K + 1 is the fewest"},
		{parabola(20), anyDepth, "not decided here"},
		{parabola(100), compile.Options{Depth: 2}, "fewer than the textbook's"},
	} {
		mentions(t, render(t, Text, compiled(t, c.text, c.Options)), c.want)
	}
}

// TestEquationsAreTrue reads every printed equation back as a formula, and proves it against the source.
func TestEquationsAreTrue(t *testing.T) {
	step := regexp.MustCompile(`^[gh][0-9_]+ = `)
	for _, c := range []struct {
		text string
		compile.Options
		equations int
	}{
		{fourPoints, anyDepth, 3},
		{fourPoints, compile.Options{Depth: 1, Skip: true}, 3},
		{"f(e1) = 2 e1 - 1/7 abs(1 - e1)", anyDepth, 3},
		{"f(x) = 0 x", anyDepth, 2},
		{"f(x, y) = x - 2y + 1", anyDepth, 3},
		{"f(x, y) = max(x, y)", compile.Options{Depth: 1, Skip: true}, 3},
		{"f(x, y, z) = max(x, y, z)", anyDepth, 3},
		{"f(x1, x2) = min(max(x1, 2 x2, 1/3 - x1), 3 - x2, 5)", anyDepth, 3},
		{"f(speed, load) = max(speed, load, 0, 1 - speed - load)", compile.Options{Depth: 2}, 3},
	} {
		text := render(t, Text, compiled(t, c.text, c.Options))
		steps, proved := "", 0
		for row := range strings.Lines(strings.ReplaceAll(text, "\n"+indent+indent, " ")) {
			switch row, displayed := strings.CutPrefix(row, indent); {
			case displayed && step.MatchString(row):
				steps += "let " + row
			case displayed && strings.HasPrefix(row, "f("):
				search := extremum.Search{F: parse(t, c.text), G: parse(t, steps+row), Signs: []int{1, -1}}
				search.Threads = 1
				if err := search.Run(t.Context()); err != nil || search.Best.Point != nil {
					t.Errorf("%sis not %s: %v %v", steps+row, c.text, search.Best, err)
				}
				proved++
			}
		}
		if proved != c.equations {
			t.Errorf("%d equations, want %d, in\n%s", proved, c.equations, text)
		}
	}
}

func TestSeveralInputs(t *testing.T) {
	s := compiled(t, "max(x, y, z)", anyDepth)
	mentions(t, render(t, Text, s), "g1 = max(x, y, z)", "n + 1 = 4", "bound of 2 hidden layers", "+ min(x, y, z)",
		"1 term of 3 laws, 3 terms of 2 laws and an affine part", "Hidden layer 2 has", s.Why, s.Proof)
	s.Minima[0], s.Deviation = nil, rat.New(1, 8)
	mentions(t, render(t, Text, s), "For f the form is too large", "by at most 1/8")
	s.Minima, s.Form = nil, nil
	mentions(t, render(t, Text, s), "weights were kept", "the form is too large")
}

func TestNumerals(t *testing.T) {
	for want, x := range map[string]rat.Rat{
		"0": rat.Zero, "-1/10": rat.New(-1, 10), "13421773/134217728": rat.FromFloat(float64(float32(0.1))),
		"~0.1": rat.FromFloat(0.1), "-~1e500": ratops.Pow(rat.Int(10), 500).Neg(),
		"~3.333333e-31":     literal.MustParse("1e-30").Div(rat.Int(3)),
		"~1.010034e-301030": rat.Pow2(-1_000_000), "~1e20": literal.MustParse("99999999999999999999"), "~1.1259e15": rat.Pow2(50),
	} {
		if got := number(x).text(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// huge returns subjects that are too long in every way. They need not be true.
func huge(size int) map[string]Subject {
	long := ratops.Pow(rat.Int(7), 600).Div(ratops.Pow(rat.Int(3), 30))
	x, y, layer := make([]rat.Rat, size), make([]rat.Rat, size), make(network.Layer, size)
	for i := range x {
		x[i], y[i], layer[i] = rat.Int(int64(i)), rat.New(int64(i*i+1), 3), linear.Variable(0).Shift(rat.Int(int64(-i)))
	}
	y[0], y[1] = long, rat.New(-(1<<40-1), 1<<40-3)
	sum, wide := linear.FromDense(y, long), linear.FromDense(y[:100], long)
	curve := Subject{Network: network.New(1, []network.Layer{layer, {sum}}), Splines: []*spline.Spline{splineops.FromPoints(x, y)}}

	c, layers, sums := circuit.New(100), make([]network.Layer, 50), make([][]minima.Term, 100)
	block := make(network.Layer, 100)
	for i := range block {
		block[i] = wide
	}
	for l := range layers {
		layers[l], c.Gates = block, append(c.Gates, circuit.Gate{Op: circuit.Min, Args: block})
	}
	for o := range sums {
		for range 100 {
			sums[o] = append(sums[o], minima.Term{Coef: -2, Laws: block[:15]})
		}
	}
	c.Outputs = block
	return map[string]Subject{"curve": curve, "deep": {Network: network.New(100, layers), Form: c, Minima: sums}}
}

func TestLongThingsAreElided(t *testing.T) {
	for name, s := range huge(20_000) {
		text := render(t, Text, s)
		mentions(t, text, "more neurons ...]", "more terms ...]", "mark what was left out", "rounded here only")
		if lines := strings.Count(text, "\n"); lines > map[string]int{"curve": 200, "deep": 2000}[name] {
			t.Errorf("%s has %d lines", name, lines)
		}
		wellFormed(t, render(t, TeX, s))
	}
	mentions(t, render(t, Text, huge(1000)["curve"]), "998 knots", "[... 980 more knots ...]")
}

var oddNames = []string{
	`\end{document}`, `$x_1^2$ & 50% #1 {`, "^^5cbye", "a\nb\r\n\nc", "\x1b[31mred\a\u009b\u202e\u2028\x00\x7f", "\xff\xfe", "", "}", "]",
	"Température [°C] µΩ 温度 😀", "~|<>\"`!`", "relu", "h1", "K", strings.Repeat("é_", 50_000),
}

func named(t *testing.T, name string) Subject {
	t.Helper()
	s := compiled(t, fourPoints, anyDepth)
	s.Network.Inputs, s.Network.Outputs, s.Notes, s.Why = []string{name}, []string{name}, []string{name}, name
	return s
}

var command = regexp.MustCompile(`\\([a-zA-Z]+|.)`)

// wellFormed requires short lines of ASCII, balance, and only commands that the renderer has reason to write.
func wellFormed(t *testing.T, tex string) {
	t.Helper()
	body, whole := strings.CutSuffix(strings.TrimPrefix(tex, preamble), "\\end{document}\n")
	if !whole || strings.ContainsAny(body, "%#~") || strings.Contains(body, "^^") || strings.Contains(body, "{document}") ||
		strings.ContainsFunc(body, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
		t.Fatalf("active characters in\n%s", body)
	}
	known := ` section step begin end hline multicolumn \ , ' relu max min tfrac mathit text ldots sim cdot allowbreak texttt symbol ensuremath circ mu Omega `
	for _, use := range command.FindAllStringSubmatch(body, -1) {
		if !strings.Contains(known, " "+use[1]+" ") {
			t.Fatalf("the command %s", use[0])
		}
	}
	for part := range strings.SplitSeq(body, "\n\n") {
		if strings.Count(part, "{") != strings.Count(part, "}") || strings.Count(part, "$")%2 != 0 {
			t.Fatalf("out of balance: %s", part)
		}
	}
	for row := range strings.Lines(body) {
		if len(row) > 50_000 {
			t.Fatalf("a line of %d bytes", len(row))
		}
	}
}

func TestNamesAreInert(t *testing.T) {
	for _, name := range oddNames {
		s := named(t, name)
		text := render(t, Text, s)
		mentions(t, text, "f(x) = 1 + 2x", `x is the input "`, `f is the output "`)
		if !utf8.ValidString(text) || len(text) > 10_000 || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' }) {
			t.Errorf("%.40q gives %.3000q", name, text)
		}
		wellFormed(t, render(t, TeX, s))
	}
	s := named(t, "Température [°C]")
	mentions(t, render(t, Text, s), `"Température [°C]"`)
	mentions(t, render(t, TeX, s), `Temp\'{e}rature [\ensuremath{{}^\circ}C]`)
	mentions(t, render(t, Text, named(t, "speed")), "f(speed) = 1 + 2 speed", `f is the output "speed"`)
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	s := compiled(t, fourPoints, anyDepth)
	if !errors.Is(Text(w, s), io.ErrClosedPipe) || !errors.Is(TeX(w, s), io.ErrClosedPipe) {
		t.Error("a failed write went unnoticed")
	}
}
