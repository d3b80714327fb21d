package onelayer

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// tracer follows a function along lines.
type tracer struct {
	ctx    context.Context
	f      *function.Func
	c      *circuit.Circuit // of f; nil for regions
	walls  [][]*cells.Law   // of each region
	box    interval.Box
	base   []rat.Rat // in the interior of the domain
	rng    *rand.Rand
	traced int
	span   int64 // of the random integers, which grows so that accidents do not repeat
}

func newTracer(ctx context.Context, f *function.Func, c *circuit.Circuit, box interval.Box, inside []rat.Rat) *tracer {
	t := &tracer{ctx: ctx, f: f, c: c, box: box, rng: rand.New(rand.NewPCG(1, 1)), span: 4}
	for _, r := range f.Regions() {
		walls := make([]*cells.Law, len(r.Shape.Rows))
		for i, row := range r.Shape.Rows {
			walls[i] = cells.NewLaw(row, r.Shape.Dim)
		}
		t.walls = append(t.walls, walls)
	}
	// The middle of a domain often lies on many creases.
	if t.base = t.randomPoint(inside, linear.Form{}); c == nil {
		for t.base = slices.Clone(t.base); t.laws(t.base, linear.Form{}, 0) == nil; {
			for k := range t.base {
				t.base[k] = rat.Mid(t.base[k], inside[k])
			}
		}
	}
	return t
}

// signAt returns the signs of affine forms at a point in general position, infinitely
// near x: within the plane, if there is one, and then off it to the given side.
func signAt(x []rat.Rat, plane linear.Form, side int) func(linear.Form) int {
	return func(f linear.Form) int {
		if sign := f.Eval(x).Sign(); sign != 0 {
			return sign
		}
		multiple := rat.Zero
		if side != 0 {
			multiple = f.Coef(plane.Terms[0].Var).Div(plane.Terms[0].Coef)
		}
		if f = f.AddScaled(multiple.Neg(), plane); !f.IsConstant() {
			return f.Terms[0].Coef.Sign()
		}
		return side * multiple.Sign()
	}
}

// laws returns the function's laws at the point that signAt describes, or nil outside its domain.
func (t *tracer) laws(x []rat.Rat, plane linear.Form, side int) []linear.Form {
	sign, near := signAt(x, plane, side), rat.Approxes(x)
	violated := func(row linear.Form) bool { return sign(row) < 0 }
	if slices.ContainsFunc(t.f.Domain.Rows, violated) {
		return nil
	}
	if t.c != nil {
		return lawsOf(t.c, sign)
	}
	for i, r := range t.f.Regions() {
		far := slices.ContainsFunc(t.walls[i], func(wall *cells.Law) bool { _, hi := wall.Enclose(near); return hi < 0 })
		if !far && !slices.ContainsFunc(r.Shape.Rows, violated) {
			return r.Laws
		}
	}
	return nil
}

func lineThrough(x, direction []rat.Rat) []linear.Form {
	line := make([]linear.Form, len(x))
	for k := range line {
		line[k] = linear.FromDense(direction[k:k+1], x[k])
	}
	return line
}

func pointOn(line []linear.Form, t rat.Rat) []rat.Rat { return linear.EvalAll(line, []rat.Rat{t}) }

// randomPoint returns a point of the domain, with short numbers, in a random direction from x: within the plane, if there is one.
func (t *tracer) randomPoint(x []rat.Rat, plane linear.Form) []rat.Rat {
	t.span = min(t.span+2, 1<<20)
	direction := make([]rat.Rat, len(x))
	for k, side := range t.box {
		if direction[k] = rat.Int(t.rng.Int64N(2*t.span+1) - t.span); side.Bounded() {
			direction[k] = direction[k].Mul(rat.Pow2(side.Hi.Sub(side.Lo).Log2() - rat.Int(t.span).Log2()))
		}
	}
	if !plane.IsConstant() {
		first := plane.Terms[0]
		direction[first.Var] = direction[first.Var].Sub(plane.Linear().Eval(direction).Div(first.Coef))
	}
	line, step := lineThrough(x, direction), rat.One
	reach := t.f.Domain.Preimage(1, line).Bounds()[0]
	for k, side := range t.box {
		if !direction[k].IsZero() {
			reach = reach.Intersect(side.Add(interval.Between(x[k], x[k]).Neg()).Scale(direction[k].Inv()))
		}
	}
	if reach.HasHi {
		step = literal.Shortest(reach.Hi.Mul(rat.New(1, 2)), reach.Hi.Mul(rat.New(9, 10)))
	}
	return pointOn(line, step)
}

// trace returns the line through two points, its part in the domain, and where along it the law may change.
func (t *tracer) trace(from, to []rat.Rat) (line []linear.Form, on interval.Exact, breaks []rat.Rat, err error) {
	direction := make([]rat.Rat, len(from))
	for k := range from {
		direction[k] = to[k].Sub(from[k])
	}
	if slices.EqualFunc(from, to, rat.Rat.Equal) {
		return nil, on, nil, nil
	}
	line = lineThrough(from, direction)
	on = t.f.Domain.Preimage(1, line).Bounds()[0]
	if t.c != nil {
		if isLarge(t.c) && t.traced < 5 { // a deep network shows its witness on a short piece
			on = on.Intersect(interval.Between(rat.Zero, rat.Pow2(2*t.traced-8)))
			t.traced++
		}
		splines, err := splineops.FromCircuit(t.ctx, t.c.Precompose(1, line), on)
		return line, on, splineops.Knots(splines), err
	}
	for _, r := range t.f.Regions() {
		box, whole := r.Shape.Preimage(1, line).AsBox()
		if span := box[0].Intersect(on); whole && !span.Empty() {
			if span.HasLo && (!on.HasLo || on.Lo.Less(span.Lo)) {
				breaks = append(breaks, span.Lo)
			}
			if span.HasHi && (!on.HasHi || span.Hi.Less(on.Hi)) {
				breaks = append(breaks, span.Hi)
			}
		}
	}
	slices.SortFunc(breaks, rat.Rat.Cmp)
	return line, on, slices.CompactFunc(breaks, rat.Rat.Equal), nil
}

// middle returns a short number well inside a piece of an interval.
func middle(breaks []rat.Rat, piece int, on interval.Exact) rat.Rat {
	switch span := splineops.Span(breaks, piece, on); {
	case span.Bounded():
		quarter := span.Hi.Sub(span.Lo).Div(rat.Int(4))
		return literal.Shortest(span.Lo.Add(quarter), span.Hi.Sub(quarter))
	case span.HasLo:
		return span.Lo.Ceil().Add(rat.One)
	case span.HasHi:
		return span.Hi.Floor().Sub(rat.One)
	}
	return rat.Zero
}

// lawsOf returns the outputs as affine forms of the inputs, in a cell that sign describes:
// it gives the sign that an affine form takes there.
func lawsOf(c *circuit.Circuit, sign func(linear.Form) int) []linear.Form {
	values := linear.Variables(c.Inputs)
	for _, g := range c.Gates {
		best := g.Args[0].Substitute(values)
		for _, a := range g.Args[1:] {
			if rival := a.Substitute(values); sign(rival.Sub(best)) == g.Op.Sense().Sign() {
				best = rival
			}
		}
		values = append(values, best)
	}
	return linear.SubstituteAll(c.Outputs, values)
}
