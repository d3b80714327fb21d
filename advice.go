package hinge

import (
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/analysis/verify"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/report"
)

// advise works out what to tell the user of two functions that were found to differ.
func advise(ctx context.Context, f, g *Func, c *verify.Comparison, w Work) (advice report.Advice, err error) {
	a, b := f.src.Func, g.src.Func
	if len(c.Left.Domain.Rows) == 0 && !a.HasRegions() && !b.HasRegions() {
		advice.Box = f.src.SuggestedBox()
		if advice.Box == nil {
			advice.Box = g.src.SuggestedBox()
		}
	}
	if advice.Box != nil && len(a.Inputs) == len(b.Inputs) {
		domain := polytope.FromBox(advice.Box)
		a, b = a.On(domain), b.On(domain)
	}
	rounded := verify.HasRoundedWeights(a) || verify.HasRoundedWeights(b)
	advice.Unbounded = rounded && !c.Rounding.IsZero() && !intervalops.Bounded(c.Left.Domain.Bounds()) &&
		!a.HasRegions() && !b.HasRegions()
	advice.Tolerance, err = verify.RoundingTolerance(ctx, a, b, c, w.options())
	if errors.Is(err, verify.ErrNoToleranceInTime) {
		advice.Unproved = true
		return advice, nil
	}
	return advice, err
}

// provedBound returns the bound on the gap, as a float that is still one when it is printed.
func provedBound(c *verify.Comparison, tolerance rat.Rat) float64 {
	bound := decimal.RaiseFloat(c.Ceiling)
	if c.Verdict == verify.Within {
		return min(bound, decimal.FloatAbove(tolerance))
	}
	return bound
}
