package compile

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

var trials = flag.Int("trials", 150, "how many random functions to compile")

func small(rng *rand.Rand) rat.Rat { return rat.Int(rng.Int64N(5) - 2) }

// randomValue is an expression with small integers, so that ties are everywhere.
func randomValue(rng *rand.Rand, c *circuit.Circuit, depth int) linear.Form {
	if depth == 0 || rng.IntN(5) == 0 {
		coefs := make([]rat.Rat, c.Inputs)
		for k := range coefs {
			coefs[k] = small(rng)
		}
		return linear.FromDense(coefs, small(rng))
	}
	next := func() linear.Form { return randomValue(rng, c, depth-1) }
	switch rng.IntN(6) {
	case 0:
		return circuitops.Abs(c, next())
	case 1:
		return c.Relu(next()).Scale(rat.New(rng.Int64N(7)-3, 2))
	case 2:
		return next().Add(next())
	}
	args := []linear.Form{next(), next()}
	for range rng.IntN(1 + 4/depth) {
		args = append(args, randomValue(rng, c, depth/2))
	}
	return c.Apply(circuit.Op(rng.IntN(2)), args...)
}

func randomDomain(rng *rand.Rand, dim int) polytope.Polyhedron {
	box := make(interval.Box, dim)
	kind := rng.IntN(6)
	for k := range box {
		box[k] = interval.Exact{Lo: rat.Int(-1 - rng.Int64N(2)), Hi: rat.New(3+rng.Int64N(3), 3), HasLo: kind > 1, HasHi: kind > 2}
	}
	if kind == 5 && rng.IntN(3) == 0 {
		box[0].Hi = box[0].Lo
	}
	if p := polytope.FromBox(box); kind != 4 {
		return p
	}
	return polytope.FromBox(box).With(linear.Variable(0).Add(linear.Variable(dim - 1)).Shift(rat.One))
}

func ofCircuit(c *circuit.Circuit) *function.Func {
	return function.New(network.Names("x", c.Inputs), network.Names("y", len(c.Outputs)), function.Circuit{Circuit: c})
}

func randomFunc(t *testing.T, rng *rand.Rand) *function.Func {
	t.Helper()
	c := circuit.New(1 + rng.IntN(3))
	for range 1 + rng.IntN(4)/3 {
		c.Outputs = append(c.Outputs, randomValue(rng, c, 1+rng.IntN(3)))
	}
	f := ofCircuit(c).On(randomDomain(rng, c.Inputs))
	switch rng.IntN(6) {
	case 0, 1:
		regions, err := evidence.Pieces(t.Context(), c.Prune(), f.Domain, 300)
		if err == nil {
			return f.With(function.Regions{List: regions}).On(polytope.Polyhedron{Dim: c.Inputs})
		}
	case 2:
		g := &grid.Grid{Values: make([][]rat.Rat, 1)}
		nodes := 1
		for range 2 {
			axis := []rat.Rat{rat.Int(-1), rat.New(1, 3), rat.One}[:2+rng.IntN(2)]
			g.Axes, nodes = append(g.Axes, axis), nodes*len(axis)
		}
		for range nodes {
			g.Values[0] = append(g.Values[0], small(rng))
		}
		return function.New([]string{"a", "b"}, []string{"y"}, function.Grid{Grid: g}).On(randomDomain(rng, 2))
	}
	return f
}

// mustEqual compares a network with its source by means that compile does not use
// on it: cell by cell if it is small, and in any case at points.
func mustEqual(t *testing.T, label string, f *function.Func, n *network.Network) {
	t.Helper()
	g := function.New(f.Inputs, f.Outputs, function.Network{Network: n})
	if n.Neurons() <= 24 {
		s := extremum.Search{F: f.On(f.Domain), G: g, Signs: []int{1, -1}, Goal: cells.Goal{AnyPoint: true}}
		if err := s.Run(context.Background()); err != nil || s.Best.Point != nil {
			t.Fatalf("%s: differs at %v: %v", label, s.Best.Point, err)
		}
	}
	rng := rand.New(rand.NewPCG(5, 5))
	for range 30 {
		x := make([]rat.Rat, len(f.Inputs))
		for k := range x {
			x[k] = rat.New(rng.Int64N(41)-20, 1+rng.Int64N(13))
		}
		if want, err := f.Eval(x); err == nil && !slices.EqualFunc(want, n.Eval(x), rat.Rat.Equal) {
			t.Fatalf("%s: at %v the network gives %v, not %v", label, x, n.Eval(x), want)
		}
	}
}

func TestRandomFunctionsAtEveryDepth(t *testing.T) {
	ctx := context.Background()
	for trial := range *trials {
		rng := rand.New(rand.NewPCG(uint64(trial), 9))
		f := randomFunc(t, rng)
		least := -1
		for _, depth := range []int{LeastDepth, AnyDepth, 0, 1, 2, 3} {
			o := Options{Depth: depth, Skip: trial%5 == 0}
			label := fmt.Sprintf("trial %d, depth %d", trial, depth)
			if f.Expression() != nil {
				label += ": " + strings.Join(circuitops.Text(f.Expression(), f.Inputs, f.Outputs), "; ") + " on " +
					f.DomainText()
			}
			r, err := Compile(ctx, f, o)
			if depth >= 0 && depth < least {
				if err == nil || fault.KindOf(err) != fault.Impossible {
					t.Fatalf("%s: below the least depth %d, got %v", label, least, err)
				}
				continue
			}
			if err != nil {
				t.Fatalf("%s: %v", label, err)
			}
			layers := len(r.Network().Hidden())
			if depth == LeastDepth {
				least = layers
			}
			if layers < least || least > 2 || depth >= 0 && layers > depth || !r.Deviation().IsZero() {
				t.Fatalf("%s: %d layers, least %d, deviation %v", label, layers, least, r.Deviation())
			}
			mustEqual(t, label, f, r.Network())
		}
	}
}

func TestWangSunTermsAreSmallAndSumToTheFunction(t *testing.T) {
	for trial := range *trials {
		f := randomFunc(t, rand.New(rand.NewPCG(uint64(trial), 10)))
		sums, err := WangSun(context.Background(), f, 0, cells.Options{})
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		c := circuit.New(len(f.Inputs))
		for _, sum := range sums {
			var total linear.Form
			for _, m := range sum {
				if total = total.AddScaled(rat.Int(m.Coef), c.Min(m.Laws...)); len(m.Laws) > c.Inputs+1 {
					t.Fatalf("trial %d: a term has %d laws in %d inputs", trial, len(m.Laws), c.Inputs)
				}
			}
			c.Outputs = append(c.Outputs, total)
		}
		r, err := Compile(context.Background(), ofCircuit(c), Options{Depth: 2})
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		mustEqual(t, fmt.Sprint("trial ", trial), f, r.Network())
	}
}

func TestSplinesInEveryConstruction(t *testing.T) {
	for trial := range *trials {
		rng := rand.New(rand.NewPCG(uint64(trial), 11))
		splines := make([]*spline.Spline, 1+trial%3/2)
		for o := range splines {
			var x, y []rat.Rat
			for i := range 1 + rng.IntN([]int{6, 200}[trial%2]) {
				x, y = append(x, rat.New(int64(3*i+rng.IntN(3)-9), 2)), append(y, rat.New(rng.Int64N(9), 1+rng.Int64N(2)))
			}
			splines[o] = splineops.FromPoints(x, y)
		}
		f, knots := function.New([]string{"x"}, network.Names("y", len(splines)), function.Splines(splines)), len(splineops.Knots(splines))
		for _, o := range []Options{{Depth: AnyDepth}, {Depth: AnyDepth, Skip: true}, {Depth: 2}, {Depth: AnyDepth, Accuracy: true}} {
			r, err := Compile(context.Background(), f, o)
			if err != nil {
				t.Fatalf("trial %d, %+v: %v", trial, o, err)
			}
			most := knots + min(knots, 1)
			if o.Skip {
				most = knots
			}
			if n := r.Network().Neurons(); !o.Accuracy && n > most || o.Depth == 2 && len(splines) == 1 && n*n > 36*(knots+4) {
				t.Fatalf("trial %d, %+v: %d neurons for %d knots", trial, o, n, knots)
			}
			mustEqual(t, fmt.Sprintf("trial %d, %+v", trial, o), f, r.Network())
		}
	}
}
