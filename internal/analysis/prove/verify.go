// Package prove answers questions about functions exactly: are two equal, what
// are the range and shape of one, and what are its pieces.
package prove

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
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

// Question is what Verify is asked.
type Question struct {
	Tolerance rat.Rat
	Worst     bool // find the exact largest gap
	cells.Options
}

// Comparison is the outcome of Verify.
type Comparison struct {
	Verdict     Verdict
	Method      string         // how it was decided
	Matching    string         // how inputs and outputs were matched
	Left, Right *function.Func // as matched
	Gap         check.Peak     // Different, Worst or Unknown: the largest gap found, replayed exactly
	Limit       bool           // the gap is only approached at its point, on the border of two regions
	Values      [2][]rat.Rat   // at Gap.Point
	Ceiling     float64        // a proved bound on the gap, or +Inf
	Rounding    rat.Rat        // not 0 if the gap looks like float rounding: a tolerance to try
}

type verifier struct {
	Comparison
	Question
	ctx       context.Context
	unsettled [2]*function.Func
	reaches   [2]polytope.Polyhedron // where each source is defined, in the matched inputs
	sampler   *sampler
	scale     float64 // the largest output seen, over its point's reach
}

// Verify compares two functions on their common domain. Its steps go from cheap
// to complete, and each is sound. With an error the verdict is Unknown, or the result nil.
func Verify(ctx context.Context, a, b *function.Func, q Question) (*Comparison, error) {
	left, right, _ := function.AlignInputs(a, b)
	a, b, how, err := function.Match(a, b)
	if err != nil {
		return nil, err
	}
	v := &verifier{Comparison: Comparison{Matching: how, Left: a, Right: b, Ceiling: math.Inf(1)}, Question: q, ctx: ctx, unsettled: [2]*function.Func{a, b}}
	v.reaches = [2]polytope.Polyhedron{left.Reach(), right.Reach()}
	for _, step := range []func() error{v.settle, v.bySplines, v.byNormalForms, v.bySampling, v.byRays, v.byWeights, v.byCompiling, v.byPruning, v.byCells} {
		if err = step(); err == nil {
			err = ctx.Err()
		}
		if v.Verdict != Unknown {
			return &v.Comparison, v.finish()
		}
		if err != nil {
			break
		}
	}
	if kind := fault.KindOf(err); kind == fault.Input {
		return nil, err
	}
	v.leaveOff()
	return &v.Comparison, err
}

func (v *verifier) settle() error {
	a, err := compile.Straighten(v.ctx, v.Left)
	if err != nil {
		return err
	}
	b, err := compile.Straighten(v.ctx, v.Right)
	if err != nil {
		return err
	}
	domain := a.Domain.With(b.Domain.Rows...).Tidy()
	if v.Left, v.Right = a.On(domain), b.On(domain); !v.Left.Defined() || !v.Right.Defined() {
		return function.Disjoint(a, b)
	}
	return nil
}

// decide records that the largest gap is known exactly.
func (v *verifier) decide(gap check.Peak, method string) {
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
	a, err := v.Left.AsSplines(v.ctx)
	if err != nil {
		return unlessTooLarge(err)
	}
	b, err := v.Right.AsSplines(v.ctx)
	if err != nil {
		return unlessTooLarge(err)
	}
	on := v.Left.Domain.Bounds()[0]
	for _, s := range a {
		for _, y := range append(slices.Clip(s.Values), s.Eval(on.Clamp(on.Lo)), s.Eval(on.Clamp(on.Hi))) {
			v.scale = max(v.scale, math.Abs(y.Approx()))
		}
	}
	v.decide(check.Band(a, b, on), "comparing the two at every knot")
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
			v.decide(check.Peak{}, "their having the same regions and laws")
		}
		return nil
	}
	if a.Piecewise() != b.Piecewise() {
		return nil
	}
	if sameForm(a.AsCircuit(), b.AsCircuit()) {
		v.decide(check.Peak{}, "their having the same normal form")
	}
	return nil
}

// byPruning serves networks that differ only in neurons that are always on, or always off, on the domain.
func (v *verifier) byPruning() error {
	a, b, box := v.Left, v.Right, v.sampler.box
	if !a.Piecewise() && !b.Piecewise() && len(a.Domain.Rows) > 0 && sameForm(a.AsCircuit().Settle(box), b.AsCircuit().Settle(box)) {
		v.decide(check.Peak{}, "their having the same normal form, without the neurons that never switch on the domain")
	}
	return nil
}

// sameForm reports whether two circuits differ only in the order, scale and spelling of their gates, or in how they group one maximum.
func sameForm(a, b *circuit.Circuit) bool {
	wide := func(g circuit.Gate) bool { return len(g.Args) != 2 || !g.Args[0].IsZero() }
	for round := range 2 {
		table := circuit.NewNormal(a.Inputs)
		budget := 64 * (a.Vars() + b.Vars())
		if slices.EqualFunc(table.Read(a), table.Read(b), func(f, g linear.Form) bool {
			return f.Equal(g) || sameLeaves(table, circuit.Max, f, g, budget) || sameLeaves(table, circuit.Min, f, g, budget)
		}) {
			return true
		}
		if round > 0 || !slices.ContainsFunc(a.Gates, wide) || !slices.ContainsFunc(b.Gates, wide) {
			break
		}
		a, b = a.Flatten(true), b.Flatten(true)
	}
	return false
}

func sameLeaves(table *circuit.Normal, op circuit.Op, f, g linear.Form, budget int) bool {
	left, ok := table.Leaves(op, f, budget)
	if !ok {
		return false
	}
	right, ok := table.Leaves(op, g, budget)
	return ok && len(left.Forms) == len(right.Forms) && !slices.ContainsFunc(left.Forms, func(leaf linear.Form) bool {
		_, found := right.Find(leaf)
		return !found
	})
}

// gapAt returns the gap at x, unless x is outside a domain.
func (v *verifier) gapAt(at evaluation, x []rat.Rat) (gap rat.Rat, ok bool) {
	a, b := at(v.Left, x), at(v.Right, x)
	for o := 0; o < len(a) && b != nil; o++ {
		gap = rat.Max(gap, a[o].Sub(b[o]).Abs())
	}
	return gap, a != nil && b != nil
}

func (v *verifier) bySampling() error {
	v.sampler = newSampler(v.ctx, v.Left, v.Right)
	v.sample(2)
	return nil
}

func (v *verifier) sample(rounds int) {
	s, width := v.sampler, len(v.Left.Outputs)
	found := s.climb(v.ctx, rounds, func(points []float64, n int) []float64 {
		a, b, gaps := s.values(0, points, n), s.values(1, points, n), make([]float64, n)
		for i := range a {
			p, far := i/width, 1.0
			for k, x := range points[p*len(s.lo):][:len(s.lo)] {
				if math.IsInf(s.hi[k]-s.lo[k], 0) {
					far = max(far, math.Abs(x))
				}
			}
			if gaps[p] = max(gaps[p], math.Abs(a[i]-b[i])); math.Abs(a[i])/far > v.scale {
				v.scale = math.Abs(a[i]) / far
			}
		}
		return gaps
	})
	for i := len(found) - 1; i >= max(0, len(found)-3) && (v.Gap.Point == nil || v.Gap.Value.IsZero() || i == len(found)-1); i-- {
		x := s.exact(found[i])
		if gap, ok := v.gapAt(at, x); ok && (v.Gap.Point == nil || v.Gap.Value.Less(gap)) {
			v.Gap = check.Peak{Value: gap, Point: x}
		}
	}
	if !v.Worst && v.Tolerance.Less(v.Gap.Value) {
		v.Verdict, v.Method = Different, "a search in floats, replayed exactly"
	}
}

// byRays looks far out in an unbounded domain, where the least difference of slopes exceeds any tolerance.
func (v *verifier) byRays() error {
	if v.Left.Piecewise() || v.Right.Piecewise() || v.sampler.box.Bounded() {
		return nil
	}
	a, b := v.Left.AsCircuit(), v.Right.AsCircuit()
	parts := func(d []rat.Rat) bool { return !slices.EqualFunc(farSlopes(a, d), farSlopes(b, d), rat.Rat.Equal) }
	if ray := v.sampler.escape(v.ctx, v.Gap.Point, 3, parts); ray != nil {
		start := shorten(v.ctx, somePoint(v.Left), v.sampler.box, v.Left.Domain.Contains)
		v.decide(check.Peak{Point: start, Ray: ray}, "their slopes far out in one direction")
	}
	return nil
}

func (v *verifier) byWeights() error {
	a, b := v.Left.Network(), v.Right.Network()
	if a == nil || b == nil || v.Worst || v.Tolerance.IsZero() || !slices.Equal(a.Widths(), b.Widths()) {
		return nil
	}
	if floaterror.Within(v.ctx, a, b, v.sampler.box, v.Tolerance.FloatBelow(), 16) {
		v.Verdict, v.Method, v.Ceiling = Within, "a bound from the differences of their weights", v.Tolerance.FloatAbove()
	}
	return nil
}

func (v *verifier) byCells() error {
	if v.sample(v.sampler.patience); v.Verdict != Unknown {
		return nil
	}
	return v.search(v.Left, v.Right, "branch and bound over the cells of their difference")
}

// search is the complete step, on two functions whose difference is that of the sources.
func (v *verifier) search(f, g *function.Func, method string) error {
	s := check.Search{F: f, G: g, Signs: []int{1, -1}, Goal: cells.Goal{Floor: v.Tolerance, AnyPoint: true}, Options: v.Options}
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
