package evaluate

import (
	"math"
	"math/bits"
)

const (
	minZones = 1 << 8  // so few cost nothing, and part even a handful of uneven knots
	maxZones = 1 << 13 // keeps the first level of an index in the nearest caches
)

// index narrows the search for a piece to a bucket, which seldom holds more than
// a knot or two. A scale cuts the line into zones, and each zone is cut evenly
// into a few more buckets than it has knots.
type index struct {
	scale scale
	zones []zone
	// before[b] counts the knots in the buckets before b. As buckets ascend with
	// x, the piece of an x in bucket b is one of before[b] to before[b+1].
	before []uint32
}

// zone puts a key in bucket first + (its bits under the scale's mask >> shift).
// The kernels know its layout.
type zone struct{ shift, first uint32 }

// scale sends x to the bits of the float |x - centre| + offset, counted from
// those of offset and signed as x - centre is. They grow evenly within a power of
// two, and like a logarithm across many, so the offset chooses between the two.
// The kernels know its layout.
type scale struct {
	lo, hi         float64 // x is first brought within these, and so is a NaN
	centre, offset float64
	least          uint64 // is taken off, so that the key of lo is 0
	shift, mask    uint64 // split a key into its zone and the rest
}

// key ascends with x, as floats of one sign are ordered as their bits.
func (s *scale) key(x float64) uint64 {
	if !(x > s.lo) {
		x = s.lo
	}
	if x > s.hi {
		x = s.hi
	}
	d := x - s.centre
	steps := math.Float64bits(math.Abs(d)+s.offset) - math.Float64bits(s.offset)
	sign := -(math.Float64bits(d) >> 63)
	return (steps ^ sign) - sign - s.least
}

func (ix *index) bucket(x float64) uint32 {
	key := ix.scale.key(x)
	z := ix.zones[key>>(ix.scale.shift&63)]
	return z.first + uint32(key&ix.scale.mask>>(z.shift&63))
}

func newIndex(knots []piece, centre, offset float64) index {
	s := scale{lo: knots[0].start, hi: knots[len(knots)-1].start, centre: centre, offset: offset}
	s.least = s.key(s.lo)
	for s.key(s.hi)>>s.shift >= uint64(min(max(len(knots), minZones), maxZones)) {
		s.shift++
	}
	s.mask = 1<<s.shift - 1
	counts := make([]uint, s.key(s.hi)>>s.shift+1)
	for _, p := range knots {
		counts[s.key(p.start)>>s.shift]++
	}
	ix, buckets := index{scale: s, zones: make([]zone, len(counts))}, uint32(0)
	for z, count := range counts {
		cuts := min(uint64(bits.Len(count)), s.shift)
		ix.zones[z] = zone{uint32(s.shift - cuts), buckets}
		buckets += 1 << cuts
	}
	ix.before = make([]uint32, buckets+1)
	for _, p := range knots {
		ix.before[ix.bucket(p.start)+1]++
	}
	for b := range buckets {
		ix.before[b+1] += ix.before[b]
	}
	return ix
}

// bestIndex tries an even scale, and logarithmic ones around the densest knots and around 0.
func bestIndex(knots []piece) (best index) {
	first, last := knots[0].start, knots[len(knots)-1].start
	const runs = 64 // density is measured over this part of the knots, so that one close pair does not decide
	run := max(len(knots)/runs, min(2, len(knots)-1))
	densest, width := first, last-first
	for i, p := range knots[run:] {
		w := p.start - knots[i].start
		if w < width {
			densest, width = knots[i+run/2].start, w
		}
	}
	least := math.MaxInt
	for _, choice := range [][2]float64{{first, last - first}, {densest, width}, {0, width}, {0, 0}} {
		ix := newIndex(knots, choice[0], choice[1])
		steps := ix.bisections()
		if steps < least {
			best, least = ix, steps
		}
	}
	return best
}

// bisections returns the number of steps that it takes to find every knot once.
func (ix *index) bisections() (steps int) {
	for b, end := range ix.before[1:] {
		n := end - ix.before[b]
		steps += int(n) * bits.Len32(n)
	}
	return steps
}
