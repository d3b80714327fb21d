package verify

import (
	"math"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// boxesPerShard is few, since the complete search starts afresh in each.
const boxesPerShard = 4

// searchShare runs a search on the shard's share of its domain.
func (v *verifier) searchShare(s *extremum.Search) error {
	if !v.Shard.Partial() {
		return s.Run(v.ctx)
	}
	s.Met = witness.SomePoint(s.F, s.G) != nil // in any share, so that all shards agree on it
	s.Best = extremum.Peak{Value: s.Floor}
	s.Ceiling = s.Floor.FloatAbove()
	for part := range v.share.Parts(s.F.Domain) {
		own := extremum.Search{F: s.F.On(part), G: s.G.On(part), Signs: s.Signs, Goal: s.Goal, Options: s.Options}
		own.Floor = s.Best.Value
		err := own.Run(v.ctx)
		s.Ceiling = max(s.Ceiling, own.Ceiling)
		if own.Best.Point != nil {
			s.Best, s.Limit = own.Best, own.Limit
		}
		if err != nil || s.Best.Ray != nil || s.AnyPoint && s.Best.Point != nil {
			s.Ceiling = math.Inf(1) // nothing is known of the other parts
			return err
		}
	}
	return nil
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
