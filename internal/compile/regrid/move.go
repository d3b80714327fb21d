package regrid

import "slices"

const (
	// passes is how often the cells are visited before a layout is given up.
	passes = 60
	// aim is the error that a move leaves where it was too large. It is inside the limit so that moves come to an end.
	aim = 0.97
)

// mover changes the values of one output on a layout.
type mover struct {
	*search
	strips  [][][]cut // by axis and interval
	counts  []int     // of those intervals
	strides []int     // by axis, in the nodes
	corners []int     // of a cell, counted from its lowest in nodes
	slopes  []float64 // by corner: how an extreme changes with its value
}

func (s *search) moverOf(l layout) *mover {
	m := &mover{search: s, strides: make([]int, len(l)), corners: []int{0}, slopes: make([]float64, 1<<len(l))}
	for k, lines := range l {
		m.strips = append(m.strips, s.axes[k].strips(lines))
		m.counts = append(m.counts, len(lines)-1)
		m.strides[k] = l[k+1:].nodes()
		for _, corner := range m.corners {
			m.corners = append(m.corners, corner+m.strides[k])
		}
	}
	return m
}

// enter makes a cell the current one, and returns its lowest node.
func (m *mover) enter(index []int) (node int) {
	for k, i := range index {
		m.cell.cuts[k] = m.strips[k][i]
		node += i * m.strides[k]
	}
	return node
}

// moveValues looks for changes to the source's values at the nodes of a layout that bring the error within the limit.
func (s *search) moveValues(l layout) (moves [][]float64, fits bool) {
	m := s.moverOf(l)
	for _, values := range s.values {
		moves = append(moves, make([]float64, l.nodes()))
		if !m.relax(values, moves[len(moves)-1]) {
			return nil, false
		}
	}
	return moves, true
}

// relax is the relaxation method for inequalities: where the error is too large, it makes the least change to the
// cell's corners that mends that place. The bound is convex in the values, so this approaches a solution if one exists.
func (m *mover) relax(values, moves []float64) bool {
	changed := make([]int, len(moves)) // by node: the last pass that moved it
	for pass := 1; pass <= passes; pass++ {
		fits := true
		for index := range indices(m.counts) {
			node := m.enter(index)
			if !slices.ContainsFunc(m.corners, func(corner int) bool { return changed[node+corner] >= pass-1 }) {
				continue
			}
			m.cell.interpolate(values)
			for i, corner := range m.corners {
				m.cell.differences[i] += moves[node+corner]
			}
			lo, hi := m.cell.measure(values)
			if lo.value >= -limit && hi.value <= limit {
				continue
			}
			fits = false
			m.mend(lo, -1, moves[node:])
			m.mend(hi, 1, moves[node:])
			for _, corner := range m.corners {
				changed[node+corner] = pass
			}
		}
		if fits {
			return true
		}
	}
	return false
}

// mend moves the corners of the current cell so that an extreme on one side comes back to the aim.
func (m *mover) mend(e extreme, side float64, moves []float64) {
	if side*e.value <= limit {
		return
	}
	c := m.cell
	c.moveTo(e.box)
	c.creases()
	c.moveTo(e.point)
	c.resultValue()
	for set, d := range c.differences {
		m.slopes[set] = c.least[set]
		if side*d > 0 {
			m.slopes[set] += c.gaps[set]
		}
	}
	slices.Reverse(m.slopes) // the transpose of mix turns slopes by set into slopes by corner
	mix(m.slopes)
	slices.Reverse(m.slopes)
	norm := 0.0
	for _, slope := range m.slopes {
		norm += float64(slope * slope)
	}
	for i, corner := range m.corners {
		moves[corner] += m.slopes[i] * (float64(side*aim) - e.value) / norm
	}
}

// reproduces reports whether interpolation on a layout gives an output with no error to speak of.
func (s *search) reproduces(l layout, output int) bool {
	const negligible = 1e-6 // less than rounding the values would add
	m := s.moverOf(l)
	for index := range indices(m.counts) {
		m.enter(index)
		m.cell.interpolate(s.values[output])
		lo, hi := m.cell.measure(s.values[output])
		if hi.value-lo.value > negligible {
			return false
		}
	}
	return true
}
