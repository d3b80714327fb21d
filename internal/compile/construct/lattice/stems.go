package lattice

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Beyond these numbers of laws, terms grow from common stems. Choosing each term by itself
// makes a lattice smaller by a few percent, but takes time that grows with the cube of the regions.
const (
	manyLaws          = 2500 // in a lattice that becomes the network
	manyLawsToFlatten = 300  // in one that is multiplied out, after which its size no longer counts
)

// stem is the first laws of some terms. The stems form a tree, in which each law is below the function on a good
// share of the regions that are left. So most of a new term is there already, and it is factored out of the lattice.
type stem struct {
	law      int   // the last of them
	open     []int // the regions on which none of them stays below the function
	branches []*stem
}

// newRoot returns the stem without laws.
func newRoot(regions int) *stem {
	root := &stem{open: make([]int, regions)}
	for i := range root.open {
		root.open[i] = i
	}
	return root
}

// termByStems is term for many laws. It follows the tree as far as the laws allow, and grows it from there.
func (f *finder) termByStems(laws bitset) (set []int, witness []rat.Rat, region int) {
	at := f.root
	for next := at.follow(laws); next != nil; next = at.follow(laws) {
		at = next
		set = append(set, at.law)
	}
	unreached := func(i int) bool { return !f.below[i].meets(laws) }
	for open := slices.DeleteFunc(slices.Clone(at.open), unreached); len(open) > 0; {
		law := f.bestOfSamples(laws, open)
		open = slices.DeleteFunc(open, f.under[law].has)
		next := &stem{law: law, open: slices.DeleteFunc(slices.Clone(at.open), f.under[law].has)}
		at.branches = append(at.branches, next)
		at = next
		set = append(set, law)
	}
	for _, k := range at.open {
		if slices.ContainsFunc(set, f.below[k].has) {
			continue
		}
		set, witness = f.lower(k, laws, set)
		if witness != nil {
			return nil, witness, k
		}
	}
	slices.Sort(set)
	return set, nil, 0
}

// follow returns the branch by one of the laws that leaves the fewest regions open, or nil if none gains enough.
func (s *stem) follow(laws bitset) (best *stem) {
	const leastGain = 4 // a branch must close one in so many regions, which keeps the tree shallow
	for _, branch := range s.branches {
		if laws.has(branch.law) && (best == nil || len(branch.open) < len(best.open)) {
			best = branch
		}
	}
	if best == nil || leastGain*(len(s.open)-len(best.open)) < len(s.open) {
		return nil
	}
	return best
}

// bestOfSamples returns one of the laws that is below the function on many open regions.
// It takes the region that fewest laws serve, of a few, and the best of a few of those laws.
func (f *finder) bestOfSamples(laws bitset, open []int) (best int) {
	const regionsTried, lawsTried, regionsCounted = 24, 96, 256 // more of each gains next to nothing
	hardest, useless := -1, -1
	for _, i := range evenSample(open, regionsTried) {
		n := laws.countWithout(f.below[i])
		if n > useless {
			hardest, useless = i, n
		}
	}
	counted, most := evenSample(open, regionsCounted), -1
	for _, j := range evenSample(slices.Collect(laws.and(f.below[hardest]).all), lawsTried) {
		gain := 0
		for _, i := range counted {
			if f.under[j].has(i) {
				gain++
			}
		}
		if gain > most {
			best, most = j, gain
		}
	}
	return best
}

// evenSample returns at most n items of a list, evenly spaced.
func evenSample(all []int, n int) []int {
	sample := make([]int, min(n, len(all)))
	for k := range sample {
		sample[k] = all[k*len(all)/len(sample)]
	}
	return sample
}
