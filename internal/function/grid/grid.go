// Package grid provides functions given by their values on a rectangular grid.
package grid

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Grid is linear on each simplex of its Freudenthal triangulation, which cuts
// every cell along the diagonal from its lowest corner to its highest. Beyond
// the box of its axes it holds the value of the nearest point.
type Grid struct {
	Axes   [][]rat.Rat // per input, two or more strictly ascending values
	Values [][]rat.Rat // per output, one value per node, the last axis varying fastest
}

// strides returns how far apart in Values the neighbours along each axis are.
func (g *Grid) strides() []int {
	strides := make([]int, len(g.Axes))
	size := 1
	for k := len(g.Axes) - 1; k >= 0; k-- {
		strides[k] = size
		size *= len(g.Axes[k])
	}
	return strides
}

// Index returns the position along each axis of a node.
func (g *Grid) Index(node int) []int {
	index := make([]int, len(g.Axes))
	for k := len(index) - 1; k >= 0; k-- {
		index[k] = node % len(g.Axes[k])
		node /= len(g.Axes[k])
	}
	return index
}

// Node returns the coordinates of a node.
func (g *Grid) Node(node int) []rat.Rat {
	x := make([]rat.Rat, len(g.Axes))
	for k, i := range g.Index(node) {
		x[k] = g.Axes[k][i]
	}
	return x
}

// cell returns the i in [0, len(axis)-2] for which axis[i] to axis[i+1] is nearest to x, the higher one at a node.
func cell(axis []rat.Rat, x rat.Rat) int {
	i, found := slices.BinarySearchFunc(axis, x, rat.Rat.Cmp)
	if !found {
		i--
	}
	return min(max(i, 0), len(axis)-2)
}

// Eval returns the outputs at x: from the cell's lowest corner it steps along the axes in order of falling fraction.
func (g *Grid) Eval(x []rat.Rat) []rat.Rat {
	type step struct {
		stride   int
		fraction rat.Rat
	}
	steps := make([]step, len(x))
	node := 0
	for k, stride := range g.strides() {
		axis := g.Axes[k]
		i := cell(axis, x[k])
		fraction := x[k].Sub(axis[i]).Div(axis[i+1].Sub(axis[i]))
		steps[k] = step{stride, interval.Between(rat.Zero, rat.One).Clamp(fraction)}
		node += i * stride
	}
	slices.SortFunc(steps, func(a, b step) int { return b.fraction.Cmp(a.fraction) })
	y := make([]rat.Rat, len(g.Values))
	for o, values := range g.Values {
		at := node
		y[o] = values[at]
		for _, s := range steps {
			rise := values[at+s.stride].Sub(values[at])
			y[o] = y[o].Add(s.fraction.Mul(rise))
			at += s.stride
		}
	}
	return y
}

// Crop returns the fewest cells of g that give the same function on a box.
func (g *Grid) Crop(box interval.Box) *Grid {
	out := &Grid{}
	first := make([]int, len(box)) // by axis, the first cell that is kept
	nodes := 1
	for k, axis := range g.Axes {
		last := len(axis) - 2
		if box[k].HasLo {
			first[k] = cell(axis, box[k].Lo)
		}
		if box[k].HasHi {
			last = cell(axis, box[k].Hi)
			if last > first[k] && axis[last].Equal(box[k].Hi) {
				last--
			}
		}
		kept := axis[first[k] : last+2]
		out.Axes = append(out.Axes, kept)
		nodes *= len(kept)
	}
	if nodes == len(g.Values[0]) {
		return g
	}
	strides := g.strides()
	out.Values = make([][]rat.Rat, len(g.Values))
	for node := range nodes {
		from := 0
		for k, i := range out.Index(node) {
			from += (first[k] + i) * strides[k]
		}
		for o := range out.Values {
			out.Values[o] = append(out.Values[o], g.Values[o][from])
		}
	}
	return out
}

// Circuit returns g as a sum of hats, one for each node.
//
// A spline warps each axis to its index. With u the index vector minus the
// node's, the hat is relu(1 - max(0, u...) + min(0, u...)), which for two inputs
// is relu(1 - (|u1| + |u2| + |u1 - u2|)/2).
//
// With relays, each warp passes through a neuron of its own, which it never cuts
// off. That costs a layer, and keeps the later ones sparse.
func (g *Grid) Circuit(relays bool) *circuit.Circuit {
	c := circuit.New(len(g.Axes))
	warps := make([]linear.Form, len(g.Axes))
	for k, axis := range g.Axes {
		index := make([]rat.Rat, len(axis))
		for i := range index {
			index[i] = rat.Int(int64(i))
		}
		warp := splineops.Hold(splineops.FromPoints(axis, index), interval.Between(axis[0], axis[len(axis)-1]))
		warps[k] = warp.Form(c, linear.Variable(k))
		if relays {
			warps[k] = c.Relu(warps[k])
		}
	}
	sums := make([]linear.Sum, len(g.Values))
	for node := range g.Values[0] {
		u := []linear.Form{{}}
		for k, i := range g.Index(node) {
			u = append(u, warps[k].Shift(rat.Int(int64(-i))))
		}
		var spread linear.Form
		if len(u) == 3 {
			spread = circuitops.Abs(c, u[1]).Add(circuitops.Abs(c, u[2]))
			spread = spread.Add(circuitops.Abs(c, u[1].Sub(u[2]))).Scale(rat.New(1, 2))
		} else {
			spread = c.Max(u...).Sub(c.Min(u...))
		}
		hat := c.Relu(spread.Neg().Shift(rat.One))
		for o := range sums {
			sums[o].Add(g.Values[o][node], hat)
		}
	}
	for o := range sums {
		c.Outputs = append(c.Outputs, sums[o].Form())
	}
	return c
}
