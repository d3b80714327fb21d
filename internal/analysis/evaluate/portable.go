package evaluate

// The twins of the affine kernels, in plain Go. A conversion around a product keeps the compiler from fusing it with
// the sum, so they round alike on every processor.

// nonzero is a value that tiles read, and the place of its weights in each tile.
type nonzero[T float] struct {
	value T
	place uint32
}

// evalPortable is the twin of the tile kernels. It takes one point at a time, and so can skip the columns that are 0
// there, as most are after a ReLU.
func (t *tiles[T]) evalPortable(b block[T]) {
	if t.count == 0 {
		return
	}
	for i := range b.points {
		values := gatherNonzeros(b.nonzeros, b.tape[t.from*b.lanes+i:], t.columns, b.lanes)
		t.evalPoint(values, b.tape[t.to*b.lanes+i:], b.lanes)
	}
}

// gatherNonzeros lists those of x[0], x[stride], ... that are not 0. A last 0 makes their number even.
func gatherNonzeros[T float](list []nonzero[T], x []T, columns, stride int) []nonzero[T] {
	n := 0
	for column := range columns {
		value := x[column*stride]
		list[n] = nonzero[T]{value, uint32(column + 1)}
		if value != 0 {
			n++
		}
	}
	list[n] = nonzero[T]{}
	return list[:n+n%2]
}

// evalPoint writes the units at one point to to[0], to[stride], ...
//
//nolint:unconvert // the conversions forbid fusing
func (t *tiles[T]) evalPoint(values []nonzero[T], to []T, stride int) {
	size := t.columns + 1
	floor := t.floor
	for tile := range t.count {
		w := t.weights[tile*size:][:size]
		s0, s1, s2, s3, s4 := w[0][0], w[0][1], w[0][2], w[0][3], w[0][4]
		for i := 1; i < len(values); i += 2 {
			x, y := values[i-1], values[i]
			a, b := &w[x.place], &w[y.place]
			s0 += T(a[0]*x.value) + T(b[0]*y.value)
			s1 += T(a[1]*x.value) + T(b[1]*y.value)
			s2 += T(a[2]*x.value) + T(b[2]*y.value)
			s3 += T(a[3]*x.value) + T(b[3]*y.value)
			s4 += T(a[4]*x.value) + T(b[4]*y.value)
		}
		at := tile * tileRows * stride
		to[at] = raise(s0, floor)
		to[at+stride] = raise(s1, floor)
		to[at+2*stride] = raise(s2, floor)
		to[at+3*stride] = raise(s3, floor)
		to[at+4*stride] = raise(s4, floor)
	}
}

// raise is max(x, floor) without a branch, which would be mispredicted, and without max's care for the sign of 0.
func raise[T float](x, floor T) T {
	var below uint8
	if x < floor {
		below = 1
	}
	return [2]T{x, floor}[below&1]
}

// evalPortable is the twin of the row kernels.
//
//nolint:unconvert // the conversions forbid fusing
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
				sums[i] += T(weight * v)
			}
		}
		for i, sum := range sums {
			sums[i] = raise(sum, s.floor)
		}
	}
}
