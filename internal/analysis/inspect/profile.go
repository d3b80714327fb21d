package inspect

import (
	"math"

	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// Profile is what is known of one output.
type Profile struct {
	Min, Max Extreme

	Complete  bool      // every cell was seen, so Lipschitz is the constant itself
	Lipschitz rat.Rat   // the largest sum of the magnitudes of the slopes seen
	Steepest  []rat.Rat // where

	Rises, Falls []Pair // by input
	decided      []bool // by input: the rules exclude whichever of Rises and Falls is missing

	Convex, Concave Curvature

	Depth   int               // the least number of hidden layers, or UnknownDepth
	Witness *onelayer.Witness // why one is not enough

	// Deviation is not 0 for regions that are continuous only to rounding, and for functions that call such.
	// Each fact is then that of a continuous function within this distance.
	Deviation rat.Rat
}

// UnknownDepth is the Depth of a profile for which that was not decided.
const UnknownDepth = -1

// Extreme is a minimum or a maximum.
type Extreme struct {
	Known         bool
	extremum.Peak         // if not Known, the most extreme value found, if any
	Bound         float64 // if not Known, a proved bound on it, perhaps infinite
}

// Pair is two points that differ in one input alone, the smaller first. Both are nil if there is no such pair.
type Pair [2][]rat.Rat

// Found reports whether the pair has its points.
func (p Pair) Found() bool { return p[0] != nil }

// Curvature is whether a function is convex, or concave.
type Curvature struct {
	Known   bool
	Witness [][]rat.Rat // if it is not: three points on a line, the middle one on the wrong side of the chord
}

// A sense is up or down. It picks one of each pair of facts: maximum or minimum, rises or falls, convex or concave.
const (
	up   = 1
	down = -1
)

var senses = [...]int{down, up}

func newProfiles(f *function.Func) []Profile {
	profiles := make([]Profile, len(f.Outputs))
	for o := range profiles {
		profiles[o] = Profile{
			Min:     Extreme{Bound: math.Inf(-1)},
			Max:     Extreme{Bound: math.Inf(1)},
			Rises:   make([]Pair, len(f.Inputs)),
			Falls:   make([]Pair, len(f.Inputs)),
			decided: make([]bool, len(f.Inputs)),
			Depth:   UnknownDepth,
		}
	}
	return profiles
}

// TrendKnown reports whether it is proved that a pair which is missing from Rises[k] or Falls[k] does not exist.
func (p *Profile) TrendKnown(k int) bool { return p.Complete || p.decided[k] }

func (p *Profile) extreme(sense int) *Extreme {
	if sense == up {
		return &p.Max
	}
	return &p.Min
}

func (p *Profile) pairs(sense int) []Pair {
	if sense == up {
		return p.Rises
	}
	return p.Falls
}

// curvature returns the fact that is refuted by a point on that side of a chord: above it for Convex.
func (p *Profile) curvature(sense int) *Curvature {
	if sense == up {
		return &p.Convex
	}
	return &p.Concave
}

func (p *Profile) curvatureKnown() bool { return p.Convex.Known && p.Concave.Known }

// noteDeviation notes how far a derivation has led from the function.
func (p *Profile) noteDeviation(d evidence.Derivation) error {
	p.Deviation = rat.Max(p.Deviation, d.Bound())
	return d.Err()
}

// signed returns sense times x.
func signed(sense int, x rat.Rat) rat.Rat {
	if sense == down {
		return x.Neg()
	}
	return x
}
