package cells_test

import (
	"context"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/source"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

type counted struct {
	name  string
	cells int64
}

var generic = []counted{
	{"random_2-32-32-1", 1026}, {"random_2-64-64-64-1", 8161},
	{"random_2-128-128-128-128-1", 54602}, {"random_3-32-32-1", 18654},
	{"random_4-16-16-1", 5231}, {"random_6-12-12-1", 13083}, {"random_8-8-8-1", 3412},
	{"rescaled_2-32-32-1", 1026}, {"acasxu", 71930},
}

var degenerate = []counted{{"zero_bias_2-32-32-1", 134}, {"triple_points", 108}}

func open(t testing.TB, name string) *cells.Complex {
	t.Helper()
	file, domain := "cases/networks/"+name+".onnx", "-1:1"
	if name == "acasxu" {
		file = "corpus/networks/acasxu_1_1_pytorch.onnx"
		domain = testfiles.Path(t, "corpus/networks/acasxu_prop_3.vnnlib")
	}
	spec := source.Spec{Path: testfiles.Path(t, file), Flags: source.Flags{"domain": {domain}}}
	s, err := source.Open(context.Background(), spec)
	if err != nil {
		t.Fatal(err)
	}
	x, err := cells.New(s.AsCircuit(), s.Domain)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// The float filter must answer nearly everything on generic networks, and must leave true ties to the integers.
func TestCountsAndTiers(t *testing.T) {
	for _, c := range slices.Concat(generic, degenerate) {
		if testing.Short() && c.cells > 10_000 {
			continue
		}
		stats, err := open(t, c.name).Count(context.Background(), cells.Options{Threads: 2})
		if err != nil || stats.Cells != c.cells {
			t.Errorf("%s: %d cells, %v; want %d", c.name, stats.Cells, err, c.cells)
		}
		ties := slices.Contains(degenerate, c)
		if ties && stats.Exact == 0 || !ties && stats.Exact+stats.Rebuilt > c.cells/50 {
			t.Errorf("%s: the wrong tier answered: %+v", c.name, stats)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, c := range generic {
		b.Run(c.name, func(b *testing.B) {
			x := open(b, c.name)
			var stats cells.Stats
			for b.Loop() {
				stats, _ = x.Count(context.Background(), cells.Options{Threads: 1})
			}
			b.ReportMetric(float64(stats.Exact), "exact")
			b.ReportMetric(float64(stats.Refined), "refined")
			b.ReportMetric(float64(stats.Rebuilt), "rebuilt")
		})
	}
}

func TestEstimatesAreNearTheCounts(t *testing.T) {
	for _, c := range generic[:3] {
		x := open(t, c.name)
		estimate, reliable, err := x.Estimate(t.Context(), 1<<40)
		if err != nil || reliable != (c.cells > 50_000) || reliable &&
			max(estimate-c.cells, c.cells-estimate) > c.cells/5 {
			t.Errorf("%s: about %d cells, reliable: %v, %v; want %d", c.name, estimate, reliable, err, c.cells)
		}
		if estimate, _, _ = x.Estimate(t.Context(), 10_000); estimate > 11_000 {
			t.Errorf("%s: the estimate went on to %d", c.name, estimate)
		}
	}
}
