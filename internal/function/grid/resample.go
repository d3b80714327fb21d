package grid

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Resample returns the grid with other axes that has the values of g at its nodes, which may share memory with g's.
// Those are by triangles or else multilinear, and held beyond the box of g.
func (g *Grid) Resample(axes [][]rat.Rat, multilinear bool) *Grid {
	held := make([][]rat.Rat, len(axes))
	onLines := true
	for k, axis := range axes {
		own := g.Axes[k]
		for _, x := range axis {
			held[k] = append(held[k], interval.Between(own[0], own[len(own)-1]).Clamp(x))
			_, found := slices.BinarySearchFunc(own, x, rat.Rat.Cmp)
			onLines = onLines && found
		}
	}
	if multilinear || onLines {
		return &Grid{Axes: axes, Values: g.Extrapolate(held).Values}
	}
	out := &Grid{Axes: axes, Values: make([][]rat.Rat, len(g.Values))}
	nodes := 1
	for _, axis := range axes {
		nodes *= len(axis)
	}
	for node := range nodes {
		for o, y := range g.Eval(out.Node(node)) {
			out.Values[o] = append(out.Values[o], y)
		}
	}
	return out
}

// Extrapolate returns the grid with other axes that has the multilinear values of g at its nodes.
// Beyond the box of g, the polynomial of the nearest cell goes on.
func (g *Grid) Extrapolate(axes [][]rat.Rat) *Grid {
	out := &Grid{Axes: axes, Values: slices.Clone(g.Values)}
	for k, stride := range g.strides() {
		if slices.EqualFunc(axes[k], g.Axes[k], rat.Rat.Equal) {
			continue
		}
		for o, values := range out.Values {
			out.Values[o] = along(values, stride, g.Axes[k], axes[k])
		}
	}
	return out
}

// along interpolates values linearly along one axis, whose neighbours are a stride apart, to other lines.
func along(values []rat.Rat, stride int, axis, lines []rat.Rat) []rat.Rat {
	out := make([]rat.Rat, 0, len(values)/len(axis)*len(lines))
	for block := range slices.Chunk(values, stride*len(axis)) {
		for _, x := range lines {
			i := cell(axis, x)
			fraction := x.Sub(axis[i]).Div(axis[i+1].Sub(axis[i]))
			lower, upper := block[i*stride:][:stride], block[(i+1)*stride:]
			for j, y := range lower {
				out = append(out, y.Add(fraction.Mul(upper[j].Sub(y))))
			}
		}
	}
	return out
}
