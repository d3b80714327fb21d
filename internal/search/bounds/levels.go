package bounds

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// ByLevel returns c with its gates in the order of their levels, in which many are bounded at once.
func ByLevel(c *circuit.Circuit) *circuit.Circuit {
	levels := c.Levels()[c.Inputs:]
	if slices.IsSorted(levels) {
		return c
	}
	order := make([]int, len(levels))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return levels[a] - levels[b] })
	sorted, values := circuit.New(c.Inputs), linear.Variables(c.Vars())
	for _, i := range order {
		values[c.Inputs+i] = linear.Variable(sorted.Vars())
		sorted.Gates = append(sorted.Gates, circuit.Gate{Op: c.Gates[i].Op, Args: linear.SubstituteAll(c.Gates[i].Args, values)})
	}
	sorted.Outputs = linear.SubstituteAll(c.Outputs, values)
	return sorted
}
