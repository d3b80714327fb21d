package oneinput

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// zigzags returns two layers of about 4 sqrt(K) neurons, if that is fewer than limit.
//
// The knots are cut into blocks, and layer 1 bends twice in each gap between
// blocks. A neuron of layer 2 is a zigzag that is straight within each block and
// crosses zero there once, at the block's p-th knot of one sign, as steeply as
// that knot's slope change. A last pair per output carries what the gaps add.
func (a aligned) zigzags(originals []*spline.Spline, on interval.Exact, limit int) (n *network.Network, ok bool) {
	signs := make([][]int8, len(a.splines)) // by output and knot, of the slope change
	for o, s := range a.splines {
		for j := range a.knots {
			signs[o] = append(signs[o], int8(s.Slopes[j+1].Cmp(s.Slopes[j])))
		}
	}
	starts := bestBlocks(signs, limit)
	if len(starts) < 2 {
		return nil, false
	}
	cut := blocks{starts: append(starts, len(a.knots)), borders: a.borders(starts)}

	var second []*spline.Spline // the arguments of the neurons of layer 2
	last := make(network.Layer, len(a.splines))
	for o, s := range a.splines {
		addNeuron := func(weight rat.Rat, argument *spline.Spline) {
			last[o].Terms = append(last[o].Terms, linear.Term{Var: len(second), Coef: weight})
			second = append(second, argument)
		}
		var missing splineops.Sum
		missing.Add(rat.One, originals[o])
		for _, sign := range []int8{1, -1} {
			weight := rat.Int(int64(sign))
			for _, zigzag := range cut.zigzags(s, signs[o], sign) {
				addNeuron(weight, zigzag)
				missing.Add(weight.Neg(), splineops.Relu(zigzag))
			}
		}
		rest := missing.Spline() // it bends only at the borders
		addNeuron(rat.One, rest)
		addNeuron(rat.One.Neg(), splineops.Sub(splineops.Line(rat.Zero, rat.Zero), rest))
	}
	first, _ := align(second).hinges(on, false, false)
	return network.New(1, append(first.Layers, last)), true
}

// blocks is the knots, cut into runs.
type blocks struct {
	starts  []int     // by block its first knot, and then the number of knots
	borders []rat.Rat // two for each block: one before its knots and one after them
}

// bestBlocks returns the first knot of each block for the size of block that takes the fewest neurons,
// or nothing if those are not fewer than limit.
func bestBlocks(signs [][]int8, limit int) (starts []int) {
	const growth = 16 // sizes are tried 1/16 apart, since the count is flat near its minimum
	for size := 1; size < limit/2; size += 1 + size/growth {
		cuts, zigzags := cutIntoBlocks(signs, size)
		firstLayer := 2*len(cuts) - 1
		secondLayer := zigzags + 2*len(signs)
		if firstLayer+secondLayer < limit {
			starts = cuts
			limit = firstLayer + secondLayer
		}
	}
	return starts
}

// cutIntoBlocks cuts the knots so that no block has more than size of one sign in one
// output. It returns the first knot of each block, and the zigzags needed.
func cutIntoBlocks(signs [][]int8, size int) (starts []int, zigzags int) {
	counts := make([][3]int, len(signs)) // by output and sign + 1, in the current block
	most := make([][3]int, len(signs))   // the same in any block
	for j := range signs[0] {
		full := j == 0
		for o := range signs {
			full = full || signs[o][j] != 0 && counts[o][signs[o][j]+1] == size
		}
		if full {
			starts = append(starts, j)
			clear(counts)
		}
		for o := range signs {
			index := signs[o][j] + 1
			counts[o][index]++
			if signs[o][j] != 0 && counts[o][index] > most[o][index] {
				most[o][index]++
				zigzags++
			}
		}
	}
	return starts, zigzags
}

// borders returns a short number before and after each block. In a gap they lie in its second and its fourth fifth,
// well apart from each other and from the knots.
func (a aligned) borders(starts []int) []rat.Rat {
	borders := []rat.Rat{a.knots[0].Sub(rat.One)}
	for _, j := range starts[1:] {
		fifth := a.knots[j].Sub(a.knots[j-1]).Div(rat.Int(5))
		at := func(fifths int64) rat.Rat { return a.knots[j-1].Add(fifth.Mul(rat.Int(fifths))) }
		borders = append(borders, literal.Shortest(at(1), at(2)), literal.Shortest(at(3), at(4)))
	}
	return append(borders, a.knots[len(a.knots)-1].Add(rat.One))
}

// zigzags returns the zigzags for the knots of s that have one sign.
func (cut blocks) zigzags(s *spline.Spline, signs []int8, sign int8) (zigzags []*spline.Spline) {
	knots := make([][]int, len(cut.starts)-1) // by block
	most := 0
	for b := range knots {
		for j := cut.starts[b]; j < cut.starts[b+1]; j++ {
			if signs[j] == sign {
				knots[b] = append(knots[b], j)
			}
		}
		most = max(most, len(knots[b]))
	}
	for p := range most {
		values := make([]rat.Rat, len(cut.borders))
		direction := rat.One // it alternates, so that the zigzag need not cross 0 in a gap
		for b, own := range knots {
			if p >= len(own) {
				continue // it rests at 0, so that relu of it bends at the borders only
			}
			slope := s.Change(own[p]).Abs().Mul(direction)
			for _, i := range []int{2 * b, 2*b + 1} {
				values[i] = cut.borders[i].Sub(s.Knots[own[p]]).Mul(slope)
			}
			direction = direction.Neg()
		}
		zigzags = append(zigzags, splineops.FromPoints(cut.borders, values))
	}
	return zigzags
}
