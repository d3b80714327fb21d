// Package grid provides functions given by their values on a rectangular grid.
package grid

import "github.com/hinge-relu/hinge/internal/rat"

// Grid is linear on each simplex of its Freudenthal triangulation, which cuts
// every cell along the diagonal from its lowest corner to its highest. Beyond
// the box of its axes it holds the value of the nearest point.
type Grid struct {
	Axes   [][]rat.Rat // per input, two or more strictly ascending values
	Values [][]rat.Rat // per output, one value per node, the last axis varying fastest
}
