package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// reading is a value in the run, beside the exact one as the sum head + tail.
type reading struct{ run, head, tail float64 }

// stage is a stored layer and what rounding took off its weights and biases.
type stage struct {
	*network.Matrix
	weightTail, biasTail []float64
	readings             []reading
}

// simulation runs a network in its dtype and, beside that, in over twice that precision.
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
		st := stage{Matrix: m, readings: make([]reading, len(m.Bias))}
		st.weightTail, st.biasTail = make([]float64, len(m.Weight)), make([]float64, len(m.Bias))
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

// errorAt returns the largest error of an output at x.
func (sim *simulation) errorAt(x []float64) (worst float64) {
	for i, v := range x {
		sim.inputs[i] = reading{run: v, head: v}
		if sim.single {
			sim.inputs[i].run = float64(float32(v))
		}
	}
	accumulate := (*stage).accumulate64
	if sim.single {
		accumulate = (*stage).accumulate32
	}
	values := sim.inputs
	for l := range sim.layers {
		st, last := &sim.layers[l], l == len(sim.layers)-1
		for i := range st.readings {
			r := accumulate(st, reading{}, i, values)
			if last && sim.skip != nil {
				r = accumulate(sim.skip, r, i, sim.inputs)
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

// accumulate32 adds row i, applied to values, to r. The conversions keep Go from fusing operations.
func (st *stage) accumulate32(r reading, i int, values []reading) reading {
	run := float32(r.run)
	for k := st.Start[i]; k < st.Start[i+1]; k++ {
		w, v := st.Weight[k], &values[st.Column[k]]
		run += float32(w * v.run) // the product of two float32s is exact in float64
		r.head += float64((w + st.weightTail[k]) * v.head)
	}
	return reading{run: float64(run + float32(st.Bias[i])), head: r.head + (st.Bias[i] + st.biasTail[i])}
}

// accumulate64 is accumulate32 for float64.
func (st *stage) accumulate64(r reading, i int, values []reading) reading {
	for k := st.Start[i]; k < st.Start[i+1]; k++ {
		w, v := st.Weight[k], values[st.Column[k]]
		if v == (reading{}) {
			continue
		}
		product := float64(w * v.head)
		var lost float64
		r.run += float64(w * v.run)
		r.head, lost = twoSum(r.head, product)
		r.tail += lost + math.FMA(w, v.head, -product)
		r.tail += float64(w*v.tail) + float64(st.weightTail[k]*(v.head+v.tail))
	}
	head, lost := twoSum(r.head, st.Bias[i])
	return reading{r.run + st.Bias[i], head, r.tail + lost + st.biasTail[i]}
}

// twoSum returns the rounded sum and, exactly, what the rounding lost (Knuth).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}
