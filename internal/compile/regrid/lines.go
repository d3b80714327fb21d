package regrid

import (
	"math"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

const (
	// maxNodes bounds the grid that a search starts from. The exact bound for that many takes about a minute.
	maxNodes = 1 << 22
	// fewNodes is the size up to which a search starts from a grid that is finer than it must be. That leaves the
	// sweeps more of the error to share out.
	fewNodes = 1 << 15
	// choices is the number of candidates for each line of the first grid.
	choices = 8
)

// line is a candidate for a line of the result.
type line struct {
	cell     int     // of the source; its last line has a cell of its own
	fraction float64 // of that cell
	position float64 // along the axis, from 0 to 1
	step     int     // of the equal steps into which the cell is divided
}

// axis holds the candidates along one input.
type axis struct {
	lines  []line
	own    []int // the candidates that are the source's lines
	stride int   // in the source's values
}

// layout has, for each axis, the candidates that are the lines of a grid, in order.
type layout [][]int

func (l layout) nodes() int {
	nodes := 1
	for _, lines := range l {
		nodes *= len(lines)
	}
	return nodes
}

// placeCandidates sets the axes, and returns a first layout whose error is allowed.
func (s *search) placeCandidates() (layout, error) {
	parts, err := s.divisions()
	if err != nil {
		return nil, err
	}
	spacing := 1
	if s.multilinear {
		spacing = choices
	}
	first := make(layout, len(s.axes))
	for k, own := range s.source.Axes {
		a := &s.axes[k]
		length := own[len(own)-1].Sub(own[0])
		position := func(i int) float64 { return own[i].Sub(own[0]).Div(length).Approx() }
		for i, count := range parts[k] {
			a.own = append(a.own, len(a.lines))
			start, end := position(i), position(i+1)
			for step := range count * spacing {
				fraction := float64(step) / float64(count*spacing)
				if step > 0 {
					fraction = shortFraction(own[i], own[i+1], step, count*spacing).Approx()
				}
				a.lines = append(a.lines, line{i, fraction, start + float64(fraction*(end-start)), step})
			}
		}
		a.own = append(a.own, len(a.lines))
		a.lines = append(a.lines, line{cell: len(own) - 1, position: 1})
		for i := 0; i < len(a.lines); i += spacing {
			first[k] = append(first[k], i)
		}
	}
	return first, nil
}

// shortFraction returns where a short decimal lies in an interval, within a fifth of a step of some of its steps.
func shortFraction(lo, hi rat.Rat, step, steps int) rat.Rat {
	width := hi.Sub(lo)
	at := func(fifths int) rat.Rat { return lo.Add(width.Mul(rat.New(int64(fifths), int64(5*steps)))) }
	return literal.Shortest(at(5*step-1), at(5*step+1)).Sub(lo).Div(width)
}

// coordinate returns the exact place of a candidate.
func (s *search) coordinate(k, candidate int) rat.Rat {
	a, own := s.axes[k], s.source.Axes[k]
	l := a.lines[candidate]
	if l.step == 0 {
		return own[l.cell]
	}
	lo, hi := own[l.cell], own[l.cell+1]
	return lo.Add(hi.Sub(lo).Mul(shortFraction(lo, hi, l.step, a.own[l.cell+1]-a.own[l.cell])))
}

// divisions returns, by axis and interval of the source, into how many parts the first layout cuts it.
func (s *search) divisions() ([][]int, error) {
	const (
		fine   = 0.2 // of the error allowed
		coarse = 0.9 // which leaves room for lines at short decimals, whose cells are up to 5% wider
	)
	twists := s.twists()
	parts, nodes := divide(twists, fine)
	if nodes > fewNodes {
		parts, nodes = divide(twists, coarse)
	}
	if s.multilinear && nodes > max(maxNodes, float64(len(s.values[0]))) {
		return nil, fault.TooLargef("triangles that close to the multilinear grid would pass the limit of %d nodes; "+
			"allow a larger error, or narrow the --domain", maxNodes)
	}
	return parts, nil
}

// divide cuts each interval so finely that its twist gives at most an n-th of some error, for n axes.
func divide(twists [][]float64, allowed float64) (parts [][]int, nodes float64) {
	parts, nodes = make([][]int, len(twists)), 1
	for k := range twists {
		lines := 1.0
		for _, twist := range twists[k] {
			count := max(1, math.Ceil(math.Sqrt(twist*float64(len(twists))/allowed)))
			parts[k] = append(parts[k], int(min(count, maxNodes)))
			lines += count
		}
		nodes *= lines
	}
	return parts, nodes
}

// twists returns a number T for each interval of each axis. If the intervals of a cell are cut into k parts each, the
// triangles are within the sum of T/k^2 of the source. It is 0 for a source of triangles.
//
// A mixed difference d along m axes gives the small cells one for each j of those axes, of at most d over the product
// of their k, and that adds (j-1)/4 of itself to the bound. Over all j that is d (m 2^(m-1) - 2^m + 1)/4 times a
// factor which is at most the mean of 1/k^2.
func (s *search) twists() [][]float64 {
	twists, cells := make([][]float64, len(s.axes)), make([]int, len(s.axes))
	for k, own := range s.source.Axes {
		cells[k] = len(own) - 1
		twists[k] = make([]float64, cells[k])
	}
	if !s.multilinear {
		return twists
	}
	differences := make([]float64, 1<<len(cells))
	for index := range indices(cells) {
		for _, values := range s.values {
			for corner := range differences {
				node := 0
				for k, i := range index {
					node += (i + corner>>k&1) * s.axes[k].stride
				}
				differences[corner] = values[node]
			}
			mix(differences)
			for k, i := range index {
				twists[k][i] = max(twists[k][i], twistAlong(k, differences))
			}
		}
	}
	return twists
}

func twistAlong(k int, differences []float64) (twist float64) {
	for set, d := range differences {
		if set>>k&1 == 1 {
			m := bits.OnesCount(uint(set))
			twist += math.Abs(d) * float64(m<<(m-1)-1<<m+1) / float64(4*m)
		}
	}
	return twist
}
