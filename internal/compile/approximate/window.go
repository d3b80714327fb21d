package approximate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// window is the chord of the band that bounds what one link can reach. It lies
// on the link's most extreme line, from the last point at which that touches one
// side to where it leaves through the other.
//
// A line crosses the window, and stays in the band from there on, exactly if it
// passes on the inner side of both ends of the window, of the later vertices on
// the side of its start, and of all vertices after its end.
type window struct {
	line       // its right point is the window's start
	end  point // between end.station and the next station
	run  int   // how many windows in a row before this one end on the same side
}

const (
	spareBits  = 192 // by which the end of a window may outgrow the data
	keptBits   = 100 // the precision to which it is then rounded
	maxPending = 64  // ends in a row that may wait for their exact coordinates

	// shortening bounds how far that rounding moves an end, as a share of its edge and of e, with 6 bits to spare.
	shortening = 0x1p-90
	// maxDoubt is the share of its edge to which floats must place an end. Beyond it, exact signs would cost more.
	maxDoubt = 0x1p-16
)

// newWindow returns the window on l, which leaves through side s just before the
// given station.
func (b *band) newWindow(l line, station int, s side, before *window) *window {
	w := &window{line: l, end: point{station: int32(station - 1), side: s}}
	w.end.free = &coordinates{pending: w}
	if before != nil && before.end.side == s {
		w.run = before.run + 1
	}
	u, v := b.vertex(station-1, s), b.vertex(station, s)
	dx, dy := l.right.x.sub(l.left.x), l.right.y.sub(l.left.y)
	ex, ey := v.x.sub(u.x), v.y.sub(u.y)
	t := dy.mul(u.x.sub(l.right.x)).sub(dx.mul(u.y.sub(l.right.y))).div(dx.mul(ey).sub(dy.mul(ex)))
	w.end.x, w.end.y = u.x.add(t.mul(ex)), u.y.add(t.mul(ey))
	w.end.x.radius += float64(shortening * (ex.mid + ex.radius))
	w.end.y.radius += float64(shortening * (math.Abs(ey.mid) + ey.radius + b.e.Approx()))
	if !(t.radius < maxDoubt) || station%maxPending == 0 || w.run%maxPending == maxPending-1 {
		x, y := b.exact(&w.end)
		w.end.x, w.end.y = ballOf(x), ballOf(y)
	}
	return w
}

// exactEnd computes the end of w, and shortens it if it has grown too long.
func (b *band) exactEnd(w *window) (x, y rat.Rat) {
	i, l := int(w.end.station), b.law(&w.line)
	edge := b.law(&line{b.vertex(i, w.end.side), b.vertex(i+1, w.end.side)})
	x = edge.meet(l)
	y = edge.at(x)
	data := max(edge.x.Bits(), edge.y.Bits(), edge.slope.Bits(), b.e.Bits())
	if max(x.Bits(), y.Bits()) <= 2*data+spareBits {
		return x, y
	}
	// Any point that is left of the end and not beyond the line asks more of the
	// next link than the end does, so it is safe. The steps are also small enough
	// that the line from it to the far vertex of the next station clears the
	// vertices before it, so the next link still gets past that station.
	width := b.x[i+1].Sub(b.x[i]).Log2()
	xStep := min(width, b.e.Log2()-l.slope.Sub(edge.slope).Log2())
	gap := xStep
	if i > 0 {
		gap = min(gap, b.x[i].Sub(b.x[i-1]).Log2())
	}
	x = rat.Max(roundDown(x, xStep-keptBits), b.x[i])
	yStep := b.e.Log2() + gap - width - keptBits
	if w.end.side == ceiling {
		return x, roundDown(l.at(x), yStep)
	}
	return x, roundDown(l.at(x).Neg(), yStep).Neg()
}

// roundDown returns the largest multiple of 2^exp that is at most r.
func roundDown(r rat.Rat, exp int) rat.Rat { return r.Mul(rat.Pow2(-exp)).Floor().Mul(rat.Pow2(exp)) }

// constraints calls visit with each point, up to the given station, that the link
// after w must pass on the inner side of. A nil w stands for the band's left end.
func (b *band) constraints(w *window, last int, visit func(p point)) {
	first := 0
	if w != nil {
		visit(w.right)
		first = int(w.end.station) + 1
		for i := int(w.right.station) + 1; i < first; i++ {
			visit(b.vertex(i, w.right.side))
		}
		visit(w.end)
	}
	for i := first; i <= last; i++ {
		visit(b.vertex(i, floor))
		visit(b.vertex(i, ceiling))
	}
}
