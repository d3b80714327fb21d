package plot

import (
	"container/heap"
	"context"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// spike is a value that lies between the nodes of a lattice, and far from those around it.
type spike struct {
	point
	value float64
}

// spikeSearch finds the spikes of one output by branch and bound. It halves the box on which
// the enclosure reaches furthest beyond the values that are known there.
type spikeSearch struct {
	*samples
	source *floats
	output int
	whole  interval.Float // all values so far
	found  map[int]spike  // by the number of their square
	open   suspects
}

// suspect is a box in the unit square that may hold a spike.
type suspect struct {
	box
	enclosure interval.Float
	sampled   interval.Float // at the nodes of the squares that it meets
	reach     float64
	depth     int
}

// suspects is a heap. Of equal boxes the smallest comes first, so that a ridge is followed down at one place.
type suspects []suspect

func (h suspects) Len() int      { return len(h) }
func (h suspects) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *suspects) Push(x any)   { *h = append(*h, x.(suspect)) }

func (h suspects) Less(i, j int) bool {
	return h[i].reach > h[j].reach || h[i].reach == h[j].reach && h[i].depth > h[j].depth
}

func (h *suspects) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

const (
	tallSpike  = 0.05  // of the range: a lower one would hardly change the colour
	spikeError = 0.002 // of the range: how near to its top a spike is climbed
)

// spikes returns the spikes of an output of a smooth expression, as far as a limited search finds them.
func (s *samples) spikes(ctx context.Context, source *floats, o int) []spike {
	const (
		deepest   = 96     // halvings, after which floats cannot tell the sides of a box apart
		mostBoxes = 40_000 // enough to follow a ridge across the picture
	)
	search := &spikeSearch{samples: s, source: source, output: o, whole: s.ranges[o], found: map[int]spike{}}
	search.consider(unitSquare().bounds(), 0)
	work := min(enclosureWork/(2*source.cost*s.outputs+1), mostBoxes)
	for ; work > 0 && len(search.open) > 0 && ctx.Err() == nil; work-- {
		b := heap.Pop(&search.open).(suspect)
		if b.depth < deepest && search.probe(b) {
			lower, upper := b.halves(b.depth%2 == 0)
			search.consider(lower, b.depth+1)
			search.consider(upper, b.depth+1)
		}
	}
	var found []spike
	for _, square := range slices.Sorted(maps.Keys(search.found)) {
		found = append(found, search.found[square])
	}
	return s.atSpikes(found, o)
}

// atSpikes returns the values of output o at the places of some spikes, where they stand out from the samples.
func (s *samples) atSpikes(places []spike, o int) (spikes []spike) {
	whole := s.ranges[o]
	for _, p := range places {
		p.value = s.at(p.point)[o]
		if rat.Finite(p.value) {
			spikes = append(spikes, p)
			whole = including(whole, p.value)
		}
	}
	return slices.DeleteFunc(spikes, func(p spike) bool {
		around := s.rangeIn(polygon{p.point}.bounds(), o)
		return beyond(including(nothing(), p.value), around) <= share(whole, tallSpike)
	})
}

// share returns a part of the width of a range, and at least its rounding.
func share(values interval.Float, part float64) float64 {
	return max(part*(values.Hi-values.Lo), floatNoise*magnitude(values))
}

// beyond returns how far a reaches out of b.
func beyond(a, b interval.Float) float64 { return max(a.Hi-b.Hi, b.Lo-a.Lo) }

func (s *spikeSearch) consider(b box, depth int) {
	const digits = 0x1p-10 // reaches that agree to about three digits count as equal
	sampled := s.rangeIn(b, s.output)
	if !(sampled.Lo <= sampled.Hi) {
		return
	}
	var x, y enclose.Jet
	x.Value.Lo, y.Value.Lo = s.inputs(point{b.x.Lo, b.y.Lo})
	x.Value.Hi, y.Value.Hi = s.inputs(point{b.x.Hi, b.y.Hi})
	enclosure := interval.Float(s.source.jets(x, y)[s.output].Value)
	reach := beyond(enclosure, sampled)
	if math.IsNaN(reach) { // at the rim of where there is a value, which is worth a look but no more
		enclosure = interval.Float{Lo: math.Inf(-1), Hi: math.Inf(1)}
		reach = share(s.whole, 1) / float64(depth+1)
	}
	if reach > 0 {
		fraction, exponent := math.Frexp(reach)
		reach = math.Ldexp(math.Round(fraction/digits)*digits, exponent)
		heap.Push(&s.open, suspect{b, enclosure, sampled, reach, depth})
	}
}

// probe tries the middle of a box, and reports whether the box may hold more.
func (s *spikeSearch) probe(b suspect) bool {
	middle := point{halfway(b.x.Lo, b.x.Hi), halfway(b.y.Lo, b.y.Hi)}
	square := span(s.ys, middle.y)*len(s.xs) + span(s.xs, middle.x)
	known, margin := b.sampled, share(s.whole, tallSpike)
	if best, ok := s.found[square]; ok {
		known = including(known, best.value)
		margin = share(s.whole, spikeError)
	}
	value := s.at(middle)[s.output]
	if s.contains(middle) && rat.Finite(value) && beyond(including(nothing(), value), known) > margin {
		s.found[square] = spike{middle, value}
		s.whole = including(s.whole, value)
	}
	return beyond(b.enclosure, known) > margin
}

// span returns the index of the step that holds t.
func span(nodes []float64, t float64) int {
	return min(max(sort.SearchFloat64s(nodes, t)-1, 0), len(nodes)-2)
}

// rangeIn returns the range of output o at the nodes of the squares that a box meets.
func (s *samples) rangeIn(b box, o int) interval.Float {
	values := nothing()
	right, top := span(s.xs, b.x.Hi)+1, span(s.ys, b.y.Hi)+1
	for j := span(s.ys, b.y.Lo); j <= top; j++ {
		for i := span(s.xs, b.x.Lo); i <= right; i++ {
			values = includingFinite(values, s.values(i, j)[o])
		}
	}
	return values
}

func (b box) halves(alongX bool) (lower, upper box) {
	lower, upper = b, b
	if alongX {
		lower.x.Hi = halfway(b.x.Lo, b.x.Hi)
		upper.x.Lo = lower.x.Hi
	} else {
		lower.y.Hi = halfway(b.y.Lo, b.y.Hi)
		upper.y.Lo = lower.y.Hi
	}
	return lower, upper
}

// spikeDots draws spikes in their colours. The outlines come first, so that a ridge of dots becomes one line.
func (f frame) spikeDots(colours *scale, spikes []spike) {
	for _, p := range spikes {
		f.dot(ink, 3.5, p.point)
	}
	for _, p := range spikes {
		f.dot(colours.colour(colours.place(colours.at(rat.FromFloat(p.value)))), 2.8, p.point)
	}
}
