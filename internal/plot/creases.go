package plot

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// border is a segment between facets, or at the rim of the surface.
type border struct {
	ends [2]point
	kink float64 // how much the law changes across it, or rim
}

const rim = -1

func (b border) length() float64 { return distance(b.ends[0], b.ends[1]) }

// side is an edge of a facet, on the line with the given angle and offset.
type side struct {
	ends          [2]point // in the direction of the line
	angle, offset float64
	facet         int32
	back          bool // the facet is on the right
}

// lines returns the edges of all facets, in groups that lie on one line. Cells
// need not meet corner to corner, so edges cannot be paired by their ends.
func (s *surface) lines() (lines [][]side) {
	const (
		halfTurn = 2       // as floatops.Bearing measures angles
		seam     = -0.4641 // angles wrap around here, where no drawing has many edges
	)
	if s.sampled {
		return nil
	}
	var sides []side
	for i, f := range s.facets {
		for k := range f.polygon {
			u, v := f.edge(k)
			if distance(u, v) < 10*hair {
				continue
			}
			angle := math.Mod(floatops.Bearing(v.y-u.y, v.x-u.x)-seam+2*halfTurn, 2*halfTurn)
			back := angle >= halfTurn
			if back {
				u, v = v, u
				angle -= halfTurn
			}
			offset := (float64(u.x*v.y) - float64(u.y*v.x)) / distance(u, v)
			sides = append(sides, side{[2]point{u, v}, angle, offset, int32(i), back})
		}
	}
	for parallel := range clusters(sides, func(s *side) float64 { return s.angle }) {
		lines = slices.AppendSeq(lines, clusters(parallel, func(s *side) float64 { return s.offset }))
	}
	return lines
}

// clusters sorts sides by a key, and yields the runs without a gap in it.
func clusters(sides []side, key func(*side) float64) iter.Seq[[]side] {
	return func(yield func([]side) bool) {
		slices.SortFunc(sides, func(a, b side) int { return cmp.Compare(key(&a), key(&b)) })
		for start, end := 0, 1; end <= len(sides); end++ {
			if end == len(sides) || key(&sides[end])-key(&sides[end-1]) > hair {
				if !yield(sides[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// borders returns the creases, where the laws of neighbours differ, and the rim.
// Kinks below a millionth, both of the colour range and of the largest, are taken for rounding in the source.
func borders(lines [][]side, laws []law) (all []border) {
	for _, line := range lines {
		all = sweep(all, line, laws)
	}
	largest := 0.0
	for _, b := range all {
		largest = max(largest, b.kink)
	}
	return slices.DeleteFunc(all, func(b border) bool { return b.kink != rim && b.kink <= 1e-6*min(largest, 1) })
}

// sweep appends a border for each part of a line between two ends of edges.
func sweep(all []border, line []side, laws []law) []border {
	type event struct {
		t    float64
		at   point
		side *side
	}
	u, v := line[0].ends[0], line[0].ends[1]
	length, events := distance(u, v), make([]event, 0, 2*len(line))
	for i := range line {
		for _, p := range line[i].ends {
			events = append(events, event{(float64(p.x*(v.x-u.x)) + float64(p.y*(v.y-u.y))) / length, p, &line[i]})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.t, b.t) })
	var open []*side
	for i, e := range events {
		if len(open) > 0 && e.t-events[i-1].t > 10*hair {
			from := events[i-1].at
			all = append(all, border{[2]point{from, e.at}, kink(open, laws, between(from, e.at, 0.5))})
		}
		k := slices.Index(open, e.side)
		if k >= 0 {
			open = slices.Delete(open, k, k+1)
		} else {
			open = append(open, e.side)
		}
	}
	return all
}

// kink returns how far apart the laws of the facets that meet at p are.
// There are more than two where some are slivers.
func kink(sides []*side, laws []law, p point) (most float64) {
	const (
		visibleJump  = 1e-3 // a quarter of a step of the colours
		scalingSteps = 36   // generously, the operations that made fractions of the axis from two exact laws
	)
	first := laws[sides[0].facet]
	balance := 0 // the facets on the left, less those on the right
	for _, s := range sides {
		if s.back {
			balance--
		} else {
			balance++
		}
		l := laws[s.facet]
		change := floatops.Hypot(l.a-first.a, l.b-first.b)
		jump := math.Abs(l.at(p) - first.at(p))
		if jump > visibleJump {
			change += jump
		}
		if change > l.noise+first.noise+float64(interval.Rounding(scalingSteps)*floatops.Hypot(l.a, l.b)) {
			most = max(most, change)
		}
	}
	if balance != 0 {
		return rim
	}
	return most
}
