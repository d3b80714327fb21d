package grid

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Regions yields the simplices of x -> g(through(x)), a function of dim inputs,
// in the cells that meet box, a range for through. Where the box reaches beyond
// the grid, so do the regions. Of simplices that share a face in which through
// lies, one is yielded. Some may be flat or empty.
func (g *Grid) Regions(dim int, through []linear.Form, box interval.Box) iter.Seq[partition.Region] {
	g = g.Crop(box)
	return func(yield func(partition.Region) bool) {
		w := &walker{Grid: g, strides: g.strides(), through: through, box: box, yield: yield}
		w.cells(0, 0, polytope.Polyhedron{Dim: dim}, nil)
	}
}

// walker yields the simplices of a grid. Its methods return false once no more are wanted.
type walker struct {
	*Grid
	strides []int
	through []linear.Form
	box     interval.Box
	yield   func(partition.Region) bool
}

// step is a move from one corner of a cell to the next.
type step struct {
	fraction linear.Form // of the way across the cell
	stride   int
}

// cells goes through the cells along the axes from k on. The earlier axes have given a lowest node so far,
// a step for each on which the cell lies within the grid, and a row of the shape for each other one.
func (w *walker) cells(k, node int, shape polytope.Polyhedron, steps []step) bool {
	if k == len(w.Axes) {
		laws := make([]linear.Form, len(w.Values))
		for o := range laws {
			laws[o] = linear.Constant(w.Values[o][node])
		}
		return w.simplices(partition.Region{Shape: shape, Laws: laws}, node, nil, steps)
	}
	axis := w.Axes[k]
	last := len(axis) - 1
	u := w.through[k]
	reachesBelow := !w.box[k].HasLo || w.box[k].Lo.Less(axis[0])
	if reachesBelow && !w.cells(k+1, node, shape.With(u.Neg().Shift(axis[0])), steps) {
		return false
	}
	for i := range last {
		fraction := u.Shift(axis[i].Neg()).Scale(axis[i+1].Sub(axis[i]).Inv())
		if !w.cells(k+1, node+i*w.strides[k], shape, append(slices.Clip(steps), step{fraction, w.strides[k]})) {
			return false
		}
	}
	reachesAbove := !w.box[k].HasHi || axis[last].Less(w.box[k].Hi)
	return !reachesAbove || w.cells(k+1, node+last*w.strides[k], shape.With(u.Shift(axis[last].Neg())), steps)
}

// simplices yields r continued by the steps in every order, in which their fractions fall from 1 to 0.
func (w *walker) simplices(r partition.Region, node int, previous *step, steps []step) bool {
	if len(steps) == 0 {
		if previous != nil {
			r.Shape = r.Shape.With(previous.fraction)
		}
		return w.yield(r)
	}
	for i, s := range steps {
		row := s.fraction.Neg().Shift(rat.One)
		if previous != nil {
			row = previous.fraction.Sub(s.fraction)
			if row.IsZero() && previous.stride < s.stride { // the other order gives the same region
				continue
			}
		}
		next := partition.Region{Shape: r.Shape.With(row)}
		for o, law := range r.Laws {
			rise := w.Values[o][node+s.stride].Sub(w.Values[o][node])
			next.Laws = append(next.Laws, law.AddScaled(rise, s.fraction))
		}
		if !w.simplices(next, node+s.stride, &s, slices.Delete(slices.Clone(steps), i, i+1)) {
			return false
		}
	}
	return true
}
