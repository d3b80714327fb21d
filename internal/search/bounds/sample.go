package bounds

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// candidate is a point with its margin in floats: the least atom of the term that comes nearest to holding.
type candidate struct {
	x      []float64
	margin float64
	atom   int // the output of the program that has that value
}

var noCandidate = candidate{margin: math.Inf(-1)}

func (c candidate) or(other candidate) candidate {
	if other.margin > c.margin {
		return other
	}
	return c
}

// judge returns the margins of a batch of points. One that leaves the domain has the margin of the row that it breaks.
func (w *worker) judge(points [][]float64) (judged [lanes]candidate) {
	m := w.machine
	m.run(points)
	for lane, x := range points {
		best := noCandidate
		for _, term := range w.terms.Terms {
			least := candidate{x, math.MaxFloat64, 0}
			for _, atom := range term {
				if value := m.output(atom, lane); !(value >= least.margin) {
					least.margin, least.atom = value, atom
				}
			}
			best = best.or(least)
		}
		for row := len(w.terms.Atoms); row < len(m.outputs.steps); row++ {
			if value := m.output(row, lane); value < min(0, best.margin) {
				best.margin, best.atom = value, row
			}
		}
		judged[lane] = best
	}
	return judged
}

// best returns the best of any number of points.
func (w *worker) best(points [][]float64) candidate {
	best := noCandidate
	for batch := range slices.Chunk(points, lanes) {
		judged := w.judge(batch)
		for _, c := range judged[:len(batch)] {
			best = best.or(c)
		}
	}
	return best
}

// sample returns the best of some batches of random points in a box. Extremes
// favour the faces of a box, so a third of the coordinates lie on those.
func (w *worker) sample(box []interval.Float, batches int, random *rand.Rand) candidate {
	best, points := noCandidate, make([][]float64, lanes)
	for lane := range points {
		points[lane] = make([]float64, len(box))
	}
	for range batches {
		for _, x := range points {
			for k, side := range box {
				share := min(max(float64(1.5*random.Float64())-0.25, 0), 1)
				x[k] = min(side.Lo+float64(share*(side.Hi-side.Lo)), side.Hi)
			}
		}
		if c := w.best(points); c.margin > best.margin {
			best = candidate{slices.Clone(c.x), c.margin, c.atom}
		}
	}
	return best
}

// climb improves a candidate by steps along the signs of a gradient. Each step tries a length per lane, and takes
// the best.
func (w *worker) climb(c candidate, steps int) candidate {
	if c.x == nil || w.parts == nil {
		return c
	}
	box := w.nearestPart(c.x)
	if slices.ContainsFunc(box, unbounded) { // it would only run away
		return c
	}
	for ; steps > 0 && c.margin < math.MaxFloat64; steps-- {
		w.machine.run([][]float64{c.x})
		gradient, steepest := w.machine.gradient(c.atom), 0.0
		for k, side := range box {
			gradient[k] *= side.Hi - side.Lo
			steepest = max(steepest, math.Abs(gradient[k]))
		}
		points := make([][]float64, lanes)
		for lane := range points {
			points[lane] = slices.Clone(c.x)
			length := math.Ldexp(1, -lane)
			for k, side := range box {
				if gradient[k] == 0 {
					continue
				}
				direction := math.Copysign(1, gradient[k])
				if lane%2 == 1 {
					direction = 4 * gradient[k] / steepest
				}
				points[lane][k] = min(max(c.x[k]+float64(length*direction*(side.Hi-side.Lo)), side.Lo), side.Hi)
			}
		}
		next := w.best(points)
		if !(next.margin > c.margin) {
			break
		}
		c = next
	}
	return c
}

// seek looks for a witness by sampling, with about a tenth of the effort that the boxes take.
func (s *Search) seek() candidate {
	const climbSteps = 12
	w, random := s.worker(0), rand.New(rand.NewPCG(uint64(s.rounds), 1))
	found := noCandidate
	batches := 2 + min(s.rounds, 64)*4
	for _, part := range s.parts {
		for _, window := range windowsOn(part) {
			if !(found.margin > 0) {
				found = found.or(w.sample(window, max(batches/len(s.parts), 1), random))
			}
		}
	}
	if s.best.margin > s.climbed {
		found = found.or(s.best)
	}
	return w.climb(found, climbSteps)
}

func unbounded(side interval.Float) bool { return math.IsInf(side.Hi-side.Lo, 0) }

// windowsOn returns the boxes to sample in: the region itself or, if that is unbounded, ever larger parts of it.
func windowsOn(region []interval.Float) (windows [][]interval.Float) {
	if !slices.ContainsFunc(region, unbounded) {
		return [][]interval.Float{region}
	}
	for _, reach := range []float64{1, 0x1p5, 0x1p10, 0x1p20} {
		window := slices.Clone(region)
		for k, side := range region {
			if centre := min(max(0, side.Lo), side.Hi); unbounded(side) {
				window[k] = interval.Float{Lo: max(side.Lo, centre-reach), Hi: min(side.Hi, centre+reach)}
			}
		}
		windows = append(windows, window)
	}
	return windows
}

// confirm returns the exact witness that a candidate stands for, or nil. It climbs first, as a wide margin
// survives rounding.
func (w *worker) confirm(c candidate) []rat.Rat {
	const climbSteps = 30
	if !(c.margin > 0) {
		return nil
	}
	return w.Confirm(w.intoPart(w.climb(c, climbSteps).x))
}
