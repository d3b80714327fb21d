package hinge

import (
	"context"
	"errors"
	"io"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/export"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/condition"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/source"
	"github.com/hinge-relu/hinge/internal/watchdog"
)

// Certificate is a proof that hinge's checker has replayed. As a file, it lets anyone replay it again: see [Check].
type Certificate struct {
	proved  *check.Proved
	sources []string // the files that its functions were read from
}

// Certificate returns the proof that the network is within its Deviation of its source.
func (n *Network) Certificate() *Certificate {
	return &Certificate{proved: n.result.Proved, sources: n.from.Files}
}

// Write writes the certificate as JSON.
func (c *Certificate) Write(w io.Writer) (err error) {
	defer rescue(&err)
	return export.Certificate(w, c.proved)
}

// Save writes the certificate to a file, but never over one that its functions were read from.
func (c *Certificate) Save(ctx context.Context, path string) (err error) {
	defer rescue(&err)
	return output.Write(ctx, []string{path}, c.sources, func(_ int, file io.WriteSeeker) error { return c.Write(file) })
}

// The verdicts of Check.
const (
	Valid   Verdict = "valid"   // the certificate proves its claim
	Invalid Verdict = "invalid" // it does not, or it is not about the functions given
)

// Judgement is the outcome of Check.
type Judgement struct {
	Verdict         Verdict
	Claim           string   // what the certificate states, for a person
	Bound           *big.Rat // how far apart it says that its two functions are at most; nil for a property
	Inputs, Outputs []string
	Domain          string // where it says so, for a person
	Step            int    // for Invalid: the step that fails, counting from 1, or 0 if the fault is elsewhere
	Reason          string // for Invalid

	text string
}

// String reports the judgement for a person.
func (j *Judgement) String() string { return j.text }

// Check replays the certificate in a file or a Reader. It searches for nothing, and trusts nothing that
// the certificate says. Given a function or two, it is Valid only if they are the certificate's own, in order.
// A file that is no certificate is an error; one whose proof is wrong, or that was altered, is Invalid.
// A proof that takes gigabytes more than its size warrants, or more than GOMEMLIMIT if that is set, is TooLarge.
func Check(ctx context.Context, file Source, functions ...*Func) (j *Judgement, err error) {
	defer rescue(&err)
	return judge(ctx, file, nil, functions)
}

// CheckProperty is Check for a certificate from Prove. It is Valid only if it proves that very property.
func CheckProperty(ctx context.Context, file Source, property Property, functions ...*Func) (j *Judgement, err error) {
	defer rescue(&err)
	return judge(ctx, file, &property, functions)
}

func judge(ctx context.Context, file Source, property *Property, functions []*Func) (j *Judgement, err error) {
	if err := finite(functions...); err != nil {
		return nil, err
	}
	if len(functions) > 2 {
		return nil, fault.Inputf("a certificate is about two functions, so it cannot be about these %d", len(functions))
	}
	if file.Path == "" && file.Reader == nil {
		return nil, fault.Inputf("a certificate is a file, not a formula")
	}
	read, err := source.Certificate(file.spec())
	if err != nil {
		return nil, err
	}
	given := make([]*function.Func, len(functions))
	for i, f := range functions {
		given[i] = f.src.Func
	}
	proved, err := watchdog.Run(ctx, func(ctx context.Context) (*check.Proved, error) {
		return check.Replay(ctx, read.Certificate)
	})
	refusal, refused := errors.AsType[*check.Refusal](err)
	switch {
	case refused:
	case err != nil:
		return nil, err
	case !read.Intact:
		refusal = &check.Refusal{Reason: report.Altered}
	case read.Claim.Property != nil && len(given) > 1:
		refusal = &check.Refusal{Reason: report.NotAPair}
	default:
		refusal = report.Mismatch(function.Mismatch(read.Certificate, given))
	}
	if refusal == nil && property != nil {
		if refusal, err = otherProperty(ctx, read.Certificate, *property, functions); err != nil {
			return nil, err
		}
	}
	first := read.Functions[0]
	j = &Judgement{Verdict: Valid, Bound: read.Claim.Bound.Big(), Inputs: first.Inputs, Outputs: first.Outputs}
	j.Claim, j.Domain = report.Claim(read.Certificate)
	if read.Claim.Property != nil {
		j.Bound = nil
	}
	if refusal != nil {
		j.Verdict, j.Step, j.Reason = Invalid, refusal.Step, refusal.Error()
		j.text = report.Invalid(read.Certificate, refusal)
	} else {
		j.text = report.Valid(proved, len(given), property != nil)
	}
	return j, nil
}

// otherProperty returns a refusal unless the property is that of a certificate. If a function is given, it is the
// certificate's, and the property uses its names.
func otherProperty(ctx context.Context, c proof.Certificate, property Property, given []*Func) (*check.Refusal, error) {
	if c.Claim.Property == nil {
		return &check.Refusal{Reason: report.NotAProperty}, nil
	}
	own := c.Functions[0]
	names := function.Circuit{Circuit: circuit.Zero(len(own.Inputs), len(own.Outputs))}
	about := &source.Source{Func: function.New(own.Inputs, own.Outputs, names)}
	if len(given) > 0 {
		// The property refers to inputs and outputs by position, so they must be in the same order.
		f := given[0].src.Func
		_, aligned := function.Align(about.Func, f)
		if !slices.Equal(aligned.Inputs, f.Inputs) || !slices.Equal(aligned.Outputs, f.Outputs) {
			return report.Mismatch(0, function.OtherNames), nil
		}
		about = given[0].src
	}
	p, err := property.read(ctx, about)
	if err != nil || condition.Same(p.Bad, c.Claim.Property) {
		return nil, err
	}
	return &check.Refusal{Reason: report.OtherProperty}, nil
}
