package regrid

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
)

// part is the source where the domain needs it, as a grid of the same kind without the axes that are fixed.
type part struct {
	*grid.Grid
	from        *proof.Grid
	lines       [][]rat.Rat // by axis of the source; one line if it is fixed
	varying     []int       // the axes of the source that the part has
	nodesAsRead int         // of the source's cells that meet the domain
}

// partOn cuts out the part for a box of inputs.
//
// A multilinear grid may be cut anywhere. Triangles are kept in whole cells, since a part of a cell has other
// diagonals. Their slice at a fraction of a fixed axis bends at that fraction of each other axis, and gets lines there.
func partOn(from *proof.Grid, domain interval.Box) *part {
	whole := &grid.Grid{Axes: from.Axes, Values: from.Values}
	image := make(interval.Box, len(from.Axes))
	for k, axis := range from.Axes {
		image[k] = reachOn(axis, domain.Range(from.Through[k]))
	}
	cropped := whole.Crop(image)
	p := &part{Grid: &grid.Grid{}, from: from, lines: slices.Clone(cropped.Axes), nodesAsRead: len(cropped.Values[0])}
	var bends []rat.Rat
	for k, axis := range cropped.Axes {
		if !image[k].Lo.Equal(image[k].Hi) {
			p.varying = append(p.varying, k)
			continue
		}
		p.lines[k] = []rat.Rat{image[k].Lo}
		bends = append(bends, image[k].Lo.Sub(axis[0]).Div(axis[1].Sub(axis[0])))
	}
	for _, k := range p.varying {
		if from.Multilinear {
			p.lines[k] = clamped(p.lines[k], image[k])
		} else {
			p.lines[k] = withFractions(p.lines[k], bends)
		}
		p.Axes = append(p.Axes, p.lines[k])
	}
	p.Values = cropped.Resample(p.lines, from.Multilinear).Values
	return p
}

// reachOn returns the part of an axis that a coordinate reaches. Beyond an end, that end stands for it.
func reachOn(axis []rat.Rat, coordinate interval.Exact) interval.Exact {
	span := interval.Between(axis[0], axis[len(axis)-1])
	return interval.Between(span.Clamp(coordinate.Clamp(span.Lo)), span.Clamp(coordinate.Clamp(span.Hi)))
}

// clamped returns the ends of an interval within an axis, and the lines between them.
func clamped(axis []rat.Rat, to interval.Exact) (lines []rat.Rat) {
	for _, x := range axis {
		lines = append(lines, to.Clamp(x))
	}
	return slices.CompactFunc(lines, rat.Rat.Equal)
}

// withFractions returns an axis with more lines at some fractions of each interval.
func withFractions(axis, fractions []rat.Rat) []rat.Rat {
	var more []rat.Rat
	for i := 1; i < len(axis); i++ {
		for _, fraction := range fractions {
			more = append(more, axis[i-1].Add(axis[i].Sub(axis[i-1]).Mul(fraction)))
		}
	}
	return union(axis, more)
}
