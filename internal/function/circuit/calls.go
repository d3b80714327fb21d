package circuit

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// StandIn is a circuit without Choice or Call that takes the place of a function which a circuit calls.
type StandIn struct {
	*Circuit
	Bounds []rat.Rat // by output: how far it is from that function, where that is defined
}

// Replace returns c with a stand-in for each function that it calls, and how far
// that moves each output on a box. It fails if no bound is known.
//
// A gate moves by no more than its arguments do. If a Choice's condition
// moves, it may also take the other branch, so the gap between the branches counts.
func (c *Circuit) Replace(standIns []StandIn, box interval.Box) (replaced *Circuit, bounds []rat.Rat, ok bool) {
	moves, ranges := make([]rat.Rat, c.Vars()), slices.Clone(box)
	ok = true
	replaced = c.Rewrite(func(out *Circuit, v int, g Gate) linear.Form {
		moved := MovesOf(c.Gate(v).Args, moves)
		if g.Op == Call {
			function, output := g.Callee()
			s := standIns[function]
			moves[v] = s.Moves(moved[2:])[output].Add(s.Bounds[output])
			return out.Inline(s.Circuit, g.Args[2:])[output]
		}
		moves[v] = slices.MaxFunc(moved, rat.Rat.Cmp)
		if g.Op == Choice && !moved[0].IsZero() {
			for len(ranges) < out.Vars() {
				ranges = append(ranges, out.Gate(len(ranges)).Range(ranges))
			}
			gap := ranges.Range(g.Args[1].Sub(g.Args[2]))
			moves[v] = moves[v].Add(rat.Max(gap.Lo.Abs(), gap.Hi.Abs()))
			ok = ok && gap.Bounded()
		}
		return out.Apply(g.Op, g.Args...)
	})
	return replaced.Prune(), MovesOf(c.Outputs, moves), ok
}

// Moves bounds how far the outputs of c move, given that for its inputs.
func (c *Circuit) Moves(inputs []rat.Rat) []rat.Rat {
	moves := slices.Clone(inputs)
	for _, g := range c.Gates {
		moves = append(moves, slices.MaxFunc(MovesOf(g.Args, moves), rat.Rat.Cmp))
	}
	return MovesOf(c.Outputs, moves)
}

// MovesOf bounds how far forms move, given that for their variables.
func MovesOf(forms []linear.Form, moves []rat.Rat) []rat.Rat {
	sums := make([]rat.Rat, len(forms))
	for i, f := range forms {
		for _, t := range f.Terms {
			sums[i] = sums[i].Add(t.Coef.Abs().Mul(moves[t.Var]))
		}
	}
	return sums
}
