package floaterror

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/function/network"
)

const (
	// Weights, over all points: some tens of milliseconds. A run in float64 needs a reference of
	// twice that precision, which costs several times as much.
	observeWork32 = 16_000_000
	observeWork64 = 4_000_000
	observePoints = 1000 // more seldom change the first digit
	observeTrials = 4000 // calls of accept, for a domain that fills a quarter of its box
	// Above this many weights it takes too long to find what float64 left off each.
	observeTails = 100_000
)

// Observe returns the worst error of any output that it sees when it runs s in
// its dtype, summing from left to right, on the same points of box each time.
// If accept is not nil, only points that it accepts count. The result is a
// measurement, not a bound: 0 if there was no point, +Inf after an overflow.
// It also returns each point that was worse than all before it. The suspects are further points to try.
func Observe(
	s *network.Stored, box interval.Box, accept func(x []float64) bool, suspects ...[]float64,
) (worst float64, at [][]float64) {
	inputs, ok := enclose(box)
	if !ok {
		return 0, nil
	}
	for i, r := range box {
		lo, hi := r.Lo.FloatAbove(), r.Hi.FloatBelow()
		if lo <= hi {
			inputs[i] = interval.Float{Lo: lo, Hi: hi}
		}
	}
	size := 1
	for _, m := range s.Layers {
		size += len(m.Weight) + len(m.Bias)
	}
	sim := newSimulation(s, s.Dtype == network.Float32 || size <= observeTails)
	points, x := newSampler(inputs), make([]float64, len(box))
	work := observeWork64
	if sim.single {
		work = observeWork32
	}
	wanted := min(max(work/size, 2), observePoints) + len(suspects)
	for trial := 0; wanted > 0 && trial < observeTrials; trial++ {
		if trial < len(suspects) {
			copy(x, suspects[trial])
		} else {
			points.next(x)
		}
		if accept != nil && !accept(x) {
			continue
		}
		seen := sim.errorAt(x)
		if seen > worst || at == nil {
			worst = seen
			at = append(at, slices.Clone(x))
		}
		wanted--
	}
	return worst, at
}

// sampler yields a fixed series of points of a box: near its two extreme
// corners, where sums are longest, then anywhere, and at times on its faces.
type sampler struct {
	box    []interval.Float
	random *rand.Rand
	count  int
}

func newSampler(box []interval.Float) *sampler {
	return &sampler{box: box, random: rand.New(rand.NewPCG(1, 2))}
}

func (s *sampler) next(x []float64) {
	for i, r := range s.box {
		t := s.random.Float64()
		switch {
		case s.count < 2: // within 1/64 of the lowest corner, then of the highest
			t = math.Abs(float64(s.count) - float64(t/64))
		case s.count%4 == 0: // three coordinates in four are at an end
			t = min(max(float64(4*t)-1.5, 0), 1)
		}
		x[i] = min(max(float64(r.Lo*(1-t))+float64(r.Hi*t), r.Lo), r.Hi)
	}
	s.count++
}
