package approximate

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// pollEvery is the number of steps between two looks at the context.
const pollEvery = 1024

// lineSet is the set of lines that one link may take, given the stations so far.
type lineSet struct {
	*band
	// bound[s] is the line that, further right, runs nearest to side s. Its
	// right point is on side s and its left point on the other.
	bound   [2]line
	bounded [2]bool
	hull    [2][]point // per side, the convex hull of the points that can still matter
	first   [2]int     // where each hull starts
	fixed   bool       // the link is the left ray, so its slope is given
}

// sweep returns the windows from left to right, and the bounds of the last link.
func (b *band) sweep(ctx context.Context) (windows []*window, last [2]line, err error) {
	m := &lineSet{band: b, fixed: b.leftRay}
	var w *window
	for i := 0; i < len(b.x); i++ { //nolint:intrange // followRay adds a station
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil, last, ctx.Err()
		}
		vertices := [2]point{b.vertex(i, floor), b.vertex(i, ceiling)}
		if s, blocked := m.blockedBy(&vertices); blocked {
			w = b.newWindow(m.bound[s.other()], i, s, w)
			windows = append(windows, w)
			m.restart(w)
		}
		m.narrow(&vertices)
		if i == len(b.x)-1 && b.rightRay {
			m.followRay()
		}
	}
	return windows, m.bound, nil
}

// blockedBy reports whether every line of the set misses a station, and through
// which side they leave the band.
func (m *lineSet) blockedBy(vertices *[2]point) (side, bool) {
	for _, s := range sides {
		far := s.other()
		l := &m.bound[far]
		if m.bounded[far] && m.beyond(&l.left, &l.right, &vertices[s], far) > 0 {
			return s, true
		}
	}
	return 0, false
}

// restart makes m the set of lines that cross w.
func (m *lineSet) restart(w *window) {
	m.hull = [2][]point{m.hull[floor][:0], m.hull[ceiling][:0]}
	m.first = [2]int{}
	m.bounded = [2]bool{}
	m.fixed = false
	m.constraints(w, int(w.end.station), func(p point) { m.push(&p) })
	if m.leftOf(&w.right, &w.end) { // where the band narrows to a point, so may a window, and it bounds no slope
		m.pivot(&w.end)
	}
}

// narrow keeps the lines that pass between the vertices of a station.
func (m *lineSet) narrow(vertices *[2]point) {
	var binds [2]bool
	for _, s := range sides {
		l := &m.bound[s]
		binds[s] = !m.bounded[s] || m.beyond(&l.left, &l.right, &vertices[s], s) < 0
		if binds[s] {
			m.pivot(&vertices[s])
		}
	}
	for _, s := range sides {
		if binds[s] && !m.fixed {
			m.push(&vertices[s])
		}
	}
}

// pivot lays the bound of p's side through p, tangent to the other side's hull.
func (m *lineSet) pivot(p *point) {
	s, far := p.side, p.side.other()
	hull, i := m.hull[far], m.first[far]
	switch {
	case m.fixed:
		m.bound[s], m.bounded[s] = m.through(*p, m.leftSlope), true
	case len(hull) > 0:
		for i+1 < len(hull) && m.beyond(&hull[i], p, &hull[i+1], s) > 0 {
			i++
		}
		m.bound[s], m.bounded[s] = line{hull[i], *p}, true
		m.first[far] = i
	}
}

// push adds p to the right of its side's hull.
func (m *lineSet) push(p *point) {
	hull := m.hull[p.side]
	n := len(hull)
	for n-m.first[p.side] >= 2 && m.beyond(&hull[n-2], p, &hull[n-1], p.side) >= 0 {
		n--
	}
	m.hull[p.side] = append(hull[:n], *p)
}

// followRay adds a station on the right ray if no line of the set has the ray's
// slope. All of them leave the band before it, and the link after that can run along the ray.
func (m *lineSet) followRay() {
	for _, s := range sides {
		l := m.law(&m.bound[s])
		if m.rightSlope.Cmp(l.slope) != s.outward() {
			continue
		}
		v := m.vertex(len(m.x)-1, s.other())
		x, y := m.exact(&v)
		run := law{x, y, m.rightSlope}.meet(l).Sub(x)
		run = rat.Pow2(run.Log2() + 2)
		m.extend(x.Add(run), m.y[floor][v.station].Add(run.Mul(m.rightSlope)))
		return
	}
}
