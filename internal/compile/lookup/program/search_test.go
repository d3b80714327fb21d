package program

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// follow takes the strides of a search from a segment.
func follow[T float64 | uint32](s Search, starts []T, i int, x T) int {
	for _, stride := range s.Strides {
		if x >= starts[i+stride] {
			i += stride
		}
	}
	return i
}

func TestFloatSearchIsExactBesideEveryStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	f, withBuckets := floatsOf(Float32), 0
	for trial := range 300 {
		x, step := random.NormFloat64()*100, math.Exp(3*random.NormFloat64())
		var starts []float64
		for range 2 + random.IntN(200) {
			starts = append(starts, float64(float32(x)))
			x += step * math.Exp(float64(trial%3)*random.NormFloat64())
		}
		starts = slices.Compact(starts)
		s := f.floatSearch(starts, starts[0], starts[len(starts)-1], 2)
		if s.First != nil {
			withBuckets++
		}
		for i := 1; i < len(starts); i++ {
			for want, x := range map[int]float64{i: starts[i], i - 1: f.next(starts[i], -1)} {
				first := 0
				if s.First != nil {
					first = s.First[int((float32(x)-float32(s.Origin))*float32(s.Scale))]
				}
				if got := follow(s, starts, first, x); got != want {
					t.Fatalf("trial %d: %v is found in segment %d, not %d", trial, x, got, want)
				}
			}
		}
	}
	if withBuckets < 100 {
		t.Errorf("only %d searches have buckets", withBuckets)
	}
}

// at runs the code that Counts describes.
func (c Counts) at(count int64) int64 {
	u, first := uint32(min(max(count, c.Lo), c.Hi)-c.Lo), 0
	if c.First != nil {
		first = c.First[u>>c.Shift]
	}
	i, line := follow(c.Search, c.Starts, first, u), c.Lines[0]
	sum := line.Bases[i] + line.Slopes[i]*uint64(u)
	if !c.Wide {
		sum = uint64(uint32(sum))
	}
	return line.Offset + int64(sum>>line.Shift)
}

func TestCountsKeepTheirBound(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	wide := 0
	const trials = 300
	for trial := range trials {
		value := func() rat.Rat { return rat.New(random.Int64N(7<<(trial%32))-7<<(trial%32)/2, 7) }
		var all []stretch
		next := -random.Int64N(1 << 30)
		for range 1 + random.IntN(20) {
			s := stretch{first: next, last: next + random.Int64N(1<<(trial%27)), values: []rat.Rat{value()}}
			s.slopes = []rat.Rat{value().Sub(s.values[0]).Div(rat.Int(s.last - s.first + 1))}
			all, next = append(all, s), s.last+1
		}
		c, _, errs := newCounts(0, all)
		if c.Wide {
			wide++
		}
		for _, s := range all {
			for _, count := range []int64{s.first, s.last, s.first + random.Int64N(s.last-s.first+1)} {
				gap := rat.Int(c.at(count)).Sub(s.valueAt(0, count)).Abs()
				if errs[0].Less(gap) || !errs[0].Less(rat.One) {
					t.Fatalf("trial %d at %d: off by %s, bound %s", trial, count, literal.Brief(gap),
						literal.Brief(errs[0]))
				}
			}
		}
	}
	if wide < trials/10 || wide > trials*9/10 {
		t.Errorf("%d of %d trials are wide", wide, trials)
	}
}
