package wangsun

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// byInputs adds up the terms that depend on common inputs. Sums of unrelated terms would multiply each other's cells.
func byInputs(c *circuit.Circuit, terms []linear.Term) (groups []linear.Form) {
	root := make([]int, c.Vars())
	for v := range root {
		root[v] = v
	}
	find := func(v int) int {
		for ; root[v] != v; v = root[v] {
			root[v] = root[root[v]]
		}
		return v
	}
	uses := c.WithOutputs(linear.Form{Terms: terms}).Uses()
	for v := c.Inputs; v < c.Vars(); v++ {
		for _, a := range c.Gate(v).Args {
			for i := 0; uses[v] > 0 && i < len(a.Terms); i++ {
				root[find(a.Terms[i].Var)] = find(v)
			}
		}
	}
	index := map[int]int{}
	for _, t := range terms {
		if _, ok := index[find(t.Var)]; !ok {
			index[find(t.Var)], groups = len(groups), append(groups, linear.Form{})
		}
		group := &groups[index[find(t.Var)]]
		group.Terms = append(group.Terms, t)
	}
	return groups
}

// latticeLaws returns the distinct affine leaves of an output that is nested maxima and minima, without sums.
func latticeLaws(c *circuit.Circuit) ([]linear.Form, bool) {
	var laws linear.Set
	budget := maxLatticeLeaves
	for stack := slices.Clone(c.Outputs); len(stack) > 0; budget-- {
		f := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch rest, gates := f.Split(c.Inputs); {
		case budget < 0 || len(gates.Terms) > 1:
			return nil, false
		case gates.IsConstant():
			laws.Add(f)
		default:
			for _, a := range c.Gate(gates.Terms[0].Var).Args {
				stack = append(stack, rest.AddScaled(gates.Terms[0].Coef, a))
			}
		}
	}
	return laws.Forms, true
}

func affineRank(laws []linear.Form) int {
	differences := make([]linear.Form, len(laws))
	for i, law := range laws {
		differences[i] = law.Sub(laws[0])
	}
	return subspace.RankAtLeast(differences) + 1
}
