package polytope

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Maximize maximises f over p.
func (p Polyhedron) Maximize(f linear.Form) lp.Result { return lp.Maximize(p.Dim, p.Rows, f) }

// Empty reports whether p has no point.
func (p Polyhedron) Empty() bool { return p.Maximize(linear.Form{}).Status == lp.Infeasible }

// Range returns the range of f over the nonempty p.
func (p Polyhedron) Range(f linear.Form) interval.Exact {
	lo, hi := p.Maximize(f.Neg()), p.Maximize(f)
	return interval.Exact{Lo: lo.Value.Neg(), Hi: hi.Value, HasLo: lo.Status == lp.Optimal, HasHi: hi.Status == lp.Optimal}
}

// Bounds returns the smallest box around the nonempty p.
func (p Polyhedron) Bounds() interval.Box {
	box, whole := p.AsBox()
	for v := 0; !whole && v < p.Dim; v++ {
		box[v] = p.Range(linear.Variable(v))
	}
	return box
}

// Strictly returns a point of p at which the strict rows are all positive, if there is one.
func (p Polyhedron) Strictly(strict []linear.Form) ([]rat.Rat, bool) {
	room := linear.Variable(p.Dim)
	rows := append(slices.Clone(p.Rows), room.Neg().Shift(rat.One))
	for _, row := range strict {
		size := 0 // of the row's coefficients, so that room is roughly a distance
		for i, t := range row.Terms {
			if i == 0 || t.Coef.Log2() > size {
				size = t.Coef.Log2()
			}
		}
		rows = append(rows, row.AddScaled(rat.Pow2(size).Neg(), room))
	}
	r := lp.Maximize(p.Dim+1, rows, room)
	if r.Status != lp.Optimal || r.Value.Sign() <= 0 {
		return nil, false
	}
	return r.Point[:p.Dim], true
}

// Interior returns a point in the interior of p, unless p is flat or empty.
func (p Polyhedron) Interior() ([]rat.Rat, bool) {
	if box, whole := p.AsBox(); whole {
		flat := func(side interval.Exact) bool { return side.Bounded() && !side.Lo.Less(side.Hi) }
		return middle(box), !slices.ContainsFunc(box, flat)
	}
	if p = p.Tidy(); p.Dim <= manyDimensions {
		return Polyhedron{Dim: p.Dim}.Strictly(p.Rows)
	}
	// Bounds cost a program nothing unless they are strict. So stay in the closed box, and then step towards its middle.
	box, others := interval.SplitBounds(p.Dim, p.Rows)
	centre, solid := FromBox(box).Interior()
	general := make([]linear.Form, len(others))
	for k, i := range others {
		general[k] = p.Rows[i]
	}
	x, ok := FromBox(box).Strictly(general)
	if !solid || !ok {
		return nil, false
	}
	step := rat.New(1, 2)
	for _, row := range general {
		for here, there := row.Eval(x), row.Eval(centre); here.Less(here.Sub(there).Mul(step.Add(step))); {
			step = step.Mul(rat.New(1, 2))
		}
	}
	for v := range x {
		x[v] = x[v].Add(centre[v].Sub(x[v]).Mul(step))
	}
	return x, true
}

const manyDimensions = 8

func middle(box interval.Box) []rat.Rat {
	x := make([]rat.Rat, len(box))
	for v, side := range box {
		switch {
		case side.Bounded():
			x[v] = rat.Mid(side.Lo, side.Hi)
		case side.HasLo:
			x[v] = side.Lo.Add(rat.One)
		case side.HasHi:
			x[v] = side.Hi.Sub(rat.One)
		}
	}
	return x
}

// Tidy returns p without rows that always hold, and with only the strongest
// of rows that are parallel. It solves no program.
func (p Polyhedron) Tidy() Polyhedron {
	var directions linear.Set
	var offsets []rat.Rat
	out := Polyhedron{Dim: p.Dim}
	for _, row := range p.Rows {
		if row.IsConstant() {
			if row.Const.Sign() < 0 {
				return Polyhedron{p.Dim, []linear.Form{row}}
			}
			continue
		}
		unit := row.Scale(row.Terms[0].Coef.Abs().Inv())
		if i, added := directions.Add(unit.Linear()); added {
			out.Rows, offsets = append(out.Rows, row), append(offsets, unit.Const)
		} else if unit.Const.Less(offsets[i]) {
			out.Rows[i], offsets[i] = row, unit.Const
		}
	}
	return out
}

// Irredundant returns the nonempty p without the rows that the others imply.
func (p Polyhedron) Irredundant() Polyhedron {
	p = p.Tidy()
	if _, whole := p.AsBox(); whole {
		return p
	}
	facets := p.rowsHit()
	for i := len(p.Rows) - 1; i >= 0; i-- {
		if facets[i] {
			continue
		}
		others := Polyhedron{p.Dim, slices.Delete(slices.Clone(p.Rows), i, i+1)}
		if others.Implies(p.Rows[i]) {
			p = others
		}
	}
	return p
}

// rowsHit marks the rows that a step along their normal from an interior point meets first: they are facets.
func (p Polyhedron) rowsHit() []bool {
	hit := make([]bool, len(p.Rows))
	if p.Dim <= manyDimensions {
		return hit
	}
	x, solid := p.Interior()
	if !solid {
		return hit
	}
	room := linear.EvalAll(p.Rows, x)
	for i, row := range p.Rows {
		step := room[i].Div(normalProduct(row, row))
		hit[i] = true
		for k := 0; hit[i] && k < len(p.Rows); k++ {
			hit[i] = k == i || step.Mul(normalProduct(row, p.Rows[k])).Less(room[k])
		}
	}
	return hit
}

// normalProduct returns the dot product of the coefficients of f and g.
func normalProduct(f, g linear.Form) rat.Rat {
	var sum rat.Sum
	for _, t := range f.Terms {
		sum.AddProduct(t.Coef, g.Coef(t.Var))
	}
	return sum.Total()
}

// Implies reports whether row >= 0 throughout p.
func (p Polyhedron) Implies(row linear.Form) bool {
	r := p.Maximize(row.Neg())
	return r.Status == lp.Infeasible || r.Status == lp.Optimal && r.Value.Sign() <= 0
}

// Chart is a system of coordinates on an affine subspace of R^n.
type Chart struct {
	Point  []linear.Form // x, as forms of the coordinates
	Coords []linear.Form // the coordinates, as forms of x
}

// Identity returns the chart whose coordinates are x itself.
func Identity(dim int) Chart { return Chart{linear.Variables(dim), linear.Variables(dim)} }

// Then returns c followed by inner, a chart within the coordinates of c.
func (c Chart) Then(inner Chart) Chart {
	return Chart{linear.SubstituteAll(c.Point, inner.Point), linear.SubstituteAll(inner.Coords, c.Coords)}
}

// Hull returns a chart of the affine hull of the nonempty p, whose coordinates
// are some of the x, and the rows that vanish on all of p.
func (p Polyhedron) Hull() (chart Chart, equalities []linear.Form) {
	chart = Identity(p.Dim)
	if _, solid := p.Interior(); solid {
		return chart, nil
	}
	for _, row := range p.Tidy().Rows {
		if !p.Implies(row.Neg()) {
			continue
		}
		equalities = append(equalities, row)
		if f := row.Substitute(chart.Point); !f.IsConstant() {
			chart = chart.Then(solveFor(len(chart.Coords), f))
		}
	}
	return chart, equalities
}

// solveFor returns a chart of the plane f = 0 that drops the last variable of f.
func solveFor(dim int, f linear.Form) Chart {
	last := f.Terms[len(f.Terms)-1]
	rest, _ := f.Split(last.Var)
	return Chart{
		Point:  slices.Insert(linear.Variables(dim-1), last.Var, rest.Scale(last.Coef.Neg().Inv())),
		Coords: slices.Delete(linear.Variables(dim), last.Var, last.Var+1),
	}
}

// Inside returns a point in the relative interior of the nonempty p.
func (p Polyhedron) Inside() []rat.Rat {
	if x, solid := p.Interior(); solid {
		return x
	}
	chart, _ := p.Hull()
	z, _ := p.Preimage(len(chart.Coords), chart.Point).Interior()
	return linear.EvalAll(chart.Point, z)
}

// Corners returns the vertices of a bounded polygon with an interior.
func (p Polyhedron) Corners() (corners [][]rat.Rat) {
	rows := p.Irredundant().Rows
	for i, a := range rows {
		for _, b := range rows[:i] {
			var e linear.Echelon
			for _, row := range []linear.Form{a, b} {
				v, _ := row.Integers(2)
				e.Add(v)
			}
			if g := e.Kernel(3)[0]; g.Last().Sign() != 0 && p.Contains(g.Point()) {
				corners = append(corners, g.Point())
			}
		}
	}
	return corners
}

// Overlaps reports whether q takes a share of the nonempty p that has as many dimensions as p.
func (p Polyhedron) Overlaps(q Polyhedron) bool {
	chart, _ := p.Hull()
	_, solid := p.With(q.Rows...).Preimage(len(chart.Coords), chart.Point).Interior()
	return solid
}
