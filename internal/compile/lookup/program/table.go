package program

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Table is a function of one input. On segment i, an output is Values[i] + Slopes[i] * (x - Starts[i]).
//
// Each start is the first float at or after its knot, so the search finds the very piece that x lies in.
// The first segment has no knot; its start is just a point to measure from.
type Table struct {
	Search
	Starts         []float64
	Values, Slopes [][]float64 // by output and segment

	// Beyond a flat end, x is moved to the start of that segment, since 0 times infinity is not 0.
	HoldsLow, HoldsHigh bool
}

func (b *builder) table() *Table {
	splines := b.form.Splines
	t := &Table{Starts: b.knots(splines)}
	rises := slices.ContainsFunc(splines, func(s *spline.Spline) bool { return !s.Slopes[0].IsZero() })
	t.Starts = slices.Insert(t.Starts, 0, b.firstStart(t.Starts, !rises))
	last := len(t.Starts) - 1
	t.HoldsLow = last == 0 || t.Starts[0] < t.Starts[1]
	t.HoldsHigh = true
	for o, s := range splines {
		b.addOutput(t, o, s)
		t.HoldsLow = t.HoldsLow && t.Slopes[o][0] == 0
		t.HoldsHigh = t.HoldsHigh && t.Slopes[o][last] == 0
	}
	const bucketCost = 3 // strides: the bucket must be clamped as well as computed
	t.Search = b.floatSearch(t.Starts, t.Starts[min(1, last)], t.Starts[last], bucketCost)
	return t
}

// knots returns the floats at which a new piece begins. A piece that holds no float is left out.
func (b *builder) knots(splines []*spline.Spline) (starts []float64) {
	for _, knot := range splineops.Knots(splines) {
		if start := b.ceil(knot); -b.largest < start && start <= b.largest {
			starts = append(starts, start)
		}
	}
	return slices.Compact(starts)
}

// firstStart chooses the point that the first segment is measured from.
func (b *builder) firstStart(knots []float64, flat bool) float64 {
	domain := b.box[0]
	if len(knots) == 0 {
		return b.nearest(domain.Clamp(rat.Zero))
	}
	first, last := knots[0], knots[len(knots)-1]
	if flat { // any point before the knot will do
		return b.nearest(rat.FromFloat(first).Sub(rat.FromFloat(max(math.Abs(first), 1))))
	}
	// The first row of a table then comes out exactly. A far end would cost accuracy near the knots.
	if lo := b.nearest(domain.Lo); domain.HasLo && lo < first && first-lo <= last-first {
		return lo
	}
	return first
}

// addOutput stores a spline, and bounds its error on each segment.
func (b *builder) addOutput(t *Table, o int, s *spline.Spline) {
	domain := b.box[0].Outward()
	values := make([]float64, len(t.Starts))
	slopes := make([]float64, len(t.Starts))
	piece := 0
	for i, start := range t.Starts {
		lo, hi := domain.Lo, domain.Hi
		at := rat.FromFloat(start)
		inside := at
		if i == 0 {
			inside = rat.FromFloat(-b.largest)
		} else {
			lo = max(lo, start)
		}
		if i+1 < len(t.Starts) {
			hi = min(hi, t.Starts[i+1])
		}
		for piece < len(s.Knots) && !inside.Less(s.Knots[piece]) {
			piece++
		}
		var valueErr, slopeErr float64
		values[i], valueErr = b.store(s.EvalPiece(piece, at))
		slopes[i], slopeErr = b.store(s.Slopes[piece])
		if lo <= hi {
			b.raise(o, b.segmentError(values[i], slopes[i], lo-start, hi-start, valueErr, slopeErr))
		}
	}
	t.Values = append(t.Values, values)
	t.Slopes = append(t.Slopes, slopes)
}

// segmentError bounds the error of value + slope * d, for a distance d from lo to hi that is itself rounded.
func (b *builder) segmentError(value, slope, lo, hi, valueErr, slopeErr float64) float64 {
	far := max(math.Abs(lo), math.Abs(hi))
	err := valueErr + float64(slopeErr*far) + b.unlessOverflow(far, 0)
	if slope == 0 {
		return err
	}
	rise := float64(math.Abs(slope) * far)
	productErr := b.unlessOverflow(rise, float64(rise*b.unit*(2+b.unit))+b.tiny)
	// The second term covers cancellation in the first.
	size := max(math.Abs(value+float64(slope*lo)), math.Abs(value+float64(slope*hi))) + float64(rise*0x1p-50)
	return err + b.unlessOverflow(size, productErr+float64(b.unit*(size+productErr)))
}
