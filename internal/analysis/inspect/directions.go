package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// directions is the subspace in which a point can move within a polyhedron, which may be flat.
type directions struct {
	dim  int
	rows []linear.Form // at least 0 exactly on the subspace; nil for the whole space
}

func directionsOf(p polytope.Polyhedron) directions {
	_, equalities := p.Hull()
	d := directions{dim: p.Dim}
	for _, row := range equalities {
		d.rows = append(d.rows, row.Linear(), row.Linear().Neg())
	}
	return d
}

// hasAxis reports whether input k can change alone.
func (d directions) hasAxis(k int) bool {
	return !slices.ContainsFunc(d.rows, func(row linear.Form) bool { return !row.Coef(k).IsZero() })
}

// steepness returns the most that a law gains in a step of max norm 1.
func (d directions) steepness(law linear.Form) (gain rat.Rat) {
	if d.rows != nil {
		steps := slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, d.dim)
		return polytope.FromBox(steps).With(d.rows...).Maximize(law.Linear()).Value
	}
	for _, t := range law.Terms {
		gain = gain.Add(t.Coef.Abs())
	}
	return gain
}
