package bounds

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// substitution is the input of a kernel.
type substitution struct {
	steps   []relax.Step
	entries []relax.Entry
	weights []relax.Lanes
}

// randomSubstitution has each node read by about two thirds of the later ones, and by some beyond the limit.
func randomSubstitution(random *rand.Rand, nodes int, draw func() float64) (s substitution) {
	s.weights = make([]relax.Lanes, nodes)
	for v := range nodes {
		step := relax.Step{Node: v, First: len(s.entries), Above: draw(), Below: draw(), High: draw(), Low: draw()}
		s.steps = append(s.steps, step)
		for reader := v + 1; reader < nodes+2; reader += 1 + random.IntN(2) {
			s.entries = append(s.entries, relax.Entry{Reader: reader, Weight: draw()})
		}
		s.entries = append(s.entries, relax.Entry{Reader: math.MaxInt})
		for lane := range s.weights[v] {
			s.weights[v][lane] = draw()
		}
	}
	return s
}

// run returns all that a kernel writes: the weights, what they pass on, and the total.
func (s substitution) run(k relax.Kernel) []relax.Lanes {
	nodes := len(s.steps)
	written := make([]relax.Lanes, 2*nodes+1)
	copy(written, s.weights)
	written[2*nodes] = s.weights[0]
	k(s.steps, s.entries, nodes, written[:nodes], written[nodes:2*nodes], &written[2*nodes])
	return written
}

// Small integers and halves make every sum exact, so the two kernels must agree to the bit.
func TestTheKernelAgreesWithTheCheckers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for nodes := 1; nodes < 14; nodes++ {
		s := randomSubstitution(random, nodes, func() float64 { return float64(random.IntN(5)-2) / 2 })
		if got, want := s.run(kernel), s.run(relax.Plain); !slices.Equal(got, want) {
			t.Errorf("%d nodes: the kernel writes %v, not %v", nodes, got, want)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	b.Run("substitute", func(b *testing.B) {
		random := rand.New(rand.NewPCG(3, 4))
		s := randomSubstitution(random, 100, func() float64 { return (random.Float64() - 0.5) / 8 })
		for b.Loop() {
			s.run(kernel)
		}
	})
}

// By duality, the best point attains the bound that the best multipliers give.
func TestTheSimplexFindsMultipliersThatItsPointAttains(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	box := []interval.Float{{Lo: -1, Hi: 1}, {Lo: -1, Hi: 1}, {Lo: -1, Hi: 1}}
	for range 200 {
		lines := make([]relax.Line, 2+random.IntN(5))
		constants := make([]float64, len(lines))
		for i := range lines {
			constants[i] = random.NormFloat64()
			lines[i].High = constants[i]
			for range box {
				slope := random.NormFloat64()
				lines[i].Slopes, lines[i].High = append(lines[i].Slopes, slope), lines[i].High+math.Abs(slope)
			}
		}
		var s simplex
		multipliers, x := s.solve(lines, len(lines), box, box)
		least, bound, slopes := math.Inf(1), 0.0, make([]float64, len(box))
		for i, line := range lines {
			value := constants[i]
			for k, slope := range line.Slopes {
				value += slope * x[k]
				slopes[k] += multipliers[i] * slope
			}
			least, bound = min(least, value/s.scales[i]), bound+multipliers[i]*constants[i]
		}
		for _, slope := range slopes {
			bound += math.Abs(slope)
		}
		if math.Abs(bound-least) > 1e-9 {
			t.Fatalf("the multipliers give %g, and the point %g", bound, least)
		}
	}
}
