package approximate

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// tip is the left end of the part of the path that is placed. The link before it
// can reach it.
type tip struct {
	point
	// stops[s] is the point that stops that link, as it swings about the tip, from
	// moving further toward side s.
	stops [2]point
	// fixed, if not nil, is a line that the link takes instead: the right ray, or
	// the line of the window on which the tip lies.
	fixed *line
}

// place chooses the knots from right to left, one at or before each window.
func (b *band) place(ctx context.Context, windows []*window, last [2]line) (*spline.Spline, error) {
	windows = slices.Insert(windows, 0, nil) // link k comes after windows[k]
	t := b.rightEnd(windows[len(windows)-1], last)
	xs, ys := make([]rat.Rat, 0, len(windows)+1), make([]rat.Rat, 0, len(windows)+1)
	add := func(x, y rat.Rat) {
		x = x.Add(b.origin)
		if len(xs) == 0 || x.Less(xs[len(xs)-1]) {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	if b.rightRay { // a point further out, in case the last knot falls on the last station
		x := t.free.x.Add(rat.One)
		add(x, b.law(t.fixed).at(x))
	}
	add(b.exact(&t.point))
	for k := len(windows) - 1; k > 0; k-- {
		if k%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		next, ok := b.roundKnot(&t, windows[k], windows[k-1])
		if !ok {
			next = b.knotOnWindow(&t, windows[k])
		}
		t = next
		add(b.exact(&t.point))
	}
	add(b.leftEnd(&t))
	slices.Reverse(xs)
	slices.Reverse(ys)
	return splineops.FromPoints(xs, ys), nil
}

// rightEnd places the path at the last station, given the last window and the
// bounds of the link after it.
func (b *band) rightEnd(w *window, bound [2]line) tip {
	n := len(b.x) - 1
	if b.rightRay {
		var found [2]bool
		b.constraints(w, n, func(p point) {
			l := &bound[p.side]
			if !found[p.side] || b.beyond(&l.left, &l.right, &p, p.side) < 0 {
				*l, found[p.side] = b.through(p, b.rightSlope), true
			}
		})
	}
	lo, hi := b.law(&bound[floor]).at(b.x[n]), b.law(&bound[ceiling]).at(b.x[n])
	if w != nil { // leave slack for the links before, as roundKnot does
		keep := hi.Sub(lo).Div(rat.Int(int64(w.run) + 2))
		if w.end.side == ceiling {
			lo = hi.Sub(keep)
		} else {
			hi = lo.Add(keep)
		}
	}
	end := freePoint(b.x[n], literal.Shortest(lo, hi), n)
	if b.rightRay {
		ray := b.through(end, b.rightSlope)
		return tip{point: end, fixed: &ray}
	}
	t, _ := b.reach(end, w) // every point between the bounds is in reach
	return t
}

// leftEnd returns a point of the first link, which ends at t.
func (b *band) leftEnd(t *tip) (x, y rat.Rat) {
	if b.leftRay {
		x, y = b.exact(&t.point)
		return x.Sub(rat.One), y.Sub(b.leftSlope)
	}
	laws := b.extremes(t)
	return b.x[0], literal.Shortest(laws[floor].at(b.x[0]), laws[ceiling].at(b.x[0]))
}

// extremes returns the lines that the link ending at t may take, by the side
// that each runs nearest to left of t.
func (b *band) extremes(t *tip) (laws [2]law) {
	if t.fixed != nil {
		l := b.law(t.fixed)
		return [2]law{l, l}
	}
	for _, s := range sides {
		laws[s] = b.law(&line{t.stops[s], t.point})
	}
	return laws
}

// reach reports whether the link after w can end at p, a point of the band right
// of w, and returns p as a tip.
func (b *band) reach(p point, w *window) (t tip, ok bool) {
	t.point = p
	var found [2]bool
	if w == nil && b.leftRay {
		far := b.through(p, b.leftSlope).left
		t.stops, found = [2]point{far, far}, [2]bool{true, true}
	}
	last := int(p.station)
	v := b.vertex(last, floor)
	if !b.leftOf(&v, &p) {
		last--
	}
	b.constraints(w, last, func(g point) {
		s := g.side
		if !found[s] || b.beyond(&t.stops[s], &p, &g, s) < 0 {
			t.stops[s], found[s] = g, true
		}
	})
	return t, found[floor] && found[ceiling] && b.turn(&t.stops[floor], &p, &t.stops[ceiling]) >= 0
}

// knotOnWindow returns a point of w from which a link reaches t. There always is
// one, and its numbers are about as long as those of w.
func (b *band) knotOnWindow(t *tip, w *window) tip {
	l := b.law(&w.line)
	var xs [2]rat.Rat
	for s, m := range b.extremes(t) {
		if m.slope.Equal(l.slope) { // t lies on a part of the window that was cut off
			return tip{point: t.point, fixed: &w.line}
		}
		xs[s] = l.meet(m)
	}
	x := literal.Shortest(rat.Min(xs[0], xs[1]), rat.Max(xs[0], xs[1]))
	return tip{point: freePoint(x, l.at(x), b.stationOf(x, int(w.end.station))), fixed: &w.line}
}
