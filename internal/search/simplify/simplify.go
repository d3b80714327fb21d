// Package simplify makes circuits smaller without changing their values. Each function returns the edits that it made.
package simplify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Edited is a circuit, and the edits that made it from another.
type Edited struct {
	*circuit.Circuit
	Edits map[int]proof.Edit
}

// Rule returns the edits as the rule of a step.
func (e Edited) Rule() proof.Rewrite { return proof.Rewrite{Edits: e.Edits} }

// rewrite is circuit.Rewrite for a replacement that also says what it did.
func rewrite(c *circuit.Circuit, replace func(out *circuit.Circuit, v int, g circuit.Gate) (linear.Form, proof.Edit)) Edited {
	edits := map[int]proof.Edit{}
	out := c.Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		value, edit := replace(out, v, g)
		if edit.Extremum || len(edit.Drops)+len(edit.Merges) > 0 {
			edits[v-c.Inputs] = edit
		}
		return value
	})
	return Edited{out.Prune(), edits}
}

// Flatten merges a gate into the gate that reads it, by max(a, b + c max(d, e))
// = max(a, b + c d, b + c e) for c > 0 and an affine b. Gates that are read more
// than once are merged only if shared is set.
func Flatten(c *circuit.Circuit, shared bool) Edited {
	uses, kept := c.Uses(), map[int]bool{}
	budget := 1<<20 + 16*len(c.Gates) // a long chain would be copied again at every link
	return rewrite(c, func(out *circuit.Circuit, v int, g circuit.Gate) (value linear.Form, edit proof.Edit) {
		var args []linear.Form
		for i, a := range g.Args {
			_, gates := a.Split(c.Inputs)
			mergeable := len(gates.Terms) == 1 && !kept[gates.Terms[0].Var] && budget > 0
			if !mergeable || (out.Gate(gates.Terms[0].Var).Op == g.Op) != (gates.Terms[0].Coef.Sign() > 0) {
				args = append(args, a)
				continue
			}
			inner, _ := out.Open(a)
			args, edit.Merges = append(args, inner...), append(edit.Merges, i)
			budget -= len(inner)
		}
		value = out.Apply(g.Op, args...)
		if gate, ok := linearops.AsVariable(value); ok && !shared && uses[v] > 1 {
			kept[gate] = true
		}
		return value, edit
	})
}

// ByIntervals drops the arguments that intervals show never to win in the box.
func ByIntervals(c *circuit.Circuit, box interval.Box) Edited {
	ranges := slices.Clone(box)
	return rewrite(c, func(out *circuit.Circuit, _ int, g circuit.Gate) (value linear.Form, edit proof.Edit) {
		sense, best := g.Op.Sense(), 0
		floor := ranges.Range(g.Args[0]).Scale(sense)
		for i, a := range g.Args {
			r := ranges.Range(a).Scale(sense)
			if r.HasLo && (!floor.HasLo || floor.Lo.Less(r.Lo)) {
				best, floor = i, r
			}
		}
		drops := func(loser, winner int) bool {
			if !ranges.Range(g.Args[winner].Sub(g.Args[loser])).Scale(sense).NotNegative() {
				return false
			}
			edit.Drops = append(edit.Drops, proof.Drop{Argument: loser, Average: linear.Variable(winner)})
			return true
		}
		kept := []int{best}
		for i := range g.Args {
			if i != best && !drops(i, best) {
				kept = append(kept, i)
			}
		}
		if len(kept) > 1 && drops(best, kept[1]) {
			kept = kept[1:]
		}
		value = out.Apply(g.Op, pick(g.Args, kept)...)
		if len(ranges) < out.Vars() {
			ranges = append(ranges, out.Gate(len(ranges)).Range(ranges))
		}
		return value, edit
	})
}

func pick(args []linear.Form, which []int) (picked []linear.Form) {
	for _, i := range which {
		picked = append(picked, args[i])
	}
	return picked
}

// PlainChoices turns each Choice whose branches differ by a multiple of its condition into a maximum or minimum.
func PlainChoices(c *circuit.Circuit) Edited {
	return rewrite(c, func(out *circuit.Circuit, _ int, g circuit.Gate) (linear.Form, proof.Edit) {
		if op, ok := g.AsExtremum(); ok {
			return out.Apply(op, g.Args[1:]...), proof.Edit{Extremum: true}
		}
		return out.Apply(g.Op, g.Args...), proof.Edit{}
	})
}

// Derive returns the circuit after ByIntervals on a box, with the steps that lead there from c.
func Derive(c *circuit.Circuit, from evidence.Lazy, box interval.Box) (*circuit.Circuit, evidence.Lazy) {
	pruned := c.Prune()
	smaller := ByIntervals(pruned, box)
	return smaller.Circuit, from.Then(func(d evidence.Derivation) evidence.Derivation {
		return d.NarrowTo(box).Circuit(proof.Rewrite{}, pruned).Circuit(smaller.Rule(), smaller.Circuit)
	})
}
