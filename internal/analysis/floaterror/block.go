package floaterror

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

// block is a small box of whole cells of a grid, with the rows that matter on it.
type block struct {
	*part
	nodes     [][]float64
	edges     [][2]int   // of the triangulation, by node
	axisEdges [][][2]int // by axis: those that run along it
}

func newBlock(q *part) *block {
	b := &block{part: q, nodes: [][]float64{nil}, axisEdges: make([][][2]int, len(q.box))}
	strides := make([]int, len(q.box))
	for k, side := range q.box {
		strides[k] = len(b.nodes)
		var longer [][]float64
		for x := side.Lo; x <= side.Hi; x++ {
			for _, node := range b.nodes {
				longer = append(longer, append(slices.Clip(node), x))
			}
		}
		b.nodes = longer
	}
	// An edge takes one step up along each axis of some set.
	for from, node := range b.nodes {
		ends := []int{from}
		for k, side := range q.box {
			if node[k] == side.Hi {
				continue
			}
			b.axisEdges[k] = append(b.axisEdges[k], [2]int{from, from + strides[k]})
			for _, end := range ends {
				ends = append(ends, end+strides[k])
			}
		}
		for _, to := range ends[1:] {
			b.edges = append(b.edges, [2]int{from, to})
		}
	}
	return b
}

// boundBlock is cover for one block.
func (g *gridBounder) boundBlock(q *part) bool {
	b := newBlock(q)
	if !g.evaluate(b) {
		return false
	}
	for i, r := range b.layers[len(b.layers)-1] {
		g.shift[i] = max(g.shift[i], g.shiftOf(b, r))
	}
	// The points that give a node a weight of 1/(d+1) or more are within this distance of it along each axis.
	reach := interval.Up(float64(g.inputs) / float64(g.inputs+1))
	near := make([]interval.Float, g.inputs)
	for n, node := range b.nodes {
		for k, x := range node {
			near[k] = b.box[k]
			narrow(&near[k], intervalops.Around(x, reach))
		}
		layers := g.rowsOnAt(b, n)
		raise(g.rounding, g.run(layers, near, quick))
		g.reset(layers)
	}
	return true
}

// argsOf returns the arguments of a unit at the nodes. Slot 0 holds zeros, for units that are off on the block.
func (g *gridBounder) argsOf(b *block, unit int32) []float64 {
	return g.args[int(g.slot[unit])*len(b.nodes):][:len(b.nodes)]
}

// evaluate finds the argument of each live row at each node. It reports false if a neuron bends within a simplex.
func (g *gridBounder) evaluate(b *block) bool {
	for _, unit := range g.slotted {
		g.slot[unit] = 0
	}
	g.slotted = g.slotted[:0]
	g.args = append(g.args[:0], make([]float64, len(b.nodes))...)
	newSlot := func(unit int32) []float64 {
		g.slotted = append(g.slotted, unit)
		g.slot[unit] = int32(len(g.slotted))
		g.args = append(g.args, make([]float64, len(b.nodes))...)
		return g.argsOf(b, unit)
	}
	for k := range g.inputs {
		args := newSlot(int32(k))
		for n, node := range b.nodes {
			args[n] = node[k]
		}
	}
	for l, rows := range b.layers {
		for _, r := range rows {
			args := newSlot(r.unit)
			for n := range args {
				args[n] = r.bias.value
			}
			for _, t := range r.terms {
				for n, z := range g.argsOf(b, t.unit) {
					if z > 0 {
						args[n] += float64(t.value * z)
					}
				}
			}
			g.work += len(args) * len(r.terms)
			if l < len(b.layers)-1 && !b.isAffine(args) {
				return false
			}
		}
	}
	return true
}

// isAffine reports whether a neuron with these arguments at the nodes is affine on each simplex, and exact.
func (b *block) isAffine(args []float64) bool {
	var positive, negative bool
	for _, z := range args {
		if !isMultiple(z, quantum) {
			return false
		}
		positive, negative = positive || z > 0, negative || z < 0
	}
	crosses := func(edge [2]int) bool { return args[edge[0]]*args[edge[1]] < 0 }
	return !positive || !negative || !slices.ContainsFunc(b.edges, crosses)
}

// shiftOf bounds the slopes of the output r on b, times the errors of the indices. On each
// simplex, the slope along an axis is the change along one of the edges in that direction.
func (g *gridBounder) shiftOf(b *block, r *row) (shift float64) {
	mass := math.Abs(r.bias.value)
	for _, t := range r.terms {
		mass += float64((math.Abs(t.value) + underflow) * max(slices.Max(g.argsOf(b, t.unit)), 0))
	}
	allowance := 2 * (float64(mass*interval.Rounding(len(r.terms)+1)) + underflow) // for the values at both ends
	values := g.argsOf(b, r.unit)
	for k, edges := range b.axisEdges {
		slope := 0.0
		for _, edge := range edges {
			slope = max(slope, math.Abs(values[edge[0]]-values[edge[1]]))
		}
		shift = interval.Up(shift + float64(interval.Up(slope+allowance)*g.indexErr[k]))
	}
	return shift
}

// rowsOnAt returns the outputs, and the neurons that they need and that may be on near node n.
func (g *gridBounder) rowsOnAt(b *block, n int) [][]*row {
	kept := make([][]*row, len(b.layers))
	for l, rows := range slices.Backward(b.layers) {
		for _, r := range rows {
			needed := g.needed[r.unit] || l == len(b.layers)-1
			g.needed[r.unit] = false
			if !needed {
				continue
			}
			kept[l] = append(kept[l], r)
			for _, t := range r.terms {
				if g.slot[t.unit] != 0 && g.argsOf(b, t.unit)[n] >= -g.offMargin {
					g.needed[t.unit] = true
				}
			}
		}
		g.work += len(rows)
	}
	return kept
}
