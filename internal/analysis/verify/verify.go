// Package verify decides whether two functions are equal, or within a tolerance of each other.
package verify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/curves"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// Verdict is the answer of Verify.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Equal
	Within
	Different
)

// Method is how a verdict was reached.
type Method int

// The methods.
const (
	SameAsRead  Method = iota + 1 // the functions are written the same
	Knots                         // they were compared at every knot
	NormalForms                   // they have the same normal form
	Pruning                       // the same, without the neurons that never switch on the domain
	Sampling                      // a search in floats found a witness, which was replayed exactly
	Rays                          // their slopes differ far out in one direction
	Weights                       // a bound from the differences of their weights
	Recompiling                   // the source was compiled again, which is proved, and the two networks compared
	Cells                         // branch and bound over the cells of their difference
)

// Question is what Verify is asked.
type Question struct {
	Tolerance rat.Rat
	Worst     bool // find the exact largest gap
	Certify   bool // back Equal and Within with a certificate, and replay it
	cells.Options
}

// Comparison is the outcome of Verify.
type Comparison struct {
	Verdict     Verdict
	Method      Method
	Proved      *check.Proved  // with Certify, for Equal and Within
	Matching    string         // how inputs and outputs were matched
	Left, Right *function.Func // as matched
	Gap         extremum.Peak  // Different, Worst or Unknown: the largest gap found, replayed exactly
	Limit       bool           // the gap is only approached at its point, on the border of two regions
	Values      [2][]rat.Rat   // at Gap.Point
	Ceiling     float64        // a proved bound on the gap, or +Inf
	Rounding    rat.Rat        // not 0 if the gap looks like float rounding: a tolerance to try
}

type verifier struct {
	Comparison
	Question
	ctx        context.Context
	asRead     [2]proof.Function      // matched, each on its own domain
	matched    [2]*function.Func      // on their common domain, before they were prepared
	start      evidence.Derivation    // at asRead
	derivation evidence.Lazy          // from there to Left and Right
	recompiled *recompilation         // if a source's new network decided
	byKnots    bool                   // both sides have few enough knots to list
	reaches    [2]polytope.Polyhedron // where each source is defined, in the matched inputs
	sampler    *witness.Sampler
	scale      float64 // the largest output seen, over its point's reach
}

// verifySteps go from cheap to complete, and each is sound. The first to reach a verdict ends the list.
var verifySteps = []func(*verifier) error{
	(*verifier).prepare,
	(*verifier).bySplines,
	(*verifier).byNormalForms,
	(*verifier).bySampling,
	(*verifier).byRays,
	(*verifier).byWeights,
	(*verifier).byCompiling,
	(*verifier).byPruning,
	(*verifier).byCells,
}

// Verify compares two functions on their common domain. With an error the verdict is Unknown, or the result nil.
func Verify(ctx context.Context, a, b *function.Func, q Question) (*Comparison, error) {
	left, right, how, err := function.Match(a, b)
	if err != nil {
		return nil, err
	}
	v := &verifier{Question: q, ctx: ctx, matched: [2]*function.Func{left, right}}
	v.Comparison = Comparison{Matching: how, Left: left, Right: right, Ceiling: math.Inf(1)}
	a, b = function.Align(a, b)
	v.reaches = [2]polytope.Polyhedron{a.Reach(), b.Reach()}
	if q.Certify || a.Callees() != nil || b.Callees() != nil {
		v.asRead = [2]proof.Function{a.Plain(), b.Plain()}
	}
	v.start = evidence.Between(ctx, v.asRead[0], v.asRead[1])
	v.derivation = v.start.Lazy()
	deviation := rat.Zero
	for _, f := range v.matched {
		own, err := compile.Deviation(f)
		if err != nil {
			return nil, err
		}
		deviation = deviation.Add(slices.MaxFunc(own, rat.Rat.Cmp))
	}
	if !deviation.IsZero() {
		return v.verifyRounded(deviation)
	}
	if err := v.run(); err != nil {
		return v.giveUp(err)
	}
	return v.conclude()
}

// run returns nil once it has a verdict.
func (v *verifier) run() error {
	for _, step := range verifySteps {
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
	err := v.finish()
	if err != nil || !v.Certify || v.Verdict == Different {
		return &v.Comparison, err
	}
	bound := v.Tolerance
	if v.Verdict == Equal {
		bound = rat.Zero
	}
	if err = v.certify(bound); err != nil {
		v.Verdict = Unknown
	}
	return &v.Comparison, err
}

func (v *verifier) giveUp(err error) (*Comparison, error) {
	if fault.KindOf(err) == fault.Input {
		return nil, err
	}
	v.leaveOff()
	return &v.Comparison, err
}

// prepare rids both sides of calls and conditionals, and turns regions of one input into splines where it can.
func (v *verifier) prepare() error {
	sides := [2]*function.Func{v.Left, v.Right}
	for side, f := range sides {
		from := v.derivation.Then(func(d evidence.Derivation) evidence.Derivation { return d.On(side) })
		prepared, _, err := compile.Prepare(v.ctx, compile.Derived{Func: f, Derivation: from})
		if err == nil {
			prepared, err = compile.Straighten(v.ctx, prepared)
		}
		if err != nil {
			return err
		}
		sides[side], v.derivation = prepared.Func, prepared.Derivation
	}
	domain := sides[0].Domain.With(sides[1].Domain.Rows...).Tidy()
	v.Left, v.Right = sides[0].On(domain), sides[1].On(domain)
	if !v.Left.Defined() || !v.Right.Defined() {
		return function.Disjoint(sides[0], sides[1])
	}
	return nil
}

// decide records that the largest gap is known exactly.
func (v *verifier) decide(gap extremum.Peak, method Method) {
	switch v.Gap, v.Method = gap, method; {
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

func (v *verifier) bySplines() error {
	if !v.Left.IsCurve() || !v.Right.IsCurve() {
		return nil
	}
	a, err := curves.Of(v.ctx, v.Left)
	if err != nil {
		return unlessTooLarge(err)
	}
	b, err := curves.Of(v.ctx, v.Right)
	if err != nil {
		return unlessTooLarge(err)
	}
	on := v.Left.Domain.Bounds()[0]
	for _, s := range a {
		for _, y := range append(slices.Clip(s.Values), s.Eval(on.Clamp(on.Lo)), s.Eval(on.Clamp(on.Hi))) {
			v.scale = max(v.scale, math.Abs(y.Approx()))
		}
	}
	v.byKnots = true
	v.decide(extremum.Band(a, b, on), Knots)
	return nil
}

func unlessTooLarge(err error) error {
	if fault.KindOf(err) == fault.TooLarge {
		return nil
	}
	return err
}

func (v *verifier) byNormalForms() error {
	a, b := v.Left, v.Right
	if a.HasRegions() || b.HasRegions() {
		if slices.EqualFunc(a.Regions(), b.Regions(), func(r, s partition.Region) bool {
			return slices.EqualFunc(r.Shape.Rows, s.Shape.Rows, linear.Form.Equal) && slices.EqualFunc(r.Laws, s.Laws, linear.Form.Equal)
		}) {
			v.decide(extremum.Peak{}, SameAsRead)
		}
		return nil
	}
	if a.Piecewise() != b.Piecewise() {
		return nil
	}
	if sameForm(a.AsCircuit(), b.AsCircuit()) {
		v.decide(extremum.Peak{}, NormalForms)
	}
	return nil
}

// byPruning serves networks that differ only in neurons that are always on, or always off, on the domain.
func (v *verifier) byPruning() error {
	a, b, box := v.Left, v.Right, v.sampler.Box
	if !a.Piecewise() && !b.Piecewise() && len(a.Domain.Rows) > 0 && sameForm(simplify.ByIntervals(a.AsCircuit(), box).Circuit, simplify.ByIntervals(b.AsCircuit(), box).Circuit) {
		v.decide(extremum.Peak{}, Pruning)
	}
	return nil
}

// sameForm reports whether two circuits differ only in the order, scale and spelling of their gates, or in how they group one maximum.
func sameForm(a, b *circuit.Circuit) bool {
	return sameNormalForm(a, b) || bothWide(a, b) && sameNormalForm(simplify.Flatten(a, true).Circuit, simplify.Flatten(b, true).Circuit)
}

func sameNormalForm(a, b *circuit.Circuit) bool {
	table := circuit.NewNormal(a.Inputs)
	return slices.EqualFunc(table.Read(a), table.Read(b), func(f, g linear.Form) bool { return f.Equal(g) || table.SameLeaves(f, g) })
}

// bothWide reports whether both circuits have a gate that is no plain neuron.
func bothWide(a, b *circuit.Circuit) bool {
	wide := func(g circuit.Gate) bool { return len(g.Args) != 2 || !g.Args[0].IsZero() }
	return slices.ContainsFunc(a.Gates, wide) && slices.ContainsFunc(b.Gates, wide)
}

// gapAt returns the gap at x, unless x is outside a domain.
func (v *verifier) gapAt(at witness.Evaluation, x []rat.Rat) (gap rat.Rat, ok bool) {
	a, b := at(v.Left, x), at(v.Right, x)
	for o := 0; o < len(a) && b != nil; o++ {
		gap = rat.Max(gap, a[o].Sub(b[o]).Abs())
	}
	return gap, a != nil && b != nil
}

func (v *verifier) bySampling() error {
	v.sampler = witness.NewSampler(v.ctx, v.Left, v.Right)
	v.sample(2)
	return nil
}

func (v *verifier) sample(rounds int) {
	s, width := v.sampler, len(v.Left.Outputs)
	found := s.Maximize(v.ctx, rounds, func(points []float64, n int) []float64 {
		a, b, gaps := s.Values(0, points, n), s.Values(1, points, n), make([]float64, n)
		for i := range a {
			p := i / width
			far := s.Radius(points[p*len(s.Box):][:len(s.Box)])
			if gaps[p] = max(gaps[p], math.Abs(a[i]-b[i])); math.Abs(a[i])/far > v.scale {
				v.scale = math.Abs(a[i]) / far
			}
		}
		return gaps
	})
	for i := len(found) - 1; i >= max(0, len(found)-3) && (v.Gap.Point == nil || v.Gap.Value.IsZero() || i == len(found)-1); i-- {
		x := s.Exact(found[i])
		if gap, ok := v.gapAt(witness.ValueAt, x); ok && (v.Gap.Point == nil || v.Gap.Value.Less(gap)) {
			v.Gap = extremum.Peak{Value: gap, Point: x}
		}
	}
	if !v.Worst && v.Tolerance.Less(v.Gap.Value) {
		v.Verdict, v.Method = Different, Sampling
	}
}

// byRays looks far out in an unbounded domain, where the least difference of slopes exceeds any tolerance.
func (v *verifier) byRays() error {
	if v.Left.Piecewise() || v.Right.Piecewise() || v.sampler.Box.Bounded() {
		return nil
	}
	a, b := v.Left.AsCircuit(), v.Right.AsCircuit()
	parts := func(d []rat.Rat) bool {
		return !slices.EqualFunc(witness.AsymptoticSlopes(a, d), witness.AsymptoticSlopes(b, d), rat.Rat.Equal)
	}
	if ray := v.sampler.FindRay(v.ctx, v.Gap.Point, 3, parts); ray != nil {
		start := witness.Shorten(v.ctx, witness.SomePoint(v.Left), v.sampler.Box, v.Left.Domain.Contains)
		v.decide(extremum.Peak{Point: start, Ray: ray}, Rays)
	}
	return nil
}

func (v *verifier) byWeights() error {
	a, b := v.Left.Network(), v.Right.Network()
	if a == nil || b == nil || v.Worst || v.Tolerance.IsZero() || !slices.Equal(a.Widths(), b.Widths()) {
		return nil
	}
	if floaterror.Within(v.ctx, a, b, v.sampler.Box, v.Tolerance.FloatBelow(), 16) {
		v.Verdict, v.Method, v.Ceiling = Within, Weights, v.Tolerance.FloatAbove()
	}
	return nil
}

func (v *verifier) byCells() error {
	if v.sample(v.sampler.Rounds); v.Verdict != Unknown {
		return nil
	}
	return v.search(v.Left, v.Right, Cells)
}

// search is the complete step, on two functions whose difference is that of the sources.
func (v *verifier) search(f, g *function.Func, method Method) error {
	s := extremum.Search{F: f, G: g, Signs: []int{1, -1}, Goal: cells.Goal{Floor: v.Tolerance, AnyPoint: true}, Options: v.Options}
	if v.Worst {
		s.Goal = cells.Goal{Floor: v.Gap.Value}
	}
	err := s.Run(v.ctx)
	if v.Ceiling = min(v.Ceiling, s.Ceiling); s.Best.Point != nil {
		v.Gap, v.Limit = s.Best, s.Limit
	}
	switch {
	case err != nil && (v.Worst || s.Best.Point == nil):
		return err
	case !s.Met:
		return function.Disjoint(v.Left, v.Right)
	case v.Worst || v.Tolerance.IsZero() && s.Best.Point == nil:
		v.decide(v.Gap, method)
	case s.Best.Point != nil:
		v.Verdict, v.Method = Different, method
	default:
		v.Verdict, v.Method, v.Ceiling = Within, method, min(v.Ceiling, v.Tolerance.FloatAbove())
	}
	return nil
}
