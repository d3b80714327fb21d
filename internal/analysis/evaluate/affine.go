package evaluate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// tileRows is the number of units in a tile. It must match the generator's.
const tileRows = 5

// tiles are dense units, tileRows at a time, that read consecutive slots and write
// to consecutive slots. Results below floor are raised to it.
type tiles[T float] struct {
	count, columns int
	from, to       int
	floor          T
	weights        [][tileRows]T // per tile: its biases, then its weights column by column
}

// rows are sparse units that write to consecutive slots.
type rows[T float] struct {
	to      int
	floor   T
	layout  []uint32 // per unit: the number of its terms, then their slots
	weights []T      // beside the layout: its bias, then their weights
}

// floorOf returns 0 for units with a ReLU, and minus infinity for others.
func floorOf[T float](relu bool) T {
	if relu {
		return 0
	}
	return T(math.Inf(-1))
}

// add appends one tile.
func (t *tiles[T]) add(units []linear.Form, r *converter[T]) {
	at := len(t.weights)
	t.weights = append(t.weights, make([][tileRows]T, t.columns+1)...)
	for i, unit := range units {
		t.weights[at][i] = r.round(unit.Const)
		for _, term := range unit.Terms {
			t.weights[at+1+term.Var][i] = r.round(term.Coef)
		}
	}
	t.count++
}

// add appends a unit whose variable 0 is in the given slot, plus the terms of
// skip, whose variables are slots.
func (s *rows[T]) add(unit linear.Form, from int, skip []linear.Term, r *converter[T]) {
	s.layout, s.weights = append(s.layout, uint32(len(unit.Terms)+len(skip))), append(s.weights, r.round(unit.Const))
	for _, term := range unit.Terms {
		s.layout, s.weights = append(s.layout, uint32(from+term.Var)), append(s.weights, r.round(term.Coef))
	}
	for _, term := range skip {
		s.layout, s.weights = append(s.layout, uint32(term.Var)), append(s.weights, r.round(term.Coef))
	}
}
