package evidence

import (
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// counterexample ends the growth of a tree, with a point at which a term holds.
type counterexample []rat.Rat

func (counterexample) Error() string { return "a term holds" }

// Refute searches the cells of a task from check.NoneHolds. It returns their tree, or else a point where a term holds.
// After an error the tree has the cases so far.
func Refute(ctx context.Context, task cases.Task) (tree []proof.Case, found []rat.Rat, err error) {
	return RefuteShard(ctx, task, shard.Shard{})
}

// RefuteShard is Refute, but if the function is regions, it passes over those that fall to other shards.
func RefuteShard(ctx context.Context, task cases.Task, s shard.Shard) (tree []proof.Case, found []rat.Rat, err error) {
	p := &prover{ctx: ctx, shard: s}
	defer func() { tree = p.nodes }()
	defer Recover(&err)
	p.Walker = cases.NewWalker(task)
	err = p.grow(p.decide)
	if point, ok := errors.AsType[counterexample](err); ok {
		return nil, append([]rat.Rat{}, point...), nil
	}
	return nil, nil, err
}

// Refute closes a derivation.
func (d Derivation) Refute(rule proof.Refute) ([]proof.Step, error) {
	return d.On(0).Step(rule, nil).Steps()
}

// Domain returns the rows that the checker will know to hold.
func (d Derivation) Domain() []linear.Form { return d.domain }

// Settled returns the share of an unfinished tree that is closed, if the parts of each split count alike.
func Settled(tree []proof.Case, task cases.Task) float64 {
	var visit func() float64
	visit = func() float64 {
		if len(tree) == 0 {
			return 0
		}
		node := tree[0]
		tree = tree[1:]
		if !node.Kind.Splits() {
			return 1
		}
		parts, closed := 2, 0.0
		if node.Kind == proof.OnRegions {
			parts = len(task.Regions[node.Side])
		}
		for _, part := range node.Parts {
			closed = float64(part) + visit()
			parts = max(parts, part+1)
		}
		if len(tree) > 0 {
			return 1
		}
		return closed / float64(parts)
	}
	return visit()
}
