package report

import (
	"math"

	"github.com/hinge-relu/hinge/internal/analysis/verify"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

// Advice is what to do about two functions that differ by no more than rounding.
type Advice struct {
	Tolerance rat.Rat      // if not 0, they are proved to agree within it
	Box       interval.Box // if not nil, only on this box, which a file records
	Unproved  bool         // the gap that was found is as small as rounding, but no tolerance was proved in time
	Unbounded bool         // rounded weights are compared on an unbounded domain
}

// CommonDomain returns the side whose domain says more.
func CommonDomain(c *verify.Comparison) *function.Func {
	if c.Right.IsUnion() {
		return c.Right.Named(c.Left.Inputs, c.Left.Outputs)
	}
	return c.Left
}

// Comparison reports what Verify found.
func Comparison(c *verify.Comparison, q verify.Question, advice Advice) string {
	var r page
	switch c.Verdict {
	case verify.Equal:
		r.line("Verdict", "equal%s", proved(q.Shard))
	case verify.Within:
		// With the few digits of a bound, the float 0.001 would show as 0.00101.
		r.line("Verdict", "within %s%s", decimal.Text(q.Tolerance, decimal.Digits, decimal.Up), proved(q.Shard))
	case verify.Different:
		r.line("Verdict", "different, as this point shows")
	default:
		r.line("Verdict", "unknown: the search was not finished")
	}
	r.shard(q.Shard, "the two agree only if they do in all %d shards, and the gap is the largest of theirs")
	if c.Verdict != verify.Equal {
		r.witness(c)
		r.gap(c, q)
		r.advice(advice)
	}
	r.line("Compared", "on %s", CommonDomain(c).DomainText())
	r.line("Matched", "%s", c.Matching)
	return r.text()
}

// witness shows the point, and there the output that differs most.
func (r *page) witness(c *verify.Comparison) {
	if c.Gap.Point == nil {
		return
	}
	r.line("At", "%s", namedPoint(c.Left.Inputs, c.Gap.Point))
	a, b := c.Values[0], c.Values[1]
	if a == nil || b == nil {
		return
	}
	worst := 0
	for o := range a {
		if a[worst].Sub(b[worst]).Abs().Less(a[o].Sub(b[o]).Abs()) {
			worst = o
		}
	}
	first, second := apart(a[worst], b[worst])
	r.line("First", "%s = %s", c.Left.Outputs[worst], first)
	r.line("Second", "%s = %s", c.Right.Outputs[worst], second)
}

func (r *page) gap(c *verify.Comparison, q verify.Question) {
	gap := c.Gap.Value
	least := decimal.Text(gap, decimal.Digits, decimal.Down)
	switch {
	case c.Gap.Ray != nil:
		r.line("Gap", "%s here, and unbounded in the direction %s", decimal.Value(gap), coordinates(c.Gap.Ray))
	case c.Verdict == verify.Unknown && math.IsInf(c.Ceiling, 1):
		r.line("Gap", "at least %s; no upper bound is known", least)
	case c.Verdict == verify.Unknown:
		r.line("Gap", "at least %s, and at most %s", least, floatText(c.Ceiling, 3, decimal.Up))
	case c.Smooth && q.Worst:
		r.line("Gap", "at least %s here, and at most %s anywhere", least, floatText(c.Ceiling, decimal.Digits, decimal.Up))
	case c.Smooth && c.Gap.Point != nil:
		r.line("Gap", "at least %s (--worst finds the largest)", least)
	case c.Limit:
		r.line("Gap", "%s, the least upper bound: it is approached here, on the border of two regions",
			outward(gap, decimal.Up))
	case q.Worst && q.Shard.Partial():
		r.line("Gap", "%s, the largest in %s", outward(gap, decimal.Up), searched(q.Shard))
	case q.Worst:
		r.line("Gap", "%s, the largest anywhere", outward(gap, decimal.Up))
	case c.Gap.Point != nil:
		r.line("Gap", "%s (--worst finds the largest)", decimal.Value(gap))
	}
}

func (r *page) advice(a Advice) {
	tolerance := decimal.AtMost(a.Tolerance)
	switch {
	case !a.Tolerance.IsZero() && a.Box != nil:
		r.line("Advice", "on the domain that the file records, the gap is probably float rounding: "+
			"try --tol %s --domain %s", tolerance, DomainFlag(a.Box))
	case !a.Tolerance.IsZero():
		r.line("Advice", "even the largest gap is so small that it is probably float rounding: try --tol %s", tolerance)
	case a.Box != nil:
		r.line("Advice", "to compare only on the domain that the file records, add --domain %s", DomainFlag(a.Box))
	case a.Unproved:
		r.line("Advice", "the gap here may be float rounding, but no bound on it was proved in a few seconds; "+
			"a smaller --domain is quicker")
	case a.Unbounded:
		r.line("Advice", "on an unbounded domain the gap from rounded weights has no limit; give a bounded --domain")
	}
}

// Method says how a verdict was reached.
func Method(m verify.Method) string {
	return map[verify.Method]string{
		verify.SameAsRead:     "their being written the same",
		verify.Knots:          "comparing the two at every knot",
		verify.NormalForms:    "their having the same normal form",
		verify.Pruning:        "their having the same normal form, without the neurons that never switch on the domain",
		verify.Sampling:       "a search in floats, replayed exactly",
		verify.Rays:           "their slopes far out in one direction",
		verify.Weights:        "a bound from the differences of their weights",
		verify.Recompiling:    "compiling the source again, which is proved, and comparing the two networks",
		verify.Cells:          "branch and bound over the cells of their difference",
		verify.Enclosures:     "enclosing the smooth function in intervals",
		verify.Approximations: "comparing a piecewise-linear function that is proved to be near the smooth one",
		verify.Grids:          "bounding the gap between the two grids on every cell",
	}[m]
}
