// Package plan takes maxima and minima of many values by gates of two: in trees, or by identities that save layers.
package plan

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/construct/identity"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Tree says how to take the extremum of some arguments of a gate. Without Parts it is the argument Arg.
// Without Blocks it is the extremum of two Parts. Otherwise it is the identity for len(Blocks) values, with a
// block of arguments in place of each; Parts has, by proof.Pair, a tree for each two blocks that the identity reads.
type Tree struct {
	Arg    int
	Parts  []*Tree
	Blocks [][]int
}

// Lower returns c with each gate replaced by its tree, and the rule for that step.
// With hinges, a gate of two is written through a relu, which gates with the same difference then share.
func Lower(c *circuit.Circuit, trees []*Tree, hinges bool) (*circuit.Circuit, func() proof.Normal) {
	lowered := c.Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		return trees[v-c.Inputs].apply(out, g, hinges)
	})
	if slices.Contains(lowered.Uses()[lowered.Inputs:], 0) {
		lowered = lowered.Prune()
	}
	return lowered, func() (rule proof.Normal) {
		rule.Plans = map[int]proof.Plan{}
		for i, g := range c.Gates {
			if len(g.Args) > 2 {
				var plan proof.Plan
				trees[i].list(&plan, len(g.Args), &rule)
				rule.Plans[i] = plan
			}
		}
		return rule
	}
}

func (t *Tree) apply(c *circuit.Circuit, g circuit.Gate, hinges bool) linear.Form {
	if t.Parts == nil {
		return g.Args[t.Arg]
	}
	parts := make([]linear.Form, len(t.Parts))
	for i, part := range t.Parts {
		if part != nil {
			parts[i] = part.apply(c, g, hinges)
		}
	}
	switch {
	case t.Blocks != nil:
		return identity.For(len(t.Blocks)).Apply(parts, g.Op.Sense(), c.Relu)
	case !hinges:
		return c.Apply(g.Op, parts[0], parts[1])
	case g.Op == circuit.Max:
		return parts[0].Add(c.Relu(parts[1].Sub(parts[0])))
	}
	return parts[1].Sub(c.Relu(parts[1].Sub(parts[0])))
}

// list adds the joins of t to a plan and its identities to a rule. It returns the number of t as an operand.
func (t *Tree) list(plan *proof.Plan, args int, rule *proof.Normal) int {
	switch {
	case t == nil:
		return -1
	case t.Parts == nil:
		return t.Arg
	case t.Blocks != nil && !slices.Contains(rule.Identities, identity.For(len(t.Blocks))):
		rule.Identities = append(rule.Identities, identity.For(len(t.Blocks)))
	}
	join := proof.Join{Blocks: t.Blocks}
	for _, part := range t.Parts {
		join.Operands = append(join.Operands, part.list(plan, args, rule))
	}
	*plan = append(*plan, join)
	return args + len(*plan) - 1
}
