package approximate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// side is one border of the band.
type side uint8

const (
	floor side = iota
	ceiling
)

var sides = [...]side{floor, ceiling}

func (s side) other() side { return 1 - s }

// outward is the sign of a vertical step out of the band through s.
func (s side) outward() int { return 2*int(s) - 1 }

// band is a tube over an interval. Each of its stations is a knot or an end of the interval, and has a
// vertex on either side.
type band struct {
	x      []rat.Rat // the stations
	fx     []ball
	y      [2][]rat.Rat // by side, without the margin. Around a spline, the two are one slice
	fy     [2][]ball
	margin rat.Rat
	shift  [2]ball // the margin, towards each side
	e      rat.Rat // half the largest height of the band
	origin rat.Rat // taken off every x, so that floats can tell timestamps apart

	leftRay, rightRay     bool // whether the band goes on beyond its first and last station
	leftSlope, rightSlope rat.Rat
}

func newBand(t Tube, knots []rat.Rat, on interval.Exact) *band {
	k := len(knots)
	b := &band{
		x: make([]rat.Rat, 0, k+2), fx: make([]ball, 0, k+2),
		margin: t.Margin, e: t.Margin, shift: [2]ball{ballOf(t.Margin.Neg()), ballOf(t.Margin)},
		leftRay: !on.HasLo, leftSlope: t.Floor.Slopes[0],
		rightRay: !on.HasHi, rightSlope: t.Floor.Slopes[len(t.Floor.Knots)],
	}
	b.y[floor], b.fy[floor] = make([]rat.Rat, 0, k+2), make([]ball, 0, k+2)
	// A round origin keeps short decimals short.
	span := knots[k-1].Sub(knots[0])
	b.origin = literal.Shortest(knots[0].Sub(span.Mul(rat.Int(10))), knots[k-1])
	if k == 1 {
		b.origin = rat.Zero
	}
	if on.HasLo {
		b.extend(on.Lo.Sub(b.origin), t.Floor.Eval(on.Lo))
	}
	for i, x := range knots {
		if len(t.Floor.Knots) == k {
			b.extend(x.Sub(b.origin), t.Floor.Values[i])
		} else {
			b.extend(x.Sub(b.origin), t.Floor.Eval(x))
		}
	}
	if on.HasHi {
		b.extend(on.Hi.Sub(b.origin), t.Floor.Eval(on.Hi))
	}
	if !t.around() {
		b.raiseCeiling(t.Ceiling)
	}
	return b
}

// extend adds a station on the right of a band around a spline.
func (b *band) extend(x, y rat.Rat) {
	b.x, b.fx = append(b.x, x), append(b.fx, ballOf(x))
	b.y[floor], b.fy[floor] = append(b.y[floor], y), append(b.fy[floor], ballOf(y))
	b.y[ceiling], b.fy[ceiling] = b.y[floor], b.fy[floor]
}

// raiseCeiling gives the band a ceiling of its own.
func (b *band) raiseCeiling(s *spline.Spline) {
	b.y[ceiling], b.fy[ceiling] = make([]rat.Rat, len(b.x)), make([]ball, len(b.x))
	height := rat.Zero
	for i, x := range b.x {
		y := s.Eval(x.Add(b.origin))
		b.y[ceiling][i], b.fy[ceiling][i] = y, ballOf(y)
		height = rat.Max(height, y.Sub(b.y[floor][i]))
	}
	b.e = height.Div(rat.Int(2))
}

// point is a vertex of the band, or a free point with coordinates of its own.
type point struct {
	x, y    ball
	free    *coordinates
	station int32 // the last that is not right of the point; unset in a point that only gives a line its direction
	side    side  // of a vertex or the end of a window
}

// coordinates are exact. Those of a window's end are computed when first needed.
type coordinates struct {
	x, y    rat.Rat
	pending *window
}

func (b *band) vertex(station int, s side) point {
	return point{x: b.fx[station], y: b.fy[s][station].add(b.shift[s]), station: int32(station), side: s}
}

func freePoint(x, y rat.Rat, station int) point {
	return point{x: ballOf(x), y: ballOf(y), free: &coordinates{x: x, y: y}, station: int32(station)}
}

// exact returns the coordinates of p.
func (b *band) exact(p *point) (x, y rat.Rat) {
	switch {
	case p.free != nil:
		if p.free.pending != nil {
			p.free.x, p.free.y = b.exactEnd(p.free.pending)
			p.free.pending = nil
		}
		return p.free.x, p.free.y
	case p.side == floor:
		return b.x[p.station], b.y[floor][p.station].Sub(b.margin)
	}
	return b.x[p.station], b.y[ceiling][p.station].Add(b.margin)
}

// turn returns 1 if r lies left of the line from p to q, -1 if right of it, and
// 0 if on it. For p left of q, that is the sign of r's height above the line.
func (b *band) turn(p, q, r *point) int {
	area := q.x.sub(p.x).mul(r.y.sub(p.y)).sub(q.y.sub(p.y).mul(r.x.sub(p.x)))
	sign := area.sign()
	if sign != 0 {
		return sign
	}
	px, py := b.exact(p)
	qx, qy := b.exact(q)
	rx, ry := b.exact(r)
	return qx.Sub(px).Mul(ry.Sub(py)).Cmp(qy.Sub(py).Mul(rx.Sub(px)))
}

// beyond returns 1 if r lies on side s of the line from p to q, which is right of
// p; -1 if on the other side; and 0 if on the line.
func (b *band) beyond(p, q, r *point, s side) int { return b.turn(p, q, r) * s.outward() }

// leftOf reports whether p lies strictly left of q.
func (b *band) leftOf(p, q *point) bool {
	sign := q.x.sub(p.x).sign()
	if sign != 0 {
		return sign > 0
	}
	px, _ := b.exact(p)
	qx, _ := b.exact(q)
	return px.Less(qx)
}

// stationOf returns the last station that is not right of x, or else the first.
// It searches leftward from the given one.
func (b *band) stationOf(x rat.Rat, from int) int {
	for fx := ballOf(x); from > 0; from-- {
		sign := fx.sub(b.fx[from]).sign()
		if sign > 0 || sign == 0 && !x.Less(b.x[from]) {
			break
		}
	}
	return from
}

// line runs through two points, the left one first.
type line struct{ left, right point }

// through returns the line with the given slope whose right point is p.
func (b *band) through(p point, slope rat.Rat) line {
	x, y := b.exact(&p)
	run := rat.Pow2(max(x.Log2(), b.x[len(b.x)-1].Sub(b.x[0]).Log2())) // long enough for floats to see the slope
	return line{freePoint(x.Sub(run), y.Sub(slope.Mul(run)), 0), p}
}

// law is a line in exact numbers.
type law struct{ x, y, slope rat.Rat }

func (b *band) law(l *line) law {
	x0, y0 := b.exact(&l.left)
	x1, y1 := b.exact(&l.right)
	return law{x1, y1, y1.Sub(y0).Div(x1.Sub(x0))}
}

func (l law) at(x rat.Rat) rat.Rat { return l.y.Add(l.slope.Mul(x.Sub(l.x))) }

// meet returns the x at which l crosses m, whose slope differs.
func (l law) meet(m law) rat.Rat { return l.x.Add(m.at(l.x).Sub(l.y).Div(l.slope.Sub(m.slope))) }

// decimalIn is literal.Shortest for ends that are only estimates, and many times
// quicker. The result may miss the interval by a rounding error.
func decimalIn(lo, hi float64) (r rat.Rat, ok bool) {
	if !(lo < hi) || math.IsInf(hi-lo, 0) {
		return r, false
	}
	if lo <= 0 && hi >= 0 {
		return rat.Zero, true
	}
	const maxPlaces = 18 // the largest power of ten in an int64
	for places := -floatops.CeilLog10(hi - lo); max(places, -places) <= maxPlaces; places++ {
		scale := math.Pow10(places)
		digits := math.Round((lo + hi) / 2 * scale)
		if math.Abs(digits) > 0x1p53 { // floats no longer hold every integer
			break
		}
		f := digits / scale
		if f < lo || f > hi {
			continue
		}
		if places < 0 {
			return rat.Int(int64(digits)).Mul(rat.Int(int64(math.Pow10(-places)))), true
		}
		return rat.New(int64(digits), int64(scale)), true
	}
	return literal.Shortest(rat.FromFloat(lo), rat.FromFloat(hi)), true
}
