package plan

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// treeDepth returns the least depth of a tree over the arguments of g: by Kraft's inequality, log2 of the sum of
// 2^depth.
func treeDepth(g circuit.Gate, depths []int) int {
	levels := make([]int, len(g.Args))
	for i, a := range g.Args {
		levels[i] = circuit.Level(depths, a)
	}
	slices.Sort(levels)
	layer := levels[0]
	count := 0 // of the values that are ready in that layer
	for _, level := range append(levels, math.MaxInt) {
		for ; layer < level && count > 1; layer++ {
			count = (count + 1) / 2
		}
		if level != math.MaxInt {
			layer = level
			count++
		}
	}
	return layer
}

// Depths returns the least depth of every variable with trees alone.
func Depths(c *circuit.Circuit) []int {
	depths := make([]int, c.Vars())
	for i, g := range c.Gates {
		depths[c.Inputs+i] = treeDepth(g, depths)
	}
	return depths
}
