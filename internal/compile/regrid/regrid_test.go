package regrid_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/regrid"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
)

// steps returns an axis from 0 to 1 with so many equal intervals.
func steps(n int64) (axis []rat.Rat) {
	for i := range n + 1 {
		axis = append(axis, rat.New(i, n))
	}
	return axis
}

func tabulate(f func(x []rat.Rat) []rat.Rat, axes ...[]rat.Rat) *proof.Grid {
	g := &grid.Grid{Axes: axes}
	nodes := 1
	for _, axis := range axes {
		nodes *= len(axis)
	}
	g.Values = make([][]rat.Rat, len(f(g.Node(0))))
	for node := range nodes {
		for o, y := range f(g.Node(node)) {
			g.Values[o] = append(g.Values[o], y)
		}
	}
	return &proof.Grid{Axes: axes, Values: g.Values, Through: linear.Variables(len(axes))}
}

func smooth(g *proof.Grid) *proof.Grid {
	g.Multilinear = true
	return g
}

func product(x []rat.Rat) []rat.Rat { return []rat.Rat{x[0].Mul(x[1])} }
func bowl(x []rat.Rat) []rat.Rat    { return []rat.Rat{x[0].Mul(x[0]).Add(x[1].Mul(x[1]))} }

func valueAt(g *proof.Grid, x []rat.Rat) (y []rat.Rat) {
	var lines [][]rat.Rat
	for _, u := range linearops.EvalAll(g.Through, x) {
		lines = append(lines, []rat.Rat{u})
	}
	return slices.Concat((&grid.Grid{Axes: g.Axes, Values: g.Values}).Resample(lines, g.Multilinear).Values...)
}

// fit returns a result that the checker has accepted, and that is within the errors at some points too.
func fit(t *testing.T, from *proof.Grid, domain interval.Box, allowed ...rat.Rat) *regrid.Result {
	t.Helper()
	r, err := regrid.Fit(t.Context(), from, domain, allowed)
	if errors.Is(err, regrid.ErrNoGain) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	f := proof.Function{Inputs: make([]string, len(domain)), Outputs: make([]string, len(allowed))}
	c := proof.Certificate{Functions: [2]proof.Function{f, f}, Steps: []proof.Step{{Rule: r.Rule}}}
	c.Functions[0].Grid, c.Functions[1].Grid = from, r.Grid
	c.Functions[0].Domain = polytope.FromBox(domain).Rows
	c.Claim.Bound = slices.MaxFunc(r.Rule.Bounds, rat.Rat.Cmp)
	if _, err := check.Replay(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for o, most := range allowed {
		if most.Less(r.Rule.Bounds[o]) {
			t.Errorf("the bound of output %d is %v, and %v is allowed", o, r.Rule.Bounds[o], most)
		}
		for range 40 {
			x := make([]rat.Rat, len(domain))
			for k := range x {
				x[k] = domain[k].Clamp(rat.New(random.Int64N(120)-10, 101))
			}
			gap := valueAt(r.Grid, x)[o].Sub(valueAt(from, x)[o])
			if r.Rule.Bounds[o].Less(gap.Abs()) {
				t.Fatalf("at %v, output %d is off by %v, beyond %v", x, o, gap, r.Rule.Bounds[o])
			}
		}
	}
	return r
}

func sizes(r *regrid.Result) (sizes []int) {
	for _, axis := range r.Grid.Axes {
		sizes = append(sizes, len(axis))
	}
	return sizes
}

// The least sizes come from the errors of the best values: h^2/8 for each square in a bowl, and h k/8 for x y.
func TestSizesAreTheLeastPossible(t *testing.T) {
	kink := func(x []rat.Rat) []rat.Rat { return []rat.Rat{x[0].Sub(rat.New(1, 4)).Abs().Add(x[1])} }
	for name, c := range map[string]struct {
		from  *proof.Grid
		e     rat.Rat
		sizes []int
	}{
		"a bowl":               {tabulate(bowl, steps(12), steps(12)), rat.New(1, 62), []int{5, 5}},
		"a product":            {smooth(tabulate(product, steps(1), steps(1))), rat.New(1, 121), []int{5, 5}},
		"a product, refined":   {smooth(tabulate(product, steps(9), steps(7))), rat.New(1, 7), []int{2, 2}},
		"a kink, exactly":      {tabulate(kink, steps(8), steps(8)), rat.Zero, []int{3, 2}},
		"a smooth kink":        {smooth(tabulate(kink, steps(8), steps(8))), rat.Zero, []int{3, 2}},
		"nothing to gain here": {tabulate(bowl, steps(3), steps(3)), rat.New(1, 1000), nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := fit(t, c.from, make(interval.Box, 2), c.e)
			if r == nil && c.sizes != nil || r != nil && !slices.Equal(sizes(r), c.sizes) {
				t.Errorf("the result is %v, and should have the sizes %v", r, c.sizes)
			}
		})
	}
}

func TestLinesThatChangeNothingCostNoError(t *testing.T) {
	third := func(x []rat.Rat) []rat.Rat { return []rat.Rat{x[0].Div(rat.Int(3)).Sub(x[1]), rat.One} }
	r := fit(t, tabulate(third, steps(5), steps(4)), make(interval.Box, 2), rat.New(1, 100), rat.Zero)
	if bound := slices.MaxFunc(r.Rule.Bounds, rat.Rat.Cmp); !bound.IsZero() || !slices.Equal(sizes(r), []int{2, 2}) {
		t.Errorf("a plane became a grid of %v, within %v", sizes(r), bound)
	}
}

func TestASliceLosesItsAxis(t *testing.T) {
	cube := func(x []rat.Rat) []rat.Rat { return []rat.Rat{x[0].Mul(x[1]).Mul(x[2]).Add(x[0].Mul(x[1]))} }
	for _, multilinear := range []bool{false, true} {
		from := tabulate(cube, steps(6), steps(6), steps(6))
		from.Multilinear = multilinear
		from.Through = []linear.Form{linear.Variable(0), linear.Constant(rat.New(2, 5)), linear.Variable(1)}
		r := fit(t, from, make(interval.Box, 2), rat.New(1, 50))
		if !linear.EqualAll(r.Grid.Through, linear.Variables(2)) || len(r.Grid.Values[0]) > 9 {
			t.Errorf("the slice has the sizes %v, and the coordinates %v", sizes(r), r.Grid.Through)
		}
	}
}

func TestRandomGridsStayWithinTheirErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 4))
	smaller := 0
	for trial := range 24 {
		dim := 1 + trial%3
		axes, domain := make([][]rat.Rat, dim), make(interval.Box, dim)
		for k := range axes {
			axes[k] = steps(2 + random.Int64N(int64(9-2*dim)))
			for i, x := range axes[k] {
				axes[k][i] = ratops.Pow(x, 1+k%2)
			}
			if random.IntN(3) == 0 {
				lo := rat.New(random.Int64N(12)-2, 9)
				domain[k] = interval.Between(lo, lo.Add(rat.New(random.Int64N(4), 4)))
			}
		}
		offset := ratops.Pow(rat.Int(10), trial)
		from := tabulate(func(x []rat.Rat) []rat.Rat {
			noise := rat.New(random.Int64N(10), 200)
			return []rat.Rat{x[0].Mul(x[dim-1]).Add(noise).Add(offset), x[dim/2].Mul(x[dim-1]).Div(offset)}
		}, axes...)
		from.Multilinear = trial%2 == 0
		e := rat.New(1, 4+random.Int64N(6))
		r := fit(t, from, domain, e, e.Div(offset))
		if r != nil && len(r.Grid.Values[0]) < len(from.Values[0]) {
			smaller++
		}
	}
	if smaller < 16 {
		t.Errorf("only %d grids became smaller", smaller)
	}
}

func TestAnErrorThatTrianglesCannotReachIsRefused(t *testing.T) {
	for _, e := range []rat.Rat{rat.Zero, rat.New(1, 1e9)} {
		from := smooth(tabulate(product, steps(1), steps(1)))
		_, err := regrid.Fit(t.Context(), from, make(interval.Box, 2), []rat.Rat{e})
		if err == nil || fault.KindOf(err) != fault.TooLarge {
			t.Errorf("an error of %v gives %v", e, err)
		}
	}
}

func TestASearchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := regrid.Fit(ctx, tabulate(bowl, steps(12), steps(12)), make(interval.Box, 2), []rat.Rat{rat.New(1, 50)})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
