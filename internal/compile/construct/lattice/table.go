package lattice

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// table is how each law of a pool compares with the function on each region.
type table struct {
	bodies  []*cells.Body
	own     []*cells.Law // by body
	pool    []*cells.Law
	numbers []int       // by body: the law of the pool that stands for its own
	within  rat.Rat     // the tolerance of every comparison
	sides   [2][]bitset // by body: the laws that are never above the function there, and those never below
	stems   bool        // the terms are to grow from common stems
}

// newTable compares laws within a tolerance. A law gives way to a like one that is within merge of it on its region.
func newTable(ctx context.Context, bodies []*cells.Body, laws []linear.Form, within, merge rat.Rat) (*table, error) {
	t := &table{bodies: bodies, within: within}
	t.fillPool(laws, merge)
	t.stems = len(t.pool) > manyLaws
	for i, body := range bodies {
		under, over := newBitset(len(t.pool)), newBitset(len(t.pool))
		against := body.Against(t.own[i], within)
		for j, law := range t.pool {
			rises, dips := against.Compare(law)
			if !rises {
				under.add(j)
			}
			if !dips {
				over.add(j)
			}
		}
		t.sides[0], t.sides[1] = append(t.sides[0], under), append(t.sides[1], over)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// fillPool collects the distinct laws, and notes the number of each region's.
func (t *table) fillPool(laws []linear.Form, merge rat.Rat) {
	dim := t.bodies[0].Shape.Dim
	var distinct linear.Set
	var prepared []*cells.Law
	var merged []int
	for i, law := range laws {
		k, added := distinct.Add(law)
		if added {
			prepared, merged = append(prepared, cells.NewLaw(law, dim)), append(merged, -1)
		}
		own := prepared[k]
		agrees := func(other *cells.Law) bool {
			return !t.bodies[i].Exceeds(own, other, merge) && !t.bodies[i].Exceeds(other, own, merge)
		}
		if added && merge.Sign() > 0 {
			merged[k] = slices.IndexFunc(t.pool, func(other *cells.Law) bool { return own.Resembles(other) && agrees(other) })
		}
		if j := merged[k]; j < 0 || !agrees(t.pool[j]) {
			merged[k], t.pool = len(t.pool), append(t.pool, own)
		}
		t.own, t.numbers = append(t.own, own), append(t.numbers, merged[k])
	}
}
