package evaluate

import (
	"math"
	"math/bits"
)

// fewKnots is the most that fit in AVX-512 registers.
const fewKnots = 16

// table is a spline with an index. A bucket narrows the search for a piece, to
// one or two if the knots are even in x or in its logarithm, and bisection
// finishes it.
type table struct {
	pieces []piece
	scale  scale
	// before[b] counts the knots in the buckets before b. As buckets ascend with
	// x, the piece of an x in bucket b is one of before[b] to before[b+1].
	before []uint32
	// few holds the starts, values and slopes of the pieces after the first, if they fit.
	few *[3][fewKnots]float64
}

// scale sends x to the leading bits of the float x + offset, kept within [lo, hi]
// for lo >= 0. Those bits grow evenly within a power of two, and like a logarithm
// across many, so the offset chooses between the two. The kernels know its layout.
type scale struct {
	offset, lo, hi float64
	shift          uint64
}

func (s *scale) bucket(x float64) uint64 {
	// Floats with the sign bit clear are ordered as their bits, and integers compare without a branch.
	lo, hi := int64(math.Float64bits(s.lo)), int64(math.Float64bits(s.hi))
	return uint64(min(max(int64(math.Float64bits(x+s.offset)), lo), hi)-lo) >> (s.shift & 63)
}

// newScale spreads the knots from first to last over at most the given number of buckets.
func newScale(offset, first, last float64, buckets int) scale {
	s := scale{offset: offset, lo: first + offset, hi: last + offset}
	if !(s.lo > 0) || math.IsInf(s.hi, 0) {
		return scale{lo: 1, hi: 1} // a single bucket
	}
	for s.bucket(last) >= uint64(buckets) {
		s.shift++
	}
	return s
}

func newTable(pieces []piece) *table {
	t, knots := &table{pieces: pieces}, pieces[1:]
	first, last := knots[0].start, knots[len(knots)-1].start
	gap := knots[min(1, len(knots)-1)].start - first
	buckets := max(2*len(knots), min(4*len(knots), 1<<16), 1<<10)
	least := math.MaxInt
	for _, offset := range []float64{last - first - first, 0, gap - first} {
		s := newScale(offset, first, last, buckets)
		if steps := bisections(s, knots); steps < least {
			t.scale, least = s, steps
		}
	}
	t.before = make([]uint32, t.scale.bucket(last)+2)
	for _, p := range knots {
		t.before[t.scale.bucket(p.start)+1]++
	}
	for b := 1; b < len(t.before); b++ {
		t.before[b] += t.before[b-1]
	}
	if len(knots) <= fewKnots {
		t.few = new([3][fewKnots]float64)
		for i := range fewKnots {
			p := knots[min(i, len(knots)-1)]
			t.few[0][i], t.few[1][i], t.few[2][i] = p.start, p.value, p.slope
		}
	}
	return t
}

// bisections returns the number of steps that it takes to find every knot once.
func bisections(s scale, knots []piece) (steps int) {
	for i := 0; i < len(knots); {
		b, n := s.bucket(knots[i].start), 0
		for ; i < len(knots) && s.bucket(knots[i].start) == b; i++ {
			n++
		}
		steps += n * bits.Len(uint(n))
	}
	return steps
}

// find returns the piece that holds x.
func (t *table) find(x float64) int {
	b := t.scale.bucket(x)
	i := t.before[b]
	for n := t.before[b+1] - i; n > 0; n >>= 1 {
		if next := i + (n+1)>>1; x >= t.pieces[next].start {
			i = next
		}
	}
	return int(i)
}

// evalPortable is the twin of the spline kernels.
func (t *table) evalPortable(in, out []float64) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = t.pieces[t.find(x)].at(x)
	}
}
