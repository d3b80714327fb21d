package shard

import (
	"slices"
	"sort"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Divide cuts the box around a domain into so many boxes for each shard, and returns this shard's.
// Neighbours go to different shards, since the hard parts of a search lie together.
//
// Each cut goes through the input with the most creases left, and halves those. Without creases, the inputs take
// turns, and a cut halves the range.
func (s Shard) Divide(domain polytope.Polyhedron, each int, creases Creases) Share {
	if !s.Partial() || domain.Empty() {
		return Whole(domain.Dim)
	}
	axes := make([]axis, domain.Dim)
	for k, side := range domain.Bounds() {
		axes[k] = axis{domain: side, weight: 1}
		if creases != nil {
			axes[k].creases = creases[k]
			axes[k].weight += float64(len(creases[k]))
		}
	}
	var share Share
	for run := range uint64(each) {
		box, ok := locate(slices.Clone(axes), s.itemIn(run), uint64(each)*uint64(s.Count))
		if ok {
			share = append(share, box)
		}
	}
	return share
}

// FreeInputs returns the number of inputs that a domain does not fix by their own bounds.
func FreeInputs(domain polytope.Polyhedron) (free int) {
	box, _ := interval.SplitBounds(domain.Dim, domain.Rows)
	for _, side := range box {
		if !side.Bounded() || side.Lo.Less(side.Hi) {
			free++
		}
	}
	return free
}

// axis is what the cuts so far have left of an input.
type axis struct {
	domain  interval.Exact // its whole range
	side    interval.Exact // with only the ends that cuts gave it
	creases []float64
	weight  float64 // how much a cut is worth; 0 if there is no room for one
}

// locate follows the cuts down to one of count boxes. There is no such box if the domain has too little room for
// them all.
func locate(axes []axis, number, count uint64) (box interval.Box, ok bool) {
	for count > 1 {
		a := heaviest(axes)
		if a == nil {
			break
		}
		below := count / 2
		at, ok := a.cutPoint(below, count)
		switch {
		case !ok:
			a.weight = 0
		case number < below:
			a.keepBelow(at)
			count = below
		default:
			a.keepAbove(at)
			number -= below
			count -= below
		}
	}
	for _, a := range axes {
		box = append(box, a.side)
	}
	return box, number == 0
}

// heaviest returns the first axis of the greatest weight, or nil if none can be cut.
func heaviest(axes []axis) (best *axis) {
	for k, a := range axes {
		if a.weight > 0 && (best == nil || a.weight > best.weight) {
			best = &axes[k]
		}
	}
	return best
}

func (a *axis) keepBelow(at rat.Rat) {
	a.side.Hi, a.side.HasHi = at, true
	a.creases = a.creases[:sort.SearchFloat64s(a.creases, at.Float64())]
	a.weight /= 2
}

func (a *axis) keepAbove(at rat.Rat) {
	a.side.Lo, a.side.HasLo = at, true
	a.creases = a.creases[sort.SearchFloat64s(a.creases, at.Float64()):]
	a.weight /= 2
}

// cutPoint returns a float64 inside the axis, with about below of count parts of its creases or its range below it.
// A range without an end is cut at 0, or else at strides that double on the way out.
func (a *axis) cutPoint(below, count uint64) (at rat.Rat, ok bool) {
	side := a.domain.Intersect(a.side)
	if len(a.creases) > 1 {
		at, ok = shortInside(side, rat.FromFloat(a.creases[uint64(len(a.creases))*below/count]))
		if ok {
			return at, true
		}
	}
	switch {
	case side.Bounded():
		at = side.Lo.Add(side.Hi.Sub(side.Lo).Mul(rat.New(int64(below), int64(count))))
	case side.HasLo:
		at = side.Lo.Add(stride(side.Lo))
	case side.HasHi:
		at = side.Hi.Sub(stride(side.Hi))
	}
	return shortInside(side, at)
}

// stride returns how far to go from a point into a range without an end.
func stride(from rat.Rat) rat.Rat { return rat.Max(from.Abs(), rat.One) }

// shortInside rounds a point to a short float64, and reports whether that is strictly inside a side.
func shortInside(side interval.Exact, x rat.Rat) (short rat.Rat, inside bool) {
	const bits = 10 // of the width: as fine as the creases are known, and short enough for quick exact arithmetic
	width := stride(x)
	if side.Bounded() {
		width = side.Hi.Sub(side.Lo)
	}
	nearest := ratops.RoundTo(x, rat.Pow2(width.Log2()-bits)).Float64()
	if !rat.Finite(nearest) {
		return x, false
	}
	short = rat.FromFloat(nearest)
	return short, (!side.HasLo || side.Lo.Less(short)) && (!side.HasHi || short.Less(side.Hi))
}
