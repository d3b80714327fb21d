package oneinput

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// knotSet has a bit for each knot.
type knotSet uint64

func (set knotSet) has(j int) bool { return set>>j&1 == 1 }

// maxSubsetKnots is the most knots for which every choice of directions is tried. That takes two lists of 2^16 sums.
const maxSubsetKnots = 32

// cancellingSet looks for knots whose slope changes add up to minus the leftmost slope, in every spline.
// That is the subset sum problem. It is solved by meeting in the middle, on hashes that add up as the numbers do.
func (a aligned) cancellingSet() (set knotSet, ok bool) {
	if len(a.knots) > maxSubsetKnots {
		return 0, false
	}
	var residues subspace.Modular
	hash := func(of func(*spline.Spline) rat.Rat) uint64 {
		const multiplier = 1_000_003 // a prime, so that one output is unlikely to make up for another
		var sum rat.Rat
		for _, s := range a.splines {
			sum = sum.Mul(rat.Int(multiplier)).Add(of(s))
		}
		return residues.Residue(sum)
	}
	// subsetSums returns start plus sign times the changes, by subset of the knots from first up to end.
	subsetSums := func(start uint64, first, end int, sign rat.Rat) []uint64 {
		sums := []uint64{start}
		for j := first; j < end; j++ {
			change := hash(func(s *spline.Spline) rat.Rat { return s.Change(j).Mul(sign) })
			for _, sum := range sums {
				sums = append(sums, subspace.AddResidues(sum, change))
			}
		}
		return sums
	}
	half := len(a.knots) / 2
	leftmost := hash(func(s *spline.Spline) rat.Rat { return s.Slopes[0] })
	lowerSets := make(map[uint64]knotSet, 1<<half)
	for subset, sum := range subsetSums(leftmost, 0, half, rat.One) {
		lowerSets[sum] = knotSet(subset)
	}
	for subset, sum := range subsetSums(0, half, len(a.knots), rat.One.Neg()) {
		lower, found := lowerSets[sum]
		set = knotSet(subset)<<half | lower
		if found && a.cancels(set) {
			return set, true
		}
	}
	return 0, false
}

// cancels checks a set exactly, since hashes may collide.
func (a aligned) cancels(set knotSet) bool {
	for _, s := range a.splines {
		slope := s.Slopes[0]
		for j := range a.knots {
			if set.has(j) {
				slope = slope.Add(s.Change(j))
			}
		}
		if !slope.IsZero() {
			return false
		}
	}
	return true
}

// directed returns K neurons, of which a cancelling set faces left.
func (a aligned) directed(left knotSet) *network.Network {
	var hidden, last network.Layer
	for j, x := range a.knots {
		hidden = append(hidden, facing(x, left.has(j)))
	}
	for _, s := range a.splines {
		changes := make([]rat.Rat, len(a.knots))
		constant := s.Intercept
		for j, x := range a.knots {
			changes[j] = s.Change(j)
			if left.has(j) {
				constant = constant.Sub(changes[j].Mul(x))
			}
		}
		last = append(last, linear.FromDense(changes, constant))
	}
	return network.New(1, []network.Layer{hidden, last})
}
