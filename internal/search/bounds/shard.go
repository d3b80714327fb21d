package bounds

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Restrict keeps a search to a shard's share of the domain. The search must not have run yet, nor be recorded.
func (s *Search) Restrict(share shard.Share) {
	if s.region == nil {
		return
	}
	root := s.frontier.take(1, false)[0]
	s.parts = nil
	for _, own := range share {
		b := s.frontier.open(root)
		b.share = 1 / float64(len(share))
		part := slices.Clone(s.region)
		for k, side := range own.Outward() {
			b.Ranges[k] = intersect(b.Ranges[k], side)
			part[k] = intersect(part[k], side)
		}
		s.frontier.add(b)
		s.parts = append(s.parts, part)
	}
	s.rounds = len(share) - 1 // so that the first round takes every box
}

// RestrictBySigns is Restrict for a share that the signs of neurons give. Sampling is not kept to it.
func (s *Search) RestrictBySigns(signs *shard.Signs) {
	if s.region == nil {
		return
	}
	root := s.frontier.take(1, false)[0]
	for _, pattern := range signs.Patterns {
		b := s.frontier.open(root)
		for i, v := range signs.Gates {
			on, off := s.worker(0).split(b, v, rat.Zero)
			b = off
			if pattern>>i&1 == 1 {
				b = on
			}
		}
		b.share = 1 / float64(len(signs.Patterns))
		s.frontier.add(b)
	}
}

func intersect(a, b interval.Float) interval.Float {
	return interval.Float{Lo: max(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
}

// nearestPart returns the part of the region that holds a point, or misses it by least.
func (s *Search) nearestPart(x []float64) []interval.Float {
	miss := func(part []interval.Float) (distance float64) {
		for k, side := range part {
			distance = max(distance, side.Lo-x[k], x[k]-side.Hi)
		}
		return distance
	}
	return slices.MinFunc(s.parts, func(a, b []interval.Float) int { return cmp.Compare(miss(a), miss(b)) })
}

// intoPart moves a point into the nearest part. One that a bound favours may lie just outside, by its allowances.
func (s *Search) intoPart(x []float64) []float64 {
	if s.parts == nil {
		return x
	}
	x = slices.Clone(x)
	for k, side := range s.nearestPart(x) {
		x[k] = min(max(x[k], side.Lo), side.Hi)
	}
	return x
}
