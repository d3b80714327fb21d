package evidence

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

func TestPiecesTileTheDomainAndTheFirstHasTheValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	small := func() rat.Rat { return rat.Int(rng.Int64N(3) - 1) }
	for trial := range 400 {
		c, domain := circuit.New(2), polytope.Polyhedron{Dim: 2}
		form := func() linear.Form {
			return linear.Variable(rng.IntN(c.Vars())).Scale(small()).AddScaled(small(), linear.Variable(rng.IntN(c.Vars()))).Shift(small())
		}
		for range trial % 3 {
			domain = domain.With(form().Linear())
		}
		for range 4 {
			c.Outputs = []linear.Form{c.Apply(circuit.Op(min(rng.IntN(4), 2)), form(), form(), form()), form()}
		}
		regions, err := Pieces(t.Context(), c, domain, 1000)
		if err != nil {
			t.Fatal(err)
		}
		gives := func(r partition.Region, x []rat.Rat) bool {
			return r.Shape.Contains(x) &&
				slices.EqualFunc(linearops.EvalAll(r.Laws, x), circuitops.Eval(c, x), rat.Rat.Equal)
		}
		listing := circuitops.Text(c, []string{"x", "y"}, []string{"f", "g"})
		for _, r := range regions {
			if x := r.Shape.Inside(); !domain.Contains(x) || !gives(r, x) {
				t.Fatalf("%q on %v: the region %v is wrong at %v", listing, domain, r, x)
			}
		}
		for i := range int64(81) {
			x := []rat.Rat{rat.New(i/9-4, 2), rat.New(i%9-4, 2)}
			first := partition.Find(regions, x)
			if (first >= 0) != domain.Contains(x) || first >= 0 && !gives(regions[first], x) {
				t.Fatalf("%q on %v: the regions are wrong at %v", listing, domain, x)
			}
		}
	}
}

func TestBranchesOfOnePointAreKeptAndOthersCutNothing(t *testing.T) {
	c, x := circuit.New(1), linear.Variable(0)
	spike := c.Choose(x, c.Choose(x.Neg(), linear.Constant(rat.One), x), x)
	guarded := c.Choose(x, x, circuitops.Abs(c, x.Shift(rat.Int(-5))))
	for want, f := range map[int]linear.Form{3: spike, 2: guarded} {
		if regions, err := Pieces(t.Context(), c.WithOutputs(f), polytope.Polyhedron{Dim: 1}, 1000); err != nil || len(regions) != want {
			t.Errorf("got %v, %v, want %d regions", regions, err, want)
		}
	}
}
