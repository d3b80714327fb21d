package oneinput

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// aligned is splines that all list the same knots, though only some of them may bend at each.
// Piece j lies between the knots j-1 and j.
type aligned struct {
	knots   []rat.Rat
	splines []*spline.Spline
}

func align(splines []*spline.Spline) aligned {
	a := aligned{knots: splineops.Knots(splines)}
	for _, s := range splines {
		if len(s.Knots) < len(a.knots) {
			s = withKnots(s, a.knots)
		}
		a.splines = append(a.splines, s)
	}
	return a
}

// withKnots returns s with a list of knots that includes its own.
func withKnots(s *spline.Spline, knots []rat.Rat) *spline.Spline {
	full := &spline.Spline{Knots: knots, Slopes: []rat.Rat{s.Slopes[0]}, Intercept: s.Intercept}
	piece := 0
	for _, x := range knots {
		if piece < len(s.Knots) && s.Knots[piece].Equal(x) {
			piece++
		}
		full.Values = append(full.Values, s.EvalPiece(piece, x))
		full.Slopes = append(full.Slopes, s.Slopes[piece])
	}
	return full
}

// affine returns the network for splines without knots.
func (a aligned) affine() *network.Network {
	var last network.Layer
	for _, s := range a.splines {
		last = append(last, s.Law(0))
	}
	return network.New(1, []network.Layer{last})
}

// flat reports whether every spline is flat on piece j.
func (a aligned) flat(j int) bool {
	for _, s := range a.splines {
		if !s.Slopes[j].IsZero() {
			return false
		}
	}
	return true
}

// All hinges share the terms of these two, which saves an allocation for each.
var rightward, leftward = linear.Variable(0), linear.Variable(0).Neg()

// facing returns x - t, or t - x for a hinge that faces left.
func facing(t rat.Rat, left bool) linear.Form {
	if left {
		return linear.Form{Terms: leftward.Terms, Const: t}
	}
	return linear.Form{Terms: rightward.Terms, Const: t.Neg()}
}
