package bounds

import (
	"math"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// simplex maximises the least of some lines over a box, where other lines are not negative. It is the dual
// method on a dense tableau, in floats: its answers only suggest multipliers and points, which are then checked.
//
// Its variables are the inputs, as shares of the way from the box's lower corner, then the least value, then one
// slack per line.
type simplex struct {
	rows   [][]float64 // each is: the sum of row[j] times variable j is row[last]
	basic  []int       // by row
	upper  []bool      // by input: it is not basic, and at 1
	scales []float64   // by row: what its line was divided by
	dim    int
}

// solve returns multipliers for the lines, of which the first `atoms` are those maximised, and the best point.
// If the other lines leave no point, the multipliers show that.
func (s *simplex) solve(lines []relax.Line, atoms int, box, part []interval.Float) (multipliers, point []float64) {
	s.load(lines, atoms, box, part)
	objective := 0 // the row in which the least value is basic, where it stays
	s.pivot(objective, s.dim)
	for k := range s.dim {
		s.upper[k] = s.rows[objective][k] < 0
	}
	proof := objective
	for range 4 * (len(lines) + s.dim) {
		r, toUpper := s.leaving()
		if r < 0 {
			break
		}
		j := s.entering(r, toUpper)
		if j < 0 {
			proof = r
			break
		}
		if left := s.basic[r]; left < s.dim {
			s.upper[left] = toUpper
		}
		s.pivot(r, j)
	}
	multipliers = make([]float64, len(lines))
	for i := range lines {
		multipliers[i] = math.Abs(s.rows[proof][s.dim+1+i]) / s.scales[i]
	}
	return multipliers, s.point(part)
}

// load writes, for each line, least - line + slack = 0, without the least value for a line that only has to hold.
func (s *simplex) load(lines []relax.Line, atoms int, box, part []interval.Float) {
	s.dim = len(box)
	width := s.dim + len(lines) + 2
	cells := make([]float64, len(lines)*width)
	s.rows, s.basic, s.scales, s.upper = s.rows[:0], s.basic[:0], s.scales[:0], make([]bool, s.dim)
	for i, line := range lines {
		row, corner, scale := cells[i*width:][:width], line.High, interval.Tiny
		for k, slope := range line.Slopes {
			corner += min(slope*(part[k].Lo-box[k].Hi), slope*(part[k].Lo-box[k].Lo))
			row[k] = -slope * (part[k].Hi - part[k].Lo)
			scale += math.Abs(row[k])
		}
		scale = max(scale, math.Abs(corner)*0x1p-20)
		for k := range s.dim {
			row[k] /= scale
		}
		row[s.dim+1+i], row[width-1] = 1, corner/scale
		if i < atoms {
			row[s.dim] = 1
		}
		s.rows, s.basic, s.scales = append(s.rows, row), append(s.basic, s.dim+1+i), append(s.scales, scale)
	}
}

func (s *simplex) pivot(r, j int) {
	own, factor := s.rows[r], 1/s.rows[r][j]
	for c := range own {
		own[c] *= factor
	}
	for i, row := range s.rows {
		if times := row[j]; i != r && times != 0 {
			for c, a := range own {
				row[c] -= float64(times * a)
			}
			row[j] = 0
		}
	}
	s.basic[r] = j
	if j < s.dim {
		s.upper[j] = false
	}
}

// value returns that of the variable that is basic in a row.
func (s *simplex) value(r int) float64 {
	row := s.rows[r]
	value := row[len(row)-1]
	for k, upper := range s.upper {
		if upper {
			value -= row[k]
		}
	}
	return value
}

// leaving returns the row whose variable is furthest outside its range, or -1.
func (s *simplex) leaving() (row int, toUpper bool) {
	worst := 1e-10
	row = -1
	for r := 1; r < len(s.rows); r++ {
		value := s.value(r)
		if -value > worst {
			worst, row, toUpper = -value, r, false
		} else if s.basic[r] < s.dim && value-1 > worst {
			worst, row, toUpper = value-1, r, true
		}
	}
	return row, toUpper
}

// entering returns the variable that moves that of a row back at the least cost to the objective, or -1.
func (s *simplex) entering(r int, toUpper bool) int {
	best, least := -1, math.Inf(1)
	for j, a := range s.rows[r][:len(s.rows[r])-1] {
		if toUpper == (j < s.dim && s.upper[j]) {
			a = -a
		}
		if a <= 1e-9 || j == s.basic[r] {
			continue
		}
		if cost := math.Abs(s.rows[0][j]) / a; cost < least {
			best, least = j, cost
		}
	}
	return best
}

func (s *simplex) point(part []interval.Float) []float64 {
	x := make([]float64, s.dim)
	for k, upper := range s.upper {
		if upper {
			x[k] = 1
		}
	}
	for r, k := range s.basic {
		if k < s.dim {
			x[k] = min(max(s.value(r), 0), 1)
		}
	}
	for k, side := range part {
		x[k] = min(side.Lo+float64(x[k]*(side.Hi-side.Lo)), side.Hi)
	}
	return x
}
