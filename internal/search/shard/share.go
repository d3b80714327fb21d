package shard

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Share is the part of space that falls to a shard, as closed boxes. The boxes of all shards cover the space, and
// meet only on their borders. Every border is a float64.
type Share []interval.Box

// Contains reports whether a point lies in the share.
func (s Share) Contains(x []rat.Rat) bool {
	return slices.ContainsFunc(s, func(box interval.Box) bool {
		for k, side := range box {
			if !intervalops.Contains(side, x[k]) {
				return false
			}
		}
		return true
	})
}

// Floats returns a quick test of whether a point of floats lies in the share.
func (s Share) Floats() (contains func(x []float64) bool) {
	var boxes [][]interval.Float
	for _, box := range s {
		boxes = append(boxes, box.Outward())
	}
	return func(x []float64) bool {
		return slices.ContainsFunc(boxes, func(box []interval.Float) bool {
			for k, side := range box {
				if x[k] < side.Lo || x[k] > side.Hi {
					return false
				}
			}
			return true
		})
	}
}

// Parts yields what each box has of a domain, unless that is nothing.
func (s Share) Parts(domain polytope.Polyhedron) iter.Seq[polytope.Polyhedron] {
	return func(yield func(polytope.Polyhedron) bool) {
		for _, box := range s {
			part := domain
			if rows := polytope.FromBox(box).Rows; len(rows) > 0 {
				part = domain.With(rows...).Tidy()
			}
			if !part.Empty() && !yield(part) {
				return
			}
		}
	}
}

// Whole returns the share that is all of space.
func Whole(inputs int) Share { return Share{make(interval.Box, inputs)} }
