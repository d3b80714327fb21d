package onelayer

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// tracer follows a function along lines.
type tracer struct {
	ctx        context.Context
	f          *function.Func
	circuit    *circuit.Circuit // of f; nil for regions
	rows       [][]*cells.Law   // of each region
	box        interval.Box
	base       []rat.Rat // in the interior of the domain
	rng        *rand.Rand
	span       int64 // of the random integers, which grows so that accidents do not repeat
	shortLines int   // how many were traced only in part
}

const (
	firstSpan = 4       // small, so that a witness from one of the first lines has short numbers
	lastSpan  = 1 << 20 // by which an accident is as good as impossible
)

// noPlane stands for a plane where a point is bound to none.
var noPlane linear.Form

// newTracer prepares to trace f, given its circuit unless it is regions, and a point in the interior of its domain.
func newTracer(ctx context.Context, f *function.Func, c *circuit.Circuit, box interval.Box, inside []rat.Rat) *tracer {
	t := &tracer{ctx: ctx, f: f, circuit: c, box: box, rng: rand.New(rand.NewPCG(1, 1)), span: firstSpan}
	for _, r := range f.Regions() {
		rows := make([]*cells.Law, len(r.Shape.Rows))
		for i, row := range r.Shape.Rows {
			rows[i] = cells.NewLaw(row, r.Shape.Dim)
		}
		t.rows = append(t.rows, rows)
	}
	t.base = t.randomPoint(inside, noPlane) // the middle of a domain often lies on many creases
	for c == nil {                          // the random point may lie in a hole between regions
		if _, defined := t.lawsAt(t.base); defined {
			break
		}
		for k := range t.base {
			t.base[k] = ratops.Mid(t.base[k], inside[k])
		}
	}
	return t
}

// line is a point as forms of one parameter.
type line []linear.Form

func lineThrough(x, direction []rat.Rat) line {
	l := make(line, len(x))
	for k := range l {
		l[k] = linear.FromDense(direction[k:k+1], x[k])
	}
	return l
}

func (l line) at(t rat.Rat) []rat.Rat { return linearops.EvalAll(l, []rat.Rat{t}) }

// randomPoint returns a point of the domain, with short numbers, in a random direction from x within a plane.
func (t *tracer) randomPoint(x []rat.Rat, plane linear.Form) []rat.Rat {
	direction := t.randomDirection(plane)
	l := lineThrough(x, direction)
	room := t.f.Domain.Preimage(1, l).Bounds()[0]
	for k, side := range t.box {
		if !direction[k].IsZero() {
			fromX := side.Add(intervalops.Neg(interval.Between(x[k], x[k])))
			room = room.Intersect(fromX.Scale(direction[k].Inv()))
		}
	}
	if !room.HasHi {
		return l.at(rat.One)
	}
	// From a half to nine tenths of the way to the border: far from x, and still inside.
	return l.at(literal.Shortest(room.Hi.Mul(rat.New(1, 2)), room.Hi.Mul(rat.New(9, 10))))
}

// randomDirection returns a direction within a plane, whose coordinates are about as large as the sides of the box.
func (t *tracer) randomDirection(plane linear.Form) []rat.Rat {
	t.span = min(t.span+2, lastSpan)
	direction := make([]rat.Rat, len(t.box))
	for k, side := range t.box {
		direction[k] = rat.Int(t.rng.Int64N(2*t.span+1) - t.span)
		if side.Bounded() {
			direction[k] = direction[k].Mul(rat.Pow2(side.Hi.Sub(side.Lo).Log2() - rat.Int(t.span).Log2()))
		}
	}
	if !plane.IsConstant() {
		first := plane.Terms[0]
		direction[first.Var] = direction[first.Var].Sub(plane.Linear().Eval(direction).Div(first.Coef))
	}
	return direction
}

// section is the part of a line that lies in the domain, cut into pieces with one law each.
type section struct {
	line   line
	on     interval.Exact
	breaks []rat.Rat // where the law may change
}

// trace returns the section along the line through two different points.
func (t *tracer) trace(from, to []rat.Rat) (section, error) {
	// A deep network mostly shows its witness on a short piece, so the first lines end at 4^-4, 4^-3, ..., 1.
	const mostShortLines = 5
	direction := make([]rat.Rat, len(from))
	for k := range from {
		direction[k] = to[k].Sub(from[k])
	}
	s := section{line: lineThrough(from, direction)}
	s.on = t.f.Domain.Preimage(1, s.line).Bounds()[0]
	if t.circuit == nil {
		s.breaks = regionBorders(t.regionsNear(from, to), s.line, s.on)
		return s, nil
	}
	if isLarge(t.circuit) && t.shortLines < mostShortLines {
		t.shortLines++
		s.on = s.on.Intersect(interval.Between(rat.Zero, rat.Pow2(2*(t.shortLines-mostShortLines))))
	}
	splines, err := splineops.FromCircuit(t.ctx, t.circuit.Precompose(1, s.line), s.on)
	s.breaks = splineops.Knots(splines)
	return s, err
}

// regionsNear returns the regions, but for those that floats show to be off the line through two points.
func (t *tracer) regionsNear(from, to []rat.Rat) (near []partition.Region) {
	start, end := ratops.Approxes(from), ratops.Approxes(to)
	for i, r := range t.f.Regions() {
		if !surelyMisses(t.rows[i], start, end) {
			near = append(near, r)
		}
	}
	return near
}

// surelyMisses reports whether the line through two points surely leaves one row before it enters another.
func surelyMisses(rows []*cells.Law, start, end []float64) bool {
	enters, leaves := math.Inf(-1), math.Inf(1)
	for _, row := range rows {
		startLo, startHi := row.Enclose(start)
		endLo, endHi := row.Enclose(end)
		slopeLo, slopeHi := interval.Down(endLo-startHi), interval.Up(endHi-startLo)
		if slopeLo > 0 {
			enters = max(enters, interval.Down(min(-startHi/slopeLo, -startHi/slopeHi)))
		} else if slopeHi < 0 {
			leaves = min(leaves, interval.Up(max(-startHi/slopeLo, -startHi/slopeHi)))
		}
	}
	return leaves < enters
}

// regionBorders returns, in order, where a line enters or leaves a region in the interior of an interval.
func regionBorders(regions []partition.Region, l line, on interval.Exact) (borders []rat.Rat) {
	for _, r := range regions {
		box, met := r.Shape.Preimage(1, l).AsBox()
		span := box[0].Intersect(on)
		if !met || span.Empty() {
			continue
		}
		if span.HasLo && (!on.HasLo || on.Lo.Less(span.Lo)) {
			borders = append(borders, span.Lo)
		}
		if span.HasHi && (!on.HasHi || span.Hi.Less(on.Hi)) {
			borders = append(borders, span.Hi)
		}
	}
	slices.SortFunc(borders, rat.Rat.Cmp)
	return slices.CompactFunc(borders, rat.Rat.Equal)
}

// inside returns a short parameter well inside a piece.
func (s section) inside(piece int) rat.Rat {
	span := splineops.Span(s.breaks, piece, s.on)
	switch {
	case span.Bounded():
		quarter := span.Hi.Sub(span.Lo).Div(rat.Int(4))
		return literal.Shortest(span.Lo.Add(quarter), span.Hi.Sub(quarter))
	case span.HasLo:
		return ratops.Ceil(span.Lo).Add(rat.One)
	case span.HasHi:
		return span.Hi.Floor().Sub(rat.One)
	}
	return rat.Zero
}
