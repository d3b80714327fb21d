package evidence

import (
	"context"
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Goal says what a tree of cases is to show.
type Goal struct {
	Allowed []rat.Rat          // by output: the largest gap that may be proved; nil for 0
	Tight   bool               // prove the gap that there is, rather than the one allowed
	Dual    []bool             // not nil if the function that is led to is a lattice; by output, as in proof.Cases
	Rows    []linear.Form      // narrow the domain by these as well
	Cells   map[int]*cell.Cell // if the step starts from regions: those of them that are at hand as cells of the domain
}

// maxCases bounds a tree, which is held in memory, to a few gigabytes.
const maxCases = 10_000_000

// prover grows a tree, with a walker that is in the state that the checker's will be in.
type prover struct {
	*cases.Walker
	ctx     context.Context
	allowed []rat.Rat
	cells   map[int]*cell.Cell
	lemmas  []proof.Lemma // of the current node
	nodes   []proof.Case
	shard   shard.Shard // whose regions are searched
}

// search returns the rule for a task, with its tree and its bounds.
func search(ctx context.Context, task cases.Task, goal Goal) (rule proof.Cases, err error) {
	defer Recover(&err)
	task.Dual = goal.Dual
	task.Bounds = slices.Clone(goal.Allowed)
	if goal.Tight {
		clear(task.Bounds)
	}
	p := &prover{Walker: cases.NewWalker(task), ctx: ctx, allowed: goal.Allowed, cells: goal.Cells}
	err = p.grow(p.decide)
	rule = p.Cases
	rule.Tree = p.nodes
	return rule, err
}

// grow adds the subtree of the current cell. decide gives each node.
func (p *prover) grow(decide func() (proof.Case, error)) error {
	require.Time(p.ctx)
	if len(p.nodes) >= maxCases {
		return fault.TooLargef("the proof has more than %d cases; narrow --domain", maxCases)
	}
	p.lemmas = nil
	node := proof.Case{Kind: proof.Empty}
	emptyDomain := len(p.nodes) == 0 && p.Cell.Empty() // the parts of a split are tested below
	if !emptyDomain && (p.Cell.Exact() || !p.provesEmpty()) {
		var err error
		if node, err = decide(); err != nil {
			return err
		}
	}
	node.Lemmas = p.lemmas
	at := len(p.nodes)
	p.nodes = append(p.nodes, node)
	if !node.Kind.Splits() {
		return nil
	}
	for part := range p.split(node) {
		if node.Kind == proof.OnRegions && !p.shard.Owns(part) || p.Cell.Empty() {
			continue
		}
		p.nodes[at].Parts = append(p.nodes[at].Parts, part)
		if err := p.grow(decide); err != nil {
			return err
		}
	}
	return nil
}

// split is the walker's Split, which for regions at the root takes the cells that are at hand.
func (p *prover) split(node proof.Case) iter.Seq[int] {
	if node.Kind != proof.OnRegions || node.Side != p.From || len(p.nodes) > 1 || p.cells == nil {
		return p.Split(node)
	}
	return func(yield func(int) bool) {
		whole := p.Cell
		for i, region := range p.Regions[p.From] {
			p.Region[p.From], p.Cell = i, p.cells[i]
			if p.Cell == nil || !p.Cell.Exact() || len(p.Cell.Rows) != len(whole.Rows)+len(region.Rows) {
				p.Cell = whole.Cut(region.Rows, 0)
			}
			if !yield(i) {
				return
			}
		}
	}
}

// decide returns a leaf for the current cell, or a split that brings it nearer to one.
func (p *prover) decide() (proof.Case, error) {
	if slices.ContainsFunc(p.Rows, func(row linear.Form) bool { return !p.holds(row) }) {
		return p.exclude()
	}
	if p.Bodies[0] == nil {
		return proof.Case{Kind: proof.ByLaws}, nil
	}
	from, open := p.laws(p.From)
	if open != nil {
		return open.Case, nil
	}
	if p.Dual != nil {
		return p.byLattice(from)
	}
	to, open := p.laws(1 - p.From)
	if open != nil {
		return open.Case, nil
	}
	if p.Observes {
		if to[0].IsZero() {
			return proof.Case{Kind: proof.ByLaws}, nil
		}
		return p.exclude()
	}
	for o := range from {
		f, g := cell.NewLaw(from[o]), cell.NewLaw(to[o])
		if !p.within(f, g, o) || !p.within(g, f, o) {
			return p.exclude()
		}
	}
	return proof.Case{Kind: proof.ByLaws}, nil
}

// exclude serves a cell on which the claim fails. Its points may lie outside a function's regions, or in an earlier one.
func (p *prover) exclude() (proof.Case, error) {
	for side, regions := range p.Regions {
		if regions != nil && p.Region[side] < 0 {
			return proof.Case{Kind: proof.OnRegions, Side: side}, nil
		}
	}
	for side, regions := range p.Regions {
		for k, earlier := range regions[:max(p.Region[side], 0)] {
			if !p.entered(earlier.Rows) {
				continue
			}
			for _, row := range earlier.Rows {
				if !p.holds(row) {
					return proof.Case{Kind: proof.OnPlane, Plane: row}, nil
				}
			}
			return proof.Case{Kind: proof.Hidden, Side: side, Index: k}, nil
		}
	}
	if p.Observes { // the relative interior avoids strict rows' borders, and earlier regions
		return proof.Case{}, counterexample(p.shape().Inside())
	}
	return proof.Case{}, fault.Internalf("a result failed its own check: it is wrong near %s", literal.Point(p.shape().Inside()))
}

// Pieces returns the closures of cells that tile the domain of a circuit, which may jump, with its laws on each.
// Those on a border are kept, however flat. Of the pieces that hold a point, the first has the circuit's value there.
func Pieces(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron, limit int) (pieces []partition.Region, err error) {
	defer Recover(&err)
	task := cases.Task{Dim: c.Inputs, Domain: domain.Rows, Bodies: [2]*proof.Body{{Circuit: c}}}
	p := &prover{Walker: cases.NewWalker(task), ctx: ctx}
	err = p.grow(func() (proof.Case, error) {
		laws, open := p.laws(0)
		if open != nil {
			return open.Case, nil
		}
		if len(pieces) == limit {
			return proof.Case{}, fault.TooLargef("the formula has more than %d branches; narrow it with --domain", limit)
		}
		pieces = append(pieces, partition.Region{Shape: p.shape(), Laws: laws})
		return proof.Case{Kind: proof.ByLaws}, nil
	})
	return pieces, err
}
