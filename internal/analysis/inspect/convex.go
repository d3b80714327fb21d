package inspect

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// maxKeptCells bounds the cells that are kept to decide convexity. Every law is compared with every cell,
// which takes minutes at this number.
const maxKeptCells = 200_000

// sideOfChord returns up if output o at the middle one of three points on a line is above the chord between
// the other two, down if it is below, and 0 if it is on it or a point is outside the domain.
func (in *inspector) sideOfChord(at witness.Evaluation, o int, points [][]rat.Rat) int {
	var y [3]rat.Rat
	for i, x := range points {
		values := at(in.Func, x)
		if values == nil {
			return 0
		}
		y[i] = values[o]
	}
	for k, start := range points[0] {
		run := points[2][k].Sub(start)
		if !run.IsZero() {
			share := points[1][k].Sub(start).Div(run)
			return y[1].Sub(y[0]).Cmp(y[2].Sub(y[0]).Mul(share))
		}
	}
	return 0
}

// refute returns the curvature that a chord from inside a cell to another point refutes, or an unknown one.
// If the cell's law is above the function at that point, the function starts out above the chord.
func (in *inspector) refute(o, sense int, from cell, end []rat.Rat) Curvature {
	const smallestShare = -1 << 14 // as a power of 2; it ends the loop for a flat cell that the chord leaves at once
	share := rat.New(1, 2)
	for !from.shape.Contains(witness.Between(from.point, end, share)) && share.Log2() > smallestShare {
		share = rat.Min(share.Mul(share), rat.New(1, 10))
	}
	points := [][]rat.Rat{from.point, witness.Between(from.point, end, share), end}
	if in.sideOfChord(witness.ValueAt, o, points) != sense {
		return Curvature{}
	}
	return Curvature{Known: true, Witness: points}
}

// cellLaw is a law, with the first cell that has it.
type cellLaw struct {
	*cells.Law
	owner cell
}

// distinctLaws returns the laws of some cells, and by cell which of them it has.
func distinctLaws(kept []cell, dim int) (laws []cellLaw, numbers []int) {
	var seen linear.Set
	for _, c := range kept {
		number, added := seen.Add(c.law)
		if added {
			laws = append(laws, cellLaw{cells.NewLaw(c.law, dim), c})
		}
		numbers = append(numbers, number)
	}
	return laws, numbers
}

// decideCurvature uses that a function is convex exactly when none of its laws is above it inside any cell.
func (in *inspector) decideCurvature(ctx context.Context, s *surveyor, o int) error {
	if s.curvatureKnown() {
		return nil
	}
	if len(s.cells) > maxKeptCells {
		return fault.TooLargef("more than %d cells are too many to decide convexity", maxKeptCells)
	}
	slices.SortStableFunc(s.cells, func(a, b cell) int { return slices.Compare(a.order, b.order) })
	laws, numbers := distinctLaws(s.cells, len(in.Inputs))
	doubted := map[int]bool{} // by sense: a law is on that side, though across a hole no chord may show it
	for i := 0; i < len(s.cells) && !s.curvatureKnown(); i++ {
		here := s.cells[i]
		x := ratops.Approxes(here.point)
		ownLo, ownHi := laws[numbers[i]].Enclose(x)
		for j := range laws {
			law := &laws[j]
			lo, hi := law.Enclose(x)
			if j == numbers[i] || hi < ownLo && s.Concave.Known || lo > ownHi && s.Convex.Known {
				continue
			}
			sense := law.Eval(here.point).Cmp(here.law.Eval(here.point))
			if sense == 0 || s.curvature(sense).Known {
				continue
			}
			doubted[sense] = true
			*s.curvature(sense) = in.refuteBetween(o, sense, law.owner, here)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for _, sense := range senses {
		if !doubted[sense] {
			s.curvature(sense).Known = true
		}
	}
	return nil
}

// refuteBetween is refute for a chord between two cells, with short ends if those will do.
func (in *inspector) refuteBetween(o, sense int, from, to cell) Curvature {
	from.point = in.shortPointInside(from.shape)
	short := in.refute(o, sense, from, in.shortPointInside(to.shape))
	if short.Known {
		return short
	}
	return in.refute(o, sense, from, to.point)
}

// confirmCurvature completes decideCurvature for a union of regions. There a law may be above
// the function on only a part of a region, so it is compared with each region as a whole.
func (in *inspector) confirmCurvature(s *surveyor, o, sense int, parts []function.Part) error {
	curvature := s.curvature(sense)
	if curvature.Witness != nil || !curvature.Known {
		return nil
	}
	oriented := func(law linear.Form) *cells.Law {
		return cells.NewLaw(law.Scale(rat.Int(int64(sense))), len(in.Inputs))
	}
	var laws []*cells.Law
	for _, c := range s.cells {
		laws = append(laws, oriented(c.law))
	}
	for i := 0; i < len(parts) && curvature.Witness == nil; i++ {
		body := cells.NewBody(parts[i].Shape)
		own := oriented(parts[i].Circuit.Outputs[o])
		for j := 0; j < len(laws) && curvature.Witness == nil; j++ {
			if body.Exceeds(laws[j], own, rat.Zero) {
				x, _ := parts[i].Shape.Strictly([]linear.Form{laws[j].Sub(own.Form)})
				*curvature = in.refute(o, sense, s.cells[j], x)
			}
		}
		if err := in.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
