package milp

import (
	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// chooseCell puts (x, y) in one of the cells, by the multiple-choice formulation.
//
// Each cell has a binary and a copy of the inputs, which lies in the cell scaled by the binary. So all copies but one
// are 0, and x is their sum. With fractional binaries that sum is any point of the convex hull of the cells (Balas).
func (m *model) chooseCell(cells formulation.Cells, x, y []quantity) {
	chosen := make([]linear.Form, len(cells))
	copies := make([][]linear.Form, len(cells))
	for r, cell := range cells {
		chosen[r] = m.share(name("r", r), binary)
		copies[r] = make([]linear.Form, len(x))
		for k, input := range cell.X {
			if !input.Coef(k).IsZero() {
				copies[r][k] = m.share(name("w", r, k), weight)
				m.row(name("copy", r, k), copies[r][k].Sub(chosen[r]), atMost, rat.One)
			}
		}
		for i, wall := range cell.Walls {
			m.wall(name("wall", r, i), homogeneous(wall, copies[r], chosen[r]))
		}
	}
	m.row("cells", total(chosen).Shift(rat.One.Neg()), equal, rat.One)
	sum := func(name string, q quantity, part func(formulation.Cell) linear.Form) {
		m.defineMix(name, q, func(origin rat.Rat) linear.Form {
			parts := make([]linear.Form, len(cells))
			for r, cell := range cells {
				parts[r] = homogeneous(part(cell).Shift(origin.Neg()), copies[r], chosen[r])
			}
			return total(parts)
		})
	}
	for k, q := range x {
		sum(name("input", k), q, func(c formulation.Cell) linear.Form { return c.X[k] })
	}
	for o, q := range y {
		sum(name("output", o), q, func(c formulation.Cell) linear.Form { return c.Y[o] })
	}
}

// homogeneous returns a form of a cell's coordinates that is 0 unless the cell is chosen.
func homogeneous(f linear.Form, coordinates []linear.Form, chosen linear.Form) linear.Form {
	return f.Linear().Substitute(coordinates).AddScaled(f.Const, chosen)
}
