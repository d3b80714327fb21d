package formulation

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Cells is a graph as the union of its affine pieces.
type Cells []Cell

// Cell is one piece, in coordinates of its own that each run from 0 to 1. A solver's tolerance is then a share of
// the cell, however small that is. Coordinate k stands for input k, and is unused if the cell has no extent in it.
type Cell struct {
	X, Y  []linear.Form // the inputs and the outputs
	Walls []linear.Form // at least 0 on the cell; those of the unit cube are left out
}

// steepLog2 says when a cell is too thin for the coordinates of its box: a law then varies 2^steepLog2 times as much
// over that box as the output does in all, and would magnify a solver's tolerance by as much.
const steepLog2 = 6

// cellsOf gives each part its coordinates. The outputs lie in y.
func cellsOf(ctx context.Context, parts []*part, y interval.Box) (Cells, error) {
	all := make(Cells, len(parts))
	for i, p := range parts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		x := fitBox(p.x)
		for o, law := range p.Laws {
			if width(y[o]).Mul(rat.Pow2(steepLog2)).Less(width(p.x.Range(law))) {
				x = fitSheared(p.Shape)
				break
			}
		}
		walls := slices.DeleteFunc(linear.SubstituteAll(p.Shape.Rows, x), func(wall linear.Form) bool {
			return unitCube(len(x)).Range(wall).NotNegative()
		})
		all[i] = Cell{X: x, Y: linear.SubstituteAll(p.Laws, x), Walls: walls}
	}
	return all, nil
}

// fitBox returns the map from the unit cube onto a box.
func fitBox(box interval.Box) []linear.Form {
	x := make([]linear.Form, len(box))
	for k, side := range box {
		x[k] = linear.Variable(k).Scale(width(side)).Shift(side.Lo)
	}
	return x
}

// fitSheared returns a map from the unit cube onto a parallelepiped around a polytope, which fills at least 1/n! of it.
// Each edge in turn runs from the lowest point to the highest in one coordinate, and the later coordinates are
// sheared so that they are constant along it.
func fitSheared(shape polytope.Polyhedron) []linear.Form {
	x := linear.Variables(shape.Dim)
	for k := range shape.Dim {
		lowest := shape.Maximize(linear.Variable(k).Neg()).Point
		highest := shape.Maximize(linear.Variable(k)).Point
		step := linear.Variables(shape.Dim)
		step[k] = linear.Constant(lowest[k])
		for j := k; j < shape.Dim && lowest[k].Less(highest[k]); j++ {
			step[j] = step[j].AddScaled(highest[j].Sub(lowest[j]), linear.Variable(k))
		}
		shape = shape.Preimage(shape.Dim, step)
		x = linear.SubstituteAll(x, step)
	}
	return x
}

func unitCube(dim int) interval.Box {
	return slices.Repeat(interval.Box{interval.Between(rat.Zero, rat.One)}, dim)
}

func width(side interval.Exact) rat.Rat { return side.Hi.Sub(side.Lo) }
