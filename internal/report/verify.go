package report

import (
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

// CommonDomain returns the side whose domain says more.
func CommonDomain(c *prove.Comparison) *function.Func {
	if c.Right.IsUnion() {
		return c.Right.Named(c.Left.Inputs, c.Left.Outputs)
	}
	return c.Left
}

// Comparison reports what Verify found, given the tolerance and whether it sought the largest gap.
func Comparison(c *prove.Comparison, tolerance rat.Rat, worst bool) string {
	var r page
	r.line("Matched", "%s", c.Matching)
	domain := CommonDomain(c)
	r.line("Compared", "on %s", domain.DomainText())
	switch c.Verdict {
	case prove.Equal:
		r.line("Verdict", "equal, proved by %s", c.Method)
		return r.text()
	case prove.Within:
		r.line("Verdict", "within %s, proved by %s", tolerance.Brief(), c.Method)
	case prove.Different:
		r.line("Verdict", "different, shown by %s", c.Method)
	default:
		r.line("Verdict", "unknown: the search was not finished")
	}
	if c.Gap.Point != nil {
		r.line("At", "%s", pointText(c.Left.Inputs, c.Gap.Point))
		r.line("First", "%s", briefs(c.Values[0]))
		r.line("Second", "%s", briefs(c.Values[1]))
	}
	switch gap := c.Gap.Value.Brief(); {
	case c.Gap.Ray != nil:
		r.line("Gap", "%s here, and unbounded in the direction %s", gap, briefs(c.Gap.Ray))
	case c.Verdict == prove.Unknown && math.IsInf(c.Ceiling, 1):
		r.line("Gap", "at least %s; no upper bound is known", gap)
	case c.Verdict == prove.Unknown:
		r.line("Gap", "at least %s, and at most %s", gap, roundedUp(c.Ceiling, 3))
	case c.Limit:
		r.line("Gap", "%s, the least upper bound: it is approached here, on the border of two regions", gap)
	case worst:
		r.line("Gap", "%s, the largest anywhere", gap)
	case c.Gap.Point != nil:
		r.line("Gap", "%s (--worst finds the largest)", gap)
	}
	if !c.Rounding.IsZero() {
		hint := ""
		if !c.Left.Domain.Bounds().Bounded() && !domain.HasRegions() {
			hint = " and a bounded --domain"
		}
		r.more(fmt.Sprintf("a gap this small is probably float rounding: try --tol %.0e%s", c.Rounding.Float64(), hint))
	}
	return r.text()
}
