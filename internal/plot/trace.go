package plot

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

const (
	invisibleSag = 1.0 / 2000 // of a panel's height, which is a third of a pixel
	maxStations  = 50_000     // two dozen for each column that is drawn
)

// tracer follows sources of one input by chords. It halves a chord until an enclosure shows that
// the source stays within a fraction of a pixel of it, so no spike is too narrow to be found.
type tracer struct {
	sources  []*floats
	on       interval.Exact
	x        axis
	log      [3]bool
	stations []station
	seen     [][difference + 1]interval.Float // by output: the values of each source, and of their difference
}

// station is a point, with the chord that ends there.
type station struct {
	x   float64
	y   [2][]float64 // by source and output
	sag []float64    // by output: how far the sources may be from their chords, or nil if it cannot be halved
}

// trace fills in the curves of the smooth sources, given those of the others.
func (fig *figure) trace(ctx context.Context, curves [][]curve) error {
	t, err := newTracer(fig)
	if err != nil {
		return err
	}
	excess, err := t.refine(ctx)
	if err != nil {
		return err
	}
	if excess > 10 { // a few pixels
		fig.note("the curve bends too often to follow it everywhere, so it is drawn through %d points, "+
			"and a narrow spike may be missing; choose a smaller --domain", len(t.stations))
	}
	xs := t.abscissae(slices.Concat(curves...))
	for i, s := range t.sources {
		if !s.Smooth() {
			continue
		}
		if curves[i], err = s.curvesThrough(xs); err != nil {
			return err
		}
	}
	return nil
}

func newTracer(fig *figure) (*tracer, error) {
	t := &tracer{on: fig.fs[0].Domain.Bounds()[0], log: fig.Log}
	chords := 256 // to begin with
	for _, f := range fig.fs {
		s, err := newFloats(f)
		if err != nil {
			return nil, err
		}
		if f.Smooth() && s.enclosure == nil {
			chords = 8192 // eight for each pixel, since nothing will halve them
		}
		t.sources = append(t.sources, s)
	}
	for range fig.fs[0].Outputs {
		t.seen = append(t.seen, [...]interval.Float{nothing(), nothing(), nothing()})
	}
	var err error
	if t.x, err = fig.inputAxis(0, 0); err != nil {
		return nil, err
	}
	xs, err := t.x.steps(chords)
	if t.on.Lo.Equal(t.on.Hi) {
		xs = []float64{t.on.Lo.Approx()}
	}
	for i, x := range xs {
		t.stations = append(t.stations, t.station(x))
		if i > 0 {
			t.measure(t.stations[i-1], &t.stations[i])
		}
	}
	return t, err
}

func (t *tracer) station(x float64) station {
	p := station{x: x}
	for i, s := range t.sources {
		p.y[i] = s.at(x)
	}
	for o := range t.seen {
		for i := range t.sources {
			t.seen[o][i] = includingFinite(t.seen[o][i], p.y[i][o])
		}
		if len(t.sources) == 2 {
			t.seen[o][difference] = includingFinite(t.seen[o][difference], p.y[0][o]-p.y[1][o])
		}
	}
	return p
}

// measure bounds the sag of the chord from a to b.
func (t *tracer) measure(a station, b *station) {
	const shortest = 0x1p-50 // of the axis: a chord that is still too far off then spans a jump
	scale := max(math.Abs(a.x), math.Abs(b.x))
	if !t.log[0] {
		scale = max(scale, t.on.Hi.Approx()-t.on.Lo.Approx())
	}
	b.sag = nil
	if b.x-a.x <= shortest*scale {
		return
	}
	b.sag = make([]float64, len(t.seen))
	width := enclose.Point(b.x).Sub(enclose.Point(a.x))
	for i, s := range t.sources {
		if s.enclosure == nil {
			continue
		}
		for o, jet := range s.jets(enclose.Variable(enclose.Interval{Lo: a.x, Hi: b.x})) {
			ends := enclose.Point(a.y[i][o]).Hull(enclose.Point(b.y[i][o]))
			sag := jet.Value.Sub(ends).Meet(jet.Sag(width)).Magnitude()
			if math.IsNaN(sag) {
				sag = math.Inf(1)
			}
			b.sag[o] += sag
		}
	}
}

// excess returns the sag of the chord before station j, in units of what would not show in any panel.
// The second result is the same without the panel of the difference.
func (t *tracer) excess(j int) (anywhere, inSources float64) {
	const (
		finestDifference = 1e-6 // of the sources' range: equal sources would take chords without end
		lowestValue      = 1e-9 // of the largest, on a logarithmic axis for values that reach 0
	)
	a, b := t.stations[j-1], t.stations[j]
	for o, sag := range b.sag {
		seen := t.seen[o]
		all := interval.Float{Lo: min(seen[0].Lo, seen[1].Lo), Hi: max(seen[0].Hi, seen[1].Hi)}
		height := all.Hi - all.Lo
		noise := max(floatNoise*magnitude(all), interval.Tiny)
		for i, s := range t.sources {
			if !t.log[1] || !s.Smooth() {
				continue
			}
			lowest := max(all.Lo, all.Hi*math.Pow10(-maxDecades))
			if all.Lo <= 0 {
				lowest = lowestValue * all.Hi
			}
			value := max(math.Abs(a.y[i][o]), math.Abs(b.y[i][o]), lowest)
			height = min(height, 2*value) // an axis of two powers of e or more
			noise = min(noise, max(floatNoise*value, interval.Tiny))
		}
		if isNoise(all) { // a constant gets an axis of about its own size
			inSources = max(inSources, sag/max(invisibleSag*magnitude(all), noise))
		} else {
			inSources = max(inSources, sag/max(invisibleSag*height, noise))
		}
		if len(t.sources) == 2 {
			height = min(height, max(magnitude(seen[difference]), finestDifference*height))
		}
		anywhere = max(anywhere, sag/max(invisibleSag*height, noise))
	}
	return anywhere, inSources
}

// narrow reports whether the chord before station j is shorter than half a pixel.
func (t *tracer) narrow(j int) bool {
	place := func(p station) float64 { return t.x.place(t.x.at(rat.FromFloat(p.x))) }
	return place(t.stations[j])-place(t.stations[j-1]) < 1.0/envelopeColumns
}

// refine halves chords in rounds, the worst first, and past a limit only those that are not narrow.
// It returns the excess that is left in the sources' panels.
func (t *tracer) refine(ctx context.Context) (left float64, err error) {
	const spread = 16 // a round takes the chords whose excess is within this factor of the worst
	cost := 1
	for _, s := range t.sources {
		cost += 4 * s.cost // a new station has two chords, and derivatives double the work on each
	}
	limit := min(len(t.stations)+4*enclosureWork/cost, maxStations)
	for ctx.Err() == nil {
		excesses := make([]float64, len(t.stations))
		left = 0
		for j := 1; j < len(excesses); j++ {
			var inSources float64
			excesses[j], inSources = t.excess(j)
			left = max(left, inSources)
			if len(t.stations) >= limit && t.narrow(j) {
				excesses[j] = 0
			}
		}
		worst := slices.Max(excesses)
		if !(worst > 1) {
			break
		}
		finer := make([]station, 0, len(t.stations))
		for j, b := range t.stations {
			if excesses[j] > 1 && excesses[j] >= worst/spread {
				a := t.stations[j-1]
				middle := t.station(halfway(a.x, b.x))
				t.measure(a, &middle)
				t.measure(middle, &b)
				finer = append(finer, middle)
			}
			finer = append(finer, b)
		}
		t.stations = finer
	}
	return left, ctx.Err()
}

// abscissae returns the ends of the domain and the stations. It adds the knots of some curves
// and the points halfway between those, which is about where a difference from them peaks.
func (t *tracer) abscissae(curves []curve) []rat.Rat {
	var inner []float64
	for _, p := range t.stations {
		inner = append(inner, p.x)
	}
	for _, s := range slices.Concat(curves...) {
		for j, knot := range s.Knots {
			inner = append(inner, knot.Approx())
			if j > 0 {
				inner = append(inner, halfway(s.Knots[j-1].Approx(), knot.Approx()))
			}
		}
	}
	slices.Sort(inner)
	xs := []rat.Rat{t.on.Lo}
	lo, hi := t.on.Lo.FloatAbove(), t.on.Hi.FloatBelow()
	for _, x := range slices.Compact(inner) {
		if lo < x && x < hi {
			xs = append(xs, rat.FromFloat(x))
		}
	}
	return slices.CompactFunc(append(xs, t.on.Hi), rat.Rat.Equal)
}
