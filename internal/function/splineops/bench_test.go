package splineops

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

func BenchmarkFromCircuit(b *testing.B) {
	for _, c := range []struct {
		name    string
		circuit *circuit.Circuit
		on      interval.Exact
	}{
		{"deep", denseNetwork(30, 32), interval.Between(rat.Int(-1), rat.One)},
		{"chain", absChain(3000), interval.Exact{HasLo: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_, borders, err := Cells(b.Context(), c.circuit, c.on)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(borders)), "knots")
			}
		})
	}
}

// denseNetwork returns a network of one input with random float32 weights.
func denseNetwork(layers, width int) *circuit.Circuit {
	rng, c := rand.New(rand.NewPCG(1, 1)), circuit.New(1)
	number := func(size float64) rat.Rat { return rat.FromFloat(float64(float32(rng.NormFloat64() * size))) }
	row := func(values []linear.Form) linear.Form {
		sum := linear.Constant(number(0.1))
		for _, v := range values {
			sum = sum.AddScaled(number(math.Sqrt(2/float64(len(values)))), v)
		}
		return sum
	}
	values := linear.Variables(1)
	for range layers {
		next := make([]linear.Form, width)
		for i := range next {
			next[i] = c.Neuron(row(values))
		}
		values = next
	}
	c.Outputs = []linear.Form{row(values)}
	return c
}

// absChain applies u -> |u - 1| to x, n times. For x > 0 that bends at 1, 2, ..., n.
func absChain(n int) *circuit.Circuit {
	c, u := circuit.New(1), linear.Variable(0)
	for range n {
		u = circuitops.Abs(c, u.Shift(rat.Int(-1)))
	}
	c.Outputs = []linear.Form{u}
	return c
}
