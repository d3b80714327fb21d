package prove

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// byCases walks the pieces of the function, and on each the cases of the property.
func (p *prover) byCases() error {
	var dealt shard.Shard
	if p.dealsRegions() {
		dealt = p.Shard
	}
	for _, g := range p.groups {
		for _, box := range g.share {
			task := p.newTask(g, box)
			tree, witness, err := evidence.RefuteShard(p.ctx, task, dealt)
			if witness != nil {
				return p.violate(witness, g)
			}
			if err != nil {
				g.settled += evidence.Settled(tree, task) / float64(len(g.share))
				return err
			}
			g.settled += 1 / float64(len(g.share))
			g.Tree = []proof.Branch{{Kind: proof.ByCases, Cases: tree}}
		}
		g.settled = 1
	}
	return nil
}

// newTask returns the task to show that no term of a group holds in a box of its share.
func (p *prover) newTask(g *group, box interval.Box) cases.Task {
	dim := len(p.f.Inputs)
	task := check.NoneHolds(p.tested, g.terms, dim, slices.Concat(g.domain.Rows, polytope.FromBox(box).Rows))
	task.Regions = p.derivation.Regions()
	if p.tested.Inputs > dim {
		task.Bodies[0] = check.Walkable(p.derivation.Current(0), dim)
	}
	return task
}
