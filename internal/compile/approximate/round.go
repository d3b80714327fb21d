package approximate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// maxValueBits caps the length of a value on a link that has no freedom. A knot on the window is then shorter.
const maxValueBits = 1024

// leeway is how far, as a part of its share of the slack, a knot may move for the sake of short numbers.
// It is below 1 to keep clear of the borders, which floats cannot place.
const leeway = 0.8

// depths are the parts of the room behind a window that roundKnot tries in turn.
var depths = [...]float64{1, 0x1p-2, 0x1p-5, 0x1p-10}

// floatLine is a line in floats. It proposes, and never decides.
type floatLine struct{ x, y, slope float64 }

func floatLineThrough(left, right *point) floatLine {
	return floatLine{right.x.mid, right.y.mid, (right.y.mid - left.y.mid) / (right.x.mid - left.x.mid)}
}

func (g floatLine) at(x float64) float64 { return g.y + float64(g.slope*(x-g.x)) }

func (g floatLine) meet(h floatLine) float64 { return g.x + (h.at(g.x)-g.y)/(g.slope-h.slope) }

// roundKnot looks behind w for a point with short coordinates that the link
// after the window before can reach, and from which a link reaches t.
//
// Along a convex stretch all links draw on the same slack, and a knot that took
// half of it would soon leave none. So each takes only its share, and stays near
// the corner that is furthest behind the window.
func (b *band) roundKnot(t *tip, w, before *window) (tip, bool) {
	share := 1 / float64(w.run+2)
	var link floatLine
	var swing float64 // how far the link's slope may stray
	if t.fixed != nil {
		link = floatLineThrough(&t.fixed.left, &t.fixed.right)
	} else {
		link = floatLineThrough(&t.stops[w.right.side], &t.point)
		swing = float64(share * (floatLineThrough(&t.stops[w.end.side], &t.point).slope - link.slope))
		link.slope += swing
	}
	chord := floatLineThrough(&w.left, &w.right)
	crossing := chord.meet(link)
	room := crossing - b.backTo(link, crossing, w, before)
	for _, depth := range depths {
		farthest := crossing - float64(depth*room*(1-float64((1-leeway)*share)))
		nearest := crossing - float64(depth*room*(1-float64((1+leeway)*share)))
		x, ok := decimalIn(farthest, nearest)
		if !ok || x.Less(b.x[0]) {
			break
		}
		station := b.stationOf(x, int(w.end.station))
		y, ok := b.roundValue(x.Approx(), station, link, leeway*depth*swing, chord, w.end.side)
		if !ok || t.fixed != nil {
			// The link has no freedom that floats can see. If it has none at all, the knot slides along it.
			laws := b.extremes(t)
			tight := laws[w.right.side].at(x)
			play := laws[w.end.side].at(x).Sub(tight).Mul(rat.FromFloat(depth)).Div(rat.Int(int64(w.run) + 2))
			near, far := tight.Add(play.Mul(rat.New(1, 2))), tight.Add(play)
			y = literal.Shortest(rat.Min(near, far), rat.Max(near, far))
			if y.Bits() > maxValueBits {
				continue
			}
		}
		p := freePoint(x, y, station)
		if (before == nil || b.leftOf(&before.end, &p)) && b.joins(&p, &t.point) {
			if next, ok := b.reach(p, before); ok {
				return next, true
			}
		}
	}
	return tip{}, false
}

// backTo estimates the least x to which link, followed leftward from where it
// crosses w, stays in the band and right of the window before.
func (b *band) backTo(link floatLine, crossing float64, w, before *window) float64 {
	first, limit := 0, b.fx[0].mid
	if before != nil {
		first, limit = int(before.end.station), before.end.x.mid
	}
	for i := int(w.end.station); i >= first; i-- {
		for _, s := range sides {
			off := link.at(b.fx[i].mid) - b.fy[s][i].mid
			if b.fx[i].mid < crossing && off*float64(s.outward()) > b.shift[ceiling].mid {
				return max(limit, b.edge(i, s).meet(link))
			}
		}
	}
	return limit
}

// edge estimates a side of the band between a station and the next.
func (b *band) edge(i int, s side) floatLine {
	y := b.fy[s]
	return floatLine{b.fx[i].mid, y[i].mid + b.shift[s].mid, (y[i+1].mid - y[i].mid) / (b.fx[i+1].mid - b.fx[i].mid)}
}

// roundValue proposes a short value at x, on a line whose slope is within swing
// of link's, in the band, and on side s of chord.
func (b *band) roundValue(
	x float64, station int, link floatLine, swing float64, chord floatLine, s side,
) (rat.Rat, bool) {
	y, play := link.at(x), math.Abs(swing*(x-link.x))
	lo, hi := max(y-play, b.edge(station, floor).at(x)), min(y+play, b.edge(station, ceiling).at(x))
	halfway := (y + chord.at(x)) / 2
	if s == ceiling {
		lo = max(lo, halfway)
	} else {
		hi = min(hi, halfway)
	}
	const operations = 56 // about as many as went into lo and hi
	if hi-lo < interval.Rounding(operations)*math.Abs(y) {
		return rat.Zero, false
	}
	return decimalIn(lo, hi)
}

// joins reports whether p is left of q, a point of the band, and the segment
// between them lies in the band.
func (b *band) joins(p, q *point) bool {
	if !b.leftOf(p, q) {
		return false
	}
	for _, s := range sides {
		u, v := b.vertex(int(p.station), s), b.vertex(int(p.station)+1, s)
		if b.beyond(&u, &v, p, s) > 0 {
			return false
		}
		for i := p.station + 1; i <= q.station; i++ {
			v := b.vertex(int(i), s)
			if b.beyond(p, q, &v, s) < 0 {
				return false
			}
		}
	}
	return true
}
