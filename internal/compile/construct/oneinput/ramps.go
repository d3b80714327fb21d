package oneinput

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// ramps returns two layers, of K+1 neurons each at most, in which no term is
// larger than the rise of its own segment. With d_j = t_{j+1} - t_j,
//
//	f(x) = f(t_K) - sum s_j relu(d_j - relu(x - t_j)) - s_0 relu(t_1 - x) + s_K relu(x - t_K).
func (a aligned) ramps() *network.Network {
	var first, second network.Layer
	k := len(a.knots)
	weights := make([][]rat.Rat, len(a.splines))
	for j := range k + 1 { // by piece
		if a.flat(j) {
			continue
		}
		unit := linear.Variable(len(first))
		if 0 < j && j < k {
			unit = unit.Neg().Shift(a.knots[j].Sub(a.knots[j-1]))
		}
		first = append(first, facing(a.knots[max(j-1, 0)], j == 0))
		second = append(second, unit)
		for o, s := range a.splines {
			weight := s.Slopes[j]
			if j < k {
				weight = weight.Neg()
			}
			weights[o] = append(weights[o], weight)
		}
	}
	var last network.Layer
	for o, s := range a.splines {
		last = append(last, linear.FromDense(weights[o], s.Values[k-1]))
	}
	return network.New(1, []network.Layer{first, second, last})
}
