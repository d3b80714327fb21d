package bounds

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// NewWithin starts a search that keeps to a share of the domain. It cannot be recorded.
func NewWithin(p Problem, share shard.Share) *Search {
	s := New(p)
	root := s.frontier.boxes[0]
	s.frontier.boxes = nil
	for _, own := range share {
		b := *root
		b.Ranges = slices.Clone(root.Ranges)
		for k, side := range own.Outward() {
			b.Ranges[k] = interval.Float{Lo: max(b.Ranges[k].Lo, side.Lo), Hi: min(b.Ranges[k].Hi, side.Hi)}
		}
		b.share = 1 / float64(len(share))
		s.frontier.add(&b)
	}
	return s
}
