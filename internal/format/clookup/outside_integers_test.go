//go:build outside

package clookup

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// trialCounts returns, for one input, every count from -32,768 to 65,535. It adds counts at random in and around
// the domain, and the ends of an int32.
func trialCounts(p *program.Program) (points [][]float64) {
	const randomPoints = 20_000
	for n := math.MinInt16; len(p.Box) == 1 && n <= math.MaxUint16; n++ {
		points = append(points, []float64{float64(n)})
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range randomPoints {
		var x []float64
		for k, side := range p.Box {
			counts := side.Scale(p.InSteps[k].Inv()).Intersect(program.Int32s).Outward()
			choices := []float64{math.MinInt32, math.MaxInt32, math.Floor(counts.Lo), math.Ceil(counts.Hi)}
			n := math.Round(counts.Lo + (counts.Hi-counts.Lo)*(1.1*random.Float64()-0.05))
			if i := random.IntN(10 * len(choices)); i < len(choices) {
				n = choices[i]
			}
			x = append(x, min(max(n, math.MinInt32), math.MaxInt32))
		}
		points = append(points, x)
	}
	return points
}

func TestIntegerCodeIsWithinOneCount(t *testing.T) {
	for _, c := range []struct {
		sample
		in, out string
	}{
		{thermistor, "1", "0.01"},
		{thermistor, "3", "0.001"},
		{thermistor, "0.0001", "1e-7"},
		{thermistorADC, "1", "0.1"},
		{thermistorADC, "1/16", "1/65536"},
		{sample{source: "corpus/tables/solar_astm_g173.csv", flags: "y=global y=direct"}, "0.7", "1e-4,1e-9"},
		{sample{source: "x,y\n-2147483648,2147483647\n5,-2147483648\n2147483647,2147483647\n"}, "1", "1"},
		{sample{source: "x,y\n0.2,3\n0.7,9\n"}, "1", "1"},
		{sample{source: "x,y\n1,3\n1e12,9\n"}, "1", "1e-6"},
		{sample{source: "clamp(x/3, -100, 1000)"}, "1", "1"},
		{motorMap, "1,0.1", "1e-4"},
		{motorMap, "0.001,7", "1e-8"},
		{batteryMap, "0.1,0.1,0.001", "1e-7"},
		{sample{source: batteryMap.source, flags: batteryMap.flags + " fix=1=23"}, "1,0.003", "1e-6"},
		{sample{source: "examples/torque.csv", flags: "grid=true domain=-1:0.7,1100:1900"}, "0.003,1", "0.01"},
		{randomGrid(4, 3), "0.01,0.03,0.001,0.5", "1e-3,1e-6"},
	} {
		t.Run(fmt.Sprint(c.sample, " ", c.in, " ", c.out), func(t *testing.T) {
			f := c.open(t)
			code := codeOf(t, f, integers(t, c.in, c.out))
			p := code.program
			if regexp.MustCompile(`float|double|[^/]/[^/]|%`).Match(code.text) {
				t.Error("the code has a float or a division")
			}
			points := trialCounts(p)
			results := run(t, code, compilers[0], points)
			for i, got := range run(t, code, compilers[1], points) {
				var x []rat.Rat
				for k, n := range points[i] {
					x = append(x, p.Box[k].Clamp(rat.FromFloat(n).Mul(p.InSteps[k])))
				}
				want, err := f.Eval(x)
				if err != nil {
					t.Fatal(err)
				}
				for o, step := range p.OutSteps {
					gap := rat.FromFloat(got[o]).Mul(step).Sub(want[o]).Abs()
					if got[o] != results[i][o] || gap.FloatAbove() > p.Errors[o] {
						t.Fatalf("at %v: got %v and %v, which is off by %s, where the bound is %g",
							points[i], got[o], results[i][o], literal.Brief(gap), p.Errors[o])
					}
				}
			}
			for o, step := range p.OutSteps {
				if p.Errors[o] > step.Float64() {
					t.Errorf("the bound %g is above one count", p.Errors[o])
				}
			}
		})
	}
}
