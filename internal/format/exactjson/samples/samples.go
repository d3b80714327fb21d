// Package samples makes the networks on which the writers of text formats are tested.
package samples

import (
	"errors"
	"math/rand/v2"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Names are column names that would break out of a comment, a quotation or a
// statement in some format, or clash with a generated name.
func Names() []string {
	return []string{
		"power [kW]", "*/ #error injected /*", "a\n#error injected\n(assert false)\nEnd", "b\r(exit)", `ends in \`, "??/",
		"`", `"`, "|", "", " ", "relu", "if", "let", "use", "inf", "h1_1", "hh1_1", "e3", "2x", "x1", "x1", "%s%n", "°C ≤ 温度",
		"\x00\u2028\u202e", `\x{41}`, `\#{2}`,
	}
}

// Random returns a sparse network on [-1, 1]^n with the given numbers of inputs, hidden units and outputs.
func Random(seed uint64, sizes ...int) *network.Network {
	rng := rand.New(rand.NewPCG(seed, 1))
	number := func() rat.Rat { return rat.New(rng.Int64N(9)-4, 1+rng.Int64N(7)) }
	var layers []network.Layer
	for l, width := range sizes[1:] {
		layer := make(network.Layer, width)
		for i := range layer {
			weights := make([]rat.Rat, sizes[l])
			for j := range weights {
				weights[j] = number()
			}
			layer[i] = linear.FromDense(weights, number())
		}
		layers = append(layers, layer)
	}
	n := network.New(sizes[0], layers)
	box := make(interval.Box, sizes[0])
	for i := range box {
		box[i] = interval.Between(rat.Int(-1), rat.One)
	}
	n.Domain = polytope.FromBox(box)
	return n
}

// Networks returns small networks of every shape that a writer treats in its own way.
func Networks() []*network.Network {
	withSkip := func(n *network.Network) *network.Network {
		for _, f := range Random(9, len(n.Inputs), len(n.Outputs)).Last() {
			n.Skip = append(n.Skip, f.Linear())
		}
		return n
	}
	named, zero := Random(8, len(Names()), 3, len(Names())), Random(7, 2, 2, 2)
	named.Inputs, named.Outputs = Names(), Names()
	hinges := Random(10, 1, 40, 1)
	hinges.Inputs, hinges.Outputs = []string{"relu"}, []string{"relu"}
	clear(zero.Layers[0])
	clear(zero.Layers[1])
	return []*network.Network{
		Random(1, 2, 1), Random(2, 1, 5, 1), Random(3, 3, 6, 5, 2), Random(4, 2, 4, 4, 4, 1), Random(5, 2, 0, 3, 1), Random(5, 2, 0, 1),
		withSkip(Random(6, 2, 4, 1)), withSkip(Random(6, 2, 3, 3, 2)), withSkip(Random(6, 2, 2)), zero, named, hinges,
	}
}

// Points returns points of [-1, 1]^n that floats hold exactly.
func Points(n int) [][]rat.Rat {
	rng := rand.New(rand.NewPCG(2, 2))
	points := make([][]rat.Rat, 20)
	for i := range points {
		for range n {
			points[i] = append(points[i], rat.New(rng.Int64N(129)-64, 64))
		}
	}
	return points
}

// Full is a writer on a full disk.
type Full struct{}

func (Full) Write([]byte) (int, error) { return 0, errors.New("no space left") }
