package plan

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/construct/identity"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Shallow is a way to bring a circuit within a depth by identities.
type Shallow struct {
	Neurons float64 // an estimate; +Inf if there is no way
	Trees   func() []*Tree
}

// WithIdentities uses the smallest identities that reach the depth, in the gates for which trees are too deep.
func WithIdentities(c *circuit.Circuit, depth int) Shallow {
	best := Shallow{Neurons: math.Inf(1)}
	for _, largest := range []int{5, 6, identity.Most} { // those for 7 and 8 are alike in size
		shallow := newSchemes(largest).within(c, depth)
		if shallow.Neurons < best.Neurons {
			best = shallow
		}
	}
	return best
}

// leastDepths returns the least depth of every variable, with identities.
func (s *schemes) leastDepths(c *circuit.Circuit) []int {
	depths := make([]int, c.Vars())
	for i, g := range c.Gates {
		byIdentity := circuit.Level(depths, g.Args...) + s.fewestLayers(len(g.Args))
		depths[c.Inputs+i] = min(treeDepth(g, depths), byIdentity)
	}
	return depths
}

// within plans the gates from the last to the first. Each gets a plain tree if that meets its deadline,
// and in turn sets the deadlines of its arguments.
func (s *schemes) within(c *circuit.Circuit, depth int) Shallow {
	byTrees, least := Depths(c), s.leastDepths(c)
	if circuit.Level(least, c.Outputs...) > depth {
		return Shallow{Neurons: math.Inf(1)}
	}
	p := newPlanner(c, Style{Chain: 2})
	due := deadlines(slices.Repeat([]int{depth}, c.Vars()))
	trees := make([]*Tree, len(c.Gates))
	layers := make([]int, len(c.Gates)) // for the gates that get an identity
	neurons := 0.0
	for i, g := range slices.Backward(c.Gates) {
		deadline := due[c.Inputs+i]
		ready := byTrees
		if treeDepth(g, byTrees) > deadline {
			ready = least
		}
		if treeDepth(g, ready) <= deadline {
			trees[i], _ = p.tree(g, ready)
			due.requireTree(g, trees[i], deadline)
			neurons += float64(len(g.Args) - 1)
			continue
		}
		layers[i] = deadline - circuit.Level(least, g.Args...)
		neurons += s.of(len(g.Args), layers[i]).neurons
		for _, arg := range g.Args {
			due.require(arg, deadline-layers[i])
		}
	}
	build := func() []*Tree {
		for i, g := range c.Gates {
			if trees[i] == nil {
				trees[i] = s.tree(len(g.Args), layers[i])
			}
		}
		return trees
	}
	return Shallow{Neurons: neurons, Trees: build}
}

// deadlines is, by variable, the last layer in which it may be computed.
type deadlines []int

func (d deadlines) require(f linear.Form, deadline int) {
	for _, t := range f.Terms {
		d[t.Var] = min(d[t.Var], deadline)
	}
}

// requireTree makes the arguments of g ready in time for a tree without identities.
func (d deadlines) requireTree(g circuit.Gate, t *Tree, deadline int) {
	if t.Parts == nil {
		d.require(g.Args[t.Arg], deadline)
	}
	for _, part := range t.Parts {
		d.requireTree(g, part, deadline-1)
	}
}
