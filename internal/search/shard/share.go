package shard

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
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

// Divide cuts the box around a domain into so many boxes for each shard, and returns this shard's.
// Neighbours go to different shards, since the hard parts of a search lie together.
//
// The weights say how much each input matters over its whole range. A cut goes through the input that matters most
// over what is left of its range. Without weights all count alike.
func (s Shard) Divide(domain polytope.Polyhedron, each int, weights []float64) Share {
	if !s.Partial() || domain.Empty() {
		return Whole(domain.Dim)
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, domain.Dim)
	}
	around := domain.Bounds()
	var share Share
	for run := range uint64(each) {
		box, ok := locate(around, weights, s.itemIn(run), uint64(each)*uint64(s.Count))
		if ok {
			share = append(share, box)
		}
	}
	return share
}

// locate follows the cuts down to one of count boxes. There is no such box if the domain has too little room for
// them all. The box has only the sides that cuts gave it.
func locate(around interval.Box, weights []float64, number, count uint64) (box interval.Box, ok bool) {
	box = make(interval.Box, len(around))
	weights = slices.Clone(weights)
	for count > 1 {
		k := heaviest(weights)
		if k < 0 {
			return box, number == 0
		}
		below := count / 2
		at, ok := cutPoint(around[k].Intersect(box[k]), rat.New(int64(below), int64(count)))
		if !ok {
			weights[k] = -1
			continue
		}
		weights[k] /= 2
		if number < below {
			box[k].Hi, box[k].HasHi = at, true
			count = below
		} else {
			box[k].Lo, box[k].HasLo = at, true
			number -= below
			count -= below
		}
	}
	return box, true
}

// heaviest returns the first input of the greatest weight, or -1 if all weights are negative.
func heaviest(weights []float64) int {
	best := -1
	for k, weight := range weights {
		if weight >= 0 && (best < 0 || weight > weights[best]) {
			best = k
		}
	}
	return best
}

// cutPoint returns a short float64 inside a side, with about the given fraction of the side below it. A side without
// an end is cut at 0, or else at steps that double on the way out.
func cutPoint(side interval.Exact, fraction rat.Rat) (at rat.Rat, ok bool) {
	const bits = 7 // of the side's width: near enough to the fraction, and short enough for quick exact arithmetic
	step := func(from rat.Rat) rat.Rat { return rat.Max(from.Abs(), rat.One) }
	switch {
	case side.Bounded():
		width := side.Hi.Sub(side.Lo)
		at = ratops.RoundTo(side.Lo.Add(width.Mul(fraction)), rat.Pow2(width.Log2()-bits))
	case side.HasLo:
		at = side.Lo.Add(step(side.Lo))
	case side.HasHi:
		at = side.Hi.Sub(step(side.Hi))
	}
	nearest := at.Float64()
	if !rat.Finite(nearest) {
		return at, false
	}
	at = rat.FromFloat(nearest)
	return at, (!side.HasLo || side.Lo.Less(at)) && (!side.HasHi || at.Less(side.Hi))
}
