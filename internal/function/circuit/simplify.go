package circuit

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// Flatten merges a gate into the gate that reads it, by max(a, b + c max(d, e))
// = max(a, b + c d, b + c e) for c > 0 and an affine b. Gates that are read more
// than once are merged only if shared is set.
func (c *Circuit) Flatten(shared bool) *Circuit {
	uses, kept := c.Uses(), map[int]bool{}
	budget := 1<<20 + 16*len(c.Gates) // a long chain would be copied again at every link
	return c.Rewrite(func(out *Circuit, v int, g Gate) linear.Form {
		var args []linear.Form
		for _, a := range g.Args {
			rest, gates := a.Split(c.Inputs)
			if len(gates.Terms) == 1 && !kept[gates.Terms[0].Var] && budget > 0 {
				t := gates.Terms[0]
				if inner := out.Gate(t.Var); (inner.Op == g.Op) == (t.Coef.Sign() > 0) {
					for _, b := range inner.Args {
						args = append(args, rest.AddScaled(t.Coef, b))
					}
					budget -= len(inner.Args)
					continue
				}
			}
			args = append(args, a)
		}
		value := out.Apply(g.Op, args...)
		if gate, ok := value.AsVariable(); ok && !shared && uses[v] > 1 {
			kept[gate] = true
		}
		return value
	}).Prune()
}

// Settle drops the arguments that intervals show never to win in the box.
func (c *Circuit) Settle(box interval.Box) *Circuit {
	ranges := slices.Clone(box)
	return c.Rewrite(func(out *Circuit, _ int, g Gate) linear.Form {
		sense, best := g.Op.Sense(), 0
		floor := ranges.Range(g.Args[0]).Scale(sense)
		for i, a := range g.Args {
			if r := ranges.Range(a).Scale(sense); r.HasLo && (!floor.HasLo || floor.Lo.Less(r.Lo)) {
				best, floor = i, r
			}
		}
		loses := func(a, b linear.Form) bool {
			lead := ranges.Range(a.Sub(b)).Scale(sense)
			return lead.HasHi && lead.Hi.Sign() <= 0
		}
		args := []linear.Form{g.Args[best]}
		for i, a := range g.Args {
			if i != best && !loses(a, args[0]) {
				args = append(args, a)
			}
		}
		if len(args) > 1 && loses(args[0], args[1]) {
			args = args[1:]
		}
		value := out.Apply(g.Op, args...)
		if len(ranges) < out.Vars() {
			ranges = append(ranges, out.Gate(len(ranges)).Range(ranges))
		}
		return value
	}).Prune()
}

// WithoutPlainChoices turns each Choice whose branches differ by a multiple of its condition into a maximum or minimum.
func (c *Circuit) WithoutPlainChoices() *Circuit {
	return c.Rewrite(func(out *Circuit, _ int, g Gate) linear.Form {
		if g.Op == Choice && !g.Args[0].IsConstant() {
			condition, gain := g.Args[0], g.Args[1].Sub(g.Args[2])
			lead := condition.Terms[0]
			if ratio := gain.Coef(lead.Var).Div(lead.Coef); !ratio.IsZero() && condition.Scale(ratio).Equal(gain) {
				return out.Apply(Op((1-ratio.Sign())/2), g.Args[1:]...)
			}
		}
		return out.Apply(g.Op, g.Args...)
	}).Prune()
}

// Laws returns the outputs as affine forms of the inputs, in a cell that sign describes:
// it gives the sign that an affine form takes there.
func (c *Circuit) Laws(sign func(linear.Form) int) []linear.Form {
	values := linear.Variables(c.Inputs)
	for _, g := range c.Gates {
		best := g.Args[0].Substitute(values)
		for _, a := range g.Args[1:] {
			if rival := a.Substitute(values); sign(rival.Sub(best)) == g.Op.Sense().Sign() {
				best = rival
			}
		}
		values = append(values, best)
	}
	return linear.SubstituteAll(c.Outputs, values)
}
