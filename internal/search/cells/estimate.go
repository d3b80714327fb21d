package cells

import "context"

const (
	// sampleEvery is the number of first-level cells for which one is cut further. A prime
	// does not fall into step with the rows of a regular pattern.
	sampleEvery = 61
	// leastSamples is how many such cells an estimate must rest on to be within some percent.
	leastSamples = 50
)

// Estimate guesses the number of cells, from a sample of those of the first level of gates. In a deep network
// that takes a small part of the time of a count. It stops once the guess is above limit, and is the same on
// every run. If it is not reliable, because the cells are few or very unevenly spread, it tends to be too low.
func (x *Complex) Estimate(ctx context.Context, limit int64) (cells int64, reliable bool, err error) {
	s := &sampler{limit: limit / sampleEvery, quota: limit/sampleEvery/leastSamples + 1}
	_, err = x.share(ctx, Options{Threads: 1}, func(w *walker) visitor {
		s.w, w.skipFirstLevelCell = w, s.skip
		return s
	})
	return s.total * sampleEvery, s.met >= sampleEvery*leastSamples && !s.capped, err
}

type sampler struct {
	w            *walker
	limit, quota int64 // on the cells of all samples, and of one, which must not decide alone
	met          int64 // first-level cells
	total, own   int64 // cells of all samples, and of the current one
	capped       bool  // some sample reached its quota
}

func (s *sampler) skip() bool {
	s.met++
	s.own = 0
	return s.met%sampleEvery != 0
}

func (s *sampler) descend(_ shape, l int, _ []int32) bool { return l == firstGates || s.own < s.quota }

func (s *sampler) leaf(shape) {
	s.total++
	s.own++
	s.capped = s.capped || s.own >= s.quota
	if s.total > s.limit {
		s.w.pool.stopped.Store(true)
	}
}
