package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// FewInputs is the most inputs for which halving one always tightens a bound enough, and for which a cell has few
// enough vertices that the enumerator of cells is quick.
const FewInputs = 8

const (
	maxSplitInputs = 64   // with more, halving one never tightens a bound enough
	leadingShare   = 0.15 // of all losses: an input that causes this much is split rather than a neuron
	maxDepth       = 1500 // within what the checker follows
)

// tunes reports whether it pays to tune the slopes for a box. While many neurons are open, halving an input gains more.
func (w *worker) tunes(b *box) bool {
	const fewOpen = 40
	return len(w.free) > FewInputs || b.fewest <= fewOpen
}

// choose returns the node at which to split a box, or -1 if the exact search is to take it.
func (w *worker) choose(b *box) int {
	open, worst := 0, -1
	for _, s := range w.pass.Steps[w.Net.Inputs:] {
		if v := s.Node; w.isOpen(b, v) {
			open++
			if worst < 0 || w.losses[v] > w.losses[worst] {
				worst = v
			}
		}
	}
	b.stalled++
	if open < b.fewest {
		b.fewest, b.stalled = open, 0
	}
	if open == 0 && !w.Net.Paired || b.depth >= maxDepth || !(b.high < math.MaxFloat64) {
		return -1
	}
	input, share := w.leadingInput(b)
	patience := 4 * (len(w.free) + 1)
	if w.Net.Paired { // they double every crease, which costs the exact search dearly
		patience *= 4
	}
	stuck := b.stalled > patience
	nearlyLinear := open < 3*len(w.free) && !w.Net.Paired
	switch few := len(w.free) <= FewInputs; {
	case few && nearlyLinear && !w.InputsOnly:
		return worst
	case few && (stuck || input < 0 || nearlyLinear && b.stalled > 0):
		return -1
	case few || share >= leadingShare && b.stalled <= 2 || worst < 0 && !stuck:
		return input
	}
	return worst
}

// leadingInput returns the input that causes most of the losses, and its share of them.
// An input causes a neuron's loss in proportion to its part in the range of the neuron's argument.
func (w *worker) leadingInput(b *box) (input int, share float64) {
	if w.slopes == nil {
		return -1, 0
	}
	var widths, caused [maxSplitInputs]float64
	for j, k := range w.free {
		if side := b.Ranges[k]; side.Hi-side.Lo > side.Magnitude()*0x1p-20 { // ranges keep 24 bits
			widths[j] = side.Hi - side.Lo
		}
	}
	blame := func(v int, loss float64) {
		slopes, sum := w.slopes[v*len(w.free):][:len(w.free)], 0.0
		for j, slope := range slopes {
			sum += float64(slope * widths[j])
		}
		for j := 0; j < len(slopes) && sum > 0; j++ {
			caused[j] += loss * slopes[j] * widths[j] / sum
		}
	}
	for v, loss := range w.losses {
		if twin := w.Net.Pair[v]; twin < v && loss > 0 {
			blame(twin, loss)
		} else if loss > 0 {
			blame(v, loss)
		}
	}
	input, total := -1, 0.0
	for j, k := range w.free {
		total += caused[j]
		if caused[j] > share {
			input, share = k, caused[j]
		}
	}
	return input, share / total
}

// split returns the two parts of a box. Each has half its share.
func (w *worker) split(b *box, v int, at rat.Rat) (upper, lower *box) {
	part := func(upper bool) *box {
		p := *b
		p.Box, p.share, p.depth = w.pass.Part(b.Box, v, at, upper), b.share/2, b.depth+1
		if v >= w.Net.Inputs {
			p.neurons = append(slices.Clip(b.neurons), v)
		}
		if b.node != nil {
			p.node = &node{Branch: proof.Branch{Kind: proof.Refuted}}
		}
		return &p
	}
	upper, lower = part(true), part(false)
	if n := b.node; n != nil {
		n.Kind, n.Index, n.At, n.upper, n.lower = proof.OnInput, v, at, upper.node, lower.node
		if v >= w.Net.Inputs {
			n.Kind, n.Index = proof.OnNeuron, v-w.Net.Inputs
		}
	}
	return upper, lower
}

// middle returns where to split a node: a gate at 0, and an input near its middle, at a short binary fraction.
func (w *worker) middle(b *box, v int) rat.Rat {
	if v >= w.Net.Inputs {
		return rat.Zero
	}
	side := b.Ranges[v]
	unit := math.Ldexp(1, math.Ilogb(side.Hi-side.Lo)-6)
	return rat.FromFloat(math.Round((float64(side.Lo/2)+float64(side.Hi/2))/unit) * unit)
}
