package compile

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/identity"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// blueprint is the cheapest known way to take the extremum of n values in k layers.
//
// A tree takes 2^k values. An identity takes up to 8 in two layers, and with a
// block of values in place of each of them, any two blocks that k-1 layers can take.
type blueprint struct {
	neurons float64 // an estimate; +Inf if there is no way
	blocks  []int   // the sizes of the blocks, or nil for two halves
}

// blueprints remembers blueprints that use identities for at most so many values.
type blueprints struct {
	most  int
	known map[[2]int]blueprint
	plans map[[2]int]*check.Plan
}

func newBlueprints(most int) *blueprints {
	return &blueprints{most, map[[2]int]blueprint{}, map[[2]int]*check.Plan{}}
}

func (b *blueprints) of(n, k int) blueprint {
	switch {
	case k >= bits.Len(uint(n-1)):
		return blueprint{neurons: 3 * float64(n-1)}
	case k < 2:
		return blueprint{neurons: math.Inf(1)}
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
			way := blueprint{float64(identity.Size(g) + 2), make([]int, g)}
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
func (b *blueprints) layers(n int) (k int) {
	for math.IsInf(b.of(n, k).neurons, 1) {
		k++
	}
	return k
}

// plan returns the plan for arguments 0 to n-1 in k layers.
func (b *blueprints) plan(n, k int) *check.Plan {
	if b.plans[[2]int{n, k}] == nil {
		args := make([]int, n)
		for i := range args {
			args[i] = i
		}
		b.plans[[2]int{n, k}] = b.planFor(args, k)
	}
	return b.plans[[2]int{n, k}]
}

func (b *blueprints) planFor(args []int, k int) *check.Plan {
	sizes := b.of(len(args), k).blocks
	switch half := (len(args) + 1) / 2; {
	case len(args) == 1:
		return &check.Plan{Arg: args[0]}
	case sizes == nil:
		return &check.Plan{Parts: []*check.Plan{b.planFor(args[:half], k-1), b.planFor(args[half:], k-1)}}
	}
	p := &check.Plan{}
	for j, size := range sizes {
		p.Blocks, args = append(p.Blocks, args[:size]), args[size:]
		for i := range j {
			var part *check.Plan
			if identity.Uses(len(sizes), i, j) {
				part = b.planFor(slices.Concat(p.Blocks[i], p.Blocks[j]), k-1)
			}
			p.Parts = append(p.Parts, part)
		}
	}
	return p
}

// squeezed is a way to bring a circuit within a depth by identities.
type squeezed struct {
	neurons float64 // an estimate; +Inf if there is no way
	plans   func() []*check.Plan
}

// squeeze uses the smallest identities that reach the depth, in the gates for which trees are too slow.
func squeeze(c *circuit.Circuit, depth int) squeezed {
	best := squeezed{neurons: math.Inf(1)}
	for _, most := range []int{5, 6, identity.Most} {
		if s := newBlueprints(most).squeeze(c, depth); s.neurons < best.neurons {
			best = s
		}
	}
	return best
}

func (b *blueprints) squeeze(c *circuit.Circuit, depth int) squeezed {
	slow, fast := treeDepths(c), make([]int, c.Vars())
	for i, g := range c.Gates {
		fast[c.Inputs+i] = min(treeDepth(g, fast), circuit.Level(fast, g.Args...)+b.layers(len(g.Args)))
	}
	if circuit.Level(fast, c.Outputs...) > depth {
		return squeezed{neurons: math.Inf(1)}
	}
	p, deadlines := newPlanner(c, style{chain: 2}), slices.Repeat([]int{depth}, c.Vars())
	plans, layers, neurons := make([]*check.Plan, len(c.Gates)), make([]int, len(c.Gates)), 0.0
	var require func(g circuit.Gate, plan *check.Plan, deadline int)
	require = func(g circuit.Gate, plan *check.Plan, deadline int) {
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
			require(g, &check.Plan{Arg: arg}, deadline-layers[i])
		}
	}
	return squeezed{neurons, func() []*check.Plan {
		for i, g := range c.Gates {
			if plans[i] == nil {
				plans[i] = b.plan(len(g.Args), layers[i])
			}
		}
		return plans
	}}
}
