package prove

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// byBoxes gives the groups turns of growing length, so that a hard one does not hide the witness of another.
func (p *prover) byBoxes() error {
	const firstTurn = 64 // boxes
	net := relax.NewNet(p.tested, nil)
	open, searches := slices.Clone(p.groups), map[*group]*bounds.Search{}
	for boxes := int64(firstTurn); len(open) > 0; boxes *= 2 {
		for _, g := range open {
			if searches[g] == nil {
				searches[g] = p.newSearch(net, g)
			}
			s := searches[g]
			before := s.Boxes
			witness, err := s.Run(p.ctx, boxes)
			p.Boxes += s.Boxes - before
			g.settled = s.Settled()
			if witness != nil {
				return p.violate(witness, g)
			}
			if err != nil {
				return err
			}
			if s.Done() {
				g.Tree = s.Tree()
				delete(searches, g)
			}
		}
		open = slices.DeleteFunc(open, func(g *group) bool { return searches[g] == nil })
	}
	return nil
}

func (p *prover) newSearch(net *relax.Net, g *group) *bounds.Search {
	problem := bounds.Problem{
		Net:       net,
		Terms:     g.terms,
		Domain:    g.domain.Rows,
		Record:    p.Certify,
		Confirm:   func(x []float64) []rat.Rat { return p.confirm(x, g) },
		Exact:     p.exact,
		Workspace: &p.workspace,
		Options:   p.Options,
	}
	if p.Shard.Partial() {
		return bounds.NewWithin(problem, g.share)
	}
	return bounds.New(problem)
}

func (p *prover) exact(
	ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box,
) ([]rat.Rat, []proof.Case, error) {
	const fewInputs = 8 // beyond this, a cell has too many vertices for the enumerator to gain
	if p.Certify || n.Inputs > fewInputs {
		return bounds.ByCases(ctx, n, terms, b)
	}
	witness, err := bounds.ByCells(ctx, n, terms, b, max(p.Threads, 1))
	return witness, nil, err
}

// byCases walks the pieces of the function, and on each the cases of the property.
func (p *prover) byCases() error {
	for _, g := range p.groups {
		for _, box := range g.share {
			task := p.newTask(g, box)
			tree, witness, err := evidence.RefuteShard(p.ctx, task, p.Shard)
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
