// Package lp solves linear programs exactly, with evidence.
//
// A float simplex proposes a basis. The same method on integers then starts
// from that basis, and either accepts it or pivots on. Rows of one variable
// are bounds and cost no row of the table, so a box in many inputs is cheap.
package lp

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Status is the outcome of a program.
type Status int

// The outcomes.
const (
	Optimal Status = iota
	Unbounded
	Infeasible
)

// Result is an answer with its evidence.
type Result struct {
	Status Status
	Value  rat.Rat   // Optimal: the maximum
	Point  []rat.Rat // Optimal: where it is attained. Unbounded: a feasible point
	Ray    []rat.Rat // Unbounded: a feasible direction along which the objective grows

	multipliers func() []rat.Rat
}

// Multipliers returns nonnegative numbers, one per row. Optimal: the objective plus that
// sum of rows is the constant Value. Infeasible: the sum is a negative constant.
// They cost as much as the rest of a small program, so they are worked out on demand.
func (r Result) Multipliers() []rat.Rat {
	if r.multipliers == nil {
		return nil
	}
	return r.multipliers()
}

// program is a problem with its bounds moved into the variables: x = base + scale * y.
type program struct {
	rows        []linear.Form
	general     []int // the rows of the table
	base, scale []rat.Rat
	factors     []rat.Rat // per row of the table, what made it integers
	table       *intTable
	*simplex
}

// Maximize maximises the objective over the x in R^dim where every row is >= 0.
func Maximize(dim int, rows []linear.Form, objective linear.Form) Result {
	return maximize(dim, rows, objective, nil)
}

// MaximizeContext is Maximize for a program that is so large that it may have to be interrupted.
func MaximizeContext(ctx context.Context, dim int, rows []linear.Form, objective linear.Form) (Result, error) {
	r := maximize(dim, rows, objective, ctx.Done())
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return r, nil
}

// maximize returns a meaningless result once done is closed.
func maximize(dim int, rows []linear.Form, objective linear.Form, done <-chan struct{}) Result {
	box, general := interval.SplitBounds(dim, rows)
	if slices.ContainsFunc(box, interval.Exact.Empty) {
		// Bounds that contradict each other go into the table, which then gives the evidence.
		box = make(interval.Box, dim)
		general = make([]int, len(rows))
		for i := range general {
			general[i] = i
		}
	}
	p := &program{rows: rows, general: general, table: &intTable{n: dim}}
	kinds := p.substituteBounds(box)
	for _, i := range general {
		p.addRow(rows[i])
	}
	p.addRow(objective)
	p.table.den.SetInt64(1)

	guide := newGuide(p.table.floats(), len(general), kinds)
	guide.solve()
	p.simplex = newSimplex(p.table, len(general), kinds)
	p.done = done
	p.adopt(guide)
	status, at := p.solve()
	switch status {
	case Infeasible:
		return Result{Status: status, multipliers: func() []rat.Rat { return p.multipliers(at, linear.Form{}) }}
	case Unbounded:
		return Result{Status: status, Point: p.column(p.n), Ray: p.column(at)}
	}
	x := p.column(p.n)
	multipliers := func() []rat.Rat { return p.multipliers(p.m, objective) }
	return Result{Value: objective.Eval(x), Point: x, multipliers: multipliers}
}

func (p *program) substituteBounds(box interval.Box) []kind {
	kinds := make([]kind, len(box))
	for j, side := range box {
		base, scale := rat.Zero, rat.One
		switch {
		case side.Bounded():
			kinds[j] = unit
			base, scale = side.Lo, side.Hi.Sub(side.Lo)
		case side.HasLo:
			kinds[j] = positive
			base = side.Lo
		case side.HasHi:
			kinds[j] = positive
			base, scale = side.Hi, scale.Neg()
		}
		p.base = append(p.base, base)
		p.scale = append(p.scale, scale)
	}
	return kinds
}

func (p *program) addRow(f linear.Form) {
	coefs := make([]rat.Rat, len(p.base)+1)
	for _, t := range f.Terms {
		coefs[t.Var] = t.Coef.Mul(p.scale[t.Var])
	}
	coefs[len(p.base)] = f.Eval(p.base)
	row, den := linear.CommonDenominator(coefs)
	p.table.rows = append(p.table.rows, row)
	p.factors = append(p.factors, rat.FromInt(den))
}

// column returns the current point for j = n, and otherwise its rate of change as column j grows.
func (p *program) column(j int) []rat.Rat {
	x := make([]rat.Rat, p.n)
	for i, v := range p.basic {
		if v < p.n {
			x[v] = p.table.at(i, j)
		}
	}
	if j < p.n && p.nonbasic[j] < p.n {
		x[p.nonbasic[j]] = rat.One
	}
	for v := range x {
		if p.flipped[v] {
			x[v] = x[v].Neg()
			if j == p.n && p.kinds[v] == unit {
				x[v] = x[v].Add(rat.One)
			}
		}
		x[v] = x[v].Mul(p.scale[v])
		if j == p.n {
			x[v] = x[v].Add(p.base[v])
		}
	}
	return x
}

// multipliers reads the evidence off row i of the table. The general rows get
// theirs from the table; whatever they leave of target is cancelled by bounds.
func (p *program) multipliers(i int, target linear.Form) []rat.Rat {
	weights := make([]rat.Rat, len(p.rows))
	scale := rat.One
	if i == p.m {
		scale = p.factors[i].Inv()
	} else if p.basic[i] >= p.n {
		row := p.basic[i] - p.n
		weights[p.general[row]] = p.factors[row]
	}
	for j, v := range p.nonbasic {
		if v >= p.n {
			weights[p.general[v-p.n]] = p.table.at(i, j).Neg().Mul(p.factors[v-p.n]).Mul(scale)
		}
	}
	left := target.Add(combine(p.rows, weights))
	for k, row := range p.rows {
		if len(row.Terms) != 1 {
			continue
		}
		t := row.Terms[0]
		weight := left.Coef(t.Var).Div(t.Coef).Neg()
		if weight.Sign() > 0 && p.tight(row) {
			weights[k] = weights[k].Add(weight)
			left = left.AddScaled(weight, row)
		}
	}
	return weights
}

// tight reports whether the row of one variable vanishes at an end of that variable's range.
func (p *program) tight(row linear.Form) bool {
	t := row.Terms[0]
	end := p.base[t.Var]
	if p.kinds[t.Var] == unit && t.Coef.Sign() < 0 {
		end = end.Add(p.scale[t.Var])
	}
	return t.Coef.Mul(end).Add(row.Const).IsZero()
}

func combine(rows []linear.Form, weights []rat.Rat) linear.Form {
	var sum linear.Sum
	for i, w := range weights {
		sum.Add(w, rows[i])
	}
	return sum.Form()
}

// Proves reports whether the evidence in r establishes its status and value. It does no pivoting.
func (r Result) Proves(rows []linear.Form, objective linear.Form) bool {
	negative := func(v rat.Rat) bool { return v.Sign() < 0 }
	multipliers := r.Multipliers()
	if slices.ContainsFunc(multipliers, negative) {
		return false
	}
	sum := combine(rows, multipliers)
	if r.Status == Infeasible {
		return sum.IsConstant() && negative(sum.Const)
	}
	if slices.ContainsFunc(linearops.EvalAll(rows, r.Point), negative) {
		return false
	}
	if r.Status == Unbounded {
		leaves := func(row linear.Form) bool { return negative(row.Linear().Eval(r.Ray)) }
		return objective.Linear().Eval(r.Ray).Sign() > 0 && !slices.ContainsFunc(rows, leaves)
	}
	return objective.Eval(r.Point).Equal(r.Value) && objective.Add(sum).Equal(linear.Constant(r.Value))
}
