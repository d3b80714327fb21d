package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/identity"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Plan says how to take the extremum of some arguments of a gate with two-way gates.
// Without Parts it is the argument Arg. Without Blocks it is the extremum of
// two Parts. Otherwise it is the identity for len(Blocks) values, with a block of
// arguments in place of each; Parts has, by identity.Pair, a plan for the union
// of each two blocks that the identity reads.
type Plan struct {
	Arg    int
	Parts  []*Plan
	Blocks [][]int
}

// Lower proves that plans[i] takes the extremum of exactly the arguments of gate
// i, and returns c with each gate replaced by its plan. With hinges, a two-way
// gate is written through a relu, which gates with the same test then share.
func Lower(c *circuit.Circuit, plans []*Plan, hinges bool) (lowered *circuit.Circuit, err error) {
	covered := map[*Plan][]int{}
	for i, g := range c.Gates {
		args, err := plans[i].covers(covered)
		if err != nil {
			return nil, err
		}
		if len(args) != len(g.Args) || args[0] != 0 || args[len(args)-1] != len(args)-1 {
			return nil, fault.Internalf("the plan for gate %d does not read exactly its arguments", i+1)
		}
	}
	return c.Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		return plans[v-c.Inputs].apply(out, g, hinges)
	}), nil
}

func union(sets ...[]int) []int {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// covers returns, ascending, the arguments whose extremum p is.
func (p *Plan) covers(known map[*Plan][]int) (args []int, err error) {
	switch {
	case p == nil:
		return nil, fault.Internalf("a plan is missing")
	case p.Parts == nil:
		return []int{p.Arg}, nil
	case known[p] != nil:
	case p.Blocks == nil:
		var sets [2][]int
		for i := 0; i < 2 && err == nil; i++ {
			sets[i], err = p.Parts[i].covers(known)
		}
		return union(sets[:]...), err
	default:
		known[p], err = union(p.Blocks...), p.fitsIdentity(known)
	}
	return known[p], err
}

func (p *Plan) fitsIdentity(known map[*Plan][]int) error {
	sum, err := provedIdentity(len(p.Blocks))
	if err != nil {
		return err
	}
	for j, b := range p.Blocks {
		for i, a := range p.Blocks[:j] {
			pair := identity.Pair(i, j)
			if sum.Linear[pair].IsZero() && !slices.ContainsFunc(sum.Terms, func(t identity.Term) bool { return t.Of[pair] != 0 }) {
				continue
			}
			args, err := p.Parts[pair].covers(known)
			if err != nil {
				return err
			}
			if len(a) == 0 || len(b) == 0 || !slices.Equal(args, union(a, b)) {
				return fault.Internalf("a plan does not take the extremum of its two blocks")
			}
		}
	}
	return nil
}

func (p *Plan) apply(c *circuit.Circuit, g circuit.Gate, hinges bool) linear.Form {
	if p.Parts == nil {
		return g.Args[p.Arg]
	}
	parts := make([]linear.Form, len(p.Parts))
	for i, part := range p.Parts {
		if part != nil {
			parts[i] = part.apply(c, g, hinges)
		}
	}
	switch {
	case p.Blocks != nil:
		sum, _ := provedIdentity(len(p.Blocks))
		return instantiate(c, sum, parts, g.Op.Sense())
	case !hinges:
		return c.Apply(g.Op, parts[0], parts[1])
	case g.Op == circuit.Max:
		return parts[0].Add(c.Relu(parts[1].Sub(parts[0])))
	}
	return parts[1].Sub(c.Relu(parts[1].Sub(parts[0])))
}

// instantiate applies an identity to pair maxima, or for sense -1 its mirror image to pair minima. It uses |u| = 2 relu(u) - u.
func instantiate(c *circuit.Circuit, s *identity.Sum, pairs []linear.Form, sense rat.Rat) linear.Form {
	var total linear.Sum
	direct := slices.Clone(s.Linear)
	for _, t := range s.Terms {
		var u linear.Sum
		coef := t.Coef.Mul(sense)
		for p := range direct {
			if t.Of[p] != 0 {
				times := rat.Int(int64(t.Of[p]))
				u.Add(times, pairs[p])
				direct[p] = direct[p].Sub(times.Mul(coef))
			}
		}
		total.Add(coef.Add(coef), c.Relu(u.Form()))
	}
	for p, coef := range direct {
		total.Add(coef, pairs[p])
	}
	return total.Form()
}
