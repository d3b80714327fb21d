// Package oneinput builds networks for splines.
package oneinput

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Kind names a construction.
type Kind int

// The constructions.
const (
	Affine  Kind = iota // no knots, so no neurons
	Hinges              // one hinge per knot
	Ramps               // one saturating ramp per segment, in two layers
	Zigzags             // about 4 sqrt(K) neurons for K knots, in two layers
)

// Built is a network that equals some splines everywhere.
type Built struct {
	*network.Network
	Kind Kind
	// Anchor is the knot that Hinges face away from, or nil if they are turned so that the linear term cancels.
	Anchor *rat.Rat
}

// Options says which networks are of use.
type Options struct {
	On       interval.Exact // where accuracy in floats matters
	Skip     bool           // a direct term from input to outputs is allowed
	Accuracy bool           // spend neurons to cut the error in floats
	Ramps    bool           // with Accuracy, a second layer is allowed
	Zigzags  bool           // a second layer was asked for
}

// Build returns the networks that are worth comparing.
func Build(splines []*spline.Spline, o Options) []Built {
	const gain = 2 // ramps take twice the neurons, so they must at least halve the error
	a := align(splines)
	if len(a.knots) == 0 {
		return []Built{{Network: a.affine(), Kind: Affine}}
	}
	hinges, condition := a.hinges(o.On, o.Skip, !o.Accuracy)
	if o.Accuracy && o.Ramps && gain*a.rampCondition(o.On) < condition {
		return []Built{{Network: a.ramps(), Kind: Ramps}}
	}
	built := []Built{hinges}
	if o.Zigzags && !o.Accuracy {
		if smaller, ok := a.zigzags(splines, o.On, hinges.Neurons()); ok {
			built = append(built, Built{Network: smaller, Kind: Zigzags})
		}
	}
	return built
}
