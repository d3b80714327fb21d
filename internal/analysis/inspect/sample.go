package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// sampleExtreme gives the search for an extreme a good value to beat, or finds a ray that makes the search needless.
func (in *inspector) sampleExtreme(o, sense int) {
	const (
		rounds     = 2    // the search improves on whatever is found
		randomRays = 2    // besides that through the best point; each costs an exact evaluation
		slack      = 1000 // a short point may be worse by the value over this
	)
	s := in.sampler
	records := s.Maximize(in.ctx, rounds, func(points []float64, n int) []float64 {
		scores := in.sampledValues(o, points, n)
		for p := range scores {
			scores[p] *= float64(sense)
		}
		return scores
	})
	e := in.profiles[o].extreme(sense)
	if len(records) > 0 {
		e.Point = s.Exact(records[len(records)-1])
	}
	y := witness.ValueAt(in.Func, e.Point)
	if y == nil {
		e.Point = witness.SomePoint(in.Func)
		y = witness.ValueAt(in.Func, e.Point)
	}
	if in.gates != nil && !intervalops.Bounded(s.Box) {
		e.Ray = s.FindRay(in.ctx, e.Point, randomRays, func(direction []rat.Rat) bool {
			return witness.AsymptoticSlopes(in.gates, direction)[o].Sign() == sense
		})
	}
	e.Known = e.Ray != nil
	e.Point = s.Shorten(in.ctx, e.Point, s.Box, func(at witness.Evaluation, x []rat.Rat) bool {
		other := at(in.Func, x)
		if other == nil {
			return false
		}
		loss := signed(sense, y[o].Sub(other[o]))
		return e.Known || !y[o].Abs().Less(loss.Mul(rat.Int(slack)))
	})
	e.Value = witness.ValueAt(in.Func, e.Point)[o]
}

// sampledValues returns output o at n points, in floats.
func (in *inspector) sampledValues(o int, points []float64, n int) []float64 {
	values := in.sampler.Values(0, points, n)
	for p := range n {
		values[p] = values[p*len(in.Outputs)+o]
	}
	return values[:n]
}

// strongest returns the one of n samples at which sense times a score is largest, if that is positive.
func strongest(n, sense int, score func(p int) float64) (best int, found bool) {
	top := 0.0
	for p := range n {
		value := float64(sense) * score(p)
		if value > top {
			best, top = p, value
		}
	}
	return best, top > 0
}

// sampleCurvature looks for the middle of a chord that refutes convexity, and for one that refutes concavity.
func (in *inspector) sampleCurvature(o int) {
	s := in.sampler
	dim := len(in.Inputs)
	n := s.Batch
	starts, ends := s.Random(n), s.Random(n)
	middles := make([]float64, n*dim)
	for i := range middles {
		middles[i] = (starts[i] + ends[i]) / 2
	}
	atStart := in.sampledValues(o, starts, n)
	atEnd := in.sampledValues(o, ends, n)
	atMiddle := in.sampledValues(o, middles, n)
	// A chord is shortened as one point, which holds the coordinates of both its ends.
	threePoints := func(chord []rat.Rat) [][]rat.Rat {
		return [][]rat.Rat{chord[:dim], witness.Between(chord[:dim], chord[dim:], rat.New(1, 2)), chord[dim:]}
	}
	for _, sense := range senses {
		curvature := in.profiles[o].curvature(sense)
		p, found := strongest(n, sense, func(p int) float64 { return 2*atMiddle[p] - atStart[p] - atEnd[p] })
		if !found || dim == 0 || curvature.Known {
			continue
		}
		chord := slices.Concat(s.Exact(starts[p*dim:][:dim]), s.Exact(ends[p*dim:][:dim]))
		if len(chord) != 2*dim {
			continue
		}
		chord = s.Shorten(in.ctx, chord, slices.Repeat(s.Box, 2), func(at witness.Evaluation, chord []rat.Rat) bool {
			return in.sideOfChord(at, o, threePoints(chord)) == sense
		})
		if chord != nil {
			*curvature = Curvature{Known: true, Witness: threePoints(chord)}
		}
	}
}

// sampleTrends looks for a rise and a fall along each input.
func (in *inspector) sampleTrends(o int) {
	const mostInputs = 128 // the work grows with the square of their number
	if in.IsUnion() {      // between two regions, a rise may be mere rounding
		return
	}
	for k := 0; k < min(len(in.Inputs), mostInputs) && in.ctx.Err() == nil; k++ {
		in.sampleTrend(o, k)
	}
}

func (in *inspector) sampleTrend(o, k int) {
	const (
		inputsPerBatch = 8  // this many inputs share one batch of points
		fewestPairs    = 16 // fewer find next to nothing
	)
	s := in.sampler
	dim := len(in.Inputs)
	n := max(s.Batch/(1+dim/inputsPerBatch), fewestPairs)
	starts, ends := s.Random(n), s.Random(n)
	for i := range starts {
		if i%dim != k {
			ends[i] = starts[i]
		} else if ends[i] < starts[i] {
			starts[i], ends[i] = ends[i], starts[i]
		}
	}
	atStart := in.sampledValues(o, starts, n)
	atEnd := in.sampledValues(o, ends, n)
	// A step is shortened as one point, which holds its start and then input k of its end.
	stepBox := slices.Concat(s.Box, interval.Box{s.Box[k]})
	pairOf := func(step []rat.Rat) Pair {
		end := slices.Clone(step[:dim])
		end[k] = step[dim]
		return Pair{step[:dim], end}
	}
	for _, sense := range senses {
		p, found := strongest(n, sense, func(p int) float64 { return atEnd[p] - atStart[p] })
		if !found {
			continue
		}
		start, end := s.Exact(starts[p*dim:][:dim]), s.Exact(ends[p*dim:][:dim])
		if start == nil || end == nil {
			continue
		}
		step := s.Shorten(in.ctx, append(start, end[k]), stepBox, func(at witness.Evaluation, step []rat.Rat) bool {
			pair := pairOf(step)
			from, to := at(in.Func, pair[0]), at(in.Func, pair[1])
			return step[k].Less(step[dim]) && from != nil && to != nil && to[o].Cmp(from[o]) == sense
		})
		if step != nil {
			in.profiles[o].pairs(sense)[k] = pairOf(step)
		}
	}
}
