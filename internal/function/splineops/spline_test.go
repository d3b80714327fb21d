package splineops

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(5, 6)) }

// small takes so few values that knots, slopes and values often tie.
func small(rng *rand.Rand) rat.Rat { return rat.New(rng.Int64N(5)-2, 1+rng.Int64N(4)/3) }

func randomSpline(rng *rand.Rand) *spline.Spline {
	hinges := make([]spline.Hinge, rng.IntN(6))
	for i := range hinges {
		hinges[i] = spline.Hinge{Knot: small(rng), Change: small(rng)}
	}
	return spline.FromHinges(small(rng), small(rng), hinges)
}

func randomInterval(rng *rand.Rand) interval.Exact {
	a, b := small(rng), small(rng)
	return interval.Exact{Lo: rat.Min(a, b), Hi: rat.Max(a, b), HasLo: rng.IntN(2) == 0, HasHi: rng.IntN(2) == 0}
}

// probes returns the knots, a point between each two, far points, and the halves from -3 to 3.
func probes(splines ...*spline.Spline) []rat.Rat {
	x := append(numbers("-1000000 -3 -2 -1 -1/2 0 1/2 1 2 3 1000000"), Knots(splines)...)
	slices.SortFunc(x, rat.Rat.Cmp)
	for i := range len(x) - 1 {
		x = append(x, ratops.Mid(x[i], x[i+1]))
	}
	return x
}

// agrees requires that s is in canonical form and has the wanted values on an interval.
func agrees(t *testing.T, what string, s *spline.Spline, on interval.Exact, want func(x rat.Rat) rat.Rat,
	operands ...*spline.Spline) {
	t.Helper()
	if !s.Equal(spline.FromHinges(s.Intercept, s.Slopes[0], s.Hinges())) {
		t.Fatalf("%s of %v: %v jumps, or has knots that are not genuine or out of order", what, operands, s)
	}
	for _, x := range probes(append(operands, s)...) {
		if x = on.Clamp(x); !s.Eval(x).Equal(want(x)) {
			t.Fatalf("%s of %v on %v: %v at %v, want %v", what, operands, on, s.Eval(x), x, want(x))
		}
	}
}

func TestOperationsFollowValues(t *testing.T) {
	rng, all := seeded(), interval.Exact{}
	for range 2500 {
		f, g, a, b, on := randomSpline(rng), randomSpline(rng), small(rng), small(rng), randomInterval(rng)
		if rng.IntN(3) == 0 {
			g = Sub(f, Relu(g)) // it then shares whole pieces with f
		}
		var sum Sum
		sum.Add(a, f)
		sum.Add(b, g)
		agrees(t, "Sum", sum.Spline(), all, func(x rat.Rat) rat.Rat { return a.Mul(f.Eval(x)).Add(b.Mul(g.Eval(x))) }, f, g)
		agrees(t, "Sub", Sub(f, g), all, func(x rat.Rat) rat.Rat { return f.Eval(x).Sub(g.Eval(x)) }, f, g)
		agrees(t, "Relu", Relu(f), all, func(x rat.Rat) rat.Rat { return rat.Max(f.Eval(x), rat.Zero) }, f)
		agrees(t, "Compose", Compose(f, a, b), all, func(x rat.Rat) rat.Rat { return f.Eval(a.Mul(x).Add(b)) }, f)
		agrees(t, "Hold", Hold(f, on), all, func(x rat.Rat) rat.Rat { return f.Eval(on.Clamp(x)) }, f)
		agrees(t, "Within", f.Within(on), on, f.Eval, f)
		for _, x := range f.Within(on).Knots {
			if on.HasLo && !on.Lo.Less(x) || on.HasHi && !x.Less(on.Hi) {
				t.Fatalf("the knot %v is not strictly within %v", x, on)
			}
		}
	}
}

func TestPeak(t *testing.T) {
	rng := seeded()
	for trial := range 4000 {
		s, on, sense := randomSpline(rng), randomInterval(rng), trial%2*2-1
		x, y, ray := Peak(s, sense, on)
		right := intervalops.Contains(on, x) && s.Eval(x).Equal(y)
		if ray == 0 {
			right = right && !slices.ContainsFunc(probes(s),
				func(p rat.Rat) bool { return sense*s.Eval(on.Clamp(p)).Cmp(y) > 0 })
		} else {
			near, far := x.Add(rat.New(int64(ray), 1000)), x.Add(rat.Int(int64(ray)*1000))
			rise := s.Eval(near).Sub(y)
			right = right && intervalops.Contains(on, far) && rise.Sign() == sense &&
				s.Eval(far).Sub(y).Equal(rise.Mul(rat.Int(1_000_000)))
		}
		if !right {
			t.Fatalf("sense %d of %v on %v: %v at %v, ray %d", sense, s, on, y, x, ray)
		}
	}
}

// A neuron bends at most once, where its argument is 0, so a layer has finitely many knots.
func TestFromLayer(t *testing.T) {
	rng := seeded()
	for range 2000 {
		hidden, slope := make([]linear.Form, rng.IntN(7)), small(rng)
		weights := make([]rat.Rat, len(hidden))
		for i := range hidden {
			hidden[i], weights[i] = linear.FromDense([]rat.Rat{small(rng)}, small(rng)), small(rng)
		}
		out := linear.FromDense(weights, small(rng))
		s := spline.FromLayer(hidden, out, slope)
		agrees(t, "FromLayer", s, interval.Exact{}, func(x rat.Rat) rat.Rat {
			units := linearops.EvalAll(hidden, []rat.Rat{x})
			for i, u := range units {
				units[i] = rat.Max(u, rat.Zero)
			}
			return out.Eval(units).Add(slope.Mul(x))
		})
		for _, x := range s.Knots {
			if !slices.ContainsFunc(hidden, func(u linear.Form) bool {
				return !u.IsConstant() &&
					u.Eval([]rat.Rat{x}).IsZero()
			}) {
				t.Fatalf("no neuron of %v bends at %v", hidden, x)
			}
		}
	}
}

func TestFromCircuit(t *testing.T) {
	rng := seeded()
	for range 1000 {
		c, s, on := circuit.New(1), randomSpline(rng), randomInterval(rng)
		values := []linear.Form{linear.Variable(0), s.Form(c, linear.Variable(0))}
		for range 5 {
			args := make([]linear.Form, 2+rng.IntN(3))
			for i := range args {
				args[i] = values[rng.IntN(len(values))].Scale(small(rng)).AddScaled(small(rng),
					values[rng.IntN(len(values))]).Shift(small(rng))
			}
			values = append(values, c.Apply(circuit.Op(rng.IntN(2)), args...))
		}
		c.Outputs = values
		outputs, borders, err := Cells(t.Context(), c, on)
		if err != nil {
			t.Fatal(err)
		}
		gates, err := spline.FromCircuit(t.Context(), c.WithOutputs(linear.Variables(c.Vars())[1:]...), on)
		if err != nil || !slices.EqualFunc(borders, Knots(gates), rat.Rat.Equal) {
			t.Fatalf("borders %v for the gates %v: %v", borders, gates, err)
		}
		for _, s := range outputs {
			if !s.Equal(s.Within(on)) {
				t.Fatalf("%v has knots outside %v", s, on)
			}
		}
		agrees(t, "Form", outputs[1], on, s.Eval, s)
		agrees(t, "FromCircuit", outputs[6], on, func(x rat.Rat) rat.Rat {
			return circuitops.Eval(c, []rat.Rat{x})[6]
		}, gates...)
	}
}

func TestFromCircuitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := circuit.New(1)
	c.Outputs = []linear.Form{circuitops.Abs(c, linear.Variable(0))}
	if _, err := FromCircuit(ctx, c, interval.Exact{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDeepNetworksAgreeWithTheirValues(t *testing.T) {
	binary := denseNetwork(12, 6)
	decimal := binary.Precompose(1, []linear.Form{linear.Variable(0).Scale(rat.New(7, 3)).Shift(rat.New(1, 10))})
	for _, c := range []*circuit.Circuit{binary, decimal} {
		outputs, err := FromCircuit(t.Context(), c, interval.Exact{})
		if err != nil || len(outputs[0].Knots) < 10 {
			t.Fatal(outputs, err)
		}
		agrees(t, "FromCircuit", outputs[0], interval.Exact{}, func(x rat.Rat) rat.Rat {
			return circuitops.Eval(c, []rat.Rat{x})[0]
		})
	}
}

// Floats cannot tell these knots apart, nor give the signs at them.
func TestKnotsThatRoundToOneFloat(t *testing.T) {
	for _, scale := range []rat.Rat{rat.Pow2(-80), rat.Pow2(-1200), rat.Pow2(1200)} {
		c := absChain(9).Precompose(1, []linear.Form{linear.Variable(0).Shift(rat.Int(-1)).Scale(scale.Inv())})
		outputs, err := FromCircuit(t.Context(), c, interval.Exact{})
		if err != nil || len(outputs[0].Knots) != 17 {
			t.Fatal(outputs, err)
		}
		agrees(t, "FromCircuit", outputs[0], interval.Exact{}, func(x rat.Rat) rat.Rat {
			return circuitops.Eval(c, []rat.Rat{x})[0]
		})
	}
}

func TestCostlyCircuitsAreLeftAlone(t *testing.T) {
	all := interval.Exact{}
	if IfCheap(absChain(50), all) == nil || IfCheap(absChain(3000), all) != nil {
		t.Error("want splines for a short chain, and none for a long one")
	}
	tents, u := circuit.New(1), linear.Variable(0)
	for range 60 {
		u = circuitops.Abs(tents, u.Scale(rat.Int(2)).Shift(rat.Int(-1)))
	}
	tents.Outputs = []linear.Form{u}
	if _, err := FromCircuit(t.Context(), tents, all); err == nil ||
		!strings.Contains(err.Error(), "millions of knots") {
		t.Errorf("2^60 knots: got %v", err)
	}
}
