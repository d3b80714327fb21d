package formulation

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

func graphOf(t *testing.T, f *function.Func) *Graph {
	t.Helper()
	p, err := pieces.New(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	g, err := Of(t.Context(), p, cells.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// form returns the form with some coefficients, and the last number for its constant.
func form(numbers ...int64) linear.Form {
	var all []rat.Rat
	for _, n := range numbers {
		all = append(all, rat.Int(n))
	}
	return linear.FromDense(all[:len(all)-1], all[len(all)-1])
}

func cube(dim int, lo, hi int64) polytope.Polyhedron {
	return polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.Int(lo), rat.Int(hi))}, dim))
}

// together reports whether two vertices lie in one simplex, by the rule that Mesh states.
func together(a, b Vertex) bool {
	p, q := append([]rat.Rat{{}}, a.Position...), append([]rat.Rat{{}}, b.Position...)
	for k := range p {
		for j := range k {
			s, t := p[k].Sub(p[j]), q[k].Sub(q[j])
			if rat.One.Less(ratops.Ceil(rat.Max(s, t)).Sub(rat.Min(s, t).Floor())) {
				return false
			}
		}
	}
	return true
}

func TestMeshOnAPolytope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	axis := []rat.Rat{rat.Zero, rat.One, rat.Int(3)}
	g := &grid.Grid{Axes: [][]rat.Rat{axis, axis, axis}, Values: make([][]rat.Rat, 1)}
	for range 27 {
		g.Values[0] = append(g.Values[0], rat.Int(random.Int64N(100)))
	}
	f := function.New(make([]string, 3), []string{"y"}, function.Grid{Grid: g})
	slanted := form(-2, -3, 1, 5)
	for _, domain := range []polytope.Polyhedron{
		cube(3, 0, 3), cube(3, 0, 3).With(slanted), cube(3, -1, 2).With(slanted),
		cube(3, 0, 4).With(slanted, slanted.Neg()),
	} {
		vertices := graphOf(t, f.On(domain)).Mesh.Vertices
		for i, a := range vertices {
			if !domain.Contains(a.X) {
				t.Fatalf("%v is outside the domain", a.X)
			}
			for _, b := range vertices[:i+1] {
				var middle []rat.Rat
				for k := range a.X {
					middle = append(middle, ratops.Mid(a.X[k], b.X[k]))
				}
				if together(a, b) && !g.Eval(middle)[0].Equal(ratops.Mid(a.Y[0], b.Y[0])) {
					t.Fatalf("the function bends between %v and %v", a.X, b.X)
				}
			}
		}
		for tile := range f.On(domain).Tiles() {
			direction := form(random.Int64N(999)-499, random.Int64N(999)-499, random.Int64N(999)-499, 0)
			most := tile.Shape.Maximize(direction).Value
			attains := func(v Vertex) bool { return tile.Shape.Contains(v.X) && direction.Eval(v.X).Equal(most) }
			if !slices.ContainsFunc(vertices, attains) {
				t.Fatalf("a corner of %v is missing", tile.Shape)
			}
		}
	}
}

// valuesAt returns the first output of each cell that holds a point.
func valuesAt(all Cells, x []rat.Rat) (values []rat.Rat) {
	for _, c := range all {
		shape := cube(len(x), 0, 1).With(c.Walls...)
		for k, input := range c.X {
			shape = shape.With(input.Shift(x[k].Neg()), input.Neg().Shift(x[k]))
		}
		if !shape.Empty() {
			values = append(values, c.Y[0].Eval(shape.Inside()))
		}
	}
	return values
}

func TestTheFirstRegionWins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	line := func() linear.Form { return form(random.Int64N(9)-4, random.Int64N(9)-4, random.Int64N(9)-2) }
	for range 10 {
		var regions []partition.Region
		for range 4 {
			shape := cube(2, -2, 2).With(line(), line())
			regions = append(regions, partition.Region{Shape: shape, Laws: []linear.Form{line()}})
		}
		all := graphOf(t, function.New(make([]string, 2), []string{"y"}, function.Regions{List: regions})).Cells
		for range 15 {
			// With these primes, x is on no border.
			x := []rat.Rat{rat.New(random.Int64N(4400)-2200, 1009), rat.New(random.Int64N(4400)-2200, 1013)}
			got, first := valuesAt(all, x), partition.Find(regions, x)
			wrong := func(y rat.Rat) bool { return !y.Equal(regions[first].Laws[0].Eval(x)) }
			if (first < 0) != (got == nil) || slices.ContainsFunc(got, wrong) {
				t.Fatalf("at %v, in region %d: got %v", x, first, got)
			}
		}
	}
}

func TestAThinSteepCellGetsCoordinatesOfItsOwn(t *testing.T) {
	const slope = 1_000_000_000_000
	across := form(slope, -slope, 0)
	shape := cube(2, 0, 1).With(across, across.Neg().Shift(rat.One))
	strip := []partition.Region{{Shape: shape, Laws: []linear.Form{across}}}
	all := graphOf(t, function.New(make([]string, 2), []string{"y"}, function.Regions{List: strip})).Cells
	if r := unitCube(2).Range(all[0].Y[0]); rat.Int(4).Less(width(r)) {
		t.Errorf("an output in [0, 1] spans %v in the cell's coordinates", r)
	}
	x := []rat.Rat{rat.New(1, 2).Add(rat.New(1, 3*slope)), rat.New(1, 2)}
	if got := valuesAt(all, x); len(got) != 1 || !got[0].Equal(rat.New(1, 3)) {
		t.Errorf("got %v, want 1/3", got)
	}
}
