package grid_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

var shapes = [][]int{{2, 2}, {4, 3}, {2, 2, 2}, {3, 2, 3}, {2, 2, 2, 2}, {2, 3, 2, 2}}

// randomGrid has uneven axes within [-2, 5], and two outputs.
func randomGrid(rng *rand.Rand, shape []int) *grid.Grid {
	g, nodes := &grid.Grid{Values: make([][]rat.Rat, 2)}, 1
	for _, size := range shape {
		axis := []rat.Rat{rat.Int(-rng.Int64N(3))}
		for i := range size - 1 {
			axis = append(axis, axis[i].Add(rat.New(1+rng.Int64N(3), 2)))
		}
		g.Axes, nodes = append(g.Axes, axis), nodes*size
	}
	for i := range 2 * nodes {
		g.Values[i%2] = append(g.Values[i%2], rat.Int(rng.Int64N(9)-4))
	}
	return g
}

// randomPoint often lies on a face of a simplex, or beyond the grid.
func randomPoint(rng *rand.Rand, dim int) (x []rat.Rat) {
	for range dim {
		x = append(x, rat.New(rng.Int64N(22)-10, 4))
	}
	return x
}

func equal(a, b []rat.Rat) bool { return slices.EqualFunc(a, b, rat.Rat.Equal) }

func TestCellsAreCutAlongTheRisingDiagonal(t *testing.T) {
	unit := []rat.Rat{rat.Zero, rat.One}
	g := &grid.Grid{Axes: [][]rat.Rat{unit, unit}, Values: [][]rat.Rat{{rat.Zero, rat.Zero, rat.Zero, rat.One}}}
	for _, x := range [][]rat.Rat{{rat.New(1, 2), rat.New(1, 2)}, {rat.New(1, 4), rat.New(1, 3)},
		{rat.Int(9), rat.New(1, 3)}} {
		got := g.Eval(x)[0]
		if !got.Equal(rat.Min(x[0], x[1])) {
			t.Errorf("%v at %v, want the smaller coordinate", got, x)
		}
	}
}

func TestEvalCircuitsAndRegionsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		g, dim := randomGrid(rng, shape), len(shape)
		relayed, plain := g.Circuit(true), g.Circuit(false)
		regions := slices.Collect(g.Regions(dim, linear.Variables(dim), make(interval.Box, dim)))
		for node := range g.Values[0] {
			got := g.Eval(g.Node(node))
			if !equal(got, []rat.Rat{g.Values[0][node], g.Values[1][node]}) {
				t.Fatalf("%v has %v at node %d", g, got, node)
			}
		}
		for range 200 {
			x := randomPoint(rng, dim)
			want := g.Eval(x)
			if !equal(circuitops.Eval(relayed, x), want) || !equal(circuitops.Eval(plain, x), want) ||
				partition.Find(regions, x) < 0 {
				t.Fatalf("%v at %v: %v and %v, want %v", g, x, circuitops.Eval(relayed, x), circuitops.Eval(plain, x),
					want)
			}
			for _, r := range regions {
				if r.Shape.Contains(x) && !equal(linearops.EvalAll(r.Laws, x), want) {
					t.Fatalf("%v at %v: the region %v does not give %v", g, x, r, want)
				}
			}
		}
	}
}

// largestGap compares the simplices of g with the hats of other, cell by cell over all of space.
func largestGap(t *testing.T, g, other *grid.Grid, relays bool) rat.Rat {
	t.Helper()
	f := function.New(network.Names("x", len(g.Axes)), network.Names("y", 2), function.Grid{Grid: g})
	s := extremum.Search{F: f, G: f.With(function.Circuit{Circuit: other.Circuit(relays)}), Signs: []int{1, -1}}
	s.Threads = 1
	if err := s.Run(t.Context()); err != nil || !s.Met || s.Best.Ray != nil {
		t.Fatalf("%v: %v, %+v", g, err, s.Best)
	}
	return s.Best.Value
}

func TestHatsEqualSimplicesEverywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, shape := range shapes[:5] {
		g := randomGrid(rng, shape)
		for _, relays := range []bool{false, true} {
			gap := largestGap(t, g, g, relays)
			if !gap.IsZero() {
				t.Errorf("%v, relays %v: a gap of %v", g, relays, gap)
			}
		}
		moved, node := &grid.Grid{Axes: g.Axes,
			Values: [][]rat.Rat{g.Values[0], slices.Clone(g.Values[1])}}, rng.IntN(len(g.Values[1]))
		moved.Values[1][node] = moved.Values[1][node].Add(rat.Pow2(-70))
		moves := largestGap(t, g, moved, true)
		if !moves.Equal(rat.Pow2(-70)) {
			t.Errorf("%v: moving node %d by 2^-70 gives a gap of %v", g, node, moves)
		}
	}
}

func TestCropAndSlices(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 600 {
		g := randomGrid(rng, shapes[trial%4])
		dim := len(g.Axes)
		x, lo, hi := randomPoint(rng, dim), randomPoint(rng, dim), randomPoint(rng, dim)
		box, through := make(interval.Box, dim), make([]linear.Form, dim) // a line that is at x for t = 0
		for k := range box {
			box[k] = interval.Exact{Lo: rat.Min(lo[k], x[k]), Hi: rat.Max(hi[k], x[k]), HasLo: rng.IntN(4) > 0,
				HasHi: rng.IntN(4) > 0}
			through[k] = linear.Variable(0).Scale(rat.Int(rng.Int64N(3) - 1)).Shift(x[k])
		}
		regions, origin := slices.Collect(g.Regions(1, through, box)), []rat.Rat{rat.Zero}
		i := partition.Find(regions, origin)
		if i < 0 || !equal(linearops.EvalAll(regions[i].Laws, origin), g.Eval(x)) ||
			!equal(g.Crop(box).Eval(x), g.Eval(x)) {
			t.Fatalf("%v in %v along %v is wrong at %v", g, box, through, x)
		}
	}
	g := randomGrid(rng, []int{4, 3})
	cropped := g.Crop(interval.Box{interval.Between(g.Axes[0][1], g.Axes[0][2]), {}})
	if len(cropped.Values[0]) != 6 {
		t.Errorf("one row of cells was cropped to %v", cropped.Axes)
	}
}

func TestMultilinearGapOfPublicGrids(t *testing.T) {
	for name, want := range map[string]float64{"autoware_accel_map.csv": 0.0425, "modelica_semicolon_2d.csv": 2.77} {
		read, err := table.Read(string(testfiles.Read(t, "corpus/grids/"+name)), table.Options{Grid: true})
		if err != nil {
			t.Fatal(err)
		}
		if gap, exact := read.Grid.MultilinearGap(); !exact || math.Abs(gap.Approx()-want) > want/500 {
			t.Errorf("%s: %v, exact %v, want %v", name, gap, exact, want)
		}
	}
}

// With one corner raised, the simplices give min(x) and multilinear interpolation
// the product. They are furthest apart on the diagonal, by the largest t - t^d.
func TestMultilinearGapOfOneCorner(t *testing.T) {
	for dim := 2; dim <= 8; dim++ {
		g := &grid.Grid{Axes: slices.Repeat([][]rat.Rat{{rat.Zero, rat.One}}, dim),
			Values: [][]rat.Rat{make([]rat.Rat, 1<<dim)}}
		g.Values[0][1<<dim-1] = rat.One
		d := float64(dim)
		most := math.Pow(d, -1/(d-1)) * (1 - 1/d)
		if gap, exact := g.MultilinearGap(); exact != (dim == 2) || gap.Approx() > most || gap.Approx() < 0.75*most {
			t.Errorf("%d inputs: %v, exact %v; the true gap is %v", dim, gap.Approx(), exact, most)
		}
	}
}
