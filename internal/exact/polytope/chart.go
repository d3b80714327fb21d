package polytope

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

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
		f := row.Substitute(chart.Point)
		if !f.IsConstant() {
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
