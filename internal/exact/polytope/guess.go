package polytope

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// AnyInterior is Interior for a caller to whom any such point will do. It first confirms one that floats suggest,
// which is several times as quick where the rows have long numbers.
func (p Polyhedron) AnyInterior() ([]rat.Rat, bool) {
	x := p.guessCentre()
	if x != nil && !slices.ContainsFunc(p.Rows, func(row linear.Form) bool { return row.Eval(x).Sign() <= 0 }) {
		return x, true
	}
	return p.Interior()
}

// guessCentre returns a point of short numbers that may be far from every wall, or nil.
func (p Polyhedron) guessCentre() (x []rat.Rat) {
	const beyond = 16 // the search goes this many times as far from the origin as the farthest wall
	var rows [][]float64
	reach := 0.0
	for _, row := range p.Rows {
		floats := ratops.Approxes(row.Dense(p.Dim))
		norm := 0.0
		for _, coef := range floats {
			norm += math.Abs(coef)
		}
		constant := row.Const.Approx()
		reach = max(reach, beyond*math.Abs(constant)/norm)
		rows = append(rows, append(floats, -norm, constant)) // the last variable is the distance from the wall
	}
	if !(0 < reach && reach < math.MaxFloat32) {
		return nil
	}
	box := slices.Repeat([]interval.Float{{Lo: -reach, Hi: reach}}, p.Dim+1)
	objective := make([]float64, p.Dim+2)
	objective[p.Dim] = 1
	point, _ := lp.Guess(box, rows, objective, 0)
	for _, coordinate := range point[:p.Dim] {
		if !rat.Finite(coordinate) {
			return nil
		}
		x = append(x, rat.FromFloat(float64(float32(coordinate))))
	}
	return x
}
