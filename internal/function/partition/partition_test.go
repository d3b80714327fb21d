package partition

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

func segment(lo, hi string) interval.Box {
	return interval.Box{interval.Between(literal.MustParse(lo), literal.MustParse(hi))}
}

func TestFirstRegionWinsAndRoundingGapsAreBridged(t *testing.T) {
	var regions []Region
	for _, box := range []interval.Box{segment("0", "2"), segment("1", "3"), segment("3.000000000004", "4"), segment("5", "6")} {
		regions = append(regions, Region{Shape: polytope.FromBox(box)})
	}
	for at, want := range map[string][2]int{
		"1.5": {0, 0}, "2": {0, 0}, "2.5": {1, 1}, "3.000000000001": {-1, 1}, "3.000000000003": {-1, 2}, "4.5": {-1, -1}, "-1e-15": {-1, 0}, "-1e-6": {-1, -1},
	} {
		if x := []rat.Rat{literal.MustParse(at)}; [2]int{Find(regions, x), Nearest(regions, x)} != want {
			t.Errorf("at %s: %d and %d, want %v", at, Find(regions, x), Nearest(regions, x), want)
		}
	}
}

func TestFrames(t *testing.T) {
	low, high := FrameOf(segment("0", "1/3")), FrameOf(segment("1/2", "1"))
	if !low.Meets(FrameOf(segment("1/3", "1")), 0) || low.Meets(high, 0.1) || high.Meets(low, 0.1) || !high.Meets(low, 0.2) || !low.Meets(FrameOf(interval.Box{{}}), 0) {
		t.Errorf("%v and %v meet the wrong frames", low, high)
	}
	if !rat.New(1, 3).Less(rat.FromFloat(low[0].Hi)) {
		t.Error("1/3 was rounded inwards")
	}
}

func TestFromCircuit(t *testing.T) {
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
		regions, err := FromCircuit(t.Context(), c, domain)
		if err != nil {
			t.Fatal(err)
		}
		gives := func(r Region, x []rat.Rat) bool {
			return r.Shape.Contains(x) && slices.EqualFunc(linear.EvalAll(r.Laws, x), c.Eval(x), rat.Rat.Equal)
		}
		listing := c.Text([]string{"x", "y"}, []string{"f", "g"})
		for _, r := range regions {
			if x := r.Shape.Inside(); !domain.Contains(x) || !gives(r, x) {
				t.Fatalf("%q on %v: the region %v is wrong at %v", listing, domain, r, x)
			}
		}
		for i := range int64(81) {
			x := []rat.Rat{rat.New(i/9-4, 2), rat.New(i%9-4, 2)}
			if slices.ContainsFunc(regions, func(r Region) bool { return gives(r, x) }) != domain.Contains(x) {
				t.Fatalf("%q on %v: the regions are wrong at %v", listing, domain, x)
			}
		}
	}
}

func TestBranchesOfOnePointAreKeptAndOthersCutNothing(t *testing.T) {
	c, x := circuit.New(1), linear.Variable(0)
	spike := c.Choose(x, c.Choose(x.Neg(), linear.Constant(rat.One), x), x)
	guarded := c.Choose(x, x, c.Abs(x.Shift(rat.Int(-5))))
	for want, f := range map[int]linear.Form{3: spike, 2: guarded} {
		if regions, err := FromCircuit(t.Context(), c.WithOutputs(f), polytope.Polyhedron{Dim: 1}); err != nil || len(regions) != want {
			t.Errorf("got %v, %v, want %d regions", regions, err, want)
		}
	}
}
