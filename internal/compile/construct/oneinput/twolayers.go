package oneinput

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// ramps returns two layers, of K+1 neurons each at most, in which no term is
// larger than the rise of its own segment. With d_j = t_{j+1} - t_j,
//
//	f(x) = f(t_K) - sum s_j relu(d_j - relu(x - t_j)) - s_0 relu(t_1 - x) + s_K relu(x - t_K).
func (t aligned) ramps() *network.Network {
	var first, second network.Layer
	k := len(t.knots)
	weights := make([][]rat.Rat, len(t.splines))
	for j := range k + 1 { // by piece
		if t.flat(j) {
			continue
		}
		unit := linear.Variable(len(first))
		if 0 < j && j < k {
			unit = unit.Neg().Shift(t.knots[j].Sub(t.knots[j-1]))
		}
		first, second = append(first, facing(t.knots[max(j-1, 0)], j == 0)), append(second, unit)
		for o, s := range t.splines {
			weight := s.Slopes[j]
			if j < k {
				weight = weight.Neg()
			}
			weights[o] = append(weights[o], weight)
		}
	}
	var last network.Layer
	for o, s := range t.splines {
		last = append(last, linear.FromDense(weights[o], s.Values[k-1]))
	}
	return network.New(1, []network.Layer{first, second, last})
}

// rampMass is the counterpart of masses for ramps: the total variation.
func (t aligned) rampMass(on interval.Exact) (mass float64) {
	lo, hi := t.ends(on)
	k := len(t.knots)
	for _, s := range t.splines {
		sum := math.Abs(s.Slopes[0].Approx()*(t.knots[0].Approx()-lo)) + math.Abs(s.Slopes[k].Approx()*(hi-t.knots[k-1].Approx()))
		for j := 1; j < k; j++ {
			sum += math.Abs(s.Values[j].Approx() - s.Values[j-1].Approx())
		}
		mass = max(mass, (sum+math.Abs(s.Values[k-1].Approx()))/magnitude(s))
	}
	return mass
}

// zigzags returns two layers of about 4 sqrt(K) neurons, or nil if that would not be fewer than limit.
//
// The knots are cut into blocks, and layer 1 bends twice in each gap between
// blocks. A neuron of layer 2 is a zigzag that is straight within each block and
// crosses zero there once, at the block's p-th knot of one sign, as steeply as
// that knot's slope change. A last pair per output carries what the gaps add.
func zigzags(t aligned, splines []*spline.Spline, on interval.Exact, limit int) *network.Network {
	signs := make([][]int8, len(t.splines))
	for o, s := range t.splines {
		for j := range t.knots {
			signs[o] = append(signs[o], int8(s.Slopes[j+1].Cmp(s.Slopes[j])))
		}
	}
	var starts []int
	for most := 1; most < limit/2; most += 1 + most/16 {
		if cuts, lanes := blocks(signs, most); 2*len(cuts)-1+lanes+2*len(splines) < limit {
			starts, limit = cuts, 2*len(cuts)-1+lanes+2*len(splines)
		}
	}
	if len(starts) < 2 {
		return nil
	}
	borders := []rat.Rat{t.knots[0].Sub(rat.One)} // two for each block
	for _, j := range starts[1:] {
		fifth := t.knots[j].Sub(t.knots[j-1]).Div(rat.Int(5))
		at := func(n int64) rat.Rat { return t.knots[j-1].Add(fifth.Mul(rat.Int(n))) }
		borders = append(borders, literal.Shortest(at(1), at(2)), literal.Shortest(at(3), at(4)))
	}
	borders, starts = append(borders, t.knots[len(t.knots)-1].Add(rat.One)), append(starts, len(t.knots))

	var inner []*spline.Spline
	var last network.Layer
	for o, s := range t.splines {
		var out []linear.Term
		var rest splineops.Sum
		rest.Add(rat.One, splines[o])
		for _, sign := range []int8{1, -1} {
			for _, z := range lanes(s, signs[o], sign, starts, borders) {
				out, inner = append(out, linear.Term{Var: len(inner), Coef: rat.Int(int64(sign))}), append(inner, z)
				rest.Add(rat.Int(-int64(sign)), splineops.Relu(z))
			}
		}
		left := rest.Spline()
		out = append(out, linear.Term{Var: len(inner), Coef: rat.One}, linear.Term{Var: len(inner) + 1, Coef: rat.One.Neg()})
		inner, last = append(inner, left, spline.Line(rat.Zero, rat.Zero).Sub(left)), append(last, linear.Form{Terms: out})
	}
	n, _, _ := align(inner).hinges(on, false, false)
	return network.New(1, append(n.Layers, last))
}

// blocks cuts the knots so that no block has more than most of one sign in one
// output. It returns the first knot of each block, and the zigzags needed.
func blocks(signs [][]int8, most int) (starts []int, zigzags int) {
	counts, peaks := make([][3]int, len(signs)), make([][3]int, len(signs))
	for j := range signs[0] {
		full := j == 0
		for o := range signs {
			full = full || signs[o][j] != 0 && counts[o][signs[o][j]+1] == most
		}
		if full {
			starts = append(starts, j)
			clear(counts)
		}
		for o := range signs {
			kind := signs[o][j] + 1
			if counts[o][kind]++; kind != 1 && counts[o][kind] > peaks[o][kind] {
				peaks[o][kind]++
				zigzags++
			}
		}
	}
	return starts, zigzags
}

// lanes returns the zigzags for the knots of s that have one sign.
func lanes(s *spline.Spline, signs []int8, sign int8, starts []int, borders []rat.Rat) (zigzags []*spline.Spline) {
	knots, most := make([][]int, len(starts)-1), 0
	for b := range knots {
		for j := starts[b]; j < starts[b+1]; j++ {
			if signs[j] == sign {
				knots[b] = append(knots[b], j)
			}
		}
		most = max(most, len(knots[b]))
	}
	for p := range most {
		values, rising := make([]rat.Rat, len(borders)), rat.One
		for b, own := range knots {
			if p >= len(own) {
				continue // it rests at 0, so that relu of it bends at the borders only
			}
			for at := 2 * b; at < 2*b+2; at++ {
				values[at] = borders[at].Sub(s.Knots[own[p]]).Mul(s.Change(own[p]).Abs()).Mul(rising)
			}
			rising = rising.Neg()
		}
		zigzags = append(zigzags, splineops.FromPoints(borders, values))
	}
	return zigzags
}
