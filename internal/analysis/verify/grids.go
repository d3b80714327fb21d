package verify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/regrid"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// byGrids bounds the gap between a multilinear grid and a grid of triangles over the same inputs, cell by cell.
// It reports whether that is within the tolerance. For two inputs and the same nodes, the bound is the gap.
func (v *verifier) byGrids() (done bool, err error) {
	side := 0
	if !v.Left.Smooth() {
		side = 1
	}
	from, to := v.asRead[side].Grid, v.asRead[1-side].Grid
	if v.Worst || from == nil || to == nil || !regrid.Comparable(from, to) {
		return false, nil
	}
	rule, err := regrid.Compare(v.ctx, from, to, v.Left.Domain.Bounds())
	if err != nil {
		return false, err
	}
	bound := slices.MaxFunc(rule.Bounds, rat.Rat.Cmp)
	if v.Tolerance.Less(bound) {
		return false, nil
	}
	v.decideWithin(bound, Grids)
	return true, v.closeWith(v.start.On(side).Step(rule, nil, rule.Bounds...), v.Tolerance)
}

// byThinning serves a file that hinge compiled from a grid of triangles within an error. With the errors that the
// file records, the grid thins to the very one that the file was made from. It reports whether that has shown the two
// to be within the tolerance.
func (v *verifier) byThinning(a, b *function.Func) (done bool, err error) {
	for side, f := range v.matched {
		recipe, _ := compile.ParseRecipe(v.matched[1-side].Hint, len(f.Inputs))
		goal, ok := recipe.StandIn(len(f.Outputs))
		if !ok || v.Worst || f.Plain().Grid == nil {
			continue
		}
		near := *v
		a, b = function.Align(a, b)
		near.asRead = [2]proof.Function{a.Plain(), b.Plain()}
		from := evidence.Between(v.ctx, near.asRead[0], near.asRead[1]).On(side)
		source := compile.Derived{Func: f, Derivation: from.Lazy()}
		thinned, _, err := compile.Derive(v.ctx, source, compile.Options{Goal: goal, Options: v.Options})
		if err != nil {
			return false, err
		}
		near.matched[side], near.start = thinned.Func, thinned.Derivation()
		near.Left, near.Right = near.matched[0], near.matched[1]
		near.derivation = near.start.Lazy()
		near.Tolerance = v.Tolerance.Sub(near.start.Bound())
		if near.Tolerance.Sign() < 0 {
			return false, nil
		}
		if err := near.run(); err != nil || near.Verdict == Different {
			return false, err
		}
		if err := v.certifyFrom(&near); err != nil {
			return false, err
		}
		if near.Verdict == Equal && near.start.Bound().IsZero() { // only lines that change nothing were dropped
			v.decideEqual(Recompiling)
		} else {
			v.decideWithin(v.Tolerance, Recompiling)
		}
		return true, nil
	}
	return false, nil
}
