package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/construct/identity"
)

// scheme is the cheapest known way to take the extremum of n values in k layers.
//
// A tree takes 2^k values. An identity takes up to 8 in two layers, and with a
// block of values in place of each of them, any two blocks that k-1 layers can take.
type scheme struct {
	neurons float64 // an estimate; +Inf if there is no way
	blocks  []int   // the sizes of the blocks, or nil for two halves
}

// task is to take the extremum of so many values in so many layers.
type task struct{ values, layers int }

// schemes finds and remembers schemes that use identities for at most so many values.
type schemes struct {
	largest int
	best    map[task]scheme
	trees   map[task]*Tree
}

func newSchemes(largest int) *schemes {
	return &schemes{largest: largest, best: map[task]scheme{}, trees: map[task]*Tree{}}
}

const (
	neuronsPerJoin = 3 // a hinge, and a pair that carries the base
	neuronsPerSum  = 2 // a pair that carries the linear part of an identity
)

// of returns the cheapest scheme for n values in k layers.
func (s *schemes) of(n, k int) scheme {
	switch {
	case k >= bits.Len(uint(n-1)): // a tree is shallow enough
		return scheme{neurons: neuronsPerJoin * float64(n-1)}
	case k < 2:
		return scheme{neurons: math.Inf(1)}
	}
	if known, ok := s.best[task{n, k}]; ok {
		return known
	}
	best := scheme{neurons: s.of(n/2, k-1).neurons + s.of(n-n/2, k-1).neurons + neuronsPerJoin}
	for size := identity.Least; size <= min(n, s.largest); size++ {
		for larger := range 1 << size { // a bit for each block that gets one value more
			if bits.OnesCount(uint(larger)) != n%size {
				continue
			}
			blocks := make([]int, size)
			for j := range blocks {
				blocks[j] = n/size + larger>>j&1
			}
			neurons := s.identityCost(blocks, k)
			if neurons < best.neurons {
				best = scheme{neurons, blocks}
			}
		}
	}
	s.best[task{n, k}] = best
	return best
}

// identityCost estimates the neurons for an identity on blocks of the given sizes, in k layers.
func (s *schemes) identityCost(blocks []int, k int) float64 {
	neurons := float64(identity.Size(len(blocks)) + neuronsPerSum)
	for j := range blocks {
		for i := range j {
			if identity.Uses(len(blocks), i, j) {
				neurons += s.of(blocks[i]+blocks[j], k-1).neurons
			}
		}
	}
	return neurons
}

// fewestLayers returns the fewest layers in which n values can be taken.
func (s *schemes) fewestLayers(n int) (k int) {
	for math.IsInf(s.of(n, k).neurons, 1) {
		k++
	}
	return k
}

// tree returns the tree of the cheapest scheme for the arguments 0 to n-1 in k layers.
func (s *schemes) tree(n, k int) *Tree {
	if s.trees[task{n, k}] == nil {
		args := make([]int, n)
		for i := range args {
			args[i] = i
		}
		s.trees[task{n, k}] = s.treeOver(args, k)
	}
	return s.trees[task{n, k}]
}

func (s *schemes) treeOver(args []int, k int) *Tree {
	if len(args) == 1 {
		return &Tree{Arg: args[0]}
	}
	sizes := s.of(len(args), k).blocks
	if sizes == nil {
		half := (len(args) + 1) / 2
		return &Tree{Parts: []*Tree{s.treeOver(args[:half], k-1), s.treeOver(args[half:], k-1)}}
	}
	t := &Tree{}
	for j, size := range sizes {
		t.Blocks = append(t.Blocks, args[:size])
		args = args[size:]
		for i := range j {
			var part *Tree
			if identity.Uses(len(sizes), i, j) {
				part = s.treeOver(slices.Concat(t.Blocks[i], t.Blocks[j]), k-1)
			}
			t.Parts = append(t.Parts, part)
		}
	}
	return t
}

// Reach returns the most values that k >= 2 layers can take the extremum of. Each layer after the second
// multiplies it by 4, since an identity for 8 blocks reads them two at a time.
func Reach(k int) int {
	const plenty = 16 // layers, which reach billions of values
	if k > plenty {
		return math.MaxInt
	}
	return identity.Most << (2 * (k - 2))
}
