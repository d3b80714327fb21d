package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/construct/identity"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// scheme is the cheapest known way to take the extremum of n values in k layers.
//
// A tree takes 2^k values. An identity takes up to 8 in two layers, and with a
// block of values in place of each of them, any two blocks that k-1 layers can take.
type scheme struct {
	neurons float64 // an estimate; +Inf if there is no way
	blocks  []int   // the sizes of the blocks, or nil for two halves
}

// schemes remembers schemes that use identities for at most so many values.
type schemes struct {
	most  int
	known map[[2]int]scheme
	plans map[[2]int]*Tree
}

func newSchemes(most int) *schemes {
	return &schemes{most, map[[2]int]scheme{}, map[[2]int]*Tree{}}
}

func (b *schemes) of(n, k int) scheme {
	switch {
	case k >= bits.Len(uint(n-1)):
		return scheme{neurons: 3 * float64(n-1)}
	case k < 2:
		return scheme{neurons: math.Inf(1)}
	}
	best, ok := b.known[[2]int{n, k}]
	if ok {
		return best
	}
	best.neurons = b.of(n/2, k-1).neurons + b.of(n-n/2, k-1).neurons + 3
	for g := identity.Least; g <= min(n, b.most); g++ {
		for larger := range 1 << g { // the blocks that get one value more
			if bits.OnesCount(uint(larger)) != n%g {
				continue
			}
			way := scheme{float64(identity.Size(g) + 2), make([]int, g)}
			for j := range g {
				way.blocks[j] = n/g + larger>>j&1
				for i := range j {
					if identity.Uses(g, i, j) {
						way.neurons += b.of(way.blocks[i]+way.blocks[j], k-1).neurons
					}
				}
			}
			if way.neurons < best.neurons {
				best = way
			}
		}
	}
	b.known[[2]int{n, k}] = best
	return best
}

// layers returns the fewest layers in which n values can be taken.
func (b *schemes) layers(n int) (k int) {
	for math.IsInf(b.of(n, k).neurons, 1) {
		k++
	}
	return k
}

// plan returns the plan for arguments 0 to n-1 in k layers.
func (b *schemes) plan(n, k int) *Tree {
	if b.plans[[2]int{n, k}] == nil {
		args := make([]int, n)
		for i := range args {
			args[i] = i
		}
		b.plans[[2]int{n, k}] = b.planFor(args, k)
	}
	return b.plans[[2]int{n, k}]
}

func (b *schemes) planFor(args []int, k int) *Tree {
	sizes := b.of(len(args), k).blocks
	switch half := (len(args) + 1) / 2; {
	case len(args) == 1:
		return &Tree{Arg: args[0]}
	case sizes == nil:
		return &Tree{Parts: []*Tree{b.planFor(args[:half], k-1), b.planFor(args[half:], k-1)}}
	}
	p := &Tree{}
	for j, size := range sizes {
		p.Blocks, args = append(p.Blocks, args[:size]), args[size:]
		for i := range j {
			var part *Tree
			if identity.Uses(len(sizes), i, j) {
				part = b.planFor(slices.Concat(p.Blocks[i], p.Blocks[j]), k-1)
			}
			p.Parts = append(p.Parts, part)
		}
	}
	return p
}

// Shallow is a way to bring a circuit within a depth by identities.
type Shallow struct {
	Neurons float64 // an estimate; +Inf if there is no way
	Trees   func() []*Tree
}

// WithIdentities uses the smallest identities that reach the depth, in the gates for which trees are too slow.
func WithIdentities(c *circuit.Circuit, depth int) Shallow {
	best := Shallow{Neurons: math.Inf(1)}
	for _, most := range []int{5, 6, identity.Most} {
		if s := newSchemes(most).withIdentities(c, depth); s.Neurons < best.Neurons {
			best = s
		}
	}
	return best
}

func (b *schemes) withIdentities(c *circuit.Circuit, depth int) Shallow {
	slow, fast := Depths(c), make([]int, c.Vars())
	for i, g := range c.Gates {
		fast[c.Inputs+i] = min(treeDepth(g, fast), circuit.Level(fast, g.Args...)+b.layers(len(g.Args)))
	}
	if circuit.Level(fast, c.Outputs...) > depth {
		return Shallow{Neurons: math.Inf(1)}
	}
	p, deadlines := newPlanner(c, Style{Chain: 2}), slices.Repeat([]int{depth}, c.Vars())
	plans, layers, neurons := make([]*Tree, len(c.Gates)), make([]int, len(c.Gates)), 0.0
	var require func(g circuit.Gate, plan *Tree, deadline int)
	require = func(g circuit.Gate, plan *Tree, deadline int) {
		for _, part := range plan.Parts {
			require(g, part, deadline-1)
		}
		if plan.Parts == nil {
			for _, t := range g.Args[plan.Arg].Terms {
				deadlines[t.Var] = min(deadlines[t.Var], deadline)
			}
		}
	}
	for i, g := range slices.Backward(c.Gates) {
		deadline, ready := deadlines[c.Inputs+i], slow
		if treeDepth(g, slow) > deadline {
			ready = fast
		}
		if treeDepth(g, ready) <= deadline {
			plans[i], _ = p.tree(g, ready)
			require(g, plans[i], deadline)
			neurons += float64(len(g.Args) - 1)
			continue
		}
		layers[i] = deadline - circuit.Level(fast, g.Args...)
		neurons += b.of(len(g.Args), layers[i]).neurons
		for arg := range g.Args {
			require(g, &Tree{Arg: arg}, deadline-layers[i])
		}
	}
	return Shallow{neurons, func() []*Tree {
		for i, g := range c.Gates {
			if plans[i] == nil {
				plans[i] = b.plan(len(g.Args), layers[i])
			}
		}
		return plans
	}}
}

// Reach returns the most values that k >= 2 layers can take the extremum of.
func Reach(k int) int {
	if k > 16 {
		return math.MaxInt
	}
	return identity.Most << (2 * (k - 2))
}
