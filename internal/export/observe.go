package export

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// distance is how far a file is from the source.
type distance struct{ bound, observed float64 }

// distance bounds and observes the error of the stored network run in floats, or else of the exact network.
func (w *Writer) distance(floats bool) distance {
	if known, ok := w.distances[floats]; ok {
		return known
	}
	d := distance{bound: math.Inf(1)}
	switch {
	case !intervalops.Bounded(w.box):
	case !floats:
		d.bound = decimal.FloatAbove(w.subject.deviation())
		d.observed = w.observe(w.subject.network().Eval, nil)
	case math.IsInf(w.rounding.RunObserved, 1):
		d.observed = math.Inf(1)
	default:
		if rat.Finite(w.rounding.RunBound) {
			d.bound = decimal.FloatAbove(rat.FromFloat(w.rounding.RunBound).Add(w.subject.deviation()))
		}
		run := func(x []rat.Rat) []rat.Rat { return runInFloats(w.stored, x) }
		d.observed = w.observe(run, w.rounding.hardest)
	}
	w.distances[floats] = d
	return d
}

// observe returns the largest distance that it sees between the source and a run of the network, which is hardest
// at the last of the given points. Floats only choose where to look. The distance there is exact, and rounded down,
// so it never passes a true bound.
func (w *Writer) observe(run func(x []rat.Rat) []rat.Rat, hardest [][]float64) float64 {
	searches := [][][]float64{hardest} // each lists ever worse points
	if !w.subject.deviation().IsZero() {
		searches = append(searches, w.deviating())
	}
	worst := rat.Zero
	for _, points := range searches {
		x, want := w.lastInDomain(points)
		if want == nil {
			continue
		}
		got := run(x)
		if got == nil {
			return math.Inf(1)
		}
		for o := range want {
			worst = rat.Max(worst, got[o].Sub(want[o].Clamp(got[o])).Abs())
		}
	}
	return worst.FloatBelow()
}

// lastInDomain returns the last of the points that is exactly in the domain, and the outputs of the source there.
func (w *Writer) lastInDomain(points [][]float64) (x []rat.Rat, y []interval.Exact) {
	source := w.subject.Source
	for _, point := range slices.Backward(points) {
		x = make([]rat.Rat, len(point))
		for k, v := range point {
			x[k] = w.box[k].Clamp(rat.FromFloat(v))
		}
		if y = witness.EnclosureAt(source, x); y != nil {
			return x, y
		}
	}
	return nil, nil
}

// deviating lists points at which the exact network is ever further from the source.
func (w *Writer) deviating() (worse [][]float64) {
	source := w.subject.Source
	dim, width := len(source.Inputs), len(source.Outputs)
	const samples = 256 // a deviation is spread over whole pieces
	points := w.randomPoints(samples)
	compiled := function.FromNetwork(w.subject.network())
	if splines := w.subject.Result.Splines; splines != nil {
		compiled = compiled.With(function.Splines(splines))
		points = append(points, ratops.Approxes(splineops.Knots(splines))...)
	}
	count := len(points) / max(dim, 1)
	want, got := make([]float64, count*width), make([]float64, count*width)
	witness.Evaluator(source).Eval(points, want)
	witness.Evaluator(compiled).Eval(points, got)
	inDomain := w.accepts()
	largest := -1.0
	for i := range want {
		x := points[i/width*dim:][:dim]
		gap := math.Abs(got[i] - want[i])
		if gap > largest && rat.Finite(gap) && (inDomain == nil || inDomain(x)) {
			largest = gap
			worse = append(worse, x)
		}
	}
	return worse
}

// randomPoints returns the same points of the box each time, one after the other.
func (w *Writer) randomPoints(count int) []float64 {
	x := make([]float64, count*len(w.box))
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range x {
		side, t := w.box[i%len(w.box)], float64(rng.Float64())
		x[i] = float64((1-t)*side.Lo.Approx()) + float64(t*side.Hi.Approx())
	}
	return x
}

// suspects returns the points of the domain at which the source is known to be hard for floats.
func (w *Writer) suspects() (points [][]float64) {
	source := w.subject.Source
	for _, x := range source.Slivers() {
		point := ratops.Approxes(x)
		if slices.ContainsFunc(point, func(v float64) bool { return !rat.Finite(v) }) {
			continue
		}
		if _, y := w.lastInDomain([][]float64{point}); y != nil && source.Domain.Contains(x) {
			points = append(points, point)
		}
	}
	return points
}

// accepts returns a test in floats for the domain, or nil if that is its box.
func (w *Writer) accepts() func([]float64) bool {
	s := w.subject.Source
	regions := s.Regions()
	if regions == nil {
		if _, whole := s.Domain.AsBox(); whole {
			return nil
		}
		regions = []partition.Region{{Shape: s.Domain, Laws: make([]linear.Form, len(s.Outputs))}}
	}
	e := evaluate.Regions(len(s.Inputs), regions)
	y := make([]float64, len(s.Outputs))
	return func(x []float64) bool {
		e.Eval(x, y)
		return !math.IsNaN(y[0])
	}
}

// runInFloats returns the outputs of a run in the dtype that sums from left to right, or nil if one is not finite.
func runInFloats(s *network.Stored, x []rat.Rat) []rat.Rat {
	round := func(v float64) float64 {
		if s.Dtype == network.Float32 {
			return float64(float32(v))
		}
		return float64(v) // the conversion keeps Go from fusing operations
	}
	addRow := func(sum float64, m *network.Matrix, i int, values []float64) float64 {
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			sum = round(sum + round(m.Weight[k]*values[m.Column[k]]))
		}
		return round(sum + m.Bias[i])
	}
	inputs := make([]float64, len(x))
	for k, v := range x {
		inputs[k] = s.Dtype.Round(v)
	}
	values := inputs
	last := len(s.Layers) - 1
	for _, m := range s.Layers[:last] {
		next := make([]float64, len(m.Bias))
		for i := range next {
			next[i] = max(addRow(0, m, i, values), 0)
		}
		values = next
	}
	outputs := make([]rat.Rat, len(s.Exact.Outputs))
	for o := range outputs {
		y := addRow(0, s.Layers[last], o, values)
		if s.Skip != nil {
			y = addRow(y, s.Skip, o, inputs)
		}
		if !rat.Finite(y) {
			return nil
		}
		outputs[o] = rat.FromFloat(y)
	}
	return outputs
}
