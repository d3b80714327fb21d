package grid

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Extended returns a continuous function that equals g in its box, and goes on across each face of the box with
// the laws of the simplices there. Every crease that reaches the border runs on straight.
//
// It does not do to let the fractions of a border cell leave [0, 1]: two neighbouring cells would then part by
// their twist times the distance from the box.
//
// The values of g are a sum of steps, one for each node p: the mixed difference of the values at p, on all nodes at
// or above p. Between nodes such a step is clamp(min t, 0, 1), where t has a fraction for each axis on which p is
// not first, which runs from 0 at the line before p to 1 at p. Some creases of that clamp lie in the border of the
// box, and they are what holds the grid. Without them the step is
//
//	min(t..., 1) - min(r..., 0),
//
// where the 1 is left out if p is last on some axis, and r is t without the fractions that start at the border.
func (g *Grid) Extended() *circuit.Circuit {
	c := circuit.New(len(g.Axes))
	warps := make([]linear.Form, len(g.Axes))
	for k, axis := range g.Axes {
		warps[k] = unclampedIndex(c, axis, linear.Variable(k))
	}
	differences := make([][]rat.Rat, len(g.Values))
	for o, values := range g.Values {
		differences[o] = g.mixedDifferences(values)
	}
	sums := make([]linear.Sum, len(g.Values))
	for node := range g.Values[0] {
		if !slices.ContainsFunc(differences, func(d []rat.Rat) bool { return !d[node].IsZero() }) {
			continue
		}
		step := g.step(c, warps, node)
		for o := range sums {
			sums[o].Add(differences[o][node], step)
		}
	}
	for o := range sums {
		c.Outputs = append(c.Outputs, sums[o].Form())
	}
	return c.Prune()
}

// unclampedIndex returns the position of x on an axis, counted in its values, and with the end slopes beyond them.
func unclampedIndex(c *circuit.Circuit, axis []rat.Rat, x linear.Form) linear.Form {
	const longWarp = 16 // terms, from which repeating them at every node costs more than a layer of two neurons
	index := make([]rat.Rat, len(axis))
	for i := range index {
		index[i] = rat.Int(int64(i))
	}
	warp := splineops.FromPoints(axis, index).Form(c, x)
	if len(warp.Terms) < longWarp {
		return warp
	}
	return c.Relu(warp).Sub(c.Relu(warp.Neg()))
}

// mixedDifferences subtracts from each value the one before it, along every axis in turn.
func (g *Grid) mixedDifferences(values []rat.Rat) []rat.Rat {
	differences := slices.Clone(values)
	for k, stride := range g.strides() {
		for node := len(values) - 1; node >= 0; node-- {
			if node/stride%len(g.Axes[k]) > 0 {
				differences[node] = differences[node].Sub(differences[node-stride])
			}
		}
	}
	return differences
}

// step returns the function that is 1 on the nodes at or above a node, and 0 on the others.
func (g *Grid) step(c *circuit.Circuit, warps []linear.Form, node int) linear.Form {
	var upper []linear.Form
	lower := []linear.Form{{}}
	last := false
	for k, i := range g.Index(node) {
		fraction := warps[k].Shift(rat.Int(int64(1 - i)))
		if i > 0 {
			upper = append(upper, fraction)
		}
		if i > 1 {
			lower = append(lower, fraction)
		}
		last = last || i == len(g.Axes[k])-1
	}
	if !last {
		upper = append(upper, linear.Constant(rat.One))
	}
	return c.Min(upper...).Sub(c.Min(lower...))
}
