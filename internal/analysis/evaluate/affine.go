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
	weights        []T // per tile: its biases, then its weights column by column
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
	t.weights = append(t.weights, make([]T, (t.columns+1)*tileRows)...)
	for i, unit := range units {
		t.weights[at+i] = r.round(unit.Const)
		for _, term := range unit.Terms {
			t.weights[at+(term.Var+1)*tileRows+i] = r.round(term.Coef)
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

// evalPortable is the twin of the tile kernels.
func (t *tiles[T]) evalPortable(b block[T]) {
	size := (t.columns + 1) * tileRows
	for tile := range t.count {
		weights := t.weights[tile*size:][:size]
		for i := range b.points {
			sums := tileAt(weights, b.tape[t.from*b.lanes+i:], b.lanes)
			for unit, sum := range sums {
				b.tape[(t.to+tile*tileRows+unit)*b.lanes+i] = max(sum, t.floor)
			}
		}
	}
}

// tileAt evaluates one tile at the point x[0], x[stride], ...
func tileAt[T float](w, x []T, stride int) [tileRows]T {
	s0, s1, s2, s3, s4 := w[0], w[1], w[2], w[3], w[4]
	for i, at := tileRows, 0; i < len(w); i, at = i+tileRows, at+stride {
		c, v := (*[tileRows]T)(w[i:i+tileRows]), x[at]
		s0, s1, s2, s3, s4 = s0+c[0]*v, s1+c[1]*v, s2+c[2]*v, s3+c[3]*v, s4+c[4]*v
	}
	return [...]T{s0, s1, s2, s3, s4}
}

// evalPortable is the twin of the row kernels.
func (s *rows[T]) evalPortable(b block[T]) {
	for at, to := 0, s.to; at < len(s.layout); to++ {
		sums := b.slot(to)
		for i := range sums {
			sums[i] = s.weights[at]
		}
		end := at + 1 + int(s.layout[at])
		for at++; at < end; at++ {
			weight, x := s.weights[at], b.slot(int(s.layout[at]))[:len(sums)]
			for i, v := range x {
				sums[i] += weight * v
			}
		}
		for i, sum := range sums {
			sums[i] = max(sum, s.floor)
		}
	}
}
