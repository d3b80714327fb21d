package milp

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

func networkText(t *testing.T, n *network.Network, prefix string) string {
	t.Helper()
	var text strings.Builder
	if _, err := WriteNetwork(&text, n, nil, prefix); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func graphText(t *testing.T, f *function.Func, prefix string) (string, Summary) {
	t.Helper()
	p, err := pieces.New(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := formulation.Of(t.Context(), p, cells.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	summary, err := WriteGraph(&text, graph, prefix)
	if err != nil {
		t.Fatal(err)
	}
	return text.String(), summary
}

// squares returns a grid on the integers whose value is the square of the node's number, times a unit.
func squares(unit string, lines ...int) *function.Func {
	g, nodes := &grid.Grid{Values: make([][]rat.Rat, 1)}, 1
	var box interval.Box
	for _, count := range lines {
		var axis []rat.Rat
		for i := range count {
			axis = append(axis, rat.Int(int64(i)))
		}
		g.Axes = append(g.Axes, axis)
		box = append(box, interval.Between(axis[0], axis[count-1]))
		nodes *= count
	}
	for node := range nodes {
		g.Values[0] = append(g.Values[0], rat.Int(int64(node*node)).Mul(literal.MustParse(unit)))
	}
	return function.New(make([]string, len(lines)), []string{"y"}, function.Grid{Grid: g}).On(polytope.FromBox(box))
}

func TestNetworkModel(t *testing.T) {
	doc, err := exactjson.Read(`{"inputs": ["t"], "domain": {"A": [2, -1], "b": [1, 1]}, "layers": [
		{"weights": [[0, 0, 1], [1, 0, 1], [2, 0, 1]], "bias": [1, 0, -1]},
		{"weights": [[0, 0, 2], [0, 1, -3], [0, 2, 5]], "bias": [7]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `Maximize
 obj: y1
Subject To
 domain1: - x1 >= -0.5
 domain2: x1 >= -1
 active1_1: - x1 + h1_1 = 1
 above1_2: - x1 + h1_2 >= 0
 on1_2: - x1 + h1_2 + z1_2 <= 1
 off1_2: h1_2 - 0.5 z1_2 <= 0
 output1: y1 - 2 h1_1 + 3 h1_2 = 7
Bounds
 -1 <= x1 <= 0.5
 y1 free
 0 <= h1_1 <= 1.5
 0 <= h1_2 <= 0.5
Binaries
 z1_2
End
`
	if got := networkText(t, doc.Network, ""); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestTableModel(t *testing.T) {
	const want = `Maximize
 obj: y1
Subject To
 output1: y1 - w2 - 4 w3 - 9 w4 = 0
 input1: x1 - w2 - 2 w3 - 3 w4 = 0
 one_z1_1: w3 + w4 - z1_1 <= 0
 zero_z1_1: w1 + z1_1 <= 1
 least_z1_1: x1 - z1_1 >= 0
 most_z1_1: x1 - 2 z1_1 <= 1
 one_z1_2: w4 - z1_2 <= 0
 zero_z1_2: w1 + w2 + z1_2 <= 1
 least_z1_2: x1 - 2 z1_2 >= 0
 most_z1_2: x1 - z1_2 <= 2
 weights: w1 + w2 + w3 + w4 = 1
Bounds
 0 <= x1 <= 3
 y1 free
Binaries
 z1_1
 z1_2
End
`
	if got, _ := graphText(t, squares("1", 4), ""); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestBinariesAreLogarithmic(t *testing.T) {
	for want, lines := range map[int][]int{0: {2}, 1: {2, 2}, 7: {129}, 8: {130}, 10: {13, 17}, 12: {4, 5, 4}} {
		if _, summary := graphText(t, squares("1", lines...), ""); summary.Binaries != want {
			t.Errorf("%v: %d binaries, want %d", lines, summary.Binaries, want)
		}
	}
}

// everyModel returns models of each formulation, some with extreme numbers.
func everyModel(t *testing.T, prefix string) (texts []string) {
	for _, n := range samples.Networks() {
		texts = append(texts, networkText(t, n, prefix))
	}
	for _, unit := range []string{"1", "1e-40", "1e40"} {
		n := samples.Random(1, 2, 4, 1)
		n.Last()[0] = n.Last()[0].Scale(literal.MustParse(unit)).AddScaled(rat.Pow2(-30), linear.Variable(0))
		asGrid, _ := graphText(t, squares(unit, 70, 3), prefix)
		asCells, _ := graphText(t, function.FromNetwork(n), prefix)
		texts = append(texts, asGrid, asCells, networkText(t, n, prefix))
	}
	return texts
}

func TestNamesNumbersAndLinesSuitEverySolver(t *testing.T) {
	prefix := strings.Repeat("p", longestPrefix)
	keyword := regexp.MustCompile(`^(Maximize|Subject|To|Bounds|free|Binaries|End|[-+=]|[<>]=)$`)
	for _, text := range everyModel(t, prefix) {
		inRows := true
		for line := range strings.Lines(text) {
			if len(line) > 255 {
				t.Fatalf("too long: %s", line)
			}
			inRows = inRows && line != "Bounds\n"
			words := strings.Fields(line)
			for i, word := range words {
				size, err := strconv.ParseFloat(word, 64)
				switch {
				case words[0] == `\` || keyword.MatchString(word):
				case err != nil && (!strings.HasPrefix(word, prefix) || len(word) > 100):
					t.Fatalf("the name %s in %s", word, line)
				case err == nil && inRows && i < len(words)-1 && (size < 1e-8 || size > 1e7), math.Abs(size) > 1e15:
					t.Fatalf("the number %s in %s", word, line)
				}
			}
		}
	}
}

// Terms that a solver would drop one by one may matter together.
func TestSmallTermsSpillUnlessNegligible(t *testing.T) {
	var text strings.Builder
	m, _ := newModel(&text, "")
	a, b, c, d := m.share("a", weight), m.share("b", weight), m.share("c", weight), m.share("d", weight)
	m.row("kept", a.AddScaled(rat.Pow2(-27), b.Add(c).Add(d)), equal, rat.One)
	m.row("dropped", a.AddScaled(rat.Pow2(-27), b), equal, rat.One)
	const want = ` small_s1: 0.0078125 b + 0.0078125 c + 0.0078125 d - s1 = 0
 kept: a + 9.5367431640625e-07 s1 = 0
 dropped: a = 0
Bounds
 s1 free
End
`
	if _, err := m.end(); err != nil || text.String() != want {
		t.Errorf("got %v and\n%s", err, text.String())
	}
}

func TestFailures(t *testing.T) {
	n := samples.Random(1, 1, 2, 1)
	refused := func(prefix, cause string) {
		t.Helper()
		_, err := WriteNetwork(new(strings.Builder), n, nil, prefix)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := WriteNetwork(samples.Full{}, n, nil, ""); err == nil {
		t.Error("a failed write went unnoticed")
	}
	for _, prefix := range []string{"a b", "1a", ".a", "a\nEnd", "a\n", "a:", `a\`, "a-b", "é"} {
		refused(prefix, "use the letters")
	}
	refused("inflow_", "as a number")
	refused("NaN", "as a number")
	refused(strings.Repeat("a", 65), "at most 64")
	n.Last()[0].Const = rat.Pow2(2000)
	refused("", "overflows")
	n.Domain.Rows = n.Domain.Rows[:1]
	refused("", "--domain")
}
