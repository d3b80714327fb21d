package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// polygon is the corners of a convex polygon in the unit square, counterclockwise.
type polygon []point

// plane is the function a x + b y + c.
type plane struct{ a, b, c float64 }

func (l plane) at(p point) float64 { return float64(l.a*p.x) + float64(l.b*p.y) + l.c }

func (l plane) neg() plane { return plane{-l.a, -l.b, -l.c} }

// leftOf returns a plane that is positive on the left of the line from u to v.
func leftOf(u, v point) plane {
	return plane{u.y - v.y, v.x - u.x, float64((v.y-u.y)*u.x) - float64((v.x-u.x)*u.y)}
}

func unitSquare() polygon { return polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}} }

// polygonOf returns the part of a shape in the unit square.
func polygonOf(shape polytope.Polyhedron) polygon {
	p := unitSquare()
	for _, row := range shape.Rows {
		var l [3]float64
		if !row.IsZero() {
			ints, _ := row.Integers(2)
			ints.Floats(l[:])
			p = p.clip(plane{l[0], l[1], l[2]})
		}
	}
	return p
}

// polygonAround returns the polygon with the given corners.
func polygonAround(corners [][]float64) (p polygon) {
	for _, v := range corners {
		p = append(p, point{v[0], v[1]})
	}
	centre := p.middle()
	angle := func(v point) float64 { return floatops.Bearing(v.y-centre.y, v.x-centre.x) }
	slices.SortFunc(p, func(u, v point) int { return cmp.Compare(angle(u), angle(v)) })
	return p
}

// middle returns the mean of the corners.
func (p polygon) middle() (mean point) {
	for _, v := range p {
		mean = point{mean.x + v.x/float64(len(p)), mean.y + v.y/float64(len(p))}
	}
	return mean
}

func (p polygon) edge(i int) (from, to point) { return p[i], p[(i+1)%len(p)] }

func between(u, v point, t float64) point {
	return point{u.x + float64(t*(v.x-u.x)), u.y + float64(t*(v.y-u.y))}
}

func distance(u, v point) float64 { return floatops.Hypot(v.x-u.x, v.y-u.y) }

// clip returns the part of p where l >= 0.
func (p polygon) clip(l plane) (part polygon) {
	for i := range p {
		u, v := p.edge(i)
		a, b := l.at(u), l.at(v)
		if a >= 0 {
			part = append(part, u)
		}
		if a > 0 && b < 0 || a < 0 && b > 0 {
			part = append(part, between(u, v, a/(a-b)))
		}
	}
	return part
}

// thickness returns the area over the perimeter, or 0.
func (p polygon) thickness() float64 {
	area, perimeter := 0.0, math.SmallestNonzeroFloat64
	for i := range p {
		u, v := p.edge(i)
		area += float64((float64((u.x-p[0].x)*(v.y-p[0].y)) - float64((v.x-p[0].x)*(u.y-p[0].y))) / 2)
		perimeter += distance(u, v)
	}
	return area / perimeter
}

// nothing returns the empty interval, for including to widen.
func nothing() interval.Float { return interval.Float{Lo: math.Inf(1), Hi: math.Inf(-1)} }

func including(a interval.Float, x float64) interval.Float {
	return interval.Float{Lo: min(a.Lo, x), Hi: max(a.Hi, x)}
}

func includingFinite(a interval.Float, x float64) interval.Float {
	if !rat.Finite(x) {
		return a
	}
	return including(a, x)
}

type box struct{ x, y interval.Float }

// overlaps reports whether two boxes share an area.
func (a box) overlaps(b box) bool {
	return a.x.Lo < b.x.Hi && b.x.Lo < a.x.Hi && a.y.Lo < b.y.Hi && b.y.Lo < a.y.Hi
}

func (p polygon) bounds() box {
	b := box{nothing(), nothing()}
	for _, v := range p {
		b = box{including(b.x, v.x), including(b.y, v.y)}
	}
	return b
}

// without returns what is left of p outside a hole, in convex parts. An overlap too thin to see is ignored.
func (p polygon) without(hole polygon) (parts []polygon) {
	rest := p
	for i := range hole {
		u, v := hole.edge(i)
		if distance(u, v) < hair*hair { // it has no direction to speak of
			continue
		}
		inside := leftOf(u, v)
		part := rest.clip(inside.neg())
		if part.thickness() > thinnest {
			parts = append(parts, part)
		}
		rest = rest.clip(inside)
		if rest.thickness() < min(hair, p.thickness())/4 {
			return []polygon{p}
		}
	}
	return parts
}

// across returns where p meets the level y, which may be nothing.
func (p polygon) across(y float64) interval.Float {
	xs := nothing()
	for i := range p {
		u, v := p.edge(i)
		if u.y != v.y && min(u.y, v.y) <= y && y <= max(u.y, v.y) {
			xs = including(xs, between(u, v, (y-u.y)/(v.y-u.y)).x)
		}
	}
	return xs
}
