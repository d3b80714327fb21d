package bounds

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// Small integers and halves make every sum exact, so the two kernels must agree to the bit.
func TestTheKernelAgreesWithTheCheckers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	small := func() float64 { return float64(random.IntN(5)-2) / 2 }
	for nodes := 1; nodes < 14; nodes++ {
		var steps []relax.Step
		var entries []relax.Entry
		var weights [2][]relax.Lanes
		for v := range nodes {
			steps = append(steps, relax.Step{Node: v, First: len(entries), Above: small(), Below: small(), High: small(), Low: small()})
			for reader := v + 1; reader < nodes+2; reader += 1 + random.IntN(2) {
				entries = append(entries, relax.Entry{Reader: reader, Weight: small()})
			}
			entries = append(entries, relax.Entry{Reader: math.MaxInt})
			var own relax.Lanes
			for lane := range own {
				own[lane] = small()
			}
			weights = [2][]relax.Lanes{append(weights[0], own), append(weights[1], own)}
		}
		var totals [2]relax.Lanes
		for i, run := range []relax.Kernel{kernel, relax.Plain} {
			run(steps, entries, nodes, weights[i], make([]relax.Lanes, nodes), &totals[i])
		}
		if totals[0] != totals[1] || weights[0][0] != weights[1][0] {
			t.Errorf("%d nodes: the totals are %v, not %v", nodes, totals[0], totals[1])
		}
	}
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
