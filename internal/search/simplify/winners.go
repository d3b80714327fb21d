package simplify

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Winners drops the affine arguments that other affine arguments of the same gate beat throughout the
// domain: those that have no cell. It looks only where some are likely to, and only as far as that is cheap.
func Winners(ctx context.Context, c *circuit.Circuit, from evidence.Lazy, domain polytope.Polyhedron) (*circuit.Circuit, evidence.Lazy, error) {
	const setUp = 1000 // the cost of starting a walk over cells, in comparisons of two arguments
	budget := 1 << 23 >> (2 * min(max(c.Inputs-2, 0), 6))
	var err error
	smaller, dropping := DropLosers(c, from, domain, func(g circuit.Gate, affine []int) []int {
		cost := len(affine)*len(affine) + setUp
		if len(affine) <= c.Inputs+1 || cost > budget || err != nil {
			return affine
		}
		budget -= cost
		affine, err = winning(ctx, g, affine, domain)
		return affine
	})
	return smaller, dropping, err
}

// DropLosers keeps, of each gate's affine arguments, those that choose returns. The others must never win on the domain.
func DropLosers(c *circuit.Circuit, from evidence.Lazy, domain polytope.Polyhedron, choose func(g circuit.Gate, affine []int) []int) (*circuit.Circuit, evidence.Lazy) {
	type choice struct {
		gate            circuit.Gate
		winners, losers []int
	}
	choices := map[int]choice{}
	smaller := c.Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		var affine, others []int
		for i, a := range g.Args {
			if _, gates := a.Split(c.Inputs); gates.IsConstant() {
				affine = append(affine, i)
			} else {
				others = append(others, i)
			}
		}
		winners := choose(g, affine)
		if len(winners) < len(affine) {
			losers := slices.DeleteFunc(slices.Clone(affine), func(i int) bool { return slices.Contains(winners, i) })
			choices[v-c.Inputs] = choice{g, winners, losers}
		}
		return out.Apply(g.Op, pick(g.Args, slices.Concat(winners, others))...)
	})
	return smaller, from.Then(func(d evidence.Derivation) evidence.Derivation {
		rule := proof.Rewrite{Edits: map[int]proof.Edit{}}
		d = d.Narrow(domain.Rows...)
		for i, choice := range choices {
			var edit proof.Edit
			for _, loser := range choice.losers {
				drop := beaten(choice.gate, loser, choice.winners, domain)
				drop.Multipliers = d.Renumber(drop.Multipliers, domain.Rows)
				edit.Drops = append(edit.Drops, drop)
			}
			rule.Edits[i] = edit
		}
		return d.Circuit(rule, smaller)
	})
}

// winning returns those of some affine arguments of a gate that have a cell.
func winning(ctx context.Context, g circuit.Gate, affine []int, domain polytope.Polyhedron) (winners []int, err error) {
	c := circuit.New(domain.Dim)
	c.Outputs = []linear.Form{c.Apply(g.Op, pick(g.Args, affine)...)}
	x, err := cells.New(c, domain)
	if err != nil {
		return affine, err
	}
	chart, _ := domain.Hull()
	numbers := map[int]int{} // by the number of a law on the domain's affine hull: the first argument with that law
	var laws linear.Set
	for _, i := range affine {
		if j, added := laws.Add(g.Args[i].Substitute(chart.Point)); added {
			numbers[j] = i
		}
	}
	_, err = x.Visit(ctx, cells.Options{}, func(cell *cells.Cell) error {
		j, _ := laws.Find(cell.Law(0).Substitute(chart.Point))
		winners = append(winners, numbers[j])
		return nil
	})
	if err != nil {
		return affine, err
	}
	return winners, nil
}

// beaten finds the most by which an argument leads all the winners. The multipliers of that program show that it never does.
func beaten(g circuit.Gate, loser int, winners []int, domain polytope.Polyhedron) proof.Drop {
	lead := linear.Variable(domain.Dim)
	var rows []linear.Form
	for _, i := range winners {
		rows = append(rows, g.Args[loser].Sub(g.Args[i]).Scale(g.Op.Sense()).Sub(lead))
	}
	drop := proof.Drop{Argument: loser, Average: linear.Variable(winners[0])}
	box, _ := domain.AsBox()
	if box.Range(rows[0].Add(lead).Neg()).NotNegative() {
		return drop
	}
	multipliers := lp.Maximize(domain.Dim+1, append(rows, domain.Rows...), lead).Multipliers()
	if multipliers == nil { // it does lead, which the checker will say
		return drop
	}
	weights := make([]linear.Term, len(winners))
	for k, i := range winners {
		weights[k] = linear.Term{Var: i, Coef: multipliers[k]}
	}
	drop.Average = linear.FromTerms(weights, rat.Zero)
	drop.Multipliers = linear.FromDense(multipliers[len(winners):], rat.Zero)
	return drop
}
