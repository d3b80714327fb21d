// Package floaterror proves bounds on how far a network may be from its exact self
// when it is run in floats, or from another network of the same shape.
//
// Both questions have one form. Unit j of the reference network computes
// a_j = relu(z_j(a)) for an affine z_j. Its twin computes relu(z_j(â) + r_j),
// where the residual r_j holds the differences in weights and, in floats, the
// rounding of this one sum. A pass goes through the layers and bounds, per unit,
// the values of both networks and the error â - a. Each method tightens what
// the others found, within its own allowance of work:
//
//	forward.go     intervals and affine forms; always applies
//	backward.go    linear relaxations substituted back to the inputs, for dense layers
//	lattice.go     maxima and minima recovered from the rows, for compiled circuits
//	split.go       smaller boxes on which most units are off, for few inputs
//	relays.go      the same in terms of a grid's indices
//	grid.go        a grid node by node, where a layer holds its indices
//	sweep.go       hinges and ramps of one input, in linear time
//
// The arithmetic is float64, widened by the allowances derived in rounding.go.
// Work is counted, never timed, so a bound is the same on every run. A bound of
// +Inf means that none was found.
package floaterror

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Above these sizes the general methods would add time to a special one, but little sharpness.
const (
	sweepAlone = 4096 // neurons
	gridAlone  = 2000 // weights
)

// Run bounds, per output, the distance on box between s.Exact and s run in its
// dtype. It covers the rounding of the input and of the weights, sums in any
// order with or without fused multiply-add, and underflow, gradual or flushed
// to zero. The bounds are +Inf if box is unbounded or the run may overflow.
func Run(s *network.Stored, box interval.Box) []float64 {
	bound := unknown(len(s.Exact.Last()))
	inputs, ok := enclose(box)
	if !ok {
		return bound
	}
	if swept, ok := sweep(s, inputs); ok {
		bound = swept
		if s.Exact.Neurons() > sweepAlone {
			return bound
		}
	}
	p := newPass(context.Background(), storedModel(s))
	if byNodes, ok := p.gridBound(inputs); ok {
		bound = tighter(bound, byNodes)
		if p.size > gridAlone {
			return bound
		}
	}
	return tighter(bound, p.bound(inputs))
}

// Within tries to prove that a and b differ by at most tol on box, in every
// output, with up to budget splits of the box. The two must have the same
// numbers of inputs, of layers and of units in each. False proves nothing.
func Within(ctx context.Context, a, b *network.Network, box interval.Box, tol float64, budget int) bool {
	m, ok := pairModel(a, b)
	if !ok || m.identical {
		return ok && tol >= 0
	}
	inputs, ok := enclose(box)
	return ok && tol > 0 && newPass(ctx, m).prove(inputs, tol, budget)
}

// Ranges returns, per hidden layer, intervals that hold the arguments of its
// neurons on box. Those of the first layer are exact.
func Ranges(n *network.Network, box interval.Box) []interval.Box {
	var p *pass
	if inputs, ok := enclose(box); ok && len(n.Hidden()) > 1 {
		m, _ := pairModel(n, n)
		p = newPass(context.Background(), m)
		p.run(m.layers, inputs, thorough)
	}
	ranges := make([]interval.Box, len(n.Hidden()))
	values := box
	for l, layer := range n.Hidden() {
		ranges[l] = make(interval.Box, len(layer))
		next := make(interval.Box, len(layer))
		for i, f := range layer {
			if l > 0 && p != nil && l < p.finished {
				z := p.units[p.layers[l][i].unit].arg
				ranges[l][i] = interval.Between(rat.FromFloat(z.Lo), rat.FromFloat(z.Hi))
			} else {
				ranges[l][i] = values.Range(f)
			}
			next[i] = ranges[l][i].Max(interval.Between(rat.Zero, rat.Zero))
		}
		values = next
	}
	return ranges
}

// StoredExactly reports whether no weight or bias changed when s was stored.
func StoredExactly(s *network.Stored) bool {
	for l, m := range s.Layers {
		if !holds(m, s.Exact.Layers[l]) {
			return false
		}
	}
	return s.Skip == nil || holds(s.Skip, s.Exact.Skip)
}

func holds(m *network.Matrix, layer network.Layer) bool {
	for i, f := range layer {
		if !equal(f.Const, m.Bias[i]) {
			return false
		}
		for k, t := range f.Terms {
			if !equal(t.Coef, m.Weight[m.Start[i]+k]) {
				return false
			}
		}
	}
	return true
}

// enclose returns the smallest box of finite floats around box, if there is one.
func enclose(box interval.Box) ([]interval.Float, bool) {
	sides := box.Outward()
	for i, r := range box {
		if r.Empty() || !rat.Finite(sides[i].Magnitude()) {
			return nil, false
		}
	}
	return sides, true
}

func unknown(outputs int) []float64 { return slices.Repeat([]float64{math.Inf(1)}, outputs) }

// tighter lowers each of bound to other, and returns bound.
func tighter(bound, other []float64) []float64 {
	for i, b := range other {
		if b < bound[i] {
			bound[i] = b
		}
	}
	return bound
}
