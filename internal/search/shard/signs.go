package shard

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Signs is a shard's share of a domain with many inputs, where halving one of them gains next to nothing.
// It is given by the signs of the arguments of a few relus. Where an argument is 0, both signs hold.
type Signs struct {
	Gates []int // as variables of the circuit
	// Patterns has a number for each part of the share. Bit i says that the argument of Gates[i] is at least 0 there
	// if it is set, and else at most 0.
	Patterns []uint64
}

// DivideBySigns returns this shard's share of a circuit of relus, as about so many patterns or, if too few relus
// switch, fewer.
func (s Shard) DivideBySigns(c *circuit.Circuit, domain polytope.Polyhedron, each int) *Signs {
	gates := loosestRelus(c, domain)
	wanted := bits.Len64(uint64(each)*uint64(s.Count) - 1)
	signs := &Signs{Gates: gates[:min(wanted, len(gates))]}
	for run := uint64(0); s.itemIn(run) < 1<<len(signs.Gates); run++ {
		signs.Patterns = append(signs.Patterns, s.itemIn(run))
	}
	return signs
}

// loosestRelus returns the relus that switch, those first whose linear bounds seem to cost the outputs most.
// A search would split these anyway.
func loosestRelus(c *circuit.Circuit, domain polytope.Polyhedron) (gates []int) {
	const mostOutputs = 16 // each takes a pass through the weights
	if domain.Empty() {
		return nil
	}
	outputs := slices.DeleteFunc(slices.Clone(c.Outputs), func(f linear.Form) bool {
		_, ofGates := f.Split(c.Inputs)
		return ofGates.IsConstant()
	})
	ranges := sampleRanges(c, domain)
	losses := make([]float64, c.Vars())
	for _, output := range outputs[:min(len(outputs), mostOutputs)] {
		addLosses(c, ranges, output, losses)
	}
	for v, loss := range losses {
		if loss > 0 {
			gates = append(gates, v)
		}
	}
	slices.SortStableFunc(gates, func(a, b int) int { return cmp.Compare(losses[b], losses[a]) })
	return gates
}

// addLosses substitutes the chord of each relu backwards, and adds what that chord adds to a bound on an output.
func addLosses(c *circuit.Circuit, ranges []interval.Float, output linear.Form, losses []float64) {
	const belowShare = 0.1 // a relu with a negative weight is bounded from below, which costs little once it is tuned
	weights := make([]float64, c.Vars())
	substitute := func(f linear.Form, weight float64) {
		for _, t := range f.Terms {
			weights[t.Var] += float64(weight * t.Coef.Approx())
		}
	}
	substitute(output, 1)
	for i, r := range slices.Backward(ranges) {
		if !(r.Hi > 0) {
			continue
		}
		v := c.Inputs + i
		slope := r.Hi / (r.Hi - min(r.Lo, 0))
		gap := slope * max(-r.Lo, 0)
		losses[v] += float64(gap * max(weights[v], -belowShare*weights[v]))
		substitute(c.Gate(v).Args[1], weights[v]*slope)
	}
}

// sampleRanges estimates the range of the argument of each relu.
func sampleRanges(c *circuit.Circuit, domain polytope.Polyhedron) []interval.Float {
	const corners = 64 // enough to rank the relus
	s := newProbe(c, domain)
	ranges := slices.Repeat([]interval.Float{{Lo: math.Inf(1), Hi: math.Inf(-1)}}, len(c.Gates))
	for range corners {
		for k, side := range s.window {
			s.x[k] = along(side, math.Round(s.random()))
		}
		s.pattern()
		for i, r := range ranges {
			argument := s.sums[2*i+1]
			ranges[i] = interval.Float{Lo: min(r.Lo, argument), Hi: max(r.Hi, argument)}
		}
	}
	// Random corners miss the extremes by a factor that grows with the square root of the number of inputs.
	const deviations = 6 // about as many standard deviations as a sampled range spans
	more := math.Sqrt(float64(c.Inputs)) / deviations
	for i, r := range ranges {
		ranges[i] = interval.Float{Lo: along(r, -more), Hi: along(r, 1+more)}
	}
	return ranges
}
