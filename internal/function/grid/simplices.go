package grid

import (
	"iter"
	"math"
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
	strides := g.strides()
	return func(yield func(partition.Region) bool) {
		var visit func(k, node int, rows []linear.Form, steps []step) bool
		visit = func(k, node int, rows []linear.Form, steps []step) bool {
			if k == len(g.Axes) {
				laws := make([]linear.Form, len(g.Values))
				for o := range laws {
					laws[o] = linear.Constant(g.Values[o][node])
				}
				return g.simplices(partition.Region{Shape: polytope.Polyhedron{Dim: dim, Rows: rows}, Laws: laws}, node, nil, steps, yield)
			}
			axis, u, last := g.Axes[k], through[k], len(g.Axes[k])-1
			rows = slices.Clip(rows)
			if (!box[k].HasLo || box[k].Lo.Less(axis[0])) && !visit(k+1, node, append(rows, u.Neg().Shift(axis[0])), steps) {
				return false
			}
			for i := range last {
				fraction := u.Shift(axis[i].Neg()).Scale(axis[i+1].Sub(axis[i]).Inv())
				if !visit(k+1, node+i*strides[k], rows, append(slices.Clip(steps), step{fraction, strides[k]})) {
					return false
				}
			}
			return box[k].HasHi && !axis[last].Less(box[k].Hi) || visit(k+1, node+last*strides[k], append(rows, u.Shift(axis[last].Neg())), steps)
		}
		visit(0, 0, nil, nil)
	}
}

// step is a move from one corner of a cell to the next.
type step struct {
	fraction linear.Form
	stride   int
}

// simplices yields r continued by the steps in every order, in which their fractions fall from 1 to 0.
func (g *Grid) simplices(r partition.Region, node int, previous *step, steps []step, yield func(partition.Region) bool) bool {
	if len(steps) == 0 {
		if previous != nil {
			r.Shape = r.Shape.With(previous.fraction)
		}
		return yield(r)
	}
	for i, s := range steps {
		row := s.fraction.Neg().Shift(rat.One)
		if previous != nil {
			if row = previous.fraction.Sub(s.fraction); row.IsZero() && previous.stride < s.stride {
				continue
			}
		}
		next := partition.Region{Shape: r.Shape.With(row)}
		for o, law := range r.Laws {
			next.Laws = append(next.Laws, law.AddScaled(g.Values[o][node+s.stride].Sub(g.Values[o][node]), s.fraction))
		}
		if !g.simplices(next, node+s.stride, &s, slices.Delete(slices.Clone(steps), i, i+1), yield) {
			return false
		}
	}
	return true
}

// MultilinearGap returns how far g is from multilinear interpolation of the same
// nodes. For two inputs that is the exact largest gap, a quarter of the largest
// twist of a cell, at its centre. For more it is the largest gap on a lattice of
// points in each cell, in floats, and exact is false.
func (g *Grid) MultilinearGap() (gap rat.Rat, exact bool) {
	d, strides := len(g.Axes), g.strides()
	offsets := make([]int, 1<<d)
	for corner := range offsets {
		for k, stride := range strides {
			offsets[corner] += corner >> k & 1 * stride
		}
	}
	weights, largest := gapWeights(d), 0.0
	corners := make([]float64, len(offsets))
	for node := range g.Values[0] {
		inside := true
		for k, i := range g.Index(node) {
			inside = inside && i+1 < len(g.Axes[k])
		}
		for o := 0; inside && o < len(g.Values); o++ {
			v := g.Values[o][node:]
			if d == 2 {
				gap = rat.Max(gap, v[0].Add(v[offsets[3]]).Sub(v[offsets[1]]).Sub(v[offsets[2]]).Abs().Div(rat.Int(4)))
				continue
			}
			for c, offset := range offsets {
				corners[c] = v[offset].Sub(v[0]).Approx()
			}
			for _, w := range weights {
				sum := 0.0
				for c, value := range corners {
					sum += w[c] * value
				}
				if math.Abs(sum) > largest {
					largest = min(math.Abs(sum), math.MaxFloat64)
				}
			}
		}
	}
	if d == 2 {
		return gap, true
	}
	return rat.FromFloat(largest), false
}

// gapWeights returns, for points of a lattice in the unit cube, each corner's multilinear weight minus its hat.
func gapWeights(d int) (weights [][]float64) {
	parts := [...]int{3: 12, 4: 6, 5: 2}[min(d, 5)]
	if d < 3 {
		return nil
	}
	first, end := 0, int(math.Pow(float64(parts+1), float64(d)))
	if d > 6 { // only the centre is affordable
		first, end = end/2, end/2+1
	}
	for point := first; point < end; point++ {
		w := make([]float64, 1<<d)
		for corner := range w {
			product, most, least := 1.0, 0.0, 0.0
			for k, rest := 0, point; k < d; k, rest = k+1, rest/(parts+1) {
				u := float64(rest%(parts+1))/float64(parts) - float64(corner>>k&1)
				product, most, least = product*(1-math.Abs(u)), max(most, u), min(least, u)
			}
			w[corner] = product - max(0, 1-most+least)
		}
		weights = append(weights, w)
	}
	return weights
}
