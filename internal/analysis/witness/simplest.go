package witness

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Simplest returns x, which passes the test, with each coordinate in turn made as simple as the test allows.
// Like Shorten, it lets estimates choose, and checks only their choice. The sampler may be nil.
func (s *Sampler) Simplest(ctx context.Context, x []rat.Rat, box interval.Box, test Test) []rat.Rat {
	if s == nil {
		return simplest(ctx, x, box, test.by(ValueAt))
	}
	simple := simplest(ctx, x, box, test.by(s.Estimate))
	if slices.EqualFunc(simple, x, rat.Rat.Equal) || !test(ValueAt, simple) {
		return x
	}
	return simple
}

// simplest returns x with each coordinate in turn made as simple as good allows.
func simplest(ctx context.Context, x []rat.Rat, box interval.Box, good func([]rat.Rat) bool) []rat.Rat {
	const mostCoordinates = 32 // nobody reads a longer point, and each coordinate costs several evaluations
	x = slices.Clone(x)
	for k := 0; k < len(x) && len(x) <= mostCoordinates && ctx.Err() == nil; k++ {
		old := x[k]
		for _, v := range simpler(old) {
			x[k] = v
			if box[k].Clamp(v).Equal(v) && good(x) {
				break
			}
			x[k] = old
		}
	}
	return x
}

// simpler lists numbers that are easier to read than x, the easiest first: 0, 1 and -1, smaller powers of ten, and
// x with fewer digits.
func simpler(x rat.Rat) []rat.Rat {
	const mostDigits = 6 // a longer number is hard to read anyway
	numbers := []rat.Rat{rat.Zero, rat.One, rat.One.Neg()}
	for _, power := range []int64{10, 100, 1000} {
		if rat.Int(power).Less(x.Abs()) {
			numbers = append(numbers, rat.Int(power*int64(x.Sign())))
		}
	}
	for digits := 1; digits <= mostDigits; digits++ {
		numbers = append(numbers, decimal.Round(x, digits, decimal.Down), decimal.Round(x, digits, decimal.Up))
	}
	i := slices.IndexFunc(numbers, x.Equal)
	if i >= 0 {
		return numbers[:i]
	}
	return numbers
}
