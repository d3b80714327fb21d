package ridge

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// addRelays passes long arguments through a neuron of their own, if the weights would otherwise be very many.
//
// Each hinge of a curve reads all hinges of the curves before it, so two layers of 32 curves with 30 knots have a
// million weights between them. With 32 relays in a layer between they have 60,000.
func (b *budget) addRelays() (added bool) {
	const (
		manyWeights = 50_000
		manyInputs  = 64 // in an argument that reads no gate
	)
	outer, errors := b.rule.Outer, b.share(1)
	hinges := make([]float64, outer.Vars()) // an estimate of the terms that each variable becomes
	for v := range outer.Inputs {
		hinges[v] = 1
	}
	weights := 0.0
	for i, g := range outer.Gates {
		hinges[outer.Inputs+i] = 1
		if g.Op != circuit.Call {
			continue
		}
		curve, _ := g.Callee()
		knots := b.costs[curve] / math.Sqrt(errors[curve])
		hinges[outer.Inputs+i] += knots
		for _, t := range g.Args[2].Terms {
			weights += float64(knots * hinges[t.Var])
		}
	}
	if !(weights > manyWeights) {
		return false
	}
	for i, g := range outer.Gates {
		if g.Op != circuit.Call {
			continue
		}
		if inputs, gates := g.Args[2].Split(outer.Inputs); gates.IsConstant() && len(inputs.Terms) < manyInputs {
			continue
		}
		curve, _ := g.Callee()
		on := b.ranges[i][2]
		lo, play := rat.FromFloat(on.Lo), rat.FromFloat(float64(on.Hi/64)-float64(on.Lo/64))
		b.rule.Curves[curve].Floor = new(literal.Shortest(lo.Sub(play).Sub(play), lo.Sub(play)))
		added = true
	}
	return added
}
