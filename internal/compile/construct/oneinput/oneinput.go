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
	Kind   Kind
	Anchor *rat.Rat // for Hinges: the knot that they face away from, or nil if they are turned so that the linear term cancels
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
	t := align(splines)
	if len(t.knots) == 0 {
		return []Built{{Network: t.affine(), Kind: Affine}}
	}
	n, anchor, mass := t.hinges(o.On, o.Skip, !o.Accuracy)
	if o.Accuracy && o.Ramps && 2*t.rampMass(o.On) < mass {
		return []Built{{Network: t.ramps(), Kind: Ramps}}
	}
	built := []Built{{n, Hinges, anchor}}
	if o.Zigzags && !o.Accuracy {
		if smaller := zigzags(t, splines, o.On, n.Neurons()); smaller != nil {
			built = append(built, Built{Network: smaller, Kind: Zigzags})
		}
	}
	return built
}
