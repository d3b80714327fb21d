package program

import (
	"math"
	"math/bits"
)

// Search finds the last of some ascending starts that is at most x, or else the first. It begins at the segment
// that x's bucket names, or at 0, and for each stride moves on by that stride if the start there is at most x.
type Search struct {
	Strides []int
	First   []int // by bucket; nil if there are none

	Origin, Scale float64 // in floats, the bucket is (x - Origin) * Scale, cut to a whole number
	Shift         int     // in integers, it is x >> Shift
}

// maxBuckets keeps a bucket's number exact, with bits to spare, in a float32.
const maxBuckets = 1 << 16

// strides returns those of a binary search among n segments.
func strides(n int) (all []int) {
	for n > 1 {
		all = append(all, n/2)
		n -= n / 2
	}
	return all
}

// bucketed returns the search among n segments by buckets. A point at or above start j lies in bucket lowest(j) or a
// later one, and a point below it in bucket highest(j) or an earlier one.
func bucketed(n, buckets int, lowest, highest func(j int) int) Search {
	s := Search{First: make([]int, buckets)}
	first, last, window := 0, 0, 1
	for bucket := range s.First {
		for first+1 < n && highest(first+1) < bucket {
			first++
		}
		for last+1 < n && lowest(last+1) <= bucket {
			last++
		}
		s.First[bucket] = first
		window = max(window, last-first+1)
	}
	for bucket, first := range s.First {
		s.First[bucket] = min(first, n-window)
	}
	s.Strides = strides(window)
	return s
}

// quickest returns a binary search among n segments, unless buckets save more strides than they cost.
// It tries up to four buckets to a segment, which take about as much room as the starts.
func quickest(n, bucketCost int, with func(buckets int) Search) Search {
	best := Search{Strides: strides(n)}
	least := len(best.Strides)
	for buckets := max(n/2, 2); buckets <= 4*n; buckets *= 2 {
		s := with(min(buckets, maxBuckets))
		if s.First != nil && len(s.Strides)+bucketCost < least {
			best, least = s, len(s.Strides)+bucketCost
		}
	}
	return best
}

// floatSearch returns a search for points from lo to hi. A point beyond them must be given the nearest bucket.
func (f *floats) floatSearch(starts []float64, lo, hi float64, bucketCost int) Search {
	const slack = 0x1p-21 // more than two roundings in a float32, and those here
	return quickest(len(starts), bucketCost, func(buckets int) Search {
		scale := (float64(buckets) - 0.5) / (hi - lo) // so that hi lies well inside the last bucket
		if !(hi-lo < f.largest/2 && f.tiny < scale && scale < f.largest/2) {
			return Search{}
		}
		if f.single {
			scale = float64(float32(scale))
		}
		bucketOf := func(j int, factor float64) int {
			return int(min(max(math.Floor((starts[j]-lo)*scale*factor), 0), float64(buckets-1)))
		}
		s := bucketed(len(starts), buckets,
			func(j int) int { return bucketOf(j, 1-slack) },
			func(j int) int { return bucketOf(j, 1+slack) })
		s.Origin, s.Scale = lo, scale
		return s
	})
}

// intSearch returns a search for the whole numbers from 0, which is the first start, to last.
func intSearch(starts []uint32, last uint32) Search {
	const bucketCost = 1 // a shift and a load take as long as a stride
	return quickest(len(starts), bucketCost, func(buckets int) Search {
		shift := bits.Len32(last / uint32(buckets))
		s := bucketed(len(starts), int(last>>shift)+1,
			func(j int) int { return int(starts[j] >> shift) },
			func(j int) int { return int((starts[j] - 1) >> shift) })
		s.Shift = shift
		return s
	})
}
