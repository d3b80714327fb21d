package cells

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
)

const (
	// margin is how far inside its walls a float program looks for a point: well
	// above the errors of laws, so that the filter accepts the point.
	margin = 1e-10
	// maxPoints is how many known points a part inherits. Older ones seldom lie in it.
	maxPoints = 16
	// maxHullWalls is the most walls for which a hull is tried. It leaves some of a hull's 64 slots for later cuts.
	maxHullWalls = 48
)

// system is a cell held as inequalities. A float program proposes a point on a
// side of a plane, or multipliers that show there is none, and error bounds
// accept either. Failing that, the program is solved exactly.
type system struct {
	planes []*plane    // beside the bounds of the frame's box
	points [][]float64 // proved to lie in the cell
}

func (w *walker) systemOf(walls []wall) *system {
	s := &system{}
	for _, p := range walls {
		i := int(p.row) - w.levels[1].first
		boundsBox := w.boxed && 0 <= i && i < len(w.domain.Rows) && len(w.domain.Rows[i].Terms) <= 1
		if !boundsBox {
			s.planes = append(s.planes, w.table.load(&plane{coefs: make([]float64, w.dim)}, p))
		}
	}
	return s
}

// floatBoxes returns boxes in (z, w) inside and around the frame's. If that is not
// bounded, both are the box that holds a multiple of every generator.
func (x *Complex) floatBoxes() (inner, outer []interval.Float) {
	if !x.boxed {
		outer = append(slices.Repeat([]interval.Float{{Lo: -1, Hi: 1}}, x.dim-1), interval.Float{Lo: 0, Hi: 1})
		return outer, outer
	}
	for _, side := range x.box {
		inner = append(inner, interval.Float{Lo: side.Lo.FloatAbove(), Hi: side.Hi.FloatBelow()})
	}
	one := interval.Float{Lo: 1, Hi: 1}
	return append(inner, one), append(x.box.Outward(), one)
}

func (*system) release(*walker) {}

func (s *system) sweep(w *walker, lv *level) {
	lo, hi := w.lo[lv.first:lv.end], w.hi[lv.first:lv.end]
	for i := range lo {
		hi[i] = w.table.err(int32(lv.first + i))
		lo[i] = -hi[i]
	}
	for k := range w.dim {
		for i, c := range w.table.cells[k*w.table.stride+lv.first:][:len(lo)] {
			a, b := c*w.outer[k].Lo, c*w.outer[k].Hi
			lo[i], hi[i] = lo[i]+min(a, b), hi[i]+max(a, b)
		}
	}
}

// at returns the side of a point, or 0 for unsure.
func (p *plane) at(point []float64) sides {
	value := dot(p.coefs, point)
	switch {
	case value > p.err:
		return above
	case value < -p.err:
		return below
	}
	return 0
}

// copy returns a plane of its own that is positive on the given side of p.
func (p *plane) copy(side sides) *plane {
	q := &plane{p.wall, slices.Clone(p.coefs), p.err, p.size}
	if side == below {
		q.wall = p.flipped()
		for k := range q.coefs {
			q.coefs[k] = -q.coefs[k]
		}
	}
	return q
}

func (s *system) sides(w *walker, p *plane) (found sides) {
	for _, point := range s.points {
		found |= p.at(point)
	}
	for _, side := range [2]sides{above, below} {
		if found&side == 0 && s.reaches(w, p.copy(side)) {
			found |= side
		}
	}
	return found
}

// reaches reports whether p is positive somewhere on the cell.
func (s *system) reaches(w *walker, p *plane) bool {
	bound, point := s.guess(w, p)
	if bound < 0 {
		return false
	}
	mayExclude := func(q *plane) bool { return q.at(point) != above }
	if p.at(point) == above && !slices.ContainsFunc(s.planes, mayExclude) {
		s.points = append(s.points, point)
		return true
	}
	w.stats.Exact++
	walls, _ := s.walls(w)
	goal := w.inequalities([]wall{p.wall})[0]
	return !polytope.Polyhedron{Dim: w.dim - 1, Rows: w.inequalities(walls)}.Implies(goal.Neg())
}

// guess returns a proved upper bound of p, and a point of the inner box that may be near its maximum.
func (s *system) guess(w *walker, p *plane) (bound float64, point []float64) {
	affine := func(q *plane) []float64 { return append(slices.Clip(q.coefs), 0) }
	rows := make([][]float64, len(s.planes))
	for i, q := range s.planes {
		rows[i] = affine(q)
	}
	point, multipliers := lp.Guess(w.inner, rows, affine(p), margin)

	// On the cell p is at most p plus the multiples of its walls, a law with the errors of its parts.
	sum, err, size := slices.Clone(p.coefs), p.err, p.size
	for i, m := range multipliers {
		if m > 0 {
			for k, c := range s.planes[i].coefs {
				sum[k] += float64(m * c)
			}
			err += float64(m * s.planes[i].err)
			size += float64(m * s.planes[i].size)
		}
	}
	bound = (err + float64(size*interval.Rounding(len(rows)+w.dim))) * inflation
	for k, c := range sum {
		bound += max(c*w.outer[k].Lo, c*w.outer[k].Hi)
	}
	return bound, point
}

func (s *system) upper(w *walker, p *plane) float64 {
	if !w.boxed {
		return math.Inf(1)
	}
	bound, _ := s.guess(w, p)
	return bound
}

func (s *system) split(w *walker, p *plane, want sides) (up, down shape) {
	p = p.copy(above) // hullOf uses the walker's planes
	if want == both {
		down = s.part(w, p.copy(below))
	}
	return s.part(w, p), down
}

func (s *system) part(w *walker, p *plane) shape {
	out := &system{planes: append(slices.Clip(s.planes), p)}
	for _, point := range s.points[max(0, len(s.points)-maxPoints):] {
		if p.at(point) == above {
			out.points = append(out.points, point)
		}
	}
	small := w.dim-1 <= maxHullDim && len(out.planes) < maxHullWalls
	if small && subspace.RankAtLeast(w.inequalities(out.all(w))) == w.dim-1 {
		h := w.hullOf(out.all(w))
		if h != nil {
			return h
		}
	}
	return out
}

func (s *system) walls(w *walker) ([]wall, bool) { return s.all(w), false }

func (s *system) all(w *walker) (walls []wall) {
	for i, r := range w.domain.Rows {
		if w.boxed && len(r.Terms) == 1 {
			walls = append(walls, wall{int32(w.levels[1].first + i), none})
		}
	}
	for _, p := range s.planes {
		walls = append(walls, p.wall)
	}
	return walls
}
