package lattice

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// tents returns terms for regions whose union is not convex, where their own laws may not suffice.
// Each region gets its law, made to fall away beyond its walls until it is below the other regions.
func tents(ctx context.Context, bodies []*cells.Body, laws []linear.Form, within rat.Rat) (*terms, error) {
	t := &terms{}
	own := make([]*cells.Law, len(laws))
	for i, law := range laws {
		own[i] = cells.NewLaw(law, bodies[i].Shape.Dim)
	}
	var pool linear.Set
	for i, body := range bodies {
		sides := tent{shape: body.Shape, laws: []*cells.Law{own[i]}, at: map[int]int{}}
		for j, other := range bodies {
			if !sides.lower(other, own[j], within) {
				return nil, errNoLattice
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		members := newBitset(len(pool.Forms) + len(sides.laws))
		for _, law := range sides.laws {
			k, _ := pool.Add(law.Form)
			members.add(k)
		}
		t.sets = append(t.sets, slices.Collect(members.all))
	}
	t.laws = pool.Forms
	return t, nil
}

// tent is the minimum of a region's law, and of that law plus multiples of some of the region's rows.
type tent struct {
	shape polytope.Polyhedron
	laws  []*cells.Law
	at    map[int]int // by row: its place in laws
}

// lower steepens the sides until the tent is at most within above a law on a body, and reports whether that worked.
func (t *tent) lower(body *cells.Body, law *cells.Law, within rat.Rat) bool {
	if slices.ContainsFunc(t.laws, func(side *cells.Law) bool { return !body.Exceeds(side, law, within) }) {
		return true
	}
	for range 64 + 4*len(t.shape.Rows) {
		most, x := body.MaxOfMin(t.laws, law, within.Add(rat.One))
		if !within.Less(most) {
			return true
		}
		wall, farthest := -1, rat.Zero
		for k, row := range t.shape.Rows {
			if miss := row.Eval(x).Neg(); miss.Sign() > 0 {
				if miss = miss.Div(partition.Reach(row.Linear(), rat.One)); farthest.Less(miss) {
					wall, farthest = k, miss
				}
			}
		}
		if wall < 0 {
			return false
		}
		if t.at[wall] == 0 {
			t.at[wall], t.laws = len(t.laws), append(t.laws, nil)
		}
		// The side was above the law at x, so this more than doubles its slope.
		row := t.shape.Rows[wall]
		need := law.Eval(x).Sub(t.laws[0].Eval(x)).Div(row.Eval(x))
		t.laws[t.at[wall]] = cells.NewLaw(t.laws[0].AddScaled(literal.Shortest(need.Mul(rat.Int(2)), need.Mul(rat.Int(4))), row), t.shape.Dim)
	}
	return false
}
