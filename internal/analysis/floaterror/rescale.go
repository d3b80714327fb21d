package floaterror

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Magnitudes here are binary exponents, and a sum is taken to be as large as its
// largest term. They only guide the choice: any scales keep the function.
const (
	nothing  = math.MinInt32 / 4 // the exponent of 0
	headroom = 12                // for sums of many terms
)

// Rescale returns the function n with neurons scaled by powers of two, by
// relu(c z) = c relu(z), where that keeps weights, or activations on box, from
// overflowing in d or from underflowing in a way that matters to an output. An
// unbounded input is taken to be about 1. If no neuron needs it, it returns n.
func Rescale(n *network.Network, d network.Dtype, box interval.Box) *network.Network {
	f := formatOf(d)
	s := scaler{n: n, digits: -math.Ilogb(f.roundoff)}
	s.low, s.high = math.Ilogb(f.normal)+1, math.Ilogb(f.largest)-1
	if s.measure(box) {
		return n
	}
	demands := s.demands()
	scales := make([][]int, len(n.Layers)+1) // like s.sizes
	scales[0], scales[len(n.Layers)] = make([]int, len(box)), make([]int, len(n.Last()))
	changed := false
	for l, layer := range n.Hidden() {
		scales[l+1] = make([]int, len(layer))
		for i := range layer {
			scales[l+1][i] = s.choose(l, i, scales[l], demands[l+1][i])
			changed = changed || scales[l+1][i] != 0
		}
	}
	if !changed {
		return n
	}
	scaled := *n
	scaled.Layers = make([]network.Layer, len(n.Layers))
	for l, layer := range n.Layers {
		scaled.Layers[l] = make(network.Layer, len(layer))
		for i, f := range layer {
			k, terms := scales[l+1][i], slices.Clone(f.Terms)
			for j, t := range terms {
				terms[j].Coef = t.Coef.Mul(rat.Pow2(k - scales[l][t.Var]))
			}
			scaled.Layers[l][i] = linear.Form{Terms: terms, Const: f.Const.Mul(rat.Pow2(k))}
		}
	}
	return &scaled
}

type scaler struct {
	n         *network.Network
	low, high int       // safe exponents of a weight
	digits    int       // bits of precision
	sizes     [][]int32 // of the inputs, then of the units of each layer
}

func exponent(x rat.Rat) int {
	if x.IsZero() {
		return nothing
	}
	return x.Log2()
}

// measure fills in s.sizes and reports whether every number is safe as it is.
func (s *scaler) measure(box interval.Box) (safe bool) {
	inputs := make([]int32, len(box))
	for i, r := range box {
		size := nothing
		if r.HasLo {
			size = exponent(r.Lo)
		}
		if r.HasHi {
			size = max(size, exponent(r.Hi))
		}
		if !r.Bounded() || size == nothing {
			size = max(size, 0)
		}
		inputs[i] = int32(size)
	}
	s.sizes = [][]int32{inputs}
	safe = true
	within := func(e, low, high int) { safe = safe && (e == nothing || low <= e && e <= high) }
	for l, layer := range s.n.Layers {
		sizes := make([]int32, len(layer))
		for i := range layer {
			size := exponent(layer[i].Const)
			within(size, s.low, s.high)
			for _, t := range layer[i].Terms {
				e := t.Coef.Log2()
				within(e, s.low, s.high)
				size = max(size, e+int(s.sizes[l][t.Var]))
			}
			within(size, s.low+s.digits, s.high-headroom)
			sizes[i] = int32(min(size, -nothing))
		}
		s.sizes = append(s.sizes, sizes)
	}
	return safe
}

// demand is what the next layer asks of a unit.
type demand struct {
	share             int // its size relative to an output, on the path where that is greatest
	largest, smallest int // of the weights on it; the smallest among those that matter
}

// matters reports whether a term with the given share of an output shows in the result.
func (s *scaler) matters(share int) bool { return share >= -s.digits-headroom }

// demands is indexed like s.sizes.
func (s *scaler) demands() [][]demand {
	all := make([][]demand, len(s.sizes))
	all[len(all)-1] = make([]demand, len(s.n.Last()))
	for l, layer := range slices.Backward(s.n.Layers) {
		all[l] = slices.Repeat([]demand{{nothing, nothing, -nothing}}, len(s.sizes[l]))
		for i, f := range layer {
			for _, t := range f.Terms {
				d, e := &all[l][t.Var], t.Coef.Log2()
				share := all[l+1][i].share + e + int(s.sizes[l][t.Var]) - int(s.sizes[l+1][i])
				d.share, d.largest = max(d.share, share), max(d.largest, e)
				if s.matters(share) {
					d.smallest = min(d.smallest, e)
				}
			}
		}
	}
	return all
}

// choose returns the scale of unit i of layer l, given those of the layer before.
// It grants wishes in order of urgency, each unless it conflicts with the earlier ones.
func (s *scaler) choose(l, i int, before []int, d demand) int {
	f, size := s.n.Layers[l][i], int(s.sizes[l+1][i])
	largest, smallest := exponent(f.Const), -nothing
	if s.matters(d.share + largest - size) {
		smallest = largest
	}
	for _, t := range f.Terms {
		e := t.Coef.Log2()
		largest = max(largest, e-before[t.Var])
		if s.matters(d.share + e + int(s.sizes[l][t.Var]) - size) {
			smallest = min(smallest, e-before[t.Var])
		}
	}
	lo, hi := nothing, min(s.high-largest, s.high-headroom-size)
	wish := func(a, b int) {
		if max(lo, a) <= min(hi, b) {
			lo, hi = max(lo, a), min(hi, b)
		}
	}
	if l == len(s.n.Layers)-2 { // an output cannot be scaled in turn
		wish(d.largest-s.high, hi)
	}
	wish(s.low-smallest, hi)
	if s.matters(d.share) && size > nothing/2 {
		wish(s.low+s.digits-size, hi)
	}
	wish(d.largest-s.high, hi)
	wish(lo, d.smallest-s.low)
	switch {
	case lo <= 0 && 0 <= hi:
		return 0
	case size < nothing/2: // always 0, so only the weights on it count
		return min(max(lo, 0), hi)
	}
	// Aim at activations near 1, which leaves the next layer most room.
	return min(max(-size, lo), hi)
}
