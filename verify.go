package hinge

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/verify"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Verdict is the answer to whether two functions are the same, a property holds, or a certificate is valid.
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
	// Advise adds to the text of a Different verdict what to try next. If the gap is only float rounding, that is a
	// tolerance within which the two are proved to agree; the search for it takes up to a few seconds.
	Advise bool
	// Certify backs Equal and Within with a certificate, which takes longer than the verdict alone.
	Certify bool
	// Shard compares only this share of the domain; not with Certify. The verdict, the witness, the gap and its
	// bound are then those of the share.
	Shard Shard
	Work
}

// Comparison is the outcome of Verify.
type Comparison struct {
	Verdict Verdict
	Method  string   // how the verdict was reached, in the terms of the documentation
	Matched string   // how inputs and outputs were matched, for a person
	Domain  string   // where they were compared, for a person
	Inputs  []string // as matched: the coordinates of Witness and Ray
	// Witness is a point, and Gap the largest absolute difference of outputs there.
	// If a side is smooth, Gap is a proved lower bound, and that side's outputs are rounded.
	// They are set for Different, for Worst, and with the best so far for Unknown.
	Witness     []*big.Rat
	Gap         *big.Rat
	Left, Right []*big.Rat // the outputs at the witness
	Ray         []*big.Rat // for Worst: if not nil, the gap grows without bound from the witness along it
	Bound       float64    // a proved upper bound on the gap, also as it is printed, or +Inf

	Certificate *Certificate // with Certify, for Equal and Within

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
	if err := cmp.Or(o.Shard.vet(o.Certify), finite(f, g)); err != nil {
		return nil, err
	}
	tolerance := number(o.Tolerance)
	if tolerance.Sign() < 0 {
		return nil, fault.Inputf("the tolerance cannot be negative")
	}
	question := verify.Question{Tolerance: tolerance, Worst: o.Worst, Certify: o.Certify, Options: o.options()}
	question.Shard = shard.Shard(o.Shard)
	own, err := verify.Verify(ctx, f.src.Func, g.src.Func, question)
	if own == nil {
		return nil, blameEither(ctx, err, f, g)
	}
	var advice report.Advice
	if err == nil && o.Advise && own.Verdict == verify.Different && !own.Smooth {
		advice, err = advise(ctx, f, g, own, o.Work)
	}
	c = &Comparison{
		Verdict: [...]Verdict{Unknown, Equal, Within, Different}[own.Verdict], Inputs: append([]string{}, own.Left.Inputs...),
		Witness: bigs(own.Gap.Point), Left: bigs(own.Values[0]), Right: bigs(own.Values[1]), Ray: bigs(own.Gap.Ray),
		Bound: provedBound(own, tolerance), Matched: own.Matching, Domain: report.CommonDomain(own).DomainText(),
		Method: report.Method(own.Method), text: report.Comparison(own, question, advice),
	}
	if own.Proved != nil {
		c.Certificate = &Certificate{own.Proved, slices.Concat(f.src.Files, g.src.Files)}
	}
	if c.Witness != nil || o.Worst && own.Verdict != verify.Unknown {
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
	if jump := compile.RefuseJumps(ctx, left); jump != nil {
		return f.blame(jump)
	}
	if jump := compile.RefuseJumps(ctx, right); jump != nil {
		return g.blame(jump)
	}
	return err
}
