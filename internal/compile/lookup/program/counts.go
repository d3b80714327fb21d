package program

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Counts computes piecewise-linear functions of one integer input, with no division and no overflow.
// It clamps the input to [Lo, Hi], subtracts Lo to get u, and searches for the segment of u.
type Counts struct {
	Input  int // or -1 if nothing varies
	Lo, Hi int64
	Starts []uint32
	Search
	Lines []Line
	Wide  bool // the lines take 64 bits rather than 32
}

// Line is Offset + (Bases[i] + Slopes[i] * u) >> Shift on segment i. The sum wraps around, as unsigned numbers do,
// and its true value is known to fit.
type Line struct {
	Offset        int64
	Shift         int
	Bases, Slopes []uint64
}

// stretch is the counts from first to last, on which some functions are linear.
type stretch struct {
	first, last    int64
	values, slopes []rat.Rat // by function: at first, and for each count
}

func (s stretch) valueAt(j int, count int64) rat.Rat {
	return s.values[j].Add(s.slopes[j].Mul(rat.Int(count - s.first)))
}

// Int32s is the range of an int32.
var Int32s = interval.Between(rat.Int(math.MinInt32), rat.Int(math.MaxInt32))

// stretches divides the counts of input k at some ascending knots. The functions are linear between those.
// A count beyond the domain stands for the domain's end.
func (b *builder) stretches(k int, knots []rat.Rat, at func(x rat.Rat) []rat.Rat) ([]stretch, error) {
	domain, step := b.box[k], b.InSteps[k]
	counts := domain.Scale(step.Inv())
	reached := counts.Intersect(Int32s)
	if reached.Empty() {
		return nil, fault.Inputf("no int32 reaches the domain of %s in steps of %s; raise --in-step",
			b.source.Inputs[k], decimal.Value(step))
	}
	whole := func(x rat.Rat) int64 {
		n, _ := x.Int64() // it is within the int32s
		return n
	}
	starts := []int64{whole(reached.Lo.Floor()), whole(ratops.Ceil(reached.Lo))}
	for _, knot := range knots {
		if count := knot.Div(step); intervalops.Contains(reached, count) {
			starts = append(starts, whole(ratops.Ceil(count)))
		}
	}
	end := whole(ratops.Ceil(reached.Hi))
	if !ratops.IsInt(reached.Hi) {
		starts = append(starts, end)
	}
	starts = append(slices.Compact(starts), end+1)
	all := make([]stretch, len(starts)-1)
	for i := range all {
		s := stretch{first: starts[i], last: starts[i+1] - 1}
		x := domain.Clamp(rat.Int(s.first).Mul(step))
		s.values = at(x)
		s.slopes = make([]rat.Rat, len(s.values))
		if s.last > s.first {
			for j, next := range at(x.Add(step)) {
				s.slopes[j] = next.Sub(s.values[j])
			}
		}
		all[i] = s
	}
	return all, nil
}

// rangeOf returns the least and the largest value of function j.
func rangeOf(all []stretch, j int) interval.Exact {
	values := interval.Between(all[0].values[j], all[0].values[j])
	for _, s := range all {
		first, last := s.values[j], s.valueAt(j, s.last)
		values = values.Hull(interval.Between(rat.Min(first, last), rat.Max(first, last)))
	}
	return values
}

// span returns the whole number below some values of at most 32 bits, and the bits that they take above it.
func span(values interval.Exact) (offset int64, width int) {
	offset, _ = values.Lo.Floor().Int64()
	top, _ := ratops.Ceil(values.Hi).Int64()
	return offset, max(bits.Len64(uint64(top-offset)), 1)
}

// newCounts stores functions whose ranges take at most 32 bits. It also returns the stretch of each segment,
// and each function's error. That is below 1, so a result stays between the whole numbers around the range.
func newCounts(input int, all []stretch) (c Counts, segments []stretch, errs []rat.Rat) {
	const fewestBits = 3 // after the point; with fewer, rounding a base could bring the error to 1
	c = Counts{Input: input, Lo: all[0].first, Hi: all[len(all)-1].last}
	for j := range all[0].values {
		offset, width := span(rangeOf(all, j))
		c.Lines = append(c.Lines, Line{Offset: offset, Shift: 32 - width})
		c.Wide = c.Wide || 32-width < fewestBits
	}
	if !c.Wide {
		segments = c.divide(all)
	}
	if segments == nil {
		segments, c.Wide = all, true
		for j := range c.Lines {
			c.Lines[j].Shift = 32
		}
	}
	errs = make([]rat.Rat, len(c.Lines))
	for _, s := range segments {
		c.Starts = append(c.Starts, uint32(s.first-c.Lo))
		for j := range c.Lines {
			errs[j] = rat.Max(errs[j], c.Lines[j].add(s, j, s.first-c.Lo))
		}
	}
	c.Search = intSearch(c.Starts, uint32(c.Hi-c.Lo))
	return c, segments, errs
}

// slope returns a slope in units of the line's last bit, and the error of that over some counts.
func (l *Line) slope(exact rat.Rat, counts int64) (stored, slopeError rat.Rat) {
	unit := rat.Pow2(-l.Shift)
	rounded := ratops.RoundTo(exact, unit)
	return rounded.Div(unit), rounded.Sub(exact).Mul(rat.Int(counts))
}

// divide cuts stretches until no line is off by more than half a count on any. It returns nil if that
// takes more room than wide lines do.
func (c *Counts) divide(all []stretch) (segments []stretch) {
	const spare = 8
	room := int64(2*len(all) + spare)
	for _, s := range all {
		parts := int64(1)
		for j := range c.Lines {
			_, slopeError := c.Lines[j].slope(s.slopes[j], s.last-s.first)
			needed, _ := ratops.Ceil(slopeError.Abs().Mul(rat.Int(2))).Int64() // at most the number of counts
			parts = max(parts, needed)
		}
		room -= parts
		if room < 0 {
			return nil
		}
		counts := s.last - s.first + 1
		for i := range parts {
			part := stretch{first: s.first + i*counts/parts, last: s.first + (i+1)*counts/parts - 1, slopes: s.slopes}
			for j := range s.values {
				part.values = append(part.values, s.valueAt(j, part.first))
			}
			segments = append(segments, part)
		}
	}
	return segments
}

// add stores function j on a segment that begins at u, and returns its error there.
//
// Before the shift, the line is above the function by half a count on average, and by a distance that changes
// linearly. The shift then takes away between 0 and one count less the last bit.
func (l *Line) add(s stretch, j int, u int64) rat.Rat {
	unit, half := rat.Pow2(-l.Shift), rat.New(1, 2)
	slope, slopeError := l.slope(s.slopes[j], s.last-s.first)
	value := s.values[j].Sub(rat.Int(l.Offset))
	base := ratops.RoundTo(value.Add(half).Sub(slopeError.Mul(half)), unit)
	l.Bases = append(l.Bases, wrap(base.Div(unit).Sub(slope.Mul(rat.Int(u)))))
	l.Slopes = append(l.Slopes, wrap(slope))
	first := base.Sub(value)
	last := first.Add(slopeError)
	return rat.Max(rat.Max(first, last), rat.One.Sub(unit).Sub(rat.Min(first, last)))
}

// wrap returns a whole number modulo 2^64.
func wrap(x rat.Rat) uint64 {
	n, _ := x.Fraction()
	return new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}
