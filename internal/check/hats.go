package check

import (
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// hats requires a circuit to be the sum, over the nodes of a grid, of value times hat.
//
// Each axis is warped to its index, by one ramp per cell. With u the index vector minus a node's, the
// node's hat is relu(1 - max(0, u...) + min(0, u...)). That it is 1 at its node, 0 at all others and
// linear on every simplex is a fact of the triangulation, which the tests prove cell by cell.
func (r *replay) hats(g *proof.Grid, to *proof.Body, rule proof.Hats) {
	require.That(g != nil && len(rule.Lines) == len(g.Axes), "the rule needs a grid, and lines for each axis")
	require.That(!g.Multilinear, "the rule needs triangles")
	outputs, warps := r.read(to), make([]linear.Form, len(g.Axes))
	for k, axis := range g.Axes {
		first, last := rule.Lines[k][0], rule.Lines[k][1]
		x := g.Through[k]
		below := first > 0 && !r.box.Range(x.Shift(axis[first].Neg())).NotNegative()
		above := last < len(axis)-1 && !r.box.Range(x.Neg().Shift(axis[last])).NotNegative()
		require.That(0 <= first && first <= last && !below && !above, "the domain reaches beyond the grid lines that are kept")
		var ramps linear.Sum
		for i := first; i < last; i++ {
			ramp := r.normal.Relu(x.Shift(axis[i].Neg())).Sub(r.normal.Relu(x.Shift(axis[i+1].Neg())))
			ramps.Add(axis[i+1].Sub(axis[i]).Inv(), ramp)
		}
		warps[k] = ramps.Form()
		if rule.Relays {
			warps[k] = r.normal.Relu(warps[k])
		}
	}
	sums := make([]linear.Sum, r.outputs)
	var visit func(k, node int, u []linear.Form)
	visit = func(k, node int, u []linear.Form) {
		if k == len(warps) {
			require.Time(r.ctx)
			hat := r.normal.Relu(linear.Constant(rat.One).Sub(r.spread(u)))
			for o := range sums {
				sums[o].Add(g.Values[o][node], hat)
			}
			return
		}
		for i := rule.Lines[k][0]; i <= rule.Lines[k][1]; i++ {
			visit(k+1, node*len(g.Axes[k])+i, append(u, warps[k].Shift(rat.Int(int64(rule.Lines[k][0]-i)))))
		}
	}
	visit(0, 0, []linear.Form{{}})
	for o, out := range outputs {
		require.That(out.Equal(sums[o].Form()), "the circuit is not the sum of the grid's hats")
	}
}

// spread returns the largest of some values minus the smallest. For three, that is half the sum of their distances.
func (r *replay) spread(u []linear.Form) (spread linear.Form) {
	if len(u) != 3 {
		return r.normal.Apply(circuit.Max, u).Sub(r.normal.Apply(circuit.Min, u))
	}
	for i := range u {
		d := u[i].Sub(u[(i+1)%3])
		spread = spread.Add(r.normal.Relu(d)).AddScaled(rat.New(-1, 2), d)
	}
	return spread
}
