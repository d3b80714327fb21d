package check

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// span is where a side of a box lies on an axis of a grid.
type span struct {
	offset, stride int     // in the values: of the cell's lower end, and from there to its upper end
	lo, hi         rat.Rat // as fractions of the cell
}

// GridGap bounds the distance of one output of two grids, on each box between cuts that cover a domain. Interpolated
// in the way of from, their difference is an average of the box's corners. What this misses is due to creases.
func GridGap(ctx context.Context, from, to *proof.Grid, o int, cuts [][]rat.Rat, domain interval.Box) (bound rat.Rat) {
	require.That(from != nil && to != nil && len(cuts) == len(from.Axes), "the rule needs two grids, and their cuts")
	sources, results := make([][]span, len(cuts)), make([][]span, len(cuts))
	sourceStride, resultStride, points, unmatched := 1, 1, 1, len(to.Axes)
	corners := []int{0} // of a box, counted from its lowest in the points where cuts meet
	for k, axis := range slices.Backward(from.Axes) {
		other := axis[:1] // the result does not depend on an axis that it lacks
		if unmatched > 0 && to.Through[unmatched-1].Equal(from.Through[k]) {
			other, unmatched = to.Axes[unmatched-1], unmatched-1
		}
		both := interval.Between(rat.Min(axis[0], other[0]), rat.Max(axis[len(axis)-1], other[len(other)-1]))
		reach := domain.Range(from.Through[k])
		lo, hi := both.Clamp(reach.Clamp(both.Lo)), both.Clamp(reach.Clamp(both.Hi)) // beyond, both grids hold
		require.That(!lo.Less(cuts[k][0]) && !cuts[k][len(cuts[k])-1].Less(hi), "the cuts do not span the domain")
		sources[k], results[k] = spans(axis, sourceStride, cuts[k]), spans(other, resultStride, cuts[k])
		for _, c := range corners {
			corners = append(corners, c+points*min(len(cuts[k])-1, 1))
		}
		sourceStride, resultStride, points = sourceStride*len(axis), resultStride*len(other), points*len(cuts[k])
		require.That(ascends(cuts[k]) && k < 16 && points <= 1<<26, "the cuts do not ascend, or are past the limits")
	}
	require.That(unmatched == 0 && !to.Multilinear, "the result is not a grid of triangles on the source's axes")
	gaps, source, result := make([]rat.Rat, points), make([]span, len(cuts)), make([]span, len(cuts))
	for point := points - 1; point >= 0; point-- { // so that a box's other corners come before its lowest
		require.Time(ctx)
		startsBox := true
		for k, rest := len(cuts)-1, point; k >= 0; k, rest = k-1, rest/len(cuts[k]) {
			i := rest % len(cuts[k])
			source[k], result[k] = sources[k][i], results[k][i]
			startsBox = startsBox && (i == 0 || i < len(cuts[k])-1)
		}
		gaps[point] = gridValue(to.Values[o], result, false).Sub(gridValue(from.Values[o], source, from.Multilinear))
		if startsBox {
			gap := interval.Between(gaps[point], gaps[point])
			for _, c := range corners {
				gap.Lo, gap.Hi = rat.Min(gap.Lo, gaps[point+c]), rat.Max(gap.Hi, gaps[point+c])
			}
			if !from.Multilinear {
				gap = gap.Add(creases(from.Values[o], source, false).Scale(rat.Int(-1)))
			}
			gap = gap.Add(creases(to.Values[o], result, from.Multilinear))
			bound = rat.Max(bound, rat.Max(gap.Hi, gap.Lo.Neg()))
		}
	}
	return bound
}

// spans places on an axis the interval from each cut to the next, and then the last cut alone.
func spans(axis []rat.Rat, stride int, cuts []rat.Rat) []span {
	placed := make([]span, len(cuts))
	for i, cell := 0, 0; i < len(cuts) && len(axis) > 1; i++ {
		lo, hi := cuts[i], cuts[min(i+1, len(cuts)-1)]
		for cell < len(axis)-2 && !lo.Less(axis[cell+1]) {
			cell++
		}
		a, b := axis[cell], axis[cell+1]
		crosses := lo.Less(a) && a.Less(hi) || lo.Less(b) && b.Less(hi)
		require.That(!crosses, "the cuts leave out a line of a grid")
		fraction := func(x rat.Rat) rat.Rat { return interval.Between(a, b).Clamp(x).Sub(a).Div(b.Sub(a)) }
		placed[i] = span{cell * stride, stride, fraction(lo), fraction(hi)}
	}
	return placed
}

// gridValue returns a grid's value at the lowest corner of a box.
func gridValue(values []rat.Rat, box []span, multilinear bool) rat.Rat {
	if multilinear && len(box) > 0 {
		lower := gridValue(values[box[0].offset:], box[1:], true)
		return lower.Add(box[0].lo.Mul(gridValue(values[box[0].offset+box[0].stride:], box[1:], true).Sub(lower)))
	}
	for _, s := range box {
		values = values[s.offset:]
	}
	sum := values[0]
	for _, s := range slices.SortedFunc(slices.Values(box), func(a, b span) int { return b.lo.Cmp(a.lo) }) {
		sum, values = sum.Add(s.lo.Mul(values[s.stride].Sub(values[0]))), values[s.stride:]
	}
	return sum
}

// creases bounds a grid of triangles minus its interpolation from a box's corners. Each set of axes adds its mixed
// difference times its least fraction. If that is fraction i, its gap is at most the sum of those of the pairs with i.
func creases(values []rat.Rat, box []span, multilinear bool) interval.Exact {
	missed := interval.Between(rat.Zero, rat.Zero)
	for set := 3; set < 1<<len(box); set++ {
		var sums [16]rat.Rat
		for j := range box {
			for i := range j {
				if set&(1<<i) != 0 && set&(1<<j) != 0 {
					gap := pairGap(box[i], box[j], multilinear)
					sums[i], sums[j] = sums[i].Add(gap), sums[j].Add(gap)
				}
			}
		}
		largest := slices.MaxFunc(sums[:len(box)], rat.Rat.Cmp)
		if !largest.IsZero() {
			missed = missed.Add(interval.Between(rat.Zero, largest).Scale(mixedDifference(values, box, set)))
		}
	}
	return missed
}

// mixedDifference takes the difference across a cell along each axis of a set, at the lower end of the others.
func mixedDifference(values []rat.Rat, box []span, set int) rat.Rat {
	if len(box) == 0 {
		return values[0]
	}
	lower := mixedDifference(values[box[0].offset:], box[1:], set>>1)
	if set&1 == 0 {
		return lower
	}
	return mixedDifference(values[box[0].offset+box[0].stride:], box[1:], set>>1).Sub(lower)
}

// pairGap returns how far the lesser of two fractions can be above its interpolation. That is on their crease:
// where it enters or leaves the box, where it meets the diagonal of triangles, or else at the top of a parabola.
func pairGap(s, t span, multilinear bool) rat.Rat {
	low, high, most, least := s.lo.Sub(t.lo), s.hi.Sub(t.hi), s.hi.Sub(t.lo), s.lo.Sub(t.hi) // s - t at the corners
	enters, leaves := chord(low, most).Add(chord(low, least)), chord(high, most).Add(chord(high, least))
	gap, length := rat.Max(enters, leaves), rat.Min(s.hi, t.hi).Sub(rat.Max(s.lo, t.lo))
	if !multilinear || length.Sign() <= 0 {
		return rat.Max(gap, chord(low, high))
	}
	bulge := length.Mul(length).Mul(length).Div(s.hi.Sub(s.lo).Mul(t.hi.Sub(t.lo)))
	excess := rat.Max(rat.Zero, bulge.Sub(enters.Sub(leaves).Abs()))
	return gap.Add(excess.Mul(excess).Div(bulge.Mul(rat.Int(4))))
}

// chord returns the height at 0 of the chord of relu from p to q, or 0 if they do not lie on both sides of 0.
func chord(p, q rat.Rat) rat.Rat {
	if p.Sign()*q.Sign() >= 0 {
		return rat.Zero
	}
	return p.Mul(q).Div(p.Sub(q)).Abs()
}
