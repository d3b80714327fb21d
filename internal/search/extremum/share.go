package extremum

import (
	"context"
	"math"

	"github.com/hinge-relu/hinge/internal/search/shard"
)

// RunWithin is Run on a shard's share of the domain. It leaves Met to the caller, and cannot be resumed.
func (s *Search) RunWithin(ctx context.Context, share shard.Share) error {
	s.Best = Peak{Value: s.Floor}
	s.Ceiling = math.Inf(1)
	if s.isWhole() {
		done, err := s.boundShare(ctx, share)
		if done || err != nil {
			return err
		}
	}
	for part := range share.Parts(s.F.Domain) {
		own := Search{F: s.F.On(part), G: s.G.On(part), Signs: s.Signs, Goal: s.Goal, Options: s.Options}
		own.Floor = s.Best.Value
		own.CellsOnly = s.isWhole()
		err := own.Run(ctx)
		if own.Best.Point != nil {
			s.Best, s.Limit = own.Best, own.Limit
		}
		if err != nil || s.done() {
			return err
		}
	}
	return nil
}

// boundShare bounds all boxes of a share in one search, if the difference suits that.
func (s *Search) boundShare(ctx context.Context, share shard.Share) (done bool, err error) {
	shape := s.F.Domain
	c := s.difference(s.F.AsCircuit(), s.G.AsCircuit(), shape, s.Signs)
	if !s.suitsBoxes(c, shape) {
		return false, nil
	}
	b := s.newBoxSearch(c, shape)
	b.Restrict(share)
	b.share = share
	known, err := s.byBoxes(ctx, b)
	s.Best, s.Ceiling = known.peak, known.ceiling
	return known.done, err
}
