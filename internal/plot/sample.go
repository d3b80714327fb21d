package plot

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// lattice is the points at which a function of two inputs is run in floats: one for every other pixel of each axis.
type lattice struct {
	x, y   axis
	xs, ys []float64 // as fractions of the axes
	domain polygon
	walls  []plane // at least 0 on the domain
}

// field is a function on the unit square, in floats.
type field struct {
	outputs int
	at      func(points ...point) []float64 // the outputs of one point after the other
}

// newLattice returns a lattice of so many steps on a domain in the unit square.
func newLattice(x, y axis, steps int, domain polygon) (*lattice, error) {
	x, errX := x.inFloats()
	y, errY := y.inFloats()
	if err := cmp.Or(errX, errY); err != nil {
		return nil, err
	}
	l := &lattice{x: x, y: y, domain: domain}
	for i := range steps + 1 {
		place := float64(i) / float64(steps)
		l.xs = append(l.xs, min(x.fraction(place), 1))
		l.ys = append(l.ys, min(y.fraction(place), 1))
	}
	for i := range domain {
		if u, v := domain.edge(i); distance(u, v) > hair*hair {
			l.walls = append(l.walls, leftOf(u, v))
		}
	}
	return l, nil
}

func (l *lattice) node(i, j int) point { return point{l.xs[i], l.ys[j]} }

func (l *lattice) contains(p point) bool {
	return !slices.ContainsFunc(l.walls, func(wall plane) bool { return wall.at(p) < 0 })
}

// inputs undoes the map to the unit square.
func (l *lattice) inputs(p point) (x, y float64) {
	return l.x.from + float64(p.x*l.x.span), l.y.from + float64(p.y*l.y.span)
}

func (l *lattice) fieldOf(s *floats) field {
	return field{len(s.Outputs), func(points ...point) []float64 {
		in := make([]float64, 0, 2*len(points))
		for _, p := range points {
			x, y := l.inputs(p)
			in = append(in, x, y)
		}
		return s.at(in...)
	}}
}

// sub returns f - g, with 0 where they differ only by rounding.
func (f field) sub(g field) field {
	return field{f.outputs, func(points ...point) []float64 {
		values := f.at(points...)
		for i, b := range g.at(points...) {
			a := values[i]
			values[i] = a - b
			if isNoise(interval.Float{Lo: min(a, b), Hi: max(a, b)}) {
				values[i] = 0
			}
		}
		return values
	}}
}

// samples is a field at the nodes of a lattice. It is NaN outside the domain.
type samples struct {
	*lattice
	field
	rows   [][]float64
	ranges []interval.Float // by output
}

func (l *lattice) sample(ctx context.Context, f field) (*samples, error) {
	s := &samples{lattice: l, field: f, ranges: slices.Repeat([]interval.Float{nothing()}, f.outputs)}
	points := make([]point, len(l.xs))
	for j := range l.ys {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range points {
			points[i] = l.node(i, j)
		}
		row := f.at(points...)
		for k, y := range row {
			p := points[k/f.outputs]
			switch {
			case !l.contains(p):
				row[k] = math.NaN()
			case math.IsInf(y, 0):
				return nil, errOverflow
			default:
				s.ranges[k%f.outputs] = includingFinite(s.ranges[k%f.outputs], y)
			}
		}
		s.rows = append(s.rows, row)
	}
	return s, nil
}

func (s *samples) values(i, j int) []float64 { return s.rows[j][i*s.outputs:][:s.outputs] }

// surface returns two triangles for each square of the lattice. A square at the rim takes the value in its middle.
func (s *samples) surface() *surface {
	out := &surface{sampled: true, facets: make([]facet, 0, 2*len(s.xs)*len(s.ys))}
	for j := range len(s.ys) - 1 {
		for i := range len(s.xs) - 1 {
			a, b, c, d := s.node(i, j), s.node(i+1, j), s.node(i+1, j+1), s.node(i, j+1)
			corners := [4][]float64{s.values(i, j), s.values(i+1, j), s.values(i+1, j+1), s.values(i, j+1)}
			lower := s.laws(a, c, corners[0], corners[1], corners[1], corners[2])
			upper := s.laws(a, c, corners[3], corners[2], corners[0], corners[3])
			if lower != nil && upper != nil {
				s.anchor(lower, a, corners[0])
				s.anchor(upper, a, corners[0])
				out.facets = append(out.facets, facet{polygon{a, b, c}, lower}, facet{polygon{a, c, d}, upper})
			} else if flat, ok := s.flatFacet(polygon{a, b, c, d}); ok {
				out.facets = append(out.facets, flat)
			}
		}
	}
	return out
}

// laws returns the slopes in the square from a to c, given the values at the ends of a level side
// and of an upright one. It returns nil if one is missing.
func (s *samples) laws(a, c point, left, right, bottom, top []float64) []law {
	laws := make([]law, s.outputs)
	for o := range laws {
		laws[o].plane = plane{a: (right[o] - left[o]) / (c.x - a.x), b: (top[o] - bottom[o]) / (c.y - a.y)}
		if !rat.Finite(laws[o].a + laws[o].b) {
			return nil
		}
	}
	return laws
}

// anchor gives some laws their values at p. An output that varies only by rounding is made constant.
func (s *samples) anchor(laws []law, p point, values []float64) {
	for o := range laws {
		laws[o].c = values[o] - laws[o].at(p)
		if isNoise(s.ranges[o]) && rat.Finite(s.ranges[o].Hi) {
			laws[o].plane = plane{c: s.ranges[o].Hi}
		}
	}
}

func (s *samples) flatFacet(square polygon) (flat facet, ok bool) {
	for _, wall := range s.walls {
		square = square.clip(wall)
	}
	if len(square) < 3 {
		return flat, false
	}
	middle := square.middle()
	values := s.at(middle)
	if slices.ContainsFunc(values, func(y float64) bool { return !rat.Finite(y) }) {
		return flat, false
	}
	flat = facet{square, make([]law, s.outputs)}
	s.anchor(flat.laws, middle, values)
	return flat, true
}
