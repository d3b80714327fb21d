package regrid

import (
	"iter"
	"math"
	"math/bits"
)

// A corner of a cell, and a set of axes, is a number with a bit for each axis.
//
// Products are converted before they are added. That keeps a compiler from fusing the two, so every processor
// finds the same grid.

// cut is a line within a cell of the result: one of its sides, or a line of the source.
type cut struct {
	offset int     // in the source's values, of the line at or before it
	beyond float64 // how far it is past that line, as a fraction of the source's cell
	across float64 // how far it is across the result's cell
}

// strip returns the cuts along an axis from one candidate to another.
func (a *axis) strip(from, to int) []cut {
	first, last := a.lines[from], a.lines[to]
	cuts := make([]cut, 1, last.cell-first.cell+2)
	cuts[0] = cut{first.cell * a.stride, first.fraction, 0}
	for i := first.cell + 1; a.own[i] < to; i++ {
		across := (a.lines[a.own[i]].position - first.position) / (last.position - first.position)
		cuts = append(cuts, cut{i * a.stride, 0, across})
	}
	return append(cuts, cut{last.cell * a.stride, last.fraction, 1})
}

// strips returns the strip between each two neighbours among some candidates.
func (a *axis) strips(lines []int) (strips [][]cut) {
	for i := 1; i < len(lines); i++ {
		strips = append(strips, a.strip(lines[i-1], lines[i]))
	}
	return strips
}

// extreme is an end of the range of the error on a cell, and where it comes from.
type extreme struct {
	value      float64
	box, point int // among the points where cuts meet: the lowest corner of a box, and the corner that decides
}

// cell bounds the error on one cell of the result, as the checker does. It is used for one cell after another.
type cell struct {
	source      *search
	cuts        [][]cut   // by axis
	differences []float64 // by set: the mixed differences of the result. Callers put the corners' values here
	errors      []float64 // by point
	index       []int     // of the current point, by axis
	corners     []int     // of a box, counted from its lowest in points
	least       []float64 // by set: the least of its fractions at the current point
	gaps        []float64 // by set: how far that is above its interpolation, on the current box
	pairs       [maxAxes][maxAxes]float64
}

func newCell(s *search) *cell {
	n := len(s.axes)
	c := &cell{source: s, cuts: make([][]cut, n), index: make([]int, n), corners: make([]int, 1<<n)}
	c.differences, c.least, c.gaps = make([]float64, 1<<n), make([]float64, 1<<n), make([]float64, 1<<n)
	return c
}

// interpolate takes the source's values at the corners as those of the result.
func (c *cell) interpolate(values []float64) {
	for corner := range c.differences {
		for k, cuts := range c.cuts {
			c.index[k] = (corner >> k & 1) * (len(cuts) - 1)
		}
		c.differences[corner] = c.sourceValue(values, 0)
	}
}

// sourceValue returns the source's value at the current point, given its place on the axes before k.
func (c *cell) sourceValue(values []float64, k int) float64 {
	for ; k < len(c.cuts); k++ {
		at := c.cuts[k][c.index[k]]
		values = values[at.offset:]
		if at.beyond > 0 {
			lower := c.sourceValue(values, k+1)
			return lower + float64(at.beyond*(c.sourceValue(values[c.source.axes[k].stride:], k+1)-lower))
		}
	}
	return values[0]
}

// measure returns the ends of the range of the result minus the source.
func (c *cell) measure(values []float64) (lo, hi extreme) {
	mix(c.differences)
	points := 1
	for k, cuts := range c.cuts {
		for corner := range 1 << k {
			c.corners[corner|1<<k] = c.corners[corner] + points
		}
		points *= len(cuts)
		c.index[k] = len(cuts) - 1
	}
	c.source.spend(points << len(c.cuts))
	if len(c.errors) < points {
		c.errors = make([]float64, 2*points)
	}
	lo.value, hi.value = math.Inf(1), math.Inf(-1)
	for point := points - 1; point >= 0; point-- {
		c.errors[point] = c.resultValue() - c.sourceValue(values, 0)
		if c.startsBox() {
			below, above := c.creases()
			for _, corner := range c.corners {
				e := c.errors[point+corner]
				if e+below < lo.value {
					lo = extreme{e + below, point, point + corner}
				}
				if e+above > hi.value {
					hi = extreme{e + above, point, point + corner}
				}
			}
		}
		c.retreat()
	}
	return lo, hi
}

// retreat goes to the point before the current one. The first axis varies fastest.
func (c *cell) retreat() {
	for k, cuts := range c.cuts {
		c.index[k]--
		if c.index[k] >= 0 {
			return
		}
		c.index[k] = len(cuts) - 1
	}
}

func (c *cell) moveTo(point int) {
	for k, cuts := range c.cuts {
		c.index[k] = point % len(cuts)
		point /= len(cuts)
	}
}

func (c *cell) startsBox() bool {
	for k, cuts := range c.cuts {
		if c.index[k] == len(cuts)-1 {
			return false
		}
	}
	return true
}

// resultValue returns the result's value at the current point, and sets least.
func (c *cell) resultValue() float64 {
	c.least[0] = 1
	sum := c.differences[0]
	for k, cuts := range c.cuts {
		across := cuts[c.index[k]].across
		for set, least := range c.least[:1<<k] {
			if across < least {
				least = across
			}
			c.least[set|1<<k] = least
			sum += float64(least * c.differences[set|1<<k])
		}
	}
	return sum
}

// creases returns what the result's creases may add to the error on the box at the current point, and sets gaps.
func (c *cell) creases() (below, above float64) {
	creased := false
	for j, second := range c.cuts {
		for i, first := range c.cuts[:j] {
			s, t := first[c.index[i]:], second[c.index[j]:]
			gap := pairGap(s[0].across, s[1].across, t[0].across, t[1].across, c.source.multilinear)
			c.pairs[i][j], c.pairs[j][i] = gap, gap
			creased = creased || gap > 0
		}
	}
	clear(c.gaps)
	for set := 3; creased && set < len(c.gaps); set++ {
		for first := uint(set); first != 0; first &= first - 1 {
			sum := 0.0
			for second := uint(set); second != 0; second &= second - 1 {
				sum += c.pairs[bits.TrailingZeros(first)][bits.TrailingZeros(second)]
			}
			if sum > c.gaps[set] {
				c.gaps[set] = sum
			}
		}
		if term := float64(c.gaps[set] * c.differences[set]); term < 0 {
			below += term
		} else {
			above += term
		}
	}
	return below, above
}

// pairGap is the checker's function of that name, for the fractions [s0, s1] and [t0, t1].
func pairGap(s0, s1, t0, t1 float64, multilinear bool) float64 {
	if s1 <= t0 || t1 <= s0 {
		return 0
	}
	low, high, most, least := s0-t0, s1-t1, s1-t0, s0-t1
	enters, leaves := chord(low, most)+chord(low, least), chord(high, most)+chord(high, least)
	gap, length := max(enters, leaves), min(s1, t1)-max(s0, t0)
	if !multilinear || length <= 0 {
		return max(gap, chord(low, high))
	}
	bulge := length / (s1 - s0) * length / (t1 - t0) * length
	excess := max(0, float64(bulge)-math.Abs(enters-leaves))
	return gap + excess*excess/(4*bulge)
}

func chord(p, q float64) float64 {
	if p*q >= 0 {
		return 0
	}
	return math.Abs(p * q / (p - q))
}

// mix turns the values at the corners of a cell into its mixed differences.
func mix(values []float64) {
	for bit := 1; bit < len(values); bit *= 2 {
		for set := range values {
			if set&bit != 0 {
				values[set] -= values[set^bit]
			}
		}
	}
}

// indices yields every list of numbers below the given sizes, the last varying fastest. The list is reused.
func indices(sizes []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		index := make([]int, len(sizes))
		for yield(index) {
			k := len(index) - 1
			for ; k >= 0 && index[k] == sizes[k]-1; k-- {
				index[k] = 0
			}
			if k < 0 {
				return
			}
			index[k]++
		}
	}
}
