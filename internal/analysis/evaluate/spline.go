package evaluate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Splines returns an Evaluator with one input and one output per spline. It finds
// the right piece for every float64 exactly, and measures from that piece's knot,
// so the error is a few units in the last place of the values at x and at that knot.
func Splines(s []*spline.Spline) *Evaluator {
	var r converter[float64]
	c := &curves{scratch: newScratch[float64](chunk)}
	for _, one := range s {
		pieces := roundPieces(one, &r)
		if r.err != nil {
			return failed(1, len(s), r.err)
		}
		c.tables = append(c.tables, newTable(pieces))
	}
	return newEvaluator(1, len(s), c.run)
}

// piece is the law value + slope (x - start), which holds from start to the next
// piece's start. The first piece holds left of the second, and its start is only an anchor.
type piece struct{ start, value, slope float64 }

func (p *piece) at(x float64) float64 {
	y := p.value + float64(p.slope*(x-p.start))
	if math.IsNaN(y) && !math.IsNaN(x) { // a flat piece at infinity
		return p.value
	}
	return y
}

// roundPieces starts each piece at the first float64 that belongs to it, and
// drops those that hold none. It returns two or more.
func roundPieces(s *spline.Spline, r *converter[float64]) []piece {
	if len(s.Knots) == 0 {
		line := piece{0, r.round(s.Intercept), r.round(s.Slopes[0])}
		return []piece{line, line}
	}
	pieces := make([]piece, 0, len(s.Slopes)+1)
	for j, slope := range s.Slopes {
		knot := max(j-1, 0)
		start, exact := r.above(s.Knots[knot])
		value := s.Values[knot].Add(slope.Mul(exact.Sub(s.Knots[knot])))
		n := len(pieces)
		if n > 1 && pieces[n-1].start == start {
			pieces = pieces[:n-1]
		}
		pieces = append(pieces, piece{start, r.round(value), r.round(slope)})
	}
	return pieces
}

// curves evaluates splines that share their input.
type curves struct {
	tables  []*table
	scratch *scratch[float64]
}

func (c *curves) run(k kernel, points int, in, out []float64) {
	if len(c.tables) == 1 {
		c.tables[0].eval(k, in, out)
		return
	}
	buffer := c.scratch.get()
	defer c.scratch.put(buffer)
	for at := 0; at < points; at += chunk {
		x := in[at:min(at+chunk, points)]
		for j, t := range c.tables {
			t.eval(k, x, *buffer)
			for i, y := range (*buffer)[:len(x)] {
				out[(at+i)*len(c.tables)+j] = y
			}
		}
	}
}
