package evidence

import (
	"context"
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Goal says what a tree of cases is to show.
type Goal struct {
	Allowed []rat.Rat          // by output: the largest gap that may be proved; nil for 0
	Tight   bool               // prove the gap that there is, rather than the one allowed
	Dual    []bool             // not nil if the function that is led to is a lattice; by output, as in proof.Cases
	Twins   map[int]int        // as in proof.Cases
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
	relax   bool          // linear bounds are worth trying
	widths  []float64     // of the domain, by input
	lemmas  []proof.Lemma // of the current node
	nodes   []proof.Case
}

// search returns the rule for a task, with its tree and its bounds.
func search(ctx context.Context, task cases.Task, goal Goal) (rule proof.Cases, err error) {
	defer Recover(&err)
	task.Dual, task.Twins = goal.Dual, goal.Twins
	task.Bounds = slices.Clone(goal.Allowed)
	if goal.Tight {
		clear(task.Bounds)
	}
	p := &prover{Walker: cases.NewWalker(task), ctx: ctx, allowed: goal.Allowed, cells: goal.Cells}
	p.relax = goal.Dual == nil && len(task.Bounds) > 0 && !slices.ContainsFunc(task.Bounds, rat.Rat.IsZero)
	err = p.grow(0, p.decide)
	rule = p.Cases
	rule.Tree = p.nodes
	return rule, err
}

// grow adds the subtree of the current cell. decide gives each node, from the number of halvings above it.
func (p *prover) grow(halvings int, decide func(halvings int) (proof.Case, error)) error {
	require.Time(p.ctx)
	if len(p.nodes) >= maxCases {
		return fault.TooLargef("the proof has more than %d cases; narrow --domain", maxCases)
	}
	p.lemmas = nil
	node := proof.Case{Kind: proof.Empty}
	if p.Cell.Exact() || !p.provesEmpty() {
		var err error
		if node, err = decide(halvings); err != nil {
			return err
		}
	}
	node.Lemmas = p.lemmas
	at := len(p.nodes)
	p.nodes = append(p.nodes, node)
	if !node.Kind.Splits() {
		return nil
	}
	if node.Kind == proof.OnPlane {
		halvings++
	}
	for part := range p.split(node) {
		if p.Cell.Empty() {
			continue
		}
		p.nodes[at].Parts = append(p.nodes[at].Parts, part)
		if err := p.grow(halvings, decide); err != nil {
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
func (p *prover) decide(halvings int) (proof.Case, error) {
	if slices.ContainsFunc(p.Rows, func(row linear.Form) bool { return !p.holds(row) }) {
		return p.exclude()
	}
	if p.Bodies[0] == nil {
		return proof.Case{Kind: proof.ByLaws}, nil
	}
	if p.relax {
		if node, ok := p.byBounds(halvings); ok {
			return node, nil
		}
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

// byBounds tries linear bounds. While many gates are open, halving the cell tightens those more than deciding one would.
func (p *prover) byBounds(halvings int) (node proof.Case, ok bool) {
	const (
		fewPerInput = 4  // open gates that are sooner decided one by one
		maxHalvings = 40 // many gates stay open around a point where their planes meet
	)
	if p.Closes(proof.Case{Kind: proof.ByBounds}) {
		return proof.Case{Kind: proof.ByBounds}, true
	}
	if _, relaxed := p.Gap(); relaxed <= fewPerInput*p.Dim || halvings >= maxHalvings || !p.Cell.Exact() {
		return node, false
	}
	corners := p.Cell.Corners()
	best, longest := interval.Float{}, 0.0
	for k := range p.Dim {
		side := corners[0][k]
		for _, corner := range corners {
			side = interval.Float{Lo: min(side.Lo, corner[k].Lo), Hi: max(side.Hi, corner[k].Hi)}
		}
		if len(p.widths) == k {
			p.widths = append(p.widths, side.Hi-side.Lo)
		}
		flat := p.widths[k] < side.Magnitude()*0x1p-40
		if share := (side.Hi - side.Lo) / p.widths[k]; share > longest && !flat {
			best, longest = side, share
			node = proof.Case{Kind: proof.OnPlane, Plane: linear.Variable(k)}
		}
	}
	margin := (best.Hi - best.Lo) * 0.45
	middle := literal.Shortest(rat.FromFloat(best.Lo+margin), rat.FromFloat(best.Hi-margin))
	node.Plane = node.Plane.Shift(middle.Neg())
	return node, longest > 0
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
	err = p.grow(0, func(int) (proof.Case, error) {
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
