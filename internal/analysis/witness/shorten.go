package witness

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Test reports whether a point shows a fact, going by the given way to evaluate.
type Test func(at Evaluation, x []rat.Rat) bool

func (test Test) by(at Evaluation) func([]rat.Rat) bool {
	return func(x []rat.Rat) bool { return test(at, x) }
}

// Shorten returns a point with few digits for which good holds as it does for x, or x itself.
func Shorten(ctx context.Context, x []rat.Rat, box interval.Box, good func([]rat.Rat) bool) []rat.Rat {
	s := &shortener{ctx: ctx, box: box, good: good, point: x}
	s.moveInwards()
	s.roundAll()
	s.roundSingly()
	return s.point
}

// Shorten is the function of that name for a test that evaluates. Exact values are slow, so it first lets
// estimates choose, and checks only their choice. It returns nil if x itself fails. The sampler may be nil.
func (s *Sampler) Shorten(ctx context.Context, x []rat.Rat, box interval.Box, test Test) []rat.Rat {
	if s != nil && len(x) > 0 && test(s.Estimate, x) {
		short := Shorten(ctx, x, box, test.by(s.Estimate))
		if test(ValueAt, short) {
			return short
		}
	}
	if !test(ValueAt, x) {
		return nil
	}
	return Shorten(ctx, x, box, test.by(ValueAt))
}

// digitCounts are the precisions to try: each of the short ones, and fewer of those that nobody reads.
var digitCounts = []int{-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 24, 40}

// shortener holds the shortest good point so far.
type shortener struct {
	ctx    context.Context
	box    interval.Box
	good   func([]rat.Rat) bool
	point  []rat.Rat
	failed []rat.Rat // the last candidate that was not good, which the next often repeats
}

// try moves to the point with the given coordinates if that is good, and reports whether it is.
func (s *shortener) try(coordinate func(k int) rat.Rat) bool {
	candidate := make([]rat.Rat, len(s.point))
	for k := range candidate {
		candidate[k] = coordinate(k)
	}
	if slices.EqualFunc(candidate, s.point, rat.Rat.Equal) {
		return true
	}
	if s.ctx.Err() != nil || slices.EqualFunc(candidate, s.failed, rat.Rat.Equal) || !s.good(candidate) {
		s.failed = candidate
		return false
	}
	s.point = candidate
	return true
}

// moveInwards tries whole numbers nearer the origin, for the coordinates that the box does not bound.
func (s *shortener) moveInwards() {
	radius := Radius(s.point, s.box)
	if !rat.Int(2).Less(radius) {
		return
	}
	for _, smaller := range []int64{1, 2, 4, 9, 30, 100, 1000, 10_000, 100_000} { // one digit first, then more
		scaled := func(k int) rat.Rat {
			if s.box[k].Bounded() {
				return s.point[k]
			}
			return s.box[k].Clamp(ratops.RoundTo(s.point[k].Mul(rat.Int(smaller)).Div(radius), rat.One))
		}
		if rat.Int(smaller).Less(radius) && s.try(scaled) {
			return
		}
	}
}

// roundAll rounds all coordinates to the fewest digits that will do.
func (s *shortener) roundAll() {
	for _, digits := range digitCounts {
		if s.try(func(k int) rat.Rat { return s.rounded(k, digits) }) {
			return
		}
	}
}

// roundSingly rounds each coordinate that is still long on its own.
func (s *shortener) roundSingly() {
	const (
		longBits        = 12 // more than three digits
		mostCoordinates = 16 // each costs several evaluations
		tries           = 4  // up to two digits, beyond which little is gained
	)
	if len(s.point) < 2 || len(s.point) > mostCoordinates {
		return
	}
	for long := range len(s.point) {
		for i := 0; i < tries && s.point[long].Bits() > longBits; i++ {
			s.try(func(k int) rat.Rat {
				if k != long {
					return s.point[k]
				}
				return s.rounded(k, digitCounts[i])
			})
		}
	}
}

// rounded returns coordinate k to a number of decimal digits: of its side's length if it has one, else of itself.
func (s *shortener) rounded(k, digits int) rat.Rat {
	side := s.box[k]
	size := rat.Max(s.point[k].Abs(), rat.One)
	if side.Bounded() && !side.Lo.Equal(side.Hi) {
		size = side.Hi.Sub(side.Lo)
	}
	exponent := size.Log2() * 3 / 10 // log10(2) is about 0.3
	return side.Clamp(ratops.RoundTo(s.point[k], ratops.Pow(rat.Int(10), exponent-digits)))
}
