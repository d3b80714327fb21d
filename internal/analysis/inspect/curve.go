package inspect

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// readCurve reads the extremes and the curvature of output o off its spline.
func (in *inspector) readCurve(o int) {
	p := &in.profiles[o]
	s := in.Curves[o]
	on := in.sampler.Box[0]
	for _, sense := range senses {
		x, y, ray := splineops.Peak(s, sense, on)
		e := p.extreme(sense)
		e.Known = true
		e.Peak = extremum.Peak{Value: y, Point: []rat.Rat{x}}
		if ray != 0 {
			e.Ray = []rat.Rat{rat.Int(int64(ray))}
		}
		p.curvature(sense).Known = true
	}
	for j := range s.Knots {
		refuted := &p.Convex
		if s.Slopes[j].Less(s.Slopes[j+1]) {
			refuted = &p.Concave
		}
		if refuted.Witness == nil {
			refuted.Witness = aroundKnot(s.Knots, j, on)
		}
	}
}

// aroundKnot returns knot j between a point of each of the two pieces that meet there.
func aroundKnot(knots []rat.Rat, j int, on interval.Exact) [][]rat.Rat {
	before := on.Clamp(knots[j].Sub(rat.One))
	if j > 0 {
		before = knots[j-1]
	}
	after := on.Clamp(knots[j].Add(rat.One))
	if j+1 < len(knots) {
		after = knots[j+1]
	}
	return [][]rat.Rat{{before}, {knots[j]}, {after}}
}
