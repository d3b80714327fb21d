package lattice

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// term picks few of the laws such that their minimum is valid: a greedy hitting set,
// then linear programs for the regions that no one law serves. If there is no
// such set, it returns a point of a region at which all the laws are too high.
func (f *finder) term(laws bitset) (set []int, witness []rat.Rat, region int) {
	hit := newBitset(len(f.bodies))
	reachable := f.reached(laws)
	for k, body := range f.bodies {
		for valid := reachable.has(k) || hit.has(k); !valid; {
			x := f.highest(body, k, set)
			if valid = x == nil; !valid {
				j := f.lowest(laws, x)
				if f.within.Less(f.pool[j].Eval(x).Sub(f.own[k].Eval(x))) {
					return nil, x, k
				}
				set = append(set, j)
				hit.or(f.under[j])
			}
		}
		if !reachable.has(k) {
			hit.add(k)
		}
	}
	needed := len(set)
	set = f.hit(laws, hit, set)
	for i := len(set) - 1; i >= needed; i-- {
		others := newBitset(len(f.bodies))
		for _, j := range slices.Delete(slices.Clone(set), i, i+1) {
			others.or(f.under[j])
		}
		if others.count() == reachable.count() {
			set = slices.Delete(set, i, i+1)
		}
	}
	slices.Sort(set)
	return set, nil, 0
}

// hit adds laws to set until every region is hit. A law's gain only falls, so stale gains are upper bounds.
func (f *finder) hit(laws, hit bitset, set []int) []int {
	candidates := slices.Collect(laws.all)
	if len(candidates)*len(hit) > maxGreedy {
		return f.hitBySamples(laws, hit, set)
	}
	gains := slices.Repeat([]int{math.MaxInt}, len(candidates))
	for hit.count() < len(f.bodies) {
		best := -1
		for i, j := range candidates {
			if best >= 0 && gains[i] < gains[best] {
				continue
			}
			gains[i] = f.under[j].countWithout(hit)
			if best < 0 || gains[i] > gains[best] || gains[i] == gains[best] && f.usage[j] > f.usage[candidates[best]] {
				best = i
			}
		}
		set = append(set, candidates[best])
		hit.or(f.under[candidates[best]])
	}
	return set
}

// maxGreedy is the most words of bit sets that are read to choose one law. Beyond it the time would grow with the cube of the regions.
const maxGreedy = 1 << 16

// hitBySamples is hit for many regions. It takes the region that fewest laws hit, of a few, and the best of a few of those laws.
func (f *finder) hitBySamples(laws, hit bitset, set []int) []int {
	const regionsTried, lawsTried = 24, 96
	for {
		var open []int
		for i := range f.bodies {
			if !hit.has(i) {
				open = append(open, i)
			}
		}
		if open == nil {
			return set
		}
		hardest, useless := -1, -1
		for _, i := range evenSample(open, regionsTried) {
			if n := laws.countWithout(f.below[i]); n > useless {
				hardest, useless = i, n
			}
		}
		best, most := -1, 0
		for _, j := range evenSample(slices.Collect(laws.and(f.below[hardest]).all), lawsTried) {
			if gain := f.under[j].countWithout(hit); gain > most {
				best, most = j, gain
			}
		}
		set = append(set, best)
		hit.or(f.under[best])
	}
}

// evenSample returns at most n items of a list, evenly spaced.
func evenSample(all []int, n int) (sample []int) {
	n = min(n, len(all))
	for k := range n {
		sample = append(sample, all[k*len(all)/n])
	}
	return sample
}

// highest returns a point of region k where the minimum of a set of laws is too high, or nil.
func (f *finder) highest(body *cells.Body, k int, set []int) []rat.Rat {
	laws := make([]*cells.Law, len(set))
	for i, j := range set {
		laws[i] = f.pool[j]
	}
	if most, x := body.MaxOfMin(laws, f.own[k], f.within.Add(rat.Pow2(20))); f.within.Less(most) {
		return x
	}
	return nil
}

// lowest returns the law that is lowest at x.
func (f *finder) lowest(laws bitset, x []rat.Rat) int {
	point, ceiling := ratops.Approxes(x), math.Inf(1)
	for j := range laws.all {
		_, hi := f.pool[j].Enclose(point)
		ceiling = min(ceiling, hi)
	}
	best, least := -1, rat.Zero
	for j := range laws.all {
		if lo, _ := f.pool[j].Enclose(point); !(lo > ceiling) {
			if value := f.pool[j].Eval(x); best < 0 || value.Less(least) {
				best, least = j, value
			}
		}
	}
	return best
}
