// Package circuitops holds the operations on circuits that a checker has no use for.
// That keeps package circuit, which the checker trusts, small.
package circuitops

import (
	"fmt"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Dual swaps Max and Min.
func Dual(op circuit.Op) circuit.Op { return circuit.Max + circuit.Min - op }

// Abs adds |u| to c.
func Abs(c *circuit.Circuit, u linear.Form) linear.Form { return c.Max(u, u.Neg()) }

// Read returns the outputs of c, as forms over the table n.
func Read(n *circuit.Normal, c *circuit.Circuit) []linear.Form {
	return linear.SubstituteAll(c.Outputs, n.Values(c))
}

// Values returns every variable of c, which has no Call, at the point x.
func Values(c *circuit.Circuit, x []rat.Rat) []rat.Rat {
	values := append(make([]rat.Rat, 0, c.Vars()), x...)
	for _, g := range c.Gates {
		best := g.Args[0].Eval(values)
		switch {
		case g.Op == circuit.Choice && best.Sign() >= 0:
			best = g.Args[1].Eval(values)
		case g.Op == circuit.Choice:
			best = g.Args[2].Eval(values)
		default:
			for _, a := range g.Args[1:] {
				if v := a.Eval(values); best.Less(v) == (g.Op == circuit.Max) {
					best = v
				}
			}
		}
		values = append(values, best)
	}
	return values
}

// Eval returns the outputs at the point x.
func Eval(c *circuit.Circuit, x []rat.Rat) []rat.Rat {
	return linearops.EvalAll(c.Outputs, Values(c, x))
}

// Normalize returns c as a circuit of distinct atoms.
func Normalize(c *circuit.Circuit) *circuit.Circuit {
	n := circuit.NewNormal(c.Inputs)
	outputs := Read(n, c)
	return n.Atoms.WithOutputs(outputs...).Prune()
}

// Text lists the gates and outputs of c, one to a line, with gates named g1, g2, ...
func Text(c *circuit.Circuit, inputs, outputs []string) []string {
	name := func(v int) string {
		if v < c.Inputs {
			return inputs[v]
		}
		return fmt.Sprintf("g%d", v-c.Inputs+1)
	}
	var lines []string
	for i, g := range c.Gates {
		args := make([]string, len(g.Args))
		for j, a := range g.Args {
			args[j] = linearops.Text(a, name, literal.Brief)
		}
		lines = append(lines, fmt.Sprintf("%s = %s(%s)", name(c.Inputs+i), g.Op, strings.Join(args, ", ")))
	}
	for i, f := range c.Outputs {
		lines = append(lines, outputs[i]+" = "+linearops.Text(f, name, literal.Brief))
	}
	return lines
}
