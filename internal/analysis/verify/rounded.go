package verify

import (
	"math"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// verifyRounded compares functions that call regions which are continuous only to rounding.
// Their stand-ins are compared first, which decides if the gap is not within the deviation of the tolerance.
func (v *verifier) verifyRounded(deviation rat.Rat) (*Comparison, error) {
	asRead := [2]*function.Func{v.Left, v.Right}
	if v.asRead[0].Equal(&v.asRead[1].Body) {
		v.decide(extremum.Peak{}, SameAsRead)
		return v.conclude()
	}
	if !v.Worst {
		near := *v
		near.Tolerance = rat.Max(v.Tolerance.Sub(deviation), rat.Zero)
		if err := near.run(); err != nil {
			near.Verdict, near.Gap, near.Ceiling = Unknown, extremum.Peak{}, math.Inf(1)
			return near.giveUp(err)
		}
		if near.Verdict != Different && !v.Tolerance.Less(deviation) {
			near.Verdict, near.Tolerance = Within, v.Tolerance
			near.Ceiling = min(interval.Up(near.Ceiling+deviation.FloatAbove()), v.Tolerance.FloatAbove())
			return near.conclude()
		}
		if near.Verdict == Different && near.finish() == nil {
			if gap, ok := v.gapAt(witness.ValueAt, near.Gap.Point); ok && v.Tolerance.Less(gap) {
				v.Verdict, v.Method, v.Gap = Different, near.Method, extremum.Peak{Point: near.Gap.Point}
				v.replay()
				return &v.Comparison, nil
			}
		}
	}
	c, err := v.verifyBranches(deviation)
	if c != nil {
		c.Left, c.Right = asRead[0], asRead[1]
	}
	return c, err
}

// verifyBranches compares the functions exactly as they were read, by cutting them into all their branches.
func (v *verifier) verifyBranches(deviation rat.Rat) (*Comparison, error) {
	for _, f := range []**function.Func{&v.Left, &v.Right} {
		if (*f).Callees() == nil {
			continue
		}
		branches, err := evidence.Pieces(v.ctx, (*f).Branching(), (*f).Domain, compile.MaxBranches)
		if err != nil && fault.KindOf(err) == fault.TooLarge {
			err = fault.TooLargef("the answer depends on the rounding in the regions that are used, which is worth up to %s, "+
				"and they have too many branches to go through; raise --tol", decimal.AtMost(deviation))
		}
		if err != nil {
			return &v.Comparison, err
		}
		*f = (*f).With(function.Regions{List: branches})
	}
	v.matched = [2]*function.Func{v.Left, v.Right}
	if err := v.run(); err != nil {
		return v.giveUp(err)
	}
	if v.Certify && v.Verdict != Different {
		return nil, fault.TooLargef("a certificate must leave room for the rounding in the regions that are used, up to %s; raise --tol", decimal.AtMost(deviation))
	}
	return v.conclude()
}
