package floaterror

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

const (
	observeWork   = 2_000_000 // weights, over all points
	observePoints = 1000
	observeTrials = 4000 // calls of accept
	// Above this many weights it takes too long to find what float64 left off each.
	observeTails = 50_000
)

// Observe returns the worst error of any output that it sees when it runs s in
// its dtype, summing from left to right, on the same points of box each time.
// If accept is not nil, only points that it accepts count. The result is a
// measurement, not a bound: 0 if there was no point, +Inf after an overflow.
// It also returns each point that was worse than all before it.
func Observe(s *network.Stored, box interval.Box, accept func(x []float64) bool) (worst float64, at [][]float64) {
	inputs, ok := enclose(box)
	if !ok {
		return 0, nil
	}
	for i, r := range box {
		if lo, hi := r.Lo.FloatAbove(), r.Hi.FloatBelow(); lo <= hi {
			inputs[i] = span{lo, hi}
		}
	}
	size := 1
	for _, m := range s.Layers {
		size += len(m.Weight) + len(m.Bias)
	}
	sim := newSimulation(s, s.Dtype == network.Float32 || size <= observeTails)
	points, x := newSampler(inputs), make([]float64, len(box))
	wanted := min(max(observeWork/size, 2), observePoints)
	for trial := 0; wanted > 0 && trial < observeTrials; trial++ {
		if points.next(x); accept == nil || accept(x) {
			if seen := sim.errorAt(x); seen > worst || at == nil {
				worst = seen
				at = append(at, slices.Clone(x))
			}
			wanted--
		}
	}
	return worst, at
}

// sampler yields a fixed series of points of a box: near its two extreme
// corners, where sums are longest, then anywhere, and at times on its faces.
type sampler struct {
	box    []span
	random *rand.Rand
	count  int
}

func newSampler(box []span) *sampler { return &sampler{box: box, random: rand.New(rand.NewPCG(1, 2))} }

func (s *sampler) next(x []float64) {
	for i, r := range s.box {
		t := s.random.Float64()
		switch {
		case s.count < 2:
			t = math.Abs(float64(s.count) - t/64)
		case s.count%4 == 0:
			t = min(max(4*t-1.5, 0), 1)
		}
		x[i] = min(max(r.lo*(1-t)+r.hi*t, r.lo), r.hi)
	}
	s.count++
}

// reading is a value in the run, beside the exact one as the sum head + tail.
type reading struct{ run, head, tail float64 }

// stage is a stored layer and what rounding took off its weights and biases.
type stage struct {
	*network.Matrix
	weightTail, biasTail []float64
	readings             []reading
}

// simulation runs a network in its dtype and, beside that, in twice the precision of float64.
type simulation struct {
	single bool
	inputs []reading
	layers []stage
	skip   *stage
}

func newSimulation(s *network.Stored, tails bool) *simulation {
	sim := &simulation{single: s.Dtype == network.Float32, inputs: make([]reading, len(s.Exact.Inputs))}
	tail := func(x rat.Rat, w float64) float64 {
		if sim.single {
			return x.Approx() - w
		}
		return x.Sub(rat.FromFloat(w)).Approx()
	}
	newStage := func(m *network.Matrix, exact network.Layer) stage {
		st := stage{m, make([]float64, len(m.Weight)), make([]float64, len(m.Bias)), make([]reading, len(m.Bias))}
		for i := 0; tails && i < len(exact); i++ {
			st.biasTail[i] = tail(exact[i].Const, m.Bias[i])
			for k, t := range exact[i].Terms {
				st.weightTail[m.Start[i]+k] = tail(t.Coef, m.Weight[m.Start[i]+k])
			}
		}
		return st
	}
	for l, m := range s.Layers {
		sim.layers = append(sim.layers, newStage(m, s.Exact.Layers[l]))
	}
	if s.Skip != nil {
		skip := newStage(s.Skip, s.Exact.Skip)
		sim.skip = &skip
	}
	return sim
}

// round is applied to the float64 result of an operation on numbers of the
// dtype. Rounding twice is then the same as rounding once, and the conversion
// keeps Go from fusing operations.
func (sim *simulation) round(x float64) float64 {
	if sim.single {
		return float64(float32(x))
	}
	return float64(x)
}

// errorAt returns the largest error of an output at x.
func (sim *simulation) errorAt(x []float64) (worst float64) {
	for i, v := range x {
		sim.inputs[i] = reading{run: sim.round(v), head: v}
	}
	values := sim.inputs
	for l := range sim.layers {
		st, last := &sim.layers[l], l == len(sim.layers)-1
		for i := range st.readings {
			r := sim.accumulate(reading{}, st, i, values)
			if last && sim.skip != nil {
				r = sim.accumulate(r, sim.skip, i, sim.inputs)
			}
			if last {
				worst = max(worst, math.Abs(r.run-r.head-r.tail))
			}
			if r.run < 0 {
				r.run = 0
			}
			if r.head+r.tail < 0 {
				r.head, r.tail = 0, 0
			}
			st.readings[i] = r
		}
		values = st.readings
	}
	if !rat.Finite(worst) {
		return math.Inf(1)
	}
	return worst
}

// accumulate adds row i of st, applied to values, to r.
func (sim *simulation) accumulate(r reading, st *stage, i int, values []reading) reading {
	for k := st.Start[i]; k < st.Start[i+1]; k++ {
		w, v := st.Weight[k], values[st.Column[k]]
		if v == (reading{}) {
			continue
		}
		product := float64(w * v.head)
		var lost float64
		r.run = sim.round(r.run + sim.round(w*v.run))
		r.head, lost = twoSum(r.head, product)
		r.tail += lost + math.FMA(w, v.head, -product) + float64(w*v.tail) + float64(st.weightTail[k]*(v.head+v.tail))
	}
	head, lost := twoSum(r.head, st.Bias[i])
	return reading{sim.round(r.run + st.Bias[i]), head, r.tail + lost + st.biasTail[i]}
}

// twoSum returns the rounded sum and, exactly, what the rounding lost (Knuth).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}
