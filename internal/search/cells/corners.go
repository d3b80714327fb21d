package cells

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

// Corners returns boxes of floats whose convex hull holds c: one around each vertex, or else the cell's box.
func Corners(c *cell.Cell) (corners [][]interval.Float) {
	generators, _ := c.Generators()
	if generators == nil || slices.ContainsFunc(generators, func(x []float64) bool { return x[len(c.Box)] == 0 }) {
		return [][]interval.Float{c.Box.Outward()}
	}
	for _, x := range generators {
		box := make([]interval.Float, len(c.Box))
		for k := range box {
			box[k] = intervalops.Around(x[k], float64(math.Abs(x[k])*0x1p-50)+0x1p-60)
		}
		corners = append(corners, box)
	}
	return corners
}
