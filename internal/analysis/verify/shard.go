package verify

import (
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// divide returns a shard's share of the common domain of two functions as they were read.
func divide(s shard.Shard, left, right *function.Func) shard.Share {
	// These are how many boxes each shard gets. More make the load even, but each starts afresh.
	const (
		boxesForBounds = 16
		boxesForPieces = 4
	)
	if shard.FreeInputs(left.Domain) > bounds.FewInputs { // each box may take about as long as the whole
		return s.Divide(left.Domain, 1, nil)
	}
	for _, f := range []*function.Func{left, right} {
		if s.Partial() && f.Neural && !f.Smooth() && !left.Piecewise() && !right.Piecewise() {
			return s.Divide(f.Domain, boxesForBounds, shard.FindCreases(f.AsCircuit(), f.Domain))
		}
	}
	return s.Divide(left.Domain, boxesForPieces, nil)
}

// searchShare runs a search on the shard's share of its domain.
func (v *verifier) searchShare(s *extremum.Search) error {
	if !v.Shard.Partial() {
		return s.Run(v.ctx)
	}
	s.Met = witness.SomePoint(s.F, s.G) != nil // in any share, so that all shards agree on it
	return s.RunWithin(v.ctx, v.share)
}

// widestBand returns the largest gap between the splines of the two sides, on the shard's share.
func (v *verifier) widestBand(splines [2][]*spline.Spline) (widest extremum.Peak) {
	for part := range v.share.Parts(v.Left.Domain) {
		gap := extremum.Band(splines[0], splines[1], part.Bounds()[0])
		if gap.Ray != nil {
			return gap
		}
		if widest.Point == nil || widest.Value.Less(gap.Value) {
			widest = gap
		}
	}
	return widest
}

// somePoint returns a point of the shard's share at which both sides are defined, or nil.
func (v *verifier) somePoint() []rat.Rat {
	for part := range v.share.Parts(v.Left.Domain) {
		if x := witness.SomePoint(v.Left.On(part), v.Right); x != nil {
			return x
		}
	}
	return nil
}
