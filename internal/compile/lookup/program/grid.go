package program

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

// Grid finds a cell and a fraction along each axis, and sorts the fractions. From the cell's lowest node it then
// steps along the axes in that order, and adds each fraction times the change in value.
//
// The sort is exact, so the code computes the grid at a point that rounding has moved a little. That costs the
// move, in cells, times the change in value across a cell, and no border needs any more thought.
type Grid struct {
	Axes   []Axis
	Values [][]float64 // by output and node
}

// Axis finds the cell of a coordinate x. Before the axis the fraction is 0 in the first cell, and after it, 1 in
// the last.
type Axis struct {
	Coordinate    Affine
	Cells, Stride int

	// On an even axis, (x - Origin) * Scale is the cell plus the fraction.
	// On another, Search finds the cell i, and the fraction is (x - Starts[i]) * Scales[i].
	Even bool
	Search
	Starts, Scales []float64
	End            float64
}

func (b *builder) grid() *Grid {
	exact := b.croppedGrid()
	g := &Grid{}
	valueErrs := make([]float64, len(exact.Values))
	for o, values := range exact.Values {
		stored := make([]float64, len(values))
		for node, value := range values {
			var err float64
			stored[node], err = b.store(value)
			valueErrs[o] = max(valueErrs[o], err)
		}
		g.Values = append(g.Values, stored)
	}
	var moves [][]float64
	for k, stride := range stridesOf(exact) {
		axis, move := b.axis(exact.Axes[k])
		axis.Stride = stride
		axis.Coordinate = b.affine(b.form.Grid.Through[k])
		g.Axes = append(g.Axes, axis)
		moves = append(moves, move)
	}
	for o, values := range g.Values {
		b.raise(o, valueErrs[o]+b.gridError(g, exact, values, moves))
	}
	return g
}

// stridesOf returns how far apart in the values the neighbours along each axis are.
func stridesOf(g *grid.Grid) []int {
	all := make([]int, len(g.Axes))
	size := 1
	for k, axis := range slices.Backward(g.Axes) {
		all[k] = size
		size *= len(axis)
	}
	return all
}

// axis returns the better way to find a cell, and for each cell how far rounding may move a fraction in it.
func (b *builder) axis(lines []rat.Rat) (Axis, []float64) {
	searched, searchedMoves := b.searchedAxis(lines)
	even, evenMoves := b.evenAxis(lines)
	// An even axis may move a point a few times as far as a search does, or as rounding its position does anyway.
	allowed := float64(4*slices.Max(searchedMoves)) + float64(8*b.unit*float64(len(lines)))
	if slices.Max(evenMoves) <= min(allowed, 0.25) { // so it is never moved past the next cell
		return even, evenMoves
	}
	return searched, searchedMoves
}

func (b *builder) evenAxis(lines []rat.Rat) (Axis, []float64) {
	cells := len(lines) - 1
	a := Axis{Cells: cells, Even: true}
	a.Origin = b.nearest(lines[0])
	a.Scale = b.nearest(rat.Int(int64(cells)).Div(lines[cells].Sub(lines[0])))
	origin, scale := rat.FromFloat(a.Origin), rat.FromFloat(a.Scale)
	offLine := func(i int) float64 { return distance(lines[i].Sub(origin).Mul(scale), rat.Int(int64(i))) }
	overflow := b.unlessOverflow(distance(lines[cells], origin), 0)
	moves := make([]float64, cells)
	for i := range moves {
		// The difference and the product are rounded, and the fraction may be taken from the product before that.
		moves[i] = max(offLine(i), offLine(i+1)) + float64(3*b.unit*(float64(i)+1.5)) + overflow
	}
	return a, moves
}

func (b *builder) searchedAxis(lines []rat.Rat) (Axis, []float64) {
	cells := len(lines) - 1
	a := Axis{Cells: cells, Scales: make([]float64, cells)}
	starts := make([]float64, len(lines))
	for i, line := range lines {
		b.store(line) // it must fit
		starts[i] = min(b.ceil(line), b.largest)
	}
	a.Starts, a.End = starts[:cells], starts[cells]
	moves := make([]float64, cells)
	for i := range moves {
		if starts[i] == starts[i+1] {
			continue // no float lies in the cell
		}
		width := lines[i+1].Sub(lines[i])
		a.Scales[i] = b.nearest(width.Inv())
		late := rat.FromFloat(starts[i]).Sub(lines[i]).Div(width).Abs().FloatAbove()
		stretch := distance(rat.FromFloat(a.Scales[i]).Mul(width), rat.One)
		rounding := float64((1+stretch)*b.unit*(2+b.unit)) + b.tiny
		moves[i] = late + stretch + b.unlessOverflow(width.FloatAbove(), rounding)
	}
	const bucketCost = 2 // strides
	a.Search = b.floatSearch(a.Starts, a.Starts[0], a.End, bucketCost)
	return a, moves
}

// gridError bounds the distance between the code and the grid of the stored values of one output.
func (b *builder) gridError(g *Grid, exact *grid.Grid, values []float64, moves [][]float64) float64 {
	size := max(slices.Max(values), -slices.Min(values))
	var moved, rounded, farthest float64
	for k, axis := range g.Axes {
		changes := largestChanges(values, axis.Cells, axis.Stride)
		var worst, steepest float64
		for i, move := range moves[k] {
			change := changes[i]
			if axis.Even { // the point may be moved into the next cell
				change = slices.Max(changes[max(i-1, 0):min(i+2, axis.Cells)])
			}
			worst = max(worst, move*change)
			steepest = max(steepest, changes[i]/exact.Axes[k][i+1].Sub(exact.Axes[k][i]).FloatBelow())
		}
		moved += worst
		if err := b.formError(b.form.Grid.Through[k], axis.Coordinate, b.sizes()); err != 0 {
			moved += float64(err * steepest)
		}
		// A step rounds a change, its product with the fraction, and a sum that lies among the values.
		change := slices.Max(changes)
		rounded += b.unlessOverflow(2*change, float64(b.unit*(2*change+size))+b.tiny)
		farthest = max(farthest, slices.Max(moves[k]))
	}
	// Fractions may pass 1 by their moves, and each step rounds the errors of those before it.
	compounding := 1 + float64(4*float64(len(g.Axes))*(farthest+b.unit))
	return b.unlessOverflow(size, moved+float64(rounded*compounding))
}

// largestChanges returns, for each cell of an axis, the most that the values change across it.
func largestChanges(values []float64, cells, stride int) []float64 {
	changes := make([]float64, cells)
	for node, value := range values {
		if i := node / stride % (cells + 1); i < cells {
			changes[i] = max(changes[i], math.Abs(values[node+stride]-value))
		}
	}
	return changes
}
