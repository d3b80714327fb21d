package prove

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// turn is what a group's search did in one turn.
type turn struct {
	boxes   int64
	settled float64
	witness []rat.Rat
	err     error
}

func (t turn) endsProof() bool { return t.witness != nil || t.err != nil }

// byBoxes gives the groups turns of growing length, so that a hard one does not hide the witness of another.
func (p *prover) byBoxes() error {
	const firstTurn = 64 // boxes
	p.net = relax.NewNet(p.tested, nil)
	p.workspaces = make([]bounds.Workspace, max(p.Threads, 1))
	open := slices.Clone(p.groups)
	for boxes := int64(firstTurn); len(open) > 0; boxes *= 2 {
		for i, t := range p.takeTurns(open, boxes) {
			p.Boxes += t.boxes
			open[i].settled = t.settled
			if t.witness != nil {
				return p.violate(t.witness, open[i])
			}
			if t.err != nil {
				return t.err
			}
		}
		open = slices.DeleteFunc(open, func(g *group) bool { return g.search == nil })
	}
	return nil
}

// takeTurns returns the turns of the groups, which are all taken up to the first that ends the proof. So the answer
// does not depend on the threads.
//
// A short turn has too few boxes at a time for many threads, so the groups then run side by side. In a long turn
// they run one after the other, each on all threads, since one of them may have most of the work.
func (p *prover) takeTurns(groups []*group, boxes int64) []turn {
	const longTurn = 1024 // boxes; by then a round of the search has a dozen tasks
	sideBySide := 1
	if boxes < longTurn {
		sideBySide = min(len(p.workspaces), len(groups))
	}
	turns := make([]turn, len(groups))
	var next atomic.Int64
	work := func(workspace *bounds.Workspace) {
		for i := next.Add(1) - 1; i < int64(len(groups)); i = next.Add(1) - 1 {
			turns[i] = p.takeTurn(groups[i], boxes, workspace, len(p.workspaces)/sideBySide)
			if turns[i].endsProof() {
				next.Add(int64(len(groups))) // the earlier groups have all begun
			}
		}
	}
	var others sync.WaitGroup
	for thread := 1; thread < sideBySide; thread++ {
		others.Go(func() { work(&p.workspaces[thread]) })
	}
	work(&p.workspaces[0])
	others.Wait()
	return turns
}

// takeTurn goes on with a group's search until that has bounded so many boxes in all. It drops a search that is done.
func (p *prover) takeTurn(g *group, boxes int64, workspace *bounds.Workspace, threads int) (t turn) {
	defer evidence.Recover(&t.err)
	if g.search == nil {
		g.search = p.newSearch(g, workspace)
	}
	s := g.search
	s.Workspace = workspace
	s.Threads = threads
	before := s.Boxes
	t.witness, t.err = s.Run(p.ctx, boxes)
	t.boxes = s.Boxes - before
	t.settled = s.Settled()
	if s.Done() {
		g.Tree = s.Tree()
		g.search = nil
	}
	return t
}

func (p *prover) newSearch(g *group, workspace *bounds.Workspace) *bounds.Search {
	s := bounds.New(bounds.Problem{
		Net:       p.net,
		Terms:     g.terms,
		Domain:    g.domain.Rows,
		Record:    p.Certify,
		Confirm:   func(x []float64) []rat.Rat { return p.confirm(x, g) },
		Exact:     p.exact,
		Workspace: workspace,
		Options:   p.Options,
	})
	if g.signs != nil {
		s.RestrictBySigns(g.signs)
	} else if p.Shard.Partial() {
		s.Restrict(g.share)
	}
	return s
}

func (p *prover) exact(
	ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box,
) ([]rat.Rat, []proof.Case, error) {
	if p.Certify || n.Inputs > bounds.FewInputs {
		return bounds.ByCases(ctx, n, terms, b)
	}
	witness, err := bounds.ByCells(ctx, n, terms, b, max(p.Threads, 1))
	return witness, nil, err
}
