package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Twins returns a circuit for a - b if the two have relus that correspond one to one, with
// nearly the same weights. It also returns, for each gate that comes from b, the gate from a.
func Twins(a, b *circuit.Circuit) (difference *circuit.Circuit, twins map[int]int) {
	const near = 0.05 // of the weights' size: float16 and 8-bit weights are well within it
	if len(a.Gates) == 0 || len(a.Gates) != len(b.Gates) || !(meanDistance(a, b) < near) {
		return nil, nil
	}
	levels := make([]int, a.Vars())
	for v := a.Inputs; v < a.Vars(); v++ {
		levels[v] = 1 + circuit.Level(levels, a.Gate(v).Args[1], b.Gate(v).Args[1])
	}
	order := make([][]int, slices.Max(levels)+1)
	for v, level := range levels {
		order[level] = append(order[level], v)
	}
	difference, twins = circuit.New(a.Inputs), map[int]int{}
	left, right := linear.Variables(a.Vars()), linear.Variables(a.Vars())
	for _, level := range order[1:] {
		for _, v := range level {
			left[v] = difference.Neuron(a.Gate(v).Args[1].Substitute(left))
		}
		for _, v := range level {
			twins[len(difference.Gates)] = len(difference.Gates) - len(level)
			right[v] = difference.Neuron(b.Gate(v).Args[1].Substitute(right))
		}
	}
	for o := range a.Outputs {
		difference.Outputs = append(difference.Outputs, a.Outputs[o].Substitute(left).Sub(b.Outputs[o].Substitute(right)))
	}
	return difference, twins
}

// meanDistance returns that between the arguments of the gates, relative to their size. It is infinite unless all
// are relus.
func meanDistance(a, b *circuit.Circuit) (mean float64) {
	size := func(f linear.Form) float64 {
		sum := math.Abs(f.Const.Approx())
		for _, t := range f.Terms {
			sum += math.Abs(t.Coef.Approx())
		}
		return sum
	}
	for i, g := range a.Gates {
		h := b.Gates[i]
		if !relax.IsRelu(g) || !relax.IsRelu(h) {
			return math.Inf(1)
		}
		if u, v := g.Args[1], h.Args[1]; !u.Equal(v) {
			mean += size(u.Sub(v)) / max(size(u), size(v)) / float64(len(a.Gates))
		}
	}
	return mean
}
