package shard

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// probe evaluates maxima and minima in floats, with the same roundings on every processor. Each product is converted
// before it is added, which by Go's rules keeps the two from being fused.
type probe struct {
	circuit   *circuit.Circuit
	readers   [][]reader // by variable
	constants []float64  // by argument, of all gates in order
	sums      []float64  // likewise

	window []interval.Float // to draw points in
	x      []float64        // the current point
	draws  uint64           // of random numbers so far
}

// reader says that an argument has a variable with this weight.
type reader struct {
	argument int
	weight   float64
}

func newProbe(c *circuit.Circuit, domain polytope.Polyhedron) *probe {
	p := &probe{circuit: c, readers: make([][]reader, c.Vars()), x: make([]float64, c.Inputs)}
	for _, side := range domain.Bounds() {
		p.window = append(p.window, windowOn(side))
	}
	for v, uses := range c.Uses() {
		p.readers[v] = make([]reader, 0, uses)
	}
	for _, g := range c.Gates {
		for _, argument := range g.Args {
			for _, t := range argument.Terms {
				p.readers[t.Var] = append(p.readers[t.Var], reader{len(p.constants), t.Coef.Approx()})
			}
			p.constants = append(p.constants, argument.Const.Approx())
		}
	}
	p.sums = make([]float64, len(p.constants))
	return p
}

// pattern returns the argument that each gate takes at the current point.
func (p *probe) pattern() []int32 {
	taken := make([]int32, len(p.circuit.Gates))
	copy(p.sums, p.constants)
	for v, value := range p.x {
		p.spread(v, value)
	}
	rest := p.sums
	for i, g := range p.circuit.Gates {
		best := 0
		for j, value := range rest[:len(g.Args)] {
			if g.Op == circuit.Max && value > rest[best] || g.Op == circuit.Min && value < rest[best] {
				best = j
			}
		}
		taken[i] = int32(best)
		p.spread(len(p.x)+i, rest[best])
		rest = rest[len(g.Args):]
	}
	return taken
}

// spread adds a variable's value to the arguments that read it.
func (p *probe) spread(v int, value float64) {
	if value == 0 {
		return
	}
	sums := p.sums
	for _, r := range p.readers[v] {
		sums[r.argument] += float64(r.weight * value)
	}
}

// random returns a number from 0 to 1.
func (p *probe) random() float64 {
	p.draws++
	return float64(mix(p.draws)>>11) / (1 << 53)
}

// windowOn returns a side, or a bounded part of it, with ends so small that no difference of them overflows.
func windowOn(side interval.Exact) interval.Float {
	const largest = math.MaxFloat32
	centre := side.Clamp(rat.Zero)
	if !side.HasLo {
		side.Lo = centre.Sub(stride(centre))
	}
	if !side.HasHi {
		side.Hi = centre.Add(stride(centre))
	}
	limit := func(x rat.Rat) float64 { return min(max(x.Float64(), -largest), largest) }
	return interval.Float{Lo: limit(side.Lo), Hi: limit(side.Hi)}
}

// along returns the point at a fraction of a side. The conversion keeps the product and the sum from being fused.
func along(side interval.Float, fraction float64) float64 {
	return side.Lo + float64(fraction*(side.Hi-side.Lo))
}
