package floaterror

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Between shows tests the bound on |a - b| that Within starts from, per output.
// It reports false unless the two
// have the same numbers of inputs, of layers and of units in each layer.
func Between(a, b *network.Network, box interval.Box) (bound []float64, ok bool) {
	m, ok := pairModel(a, b)
	if !ok {
		return nil, false
	}
	if m.identical {
		return make([]float64, len(a.Last())), true
	}
	inputs, ok := enclose(box)
	if !ok {
		return unknown(len(a.Last())), true
	}
	return newPass(context.Background(), m).bound(inputs), true
}

// ByNodes shows tests the bound for grids alone. It reports false if that does not apply.
func ByNodes(s *network.Stored, box interval.Box) ([]float64, bool) {
	return newPass(context.Background(), storedModel(s)).gridBound(box.Outward())
}
