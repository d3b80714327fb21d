// Package verify decides whether two functions are equal, or within a tolerance of each other.
//
// A point at which they differ is always evaluated exactly. That they agree rests on the search, unless a
// certificate is asked for, which the checker then replays.
package verify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// steps go from cheap to complete, and each is sound. The first to reach a verdict ends the list.
var steps = []func(*verifier) error{
	(*verifier).prepare,
	(*verifier).bySplines,
	(*verifier).byTwins,
	(*verifier).byNormalForms,
	(*verifier).bySampling,
	(*verifier).byRays,
	(*verifier).byWeights,
	(*verifier).byCompiling,
	(*verifier).byPruning,
	(*verifier).byCells,
}

// verifier is the state of one comparison. Its arrays are indexed by side: 0 for Left and 1 for Right.
type verifier struct {
	Comparison
	Question
	ctx     context.Context
	matched [2]*function.Func      // on their common domain, before they were prepared
	reaches [2]polytope.Polyhedron // where each source is defined, in the matched inputs
	share   shard.Share            // of the common domain; found once, as the steps that are taken may depend on rounding
	sampler *witness.Sampler       // nil before bySampling
	scale   float64                // the largest output seen, over its point's radius

	// The rest is for a certificate.
	asRead     [2]proof.Function   // matched, each on its own domain
	start      evidence.Derivation // at asRead
	derivation evidence.Lazy       // from there to Left and Right
	recompiled *recompilation      // if a source's new network decided
	byKnots    bool                // both sides have few enough knots to list
}

// Verify compares two functions on their common domain. With an error the verdict is Unknown, or the result nil.
func Verify(ctx context.Context, a, b *function.Func, q Question) (*Comparison, error) {
	v, err := newVerifier(ctx, a, b, q)
	if err != nil {
		return nil, err
	}
	deviation := rat.Zero
	for _, f := range v.matched {
		own, err := compile.Deviation(f)
		if err != nil {
			return nil, err
		}
		deviation = deviation.Add(slices.MaxFunc(own, rat.Rat.Cmp))
	}
	if a.Smooth() || b.Smooth() {
		return v.verifySmooth(deviation)
	}
	if !deviation.IsZero() {
		return v.verifyRounded(deviation)
	}
	done, err := v.byThinning(a, b)
	if done {
		return &v.Comparison, nil
	}
	if err == nil {
		err = v.run()
	}
	if err != nil {
		return v.giveUp(err)
	}
	return v.conclude()
}

func newVerifier(ctx context.Context, a, b *function.Func, q Question) (*verifier, error) {
	left, right, how, err := function.Match(a, b)
	if err != nil {
		return nil, err
	}
	a, b = function.Align(a, b)
	v := &verifier{
		Comparison: Comparison{Matching: how, Left: left, Right: right, Ceiling: math.Inf(1)},
		Question:   q,
		ctx:        ctx,
		matched:    [2]*function.Func{left, right},
		reaches:    [2]polytope.Polyhedron{a.Reach(), b.Reach()},
		share:      divide(q.Shard, left, right),
	}
	if q.Certify || a.Callees() != nil || b.Callees() != nil || a.Smooth() || b.Smooth() {
		v.asRead = [2]proof.Function{a.Plain(), b.Plain()}
	}
	v.start = evidence.Between(ctx, v.asRead[0], v.asRead[1])
	v.derivation = v.start.Lazy()
	return v, nil
}

// run returns nil once it has a verdict.
func (v *verifier) run() error {
	for _, step := range steps {
		err := cmp.Or(step(v), v.ctx.Err())
		if v.Verdict != Unknown {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return fault.Internalf("the complete search ended without a verdict")
}

// conclude replays the witness or, if that is asked for, a certificate.
func (v *verifier) conclude() (*Comparison, error) {
	err := v.replayWitness()
	if err != nil || !v.Certify || v.Verdict == Different {
		return &v.Comparison, err
	}
	bound := v.Tolerance
	if v.Verdict == Equal {
		bound = rat.Zero
	}
	err = v.certify(bound)
	if err != nil {
		v.Verdict = Unknown
	}
	return &v.Comparison, err
}

// giveUp returns an error with what is known so far, unless the input is to blame.
func (v *verifier) giveUp(err error) (*Comparison, error) {
	if fault.KindOf(err) == fault.Input {
		return nil, err
	}
	v.keepBestPoint()
	return &v.Comparison, err
}

// decide records that the largest gap is known exactly.
func (v *verifier) decide(gap extremum.Peak, method Method) {
	v.Gap = gap
	v.Method = method
	switch {
	case gap.Ray != nil || v.Tolerance.Less(gap.Value):
		v.Verdict = Different
	case gap.Value.IsZero():
		v.Verdict = Equal
	default:
		v.Verdict = Within
	}
	if gap.Ray == nil {
		v.Ceiling = gap.Value.FloatAbove()
	}
}

func (v *verifier) decideEqual(method Method) { v.decide(extremum.Peak{}, method) }

// decideWithin records a bound on the gap that is no larger than the tolerance.
func (v *verifier) decideWithin(bound rat.Rat, method Method) {
	v.Verdict = Within
	v.Method = method
	v.Ceiling = min(v.Ceiling, bound.FloatAbove())
}

// decideDifferent records that the gap at the witness exceeds the tolerance.
func (v *verifier) decideDifferent(method Method) {
	v.Verdict = Different
	v.Method = method
}
