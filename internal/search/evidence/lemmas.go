package evidence

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
)

// This file answers questions about the current cell exactly. Where the checker
// would not see an answer by itself, a linear program supplies it with a lemma.

// shape returns the closure of the current cell.
func (p *prover) shape() polytope.Polyhedron {
	if p.Dim == 1 {
		return polytope.FromBox(p.Cell.Box)
	}
	return polytope.Polyhedron{Dim: p.Dim, Rows: p.Cell.Rows}.Tidy()
}

func (p *prover) maximize(f linear.Form) lp.Result { return lp.Maximize(p.Dim, p.Cell.Rows, f) }

// holds reports whether u is at least 0 on the cell. If so, the checker will see that too.
func (p *prover) holds(u linear.Form) bool {
	return p.Cell.Shows(u) || !p.Cell.Exact() && p.learn(u)
}

// atMost is holds for f <= g + by.
func (p *prover) atMost(f, g *cell.Law, by rat.Rat) bool {
	return p.Cell.AtMost(f, g, by) || !p.Cell.Exact() && p.learn(g.Sub(f.Form).Shift(by))
}

// learn adds the lemma that u is at least 0, if that is so.
func (p *prover) learn(u linear.Form) bool {
	lowest := p.maximize(u.Neg())
	if lowest.Status == lp.Unbounded || lowest.Status == lp.Optimal && lowest.Value.Sign() > 0 {
		return false
	}
	lemma := proof.Lemma{Row: u, Multipliers: linear.FromDense(lowest.Multipliers(), rat.Zero)}
	if lowest.Status == lp.Infeasible {
		lemma.Row = lemma.Multipliers.Substitute(p.Cell.Rows) // a negative constant
	}
	p.Cell.Learn(lemma)
	p.lemmas = append(p.lemmas, lemma)
	return true
}

func (p *prover) strictRows() (rows []linear.Form) {
	for _, row := range p.Cell.Strict {
		rows = append(rows, row.Form)
	}
	return rows
}

// provesEmpty reports whether the cell has no point. If so, the checker will see that too.
func (p *prover) provesEmpty() bool {
	strict := p.strictRows()
	if _, found := p.shape().Strictly(strict); found {
		return false
	}
	return p.learn(linear.Constant(rat.Int(-1))) || slices.ContainsFunc(strict, func(row linear.Form) bool { return p.holds(row.Neg()) })
}

// entered reports whether a region has a point in the relative interior of the cell.
// A claim that holds there holds on the cell's border too, so a region that only touches does not matter.
func (p *prover) entered(region []linear.Form) bool {
	if p.Cell.Cut(region, 0).Empty() {
		return false
	}
	return partition.Intrudes(p.shape(), polytope.Polyhedron{Dim: p.Dim, Rows: region})
}

// laws is the walker's Laws, with lemmas for the gates and planes that do not cut the cell.
func (p *prover) laws(side int) ([]linear.Form, *cases.Open) {
	for {
		laws, open := p.Laws(side)
		known := len(p.lemmas)
		if open == nil || p.Cell.Exact() || !p.decides(open) || len(p.lemmas) == known {
			return laws, open
		}
	}
}

func (p *prover) decides(open *cases.Open) bool {
	switch {
	case open.Kind == proof.OnPlane:
		return p.holds(open.Plane) || p.holds(open.Plane.Neg())
	case open.Kind != proof.OnGate || open.Op == circuit.Choice:
		return false
	}
	x, sense := p.shape().Inside(), open.Op.Sense()
	best := slices.MaxFunc(open.Args, func(a, b linear.Form) int { return a.Sub(b).Eval(x).Mul(sense).Sign() })
	return !slices.ContainsFunc(open.Args, func(rival linear.Form) bool { return !p.holds(best.Sub(rival).Scale(sense)) })
}

// within reports whether f is at most g plus the bound of an output, which it raises as far as is needed and allowed.
func (p *prover) within(f, g *cell.Law, o int) bool {
	if p.atMost(f, g, p.Bounds[o]) {
		return true
	}
	if p.Bounds[o].Equal(p.allowed[o]) {
		return false
	}
	most := p.maximize(f.Sub(g.Form))
	return most.Status == lp.Optimal && p.raise(o, most.Value) && p.atMost(f, g, p.Bounds[o])
}

// raise makes the bound of an output at least gap, if that is allowed.
// A long number is rounded up by as much as a hundredth, which leaves the checker's floats some room.
func (p *prover) raise(o int, gap rat.Rat) bool {
	const shortBits = 40
	if p.allowed[o].Less(gap) {
		return false
	}
	if !p.Bounds[o].Less(gap) {
		return true
	}
	if gap.Bits() > shortBits {
		gap = literal.Shortest(gap, gap.Mul(rat.New(101, 100)))
	}
	p.Bounds[o] = rat.Min(gap, p.allowed[o])
	return true
}
