package network

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

func randomLayer(rng *rand.Rand, units, reads int) Layer {
	layer := make(Layer, units)
	for i := range layer {
		for v := range reads {
			layer[i] = layer[i].AddScaled(rat.New(rng.Int64N(5)-2, 2), linear.Variable(v))
		}
		layer[i].Const = rat.Int(rng.Int64N(3) - 1)
	}
	return layer
}

// randomNetwork has two inputs and up to three hidden layers, and half of the time a skip connection.
func randomNetwork(rng *rand.Rand) *Network {
	layers := []Layer{randomLayer(rng, 1+rng.IntN(3), 2)}
	for range rng.IntN(4) {
		layers = append(layers, randomLayer(rng, 1+rng.IntN(3), len(layers[len(layers)-1])))
	}
	n := New(2, layers)
	if rng.IntN(2) == 0 {
		for _, direct := range randomLayer(rng, len(n.Outputs), 2) {
			n.Skip = append(n.Skip, direct.Linear())
		}
	}
	return n
}

// same proves two circuits equal by their normal forms.
func same(a, b *circuit.Circuit) bool {
	table := circuit.NewNormal(a.Inputs)
	return slices.EqualFunc(circuitops.Read(table, a), circuitops.Read(table, b), linear.Form.Equal)
}

func TestCircuitAndBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		n, x := randomNetwork(rng), linearops.EvalAll(randomLayer(rng, 2, 1), []rat.Rat{rat.New(7, 3)})
		back, ok := FromCircuit(n.Circuit(), n.Widths())
		if !ok || back.Neurons() != len(n.Circuit().Gates) || !same(back.Circuit(), n.Circuit()) ||
			!slices.EqualFunc(n.Eval(x), circuitops.Eval(n.Circuit(), x), rat.Rat.Equal) {
			t.Fatalf("%v came back as %v", n, back)
		}
	}
	c := circuit.New(1)
	c.Outputs = []linear.Form{c.Neuron(c.Neuron(linear.Variable(0)).Add(linear.Variable(0)))}
	for _, widths := range [][]int{{1}, {2}, {1, 1}} {
		if _, ok := FromCircuit(c, widths); ok {
			t.Errorf("a neuron that reads two layers was accepted with the widths %v", widths)
		}
	}
}

func TestPadAddsLayersOnly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		n, depth := randomNetwork(rng), rng.IntN(6)
		before, added := n.Circuit(), max(depth-len(n.Hidden()), 0)
		padded := n.Pad(depth)
		if len(padded.Hidden()) != len(n.Hidden())+added || padded.Neurons() != n.Neurons()+2*added*len(n.Outputs) ||
			!same(padded.Circuit(), before) || !same(n.Circuit(), before) {
			t.Fatalf("%v padded to %d is %v", n, depth, padded)
		}
	}
}

func TestPrecomposeKeepsTheWidths(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		n, dim := randomNetwork(rng), rng.IntN(4)
		n.Domain.Rows = randomLayer(rng, 1, 2)
		before, affine := n.Circuit(), randomLayer(rng, 2, dim)
		after := n.Precompose(Names("t", dim), affine)
		if !slices.Equal(after.Widths(), n.Widths()) || !same(after.Circuit(), before.Precompose(dim, affine)) ||
			!same(n.Circuit(), before) ||
			!after.Domain.Rows[0].Equal(n.Domain.Rows[0].Substitute(affine)) ||
			slices.ContainsFunc(after.Skip, func(f linear.Form) bool { return !f.Const.IsZero() }) {
			t.Fatalf("%v after %v is %v", n, affine, after)
		}
	}
}

func TestMaximumOfTwoInThreeNeurons(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	n, c := New(2, []Layer{{y.Sub(x), x, x.Neg()}, {x.Add(y).Sub(linear.Variable(2))}}), circuit.New(2)
	c.Outputs = []linear.Form{c.Max(x, y)}
	if !same(n.Circuit(), c) {
		t.Error("it is not the maximum")
	}
	repeated := n.Precompose([]string{"x"}, []linear.Form{x, x})
	if !same(repeated.Circuit(), circuit.Affine(1, []linear.Form{x})) {
		t.Error("repeating an input does not give the maximum of fewer")
	}
}

func TestStore(t *testing.T) {
	n := New(3, []Layer{{linear.FromDense([]rat.Rat{rat.New(1, 10), rat.Zero, rat.Pow2(-200)}, rat.Pow2(100))}})
	for d, want := range map[Dtype][]float64{Float32: {float64(float32(0.1)), 0, 0}, Float64: {0.1, 0, 0x1p-200}} {
		if s, err := n.Store(d); err != nil || !slices.Equal(s.Layers[0].Dense(), want) ||
			s.Layers[0].Bias[0] != 0x1p100 || len(s.Layers[0].Weight) != 2 {
			t.Errorf("%v: %v, %v", d, s, err)
		}
	}
	n.Skip = Layer{linear.Variable(0).Scale(rat.Pow2(128))}
	if _, err := n.Store(Float32); err == nil || !strings.Contains(err.Error(), "overflows float32") {
		t.Errorf("got %v", err)
	}
}

func TestIntegralIsEval(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 1000 {
		n, x := randomNetwork(rng), linearops.EvalAll(randomLayer(rng, 2, 1), []rat.Rat{rat.New(7, 3)})
		if trial%10 == 0 { // too long for a common denominator
			n.Layers[0][0] = n.Layers[0][0].Shift(rat.Pow2(-3000))
		}
		got := n.Integral()(x)
		if !slices.EqualFunc(got, n.Eval(x), rat.Rat.Equal) {
			t.Fatalf("%v at %v gives %v, not %v", n, x, got, n.Eval(x))
		}
	}
}
