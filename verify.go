package hinge

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
)

// Verdict is the answer to whether two functions are the same.
type Verdict string

// The verdicts.
const (
	Equal     Verdict = "equal"     // proved
	Within    Verdict = "within"    // proved to differ by at most the tolerance
	Different Verdict = "different" // at the witness, by more than the tolerance
	Unknown   Verdict = "unknown"   // it comes with an error
)

// VerifyOptions says what Verify is to decide.
type VerifyOptions struct {
	Tolerance *big.Rat // nil for 0
	Worst     bool     // find the exact largest gap, whatever the verdict
	Work
}

// Comparison is the outcome of Verify.
type Comparison struct {
	Verdict Verdict
	Matched string   // how inputs and outputs were matched, for a person
	Domain  string   // where they were compared, for a person
	Inputs  []string // as matched: the coordinates of Witness and Ray
	// Witness is a point, and Gap the largest absolute difference of outputs there.
	// They are set for Different, for Worst, and with the best so far for Unknown.
	Witness     []*big.Rat
	Gap         *big.Rat
	Left, Right []*big.Rat // the outputs at the witness
	Ray         []*big.Rat // for Worst: if not nil, the gap grows without bound from the witness along it
	Bound       float64    // a proved upper bound on the gap, or +Inf

	text string
}

// String reports the comparison for a person.
func (c *Comparison) String() string { return c.text }

// Verify decides whether f and g agree on their common domain.
//
// Inputs match by name if both have the same names, or if one is a bare
// expression whose variables the other has, or if both are bare; otherwise by
// position. Outputs match by name if both have the same names, else by position.
//
// Given time it always answers. If the context ends first, it returns both the
// error and a Comparison that is Unknown and holds the bounds so far.
func Verify(ctx context.Context, f, g *Func, o VerifyOptions) (c *Comparison, err error) {
	defer rescue(&err)
	tolerance := number(o.Tolerance)
	if tolerance.Sign() < 0 {
		return nil, fault.Inputf("the tolerance cannot be negative")
	}
	own, err := prove.Verify(ctx, f.src.Func, g.src.Func, prove.Question{Tolerance: tolerance, Worst: o.Worst, Options: o.options()})
	if own == nil {
		return nil, blameEither(ctx, err, f, g)
	}
	c = &Comparison{
		Verdict: [...]Verdict{Unknown, Equal, Within, Different}[own.Verdict], Inputs: append([]string{}, own.Left.Inputs...),
		Witness: export(own.Gap.Point), Left: export(own.Values[0]), Right: export(own.Values[1]), Ray: export(own.Gap.Ray),
		Bound: own.Ceiling, Matched: own.Matching, Domain: commonDomain(own).DomainText(), text: comparisonText(own, tolerance, o.Worst),
	}
	if c.Witness != nil || o.Worst && own.Verdict != prove.Unknown {
		c.Gap = own.Gap.Value.Big()
	}
	return c, err
}

// blameEither names the file whose conditional jumps, if that is why f and g could not be compared.
func blameEither(ctx context.Context, err error, f, g *Func) error {
	if err == nil || fault.KindOf(err) != fault.Input {
		return err
	}
	left, right, _, mismatch := function.Match(f.src.Func, g.src.Func)
	if mismatch != nil {
		return err
	}
	if _, jump := compile.Settle(ctx, left); jump != nil {
		return f.blame(jump)
	}
	if _, jump := compile.Settle(ctx, right); jump != nil {
		return g.blame(jump)
	}
	return err
}

// commonDomain returns the side whose domain says more.
func commonDomain(c *prove.Comparison) *function.Func {
	if c.Right.IsUnion() {
		return c.Right.Named(c.Left.Inputs, c.Left.Outputs)
	}
	return c.Left
}

func comparisonText(c *prove.Comparison, tolerance rat.Rat, worst bool) string {
	var r report
	r.line("Matched", "%s", c.Matching)
	domain := commonDomain(c)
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
