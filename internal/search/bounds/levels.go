package bounds

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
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
		args := linear.SubstituteAll(c.Gates[i].Args, values)
		sorted.Gates = append(sorted.Gates, circuit.Gate{Op: c.Gates[i].Op, Args: args})
	}
	sorted.Outputs = linear.SubstituteAll(c.Outputs, values)
	return sorted
}

// RepeatsItself reports whether many relus of c have the argument of another, or its negative. Networks that were
// built from maxima and minima do. Their normal form is several times smaller, and its bounds are far tighter.
func RepeatsItself(c *circuit.Circuit) bool {
	const (
		short = 16 // terms; trained neurons have more, and never repeat
		many  = 8  // one gate in so many
	)
	var seen linear.Set
	repeats := 0
	for _, g := range c.Gates {
		if !relax.IsRelu(g) || len(g.Args[1].Terms) > short {
			continue
		}
		_, opposite := seen.Find(g.Args[1].Neg())
		if _, added := seen.Add(g.Args[1]); opposite || !added {
			repeats++
		}
	}
	return repeats*many > len(c.Gates) && !c.Conditional()
}
