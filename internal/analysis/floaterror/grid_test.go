package floaterror_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// gridNetwork compiles a grid on [0, 1]^n with uneven axes and values between 2 and 3.
func gridNetwork(t *testing.T, r *rand.Rand, sizes ...int) (*network.Network, *grid.Grid) {
	t.Helper()
	g, nodes := &grid.Grid{Values: make([][]rat.Rat, 1)}, 1
	for _, size := range sizes {
		axis := []rat.Rat{rat.Zero}
		for i := 1; i < size-1; i++ {
			axis = append(axis, rat.New(int64(100*i+r.IntN(90)-45), int64(100*(size-1))))
		}
		g.Axes = append(g.Axes, append(axis, rat.One))
		nodes *= size
	}
	for range nodes {
		g.Values[0] = append(g.Values[0], rat.New(2000+r.Int64N(1000), 1000))
	}
	f := function.New(network.Names("x", len(sizes)), []string{"y"}, function.Grid{Grid: g})
	return compiled(t, f), g
}

func compiled(t *testing.T, f *function.Func) *network.Network {
	t.Helper()
	result, err := compile.Compile(t.Context(), f, compile.Options{Depth: compile.AnyDepth, MaxNeurons: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	return result.Network()
}

// Most hats are about to switch at a node, so runs are tried there as well as anywhere.
func TestGridsAreBoundedNodeByNode(t *testing.T) {
	for seed, sizes := range [][]int{{9, 7}, {5, 4, 6}, {6, 6, 6}, {4, 3, 3, 3}} {
		r := seeded(seed)
		n, g := gridNetwork(t, r, sizes...)
		s, box := store(t, n, dtypes[seed%2]), cube(len(sizes), 0, 1)
		bounds, ok := floaterror.ByNodes(s, box)
		if !ok {
			t.Fatalf("%v is not recognised", sizes)
		}
		bound := bounds[0]
		seen := observed(s, box, nil)
		hats := float64(int(2)<<len(sizes) - 1) // that meet at a node, and may all err the same way
		if bound > 10*hats*seen || bound < seen {
			t.Errorf("%v: the bound is %g, and %g was observed", sizes, bound, seen)
		}
		for range 12 {
			x := g.Node(r.IntN(len(g.Values[0])))
			for k := range x {
				x[k] = box[k].Clamp(x[k].Add(number(r, 100).Mul(rat.FromFloat(bound / 1e4))))
			}
			for _, m := range machines(r, s.Dtype) {
				gap := rat.FromFloat(m.run(s, x)[0]).Sub(g.Eval(x)[0])
				if exceeds(gap, bound) {
					t.Fatalf("%v at %s: the error %s is beyond %g", sizes, literal.Point(x), literal.Brief(gap), bound)
				}
			}
		}
	}
}

// The slopes of a network that bends between the nodes cannot be read at them.
func TestASpikeBetweenNodesIsNoGrid(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	for name, ridge := range map[string]linear.Form{
		"inside a cell":             x.Shift(rat.New(-3, 2)),
		"across the other diagonal": x.Add(y).Shift(rat.Int(-3)),
	} {
		spike := x.Add(y).Scale(rat.Int(-4096)).Shift(rat.One)
		n := network.New(2, []network.Layer{{x, y}, {x, y}, {ridge, ridge.Neg()}, {spike}, {x}})
		if bound, ok := floaterror.ByNodes(store(t, n, network.Float32), cube(2, 0, 3)); ok {
			t.Errorf("%s: got the bound %g", name, bound)
		}
	}
}

// An index that is off by its rounding moves the output by the grid's slope times that.
func TestGridBoundCoversTheErrorOfAnIndex(t *testing.T) {
	x := linear.Variable(0)
	index := x.Shift(rat.Int(-1 << 16))
	n := network.New(1, []network.Layer{{index}, {x}, {x.Shift(rat.Int(-1))}, {x.Scale(rat.Int(5))}})
	bound, ok := floaterror.ByNodes(store(t, n, network.Float32), cube(1, 1<<16, 1<<16+3))
	if worst := 5 * 0x1p-8; !ok || bound[0] < worst || bound[0] > 1.01*worst {
		t.Errorf("got %g, want about %g", bound, worst)
	}
}

// Adding numbers just under half a unit in the last place to a large one loses them all.
func TestSumsLoseNoMoreThanTheirBound(t *testing.T) {
	for _, power := range []int{-23, -24, -25, -27} {
		hidden, weights := network.Layer{}, []rat.Rat{rat.One}
		for i := range 20 {
			hidden = append(hidden, linear.Variable(0))
			if i > 0 {
				weights = append(weights, rat.Pow2(power))
			}
		}
		weights[19] = rat.Int(-1) // so that the total is small
		n := network.New(1, []network.Layer{hidden, {linear.FromDense(weights, rat.Zero)}})
		bound := checkRun(t, seeded(1), store(t, n, network.Float32), cube(1, 1, 1), 1)
		if limit := 18*min(math.Ldexp(2, power), 0x1p-24) + 3*0x1p-24; bound > limit {
			t.Errorf("terms of 2^%d: the bound is %g, want at most %g", power, bound, limit)
		}
	}
}
