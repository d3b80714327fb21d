package milp

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// intervals bounds each neuron's argument by interval arithmetic.
func intervals(n *network.Network) (ranges []interval.Box) {
	box := n.Domain.Bounds()
	for _, layer := range n.Hidden() {
		var before, after interval.Box
		for _, unit := range layer {
			r := box.Range(unit)
			before, after = append(before, r), append(after, r.Max(interval.Between(rat.Zero, rat.Zero)))
		}
		ranges, box = append(ranges, before), after
	}
	return ranges
}

func written(t *testing.T, n *network.Network) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, n, intervals(n)); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestModel(t *testing.T) {
	doc, err := exactjson.Read(`{"inputs": ["t"], "domain": {"A": [3, -1], "b": [1, 1]}, "layers": [
		{"weights": [[0, 0, 1], [1, 0, 1], [2, 0, 1]], "bias": [1, 0, -1]},
		{"weights": [[0, 0, 2], [0, 1, -3], [0, 2, 5]], "bias": [7]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `Maximize
 obj: y1
Subject To
 active1_1: - x1 + h1_1 = 1
 above1_2: - x1 + h1_2 >= 0
 on1_2: - x1 + h1_2 + z1_2 <= 1
 off1_2: h1_2 - 0.33333333333333337 z1_2 <= 0
 output1: y1 - 2 h1_1 + 3 h1_2 = 7
Bounds
 -1 <= x1 <= 0.33333333333333337
 y1 free
 0 <= h1_1 <= 1.3333333333333335
 0 <= h1_2 <= 0.33333333333333337
Binaries
 z1_2
End
`
	if got := written(t, doc.Network); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestLinesAreShort(t *testing.T) {
	for _, n := range samples.Networks() {
		text := written(t, n)
		for line := range strings.Lines(text) {
			if len(line) > 255 || strings.Count(text, "\nEnd") != 1 {
				t.Fatalf("at %s", line)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	n := samples.Random(1, 1, 2, 1)
	ranges := intervals(n)
	if Write(samples.Full{}, n, ranges) == nil || Write(new(strings.Builder), n, nil) == nil {
		t.Error("a failed write or missing ranges went unnoticed")
	}
	n.Last()[0].Const = rat.Pow2(2000)
	if err := Write(new(strings.Builder), n, ranges); err == nil || !strings.Contains(err.Error(), "overflows") {
		t.Errorf("a huge weight: %v", err)
	}
	n.Domain.Rows = n.Domain.Rows[:1]
	if err := Write(new(strings.Builder), n, ranges); err == nil || !strings.Contains(err.Error(), "--domain") {
		t.Errorf("an unbounded domain: %v", err)
	}
}
