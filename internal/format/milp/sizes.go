package milp

import (
	"math/rand/v2"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// outputSizes estimates the range of each output of n on a box, given the ranges of the neurons' arguments. Those alone
// would overstate it by far, so it runs the network at some points. The estimates choose units, and are never bounds.
// It also returns the first output whose terms seem to cancel, or -1.
func outputSizes(n *network.Network, box interval.Box, ranges []interval.Box) (sizes interval.Box, cancelling int) {
	last := box
	if len(ranges) > 0 {
		last = nil
		for _, r := range ranges[len(ranges)-1] {
			last = append(last, r.Max(interval.Between(rat.Zero, rat.Zero)))
		}
	}
	cancelling = -1
	for o, seen := range sampledRanges(n, box) {
		bound, largest := last.Range(n.Last()[o]), widestTerm(n.Last()[o], last)
		if n.Skip != nil {
			bound = bound.Add(box.Range(n.Skip[o]))
			largest = rat.Max(largest, widestTerm(n.Skip[o], box))
		}
		size := bound
		if seen.Bounded() {
			size = interval.Between(bound.Clamp(seen.Lo), bound.Clamp(seen.Hi))
		}
		least := largest.Mul(rat.Pow2(-magnificationLog2)) // no finer unit would make the terms more precise
		switch width := size.Hi.Sub(size.Lo); {
		case width.IsZero(): // the samples may have missed a narrow peak
			size.Hi = size.Lo.Add(largest)
		case width.Less(least):
			size.Hi = size.Lo.Add(least)
			if cancelling < 0 {
				cancelling = o
			}
		}
		sizes = append(sizes, size)
	}
	return sizes, cancelling
}

// widestTerm returns the most that one term of f varies on a box.
func widestTerm(f linear.Form, box interval.Box) (widest rat.Rat) {
	for _, t := range f.Terms {
		widest = rat.Max(widest, t.Coef.Abs().Mul(box[t.Var].Hi.Sub(box[t.Var].Lo)))
	}
	return widest
}

// sampledRanges returns the range of each output at the same points of a box each time. It is unbounded if floats fail.
func sampledRanges(n *network.Network, box interval.Box) interval.Box {
	const samples = 256 // far quicker than writing the model, and enough for an order of magnitude
	random := rand.New(rand.NewPCG(1, 1))
	x := make([]float64, samples*len(box))
	for i := range x {
		side := box[i%len(box)]
		t := min(max(float64(1.25*random.Float64())-0.125, 0), 1) // a fifth lie on the border, where extremes often are
		x[i] = float64((1-t)*side.Lo.Approx()) + float64(t*side.Hi.Approx())
	}
	seen := make(interval.Box, len(n.Outputs))
	y := make([]float64, samples*len(seen))
	evaluate.Network(n).Eval(x, y)
	for i, value := range y {
		if !rat.Finite(value) {
			continue
		}
		r := &seen[i%len(seen)]
		point := interval.Between(rat.FromFloat(value), rat.FromFloat(value))
		if !r.Bounded() {
			*r = point
		}
		*r = r.Hull(point)
	}
	return seen
}
