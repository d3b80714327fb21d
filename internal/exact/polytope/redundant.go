package polytope

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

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
		i, added := directions.Add(unit.Linear())
		if added {
			out.Rows = append(out.Rows, row)
			offsets = append(offsets, unit.Const)
		} else if unit.Const.Less(offsets[i]) {
			out.Rows[i] = row
			offsets[i] = unit.Const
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
	room := linearops.EvalAll(p.Rows, x)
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
