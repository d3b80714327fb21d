package regrid

import "slices"

// slabs tests the cells between two candidates on one axis, with the lines of the other axes fixed.
type slabs struct {
	*search
	axis   int
	level  float64
	strips [][][]cut // by axis and interval
	counts []int     // of those intervals; 1 on the axis itself
	failed []int     // the cell that failed last, and is likely to fail next
}

func (s *search) slabsOf(l layout, k int, level float64) *slabs {
	t := &slabs{search: s, axis: k, level: level, failed: make([]int, len(l))}
	for other, lines := range l {
		if other == k {
			lines = lines[:2]
		}
		t.strips = append(t.strips, s.axes[other].strips(lines))
		t.counts = append(t.counts, len(lines)-1)
	}
	return t
}

// fit reports whether the error of interpolation spreads by at most twice the level on each cell of a slab.
func (t *slabs) fit(from, to int) bool {
	t.strips[t.axis][0] = t.axes[t.axis].strip(from, to)
	if !t.cellFits(t.failed) {
		return false
	}
	for index := range indices(t.counts) {
		if !slices.Equal(index, t.failed) && !t.cellFits(index) {
			copy(t.failed, index)
			return false
		}
	}
	return true
}

func (t *slabs) cellFits(index []int) bool {
	for k, i := range index {
		t.cell.cuts[k] = t.strips[k][i]
	}
	for _, values := range t.values {
		t.cell.interpolate(values)
		lo, hi := t.cell.measure(values)
		if hi.value-lo.value > 2*t.level {
			return false
		}
	}
	return true
}

// sweep returns lines for one axis, each as far from the one before as a level allows.
// Where that allows no step at all, the layout's own interval stays.
func (s *search) sweep(l layout, k int, level float64) []int {
	t := s.slabsOf(l, k, level)
	old, end := l[k], len(s.axes[k].lines)-1
	lines := []int{0}
	for from := 0; from < end; from = lines[len(lines)-1] {
		next, isOld := slices.BinarySearch(old, from)
		if isOld {
			next++
		}
		to := old[next]
		if !isOld && !t.fit(from, to) { // go back to the old line before, and take its interval
			lines = lines[:len(lines)-1]
			if lines[len(lines)-1] >= old[next-1] || !t.fit(lines[len(lines)-1], old[next-1]) {
				return t.drop(old)
			}
			lines = append(lines, old[next-1])
		}
		fits := func(to int) bool { return t.fit(lines[len(lines)-1], to) }
		lines = append(lines, farthest(to, end, (to-from+3)/4, fits))
	}
	return lines
}

// drop is sweep with no candidates but the old lines, from each of which there is a step.
func (t *slabs) drop(old []int) []int {
	lines := []int{0}
	for from := 0; from < len(old)-1; {
		from = farthest(from+1, len(old)-1, 1, func(to int) bool { return t.fit(old[from], old[to]) })
		lines = append(lines, old[from])
	}
	return lines
}

// farthest returns a large number up to an end that fits, or else the start. Its steps double and then halve.
func farthest(start, end, step int, fits func(int) bool) int {
	for start < end {
		next := min(start+step, end)
		if !fits(next) {
			end = next - 1
			break
		}
		start = next
		step *= 2
	}
	for start < end {
		middle := (start + end + 1) / 2
		if fits(middle) {
			start = middle
		} else {
			end = middle - 1
		}
	}
	return start
}
