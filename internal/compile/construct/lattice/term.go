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
	if f.root != nil {
		return f.termByStems(laws)
	}
	hit := newBitset(len(f.bodies))
	reachable := f.reached(laws)
	for k := range f.bodies {
		if reachable.has(k) || hit.has(k) {
			continue
		}
		before := len(set)
		set, witness = f.lower(k, laws, set)
		if witness != nil {
			return nil, witness, k
		}
		for _, j := range set[before:] {
			hit.or(f.under[j])
		}
		hit.add(k)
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

// lower adds some of the laws to set, until its minimum is nowhere too high on region k.
// If all of them do not suffice, it returns a point at which they are too high.
func (f *finder) lower(k int, laws bitset, set []int) (_ []int, witness []rat.Rat) {
	for {
		x := f.highest(f.bodies[k], k, set)
		if x == nil {
			return set, nil
		}
		j := f.lowest(laws, x)
		if f.within.Less(f.pool[j].Eval(x).Sub(f.own[k].Eval(x))) {
			return nil, x
		}
		set = append(set, j)
	}
}

// hit adds laws to set until every region is hit. A law's gain only falls, so stale gains are upper bounds.
func (f *finder) hit(laws, hit bitset, set []int) []int {
	candidates := slices.Collect(laws.all)
	gains := slices.Repeat([]int{math.MaxInt}, len(candidates))
	for hit.count() < len(f.bodies) {
		best := -1
		for i, j := range candidates {
			if best >= 0 && gains[i] < gains[best] {
				continue
			}
			gains[i] = f.under[j].countWithout(hit)
			if best < 0 || gains[i] > gains[best] || gains[i] == gains[best] && len(f.usage[j]) > len(f.usage[candidates[best]]) {
				best = i
			}
		}
		set = append(set, candidates[best])
		hit.or(f.under[candidates[best]])
	}
	return set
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
