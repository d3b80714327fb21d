package hinge

import (
	"cmp"
	"context"
	"io"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/search/shard"
	"github.com/hinge-relu/hinge/internal/source"
)

// The verdicts of Prove, besides Unknown.
const (
	Holds    Verdict = "holds"    // proved for every point that meets the assumptions
	Violated Verdict = "violated" // at the witness
)

// Property is a statement about the inputs and outputs of a function: a VNN-LIB file, or a claim.
type Property struct {
	Path   string    // a file in VNN-LIB 1 or 2, which describes the case that must not occur
	Reader io.Reader // if not nil, read in place of the file
	Claim  string    // in place of a file: a condition of the formula language, such as "abs(y1) <= 2 or x1 > 0"
	Assume []string  // conditions of that language; the property need only hold where they all do
}

func (p Property) read(ctx context.Context, about *source.Source) (*source.Property, error) {
	file := Source{Path: p.Path, Reader: p.Reader}
	return about.Property(ctx, source.PropertySpec{File: file.spec(), Claim: p.Claim, Assume: p.Assume})
}

// ProveOptions says how Prove is to work.
type ProveOptions struct {
	Certify bool  // back Holds with a certificate, which takes longer than the verdict alone
	Shard   Shard // decide only this share of the domain; not with Certify
	Work
}

// Outcome is what Prove found.
type Outcome struct {
	Verdict Verdict
	Witness []*big.Rat // for Violated: a point where the property fails
	Values  []*big.Rat // the exact outputs there
	// Float32 says that the witness is exact in float32 and, for a plain network, that it also violates the
	// property when the network runs in float32.
	Float32 bool
	Settled float64 // for Unknown: the share of the domain, from 0 to 1, on which the property is proved

	Certificate *Certificate // with Certify, for Holds

	text       string
	assignment func() string // of the witness, for the result file
	sources    []string
	partial    bool // it is that of one shard among several
}

// String reports the outcome for a person.
func (o *Outcome) String() string { return o.text }

// Prove decides whether a property holds on the domain of f. Assumptions that no point satisfies are an error.
//
// Given time it always answers. If the context ends first, it returns both the error and an Outcome that is Unknown.
func Prove(ctx context.Context, f *Func, property Property, o ProveOptions) (outcome *Outcome, err error) {
	defer rescue(&err)
	if err := cmp.Or(o.Shard.vet(o.Certify), piecewiseLinear(f)); err != nil {
		return nil, err
	}
	p, err := property.read(ctx, f.src)
	if err != nil {
		return nil, err
	}
	own := &prove.Outcome{}
	question := prove.Question{Certify: o.Certify, Shard: shard.Shard(o.Shard), Options: o.options()}
	err = vetAssumptions(ctx, f, p, o.Work)
	if err == nil {
		own, err = prove.Prove(ctx, f.src.Func, p.Bad, question)
	}
	if own == nil || err != nil && fault.KindOf(err) == fault.Input {
		return nil, err
	}
	outcome = &Outcome{
		Verdict: [...]Verdict{prove.Unknown: Unknown, prove.Holds: Holds, prove.Violated: Violated}[own.Verdict],
		Witness: bigs(own.Witness), Values: bigs(own.Values), Float32: own.Float32,
		text:       report.Outcome(f.src.Func, p.Bad, own, question.Shard),
		partial:    question.Shard.Partial(),
		assignment: func() string { return p.Declarations.Assignment(own.Witness, own.Values) },
		sources:    slices.Concat(f.src.Files, p.Files),
	}
	if own.Verdict == prove.Unknown {
		outcome.Settled = own.Settled
	}
	if own.Proved != nil {
		outcome.Certificate = &Certificate{proved: own.Proved, sources: outcome.sources}
	}
	return outcome, err
}

// vetAssumptions refuses assumptions under which any property would hold, and a formula that jumps under them.
func vetAssumptions(ctx context.Context, f *Func, p *source.Property, w Work) error {
	if f.src.Conditional() {
		refuseJumps := func(part *function.Func) error { return f.blame(compile.RefuseJumps(ctx, part)) }
		if err := p.Within(f.src.Func, refuseJumps); err != nil {
			return err
		}
	}
	terms := p.Assumed.Terms
	if len(terms) == 1 && len(terms[0]) == 0 { // nothing is assumed, and no domain is empty
		return nil
	}
	satisfiable, err := prove.Satisfiable(ctx, f.src.Func, p.Assumed, w.options())
	if err == nil && !satisfiable {
		return fault.Inputf("no point of the domain, %s, satisfies the assumptions, so any property would hold",
			f.Domain())
	}
	return err
}

// SaveResult writes the result file of VNN-COMP: unsat for Holds, timeout for Unknown, or sat and the witness.
// It never writes over a file that the function or the property was read from.
// It refuses Holds from one shard among several, since unsat would claim a whole proof.
func (o *Outcome) SaveResult(ctx context.Context, path string) (err error) {
	defer rescue(&err)
	text := "timeout\n"
	switch o.Verdict {
	case Holds:
		if o.partial {
			return fault.Inputf("the property is proved for only one shard, and unsat in %s would claim all", path)
		}
		text = "unsat\n"
	case Violated:
		text = "sat\n" + o.assignment()
	default:
	}
	return output.Write(ctx, []string{path}, o.sources, func(_ int, file io.WriteSeeker) error {
		_, err := io.WriteString(file, text)
		return err
	})
}
