package lattice

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// size returns the number of laws in all terms together.
func (t *terms) size() (n int) {
	for _, set := range t.sets {
		n += len(set)
	}
	return n
}

// form adds the lattice to c. With factor, laws that terms have in common are
// taken out, most frequent first: max(min(a, b), min(a, c)) = min(a, max(b, c)).
func (t *terms) form(c *circuit.Circuit, factor bool) linear.Form {
	outer, laws := circuit.Max, t.laws
	if t.dual {
		outer, laws = circuit.Min, make([]linear.Form, len(t.laws))
		for j, law := range t.laws {
			laws[j] = law.Neg()
		}
	}
	var join func(sets [][]int) linear.Form
	join = func(sets [][]int) linear.Form {
		var args []linear.Form
		for len(sets) > 0 {
			group := sets[:1]
			if factor {
				group, sets = mostShared(sets)
			} else {
				sets = sets[1:]
			}
			common, rests := takeCommon(group)
			var inner []linear.Form
			for _, j := range common {
				inner = append(inner, laws[j])
			}
			if rests != nil {
				inner = append(inner, join(rests))
			}
			args = append(args, c.Apply(circuitops.Dual(outer), inner...))
		}
		return c.Apply(outer, args...)
	}
	return join(t.sets)
}

// mostShared splits off the sets that have the most frequent law.
func mostShared(sets [][]int) (group, others [][]int) {
	counts, best := map[int]int{}, sets[0][0]
	for _, set := range sets {
		for _, j := range set {
			if counts[j]++; counts[j] > counts[best] {
				best = j
			}
		}
	}
	for _, set := range sets {
		if slices.Contains(set, best) {
			group = append(group, set)
		} else {
			others = append(others, set)
		}
	}
	return group, others
}

// takeCommon returns the laws that all sets have, and the sets without them: nil if that empties one, which then absorbs the others.
func takeCommon(sets [][]int) (common []int, rests [][]int) {
	for _, j := range sets[0] {
		if !slices.ContainsFunc(sets, func(set []int) bool { return !slices.Contains(set, j) }) {
			common = append(common, j)
		}
	}
	for _, set := range sets {
		if len(set) == len(common) {
			return common, nil
		}
		rests = append(rests, slices.DeleteFunc(slices.Clone(set), func(j int) bool { return slices.Contains(common, j) }))
	}
	return common, rests
}
