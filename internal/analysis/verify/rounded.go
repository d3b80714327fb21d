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

// verifyRounded compares functions that call regions which are continuous only to rounding. With stand-ins for
// those regions, the gap changes by at most the deviation, which mostly leaves no doubt about the verdict.
// Otherwise the functions are compared branch by branch.
func (v *verifier) verifyRounded(deviation rat.Rat) (*Comparison, error) {
	if v.asRead[0].Equal(&v.asRead[1].Body) {
		v.decideEqual(SameAsRead)
		return v.conclude()
	}
	if !v.Worst {
		c, err := v.byStandIns(deviation)
		if err != nil || c.Verdict != Unknown {
			return c, err
		}
	}
	c, err := v.byBranches(deviation)
	if err != nil || !v.Certify || c.Verdict == Different {
		return c, err
	}
	if v.Worst { // the stand-ins do not find the largest gap, but only they lead to a certificate
		v.Worst = false
		near, err := v.byStandIns(deviation)
		if err != nil {
			return nil, err
		}
		c.Proved = near.Proved
	}
	if c.Proved == nil {
		enough := v.Tolerance.Add(deviation).Add(deviation) // the way to the stand-ins, and the gap that they add
		return nil, fault.TooLargef("the gap is within the tolerance, but a certificate also needs room for the "+
			"rounding in the regions that are used; give --tol %s", decimal.AtMost(enough))
	}
	return c, nil
}

// byStandIns compares the stand-ins, with a tolerance that is smaller by the deviation. The verdict is Unknown if
// they differ by more at a point where the functions as read do not. It works on a copy of v.
func (v *verifier) byStandIns(deviation rat.Rat) (*Comparison, error) {
	near := *v
	near.Tolerance = rat.Max(v.Tolerance.Sub(deviation), rat.Zero)
	if err := near.run(); err != nil {
		near.Gap = extremum.Peak{} // neither it nor the ceiling holds for the functions as read
		near.Ceiling = math.Inf(1)
		return near.giveUp(err)
	}
	if near.Verdict != Different && !v.Tolerance.Less(deviation) {
		near.Tolerance = v.Tolerance
		near.Ceiling = interval.Up(near.Ceiling + deviation.FloatAbove())
		near.decideWithin(v.Tolerance, near.Method)
		return near.conclude()
	}
	asRead := *v
	if near.Verdict == Different {
		if err := near.replayWitness(); err != nil {
			return nil, err
		}
		gap, ok := asRead.gapAt(witness.ValueAt, near.Gap.Point)
		if ok && v.Tolerance.Less(gap) {
			asRead.Gap.Point = near.Gap.Point
			asRead.decideDifferent(near.Method)
			asRead.evaluate()
		}
	}
	return &asRead.Comparison, nil
}

// byBranches compares the functions exactly as they were read, by cutting them into all their branches.
// It works on a copy of v, and makes no certificate.
func (v *verifier) byBranches(deviation rat.Rat) (*Comparison, error) {
	cut := *v
	cut.Certify = false
	for side, f := range v.matched {
		if f.Callees() == nil {
			continue
		}
		branches, err := evidence.Pieces(v.ctx, f.Branching(), f.Domain, compile.MaxBranches)
		if fault.KindOf(err) == fault.TooLarge {
			err = fault.TooLargef("the answer depends on the rounding in the regions that are used, which is worth "+
				"up to %s, and they have too many branches to go through; raise --tol", decimal.AtMost(deviation))
		}
		if err != nil {
			return &cut.Comparison, err
		}
		cut.matched[side] = f.With(function.Regions{List: branches})
	}
	cut.Left, cut.Right = cut.matched[0], cut.matched[1]
	defer func() { cut.Left, cut.Right = v.Left, v.Right }() // the report speaks of the functions as read
	if err := cut.run(); err != nil {
		return cut.giveUp(err)
	}
	return cut.conclude()
}
