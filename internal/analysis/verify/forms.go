package verify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

func sameRegion(a, b partition.Region) bool {
	return linear.EqualAll(a.Shape.Rows, b.Shape.Rows) && linear.EqualAll(a.Laws, b.Laws)
}

// sameForm reports whether two circuits differ only in the order, scale and spelling of their gates,
// or in how they group one maximum.
func sameForm(a, b *circuit.Circuit) bool {
	if sameNormalForm(a, b) {
		return true
	}
	return mayRegroup(a, b) && sameNormalForm(simplify.Flatten(a, true).Circuit, simplify.Flatten(b, true).Circuit)
}

func sameNormalForm(a, b *circuit.Circuit) bool {
	table := circuit.NewNormal(a.Inputs)
	same := func(f, g linear.Form) bool { return f.Equal(g) || table.SameLeaves(f, g) }
	return slices.EqualFunc(circuitops.Read(table, a), circuitops.Read(table, b), same)
}

// mayRegroup reports whether both circuits have a gate that is no plain neuron, so that flattening them may help.
func mayRegroup(a, b *circuit.Circuit) bool {
	general := func(g circuit.Gate) bool { return len(g.Args) != 2 || !g.Args[0].IsZero() }
	return slices.ContainsFunc(a.Gates, general) && slices.ContainsFunc(b.Gates, general)
}

// pruned returns c without the arguments that never win on a box.
func pruned(c *circuit.Circuit, box interval.Box) *circuit.Circuit {
	return simplify.ByIntervals(c, box).Circuit
}
