package atlas

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Jump is a point of region A, and in or beside region B, at which their laws differ.
type Jump struct {
	A, B, Output int
	Point        []rat.Rat
	Size         rat.Rat
}

func (a *Atlas) jumpAt(i, j int, x []rat.Rat, tolerances []rat.Rat) *Jump {
	for o, laws := range a.Laws {
		if size := laws[i].Eval(x).Sub(laws[j].Eval(x)).Abs(); tolerances[o].Less(size) {
			return &Jump{a.Numbers[i], a.Numbers[j], o, x, size}
		}
	}
	return nil
}

// VertexJump looks for a jump beyond the tolerances at the known vertices of the first regions. It is quick, and incomplete.
func (a *Atlas) VertexJump(tolerances []rat.Rat, regions int) *Jump {
	dim := a.Bodies[0].Shape.Dim
	walls, laws := make([][]*cells.Law, len(a.Bodies)), make([][]*cells.Law, len(a.Bodies))
	for j, body := range a.Bodies {
		for _, row := range body.Shape.Rows {
			walls[j] = append(walls[j], cells.NewLaw(row, dim))
		}
		for o := range a.Laws {
			laws[j] = append(laws[j], cells.NewLaw(a.Laws[o][j], dim))
		}
	}
	neighbours := a.neighbours(0)
	for i, body := range a.Bodies[:min(regions, len(a.Bodies))] {
		points, exact := body.Points()
		near := slices.DeleteFunc(neighbours(i), func(j int) bool { return separated(points, walls[j]) })
		for v, x := range points {
			for _, j := range near {
				other := a.Bodies[j]
				if separated(points[v:v+1], walls[j]) {
					continue
				}
				differs := false
				for o, tolerance := range tolerances {
					differs = differs || math.Abs(laws[i][o].Guess(x)-laws[j][o].Guess(x)) >= tolerance.Approx()/2
				}
				if !differs {
					continue
				}
				if jump := a.jumpAt(i, j, exact(v), tolerances); jump != nil && other.Shape.Contains(jump.Point) {
					return jump
				}
			}
		}
	}
	return nil
}

// Jump returns a jump beyond the tolerances, or nil, which proves that the regions agree
// within them wherever they meet. With a gap, regions that are that near count as meeting,
// and may differ by what their slopes make of a few such gaps.
func (a *Atlas) Jump(ctx context.Context, tolerances []rat.Rat, gap rat.Rat) (*Jump, error) {
	neighbours := a.neighbours(2 * gap.Approx())
	for i, body := range a.Bodies {
		for _, j := range neighbours(i) {
			if j > i {
				break
			}
			other := a.Bodies[j]
			common := body.Shape.With()
			for _, row := range other.Shape.Rows {
				common.Rows = append(common.Rows, row.Shift(partition.Reach(row.Linear(), gap)))
			}
			allowed := slices.Clone(tolerances)
			for o, laws := range a.Laws {
				allowed[o] = allowed[o].Add(partition.Reach(laws[i].Sub(laws[j]).Linear(), gap.Mul(rat.Int(16))))
			}
			if jump := a.jumpOn(i, j, common, allowed); jump != nil {
				return jump, nil
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (a *Atlas) jumpOn(i, j int, common polytope.Polyhedron, tolerances []rat.Rat) *Jump {
	for o, laws := range a.Laws {
		difference := laws[i].Sub(laws[j])
		for side := 0; side < 2 && !difference.IsZero(); side, difference = side+1, difference.Neg() {
			r := common.Maximize(difference)
			if r.Status == lp.Infeasible {
				return nil
			}
			if r.Status == lp.Unbounded { // any point with a jump will do
				r = common.With(difference.Shift(tolerances[o].Add(rat.One).Neg())).Maximize(difference.Neg())
			}
			if jump := a.jumpAt(i, j, r.Point, tolerances); jump != nil {
				return jump
			}
		}
	}
	return nil
}

// separated reports whether some points all lie clearly outside one wall. It only guesses, to save work.
func separated(points [][]float64, walls []*cells.Law) bool {
	const clearly = 1e-9
	for _, wall := range walls {
		outside := 0
		for outside < len(points) && wall.Guess(points[outside]) < -clearly {
			outside++
		}
		if outside == len(points) {
			return true
		}
	}
	return false
}
