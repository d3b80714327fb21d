// Package extremum searches a function, or the difference of two, for its largest value.
package extremum

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Peak is a high value and where it is taken.
type Peak = cells.Peak

// Search is a search for the largest value of sign times (F - G), over all outputs and signs, on the domain of F.
type Search struct {
	F, G  *function.Func // G is nil for 0
	Signs []int
	cells.Goal
	cells.Options

	Best    Peak    // Point is nil until a value above the floor is found
	Limit   bool    // Best.Value is approached at Best.Point, where a region's neighbour takes over
	Ceiling float64 // a proved upper bound, or +Inf
	Met     bool    // F and G have a common point
}

// Difference returns a circuit for sign times (a - b), for all outputs and signs, in which a and b share what they can.
func Difference(a, b *circuit.Circuit, signs ...int) *circuit.Circuit {
	if len(b.Gates) > 0 && len(a.Gates) > 0 {
		table := circuit.NewNormal(a.Inputs)
		left, right := table.Read(a), table.Read(b)
		a, b = table.Atoms.WithOutputs(left...), table.Atoms.WithOutputs(right...)
	}
	out := a.WithOutputs()
	if len(b.Gates) > 0 {
		out = b.WithOutputs()
	}
	for o := range a.Outputs {
		for _, sign := range signs {
			out.Outputs = append(out.Outputs, a.Outputs[o].Sub(b.Outputs[o]).Scale(rat.Int(int64(sign))))
		}
	}
	return out.Prune()
}

// Run carries out the search. After an error the fields hold what is known so far.
func (s *Search) Run(ctx context.Context) error {
	f, g := s.F, s.G
	if g == nil {
		g = function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: circuit.Zero(len(f.Inputs), len(f.Outputs))})
	}
	s.Best, s.Ceiling = Peak{Value: s.Floor}, math.Inf(1)
	f, g, signs := simplerLast(f, g, s.Signs)
	for a := range f.Parts(s.F.Domain) {
		for b := range g.Parts(a.Shape) {
			s.Met = true
			earlier := f.Regions()[:a.Region]
			if b.Region > 0 {
				earlier = slices.Concat(earlier, g.Regions()[:b.Region])
			}
			if err := s.climb(ctx, Difference(a.Circuit, b.Circuit, signs...), b.Shape, earlier); err != nil {
				return err
			}
			if s.done() {
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// simplerLast puts a piecewise function first, and turns a network into its circuit only once.
func simplerLast(f, g *function.Func, signs []int) (first, last *function.Func, turned []int) {
	if turned = slices.Clone(signs); g.Piecewise() && !f.Piecewise() {
		f, g = g, f
		for i := range turned {
			turned[i] = -turned[i]
		}
	}
	if g.Network() != nil {
		g = g.With(function.Circuit{Circuit: g.AsCircuit()})
	}
	return f, g, turned
}

func (s *Search) done() bool { return s.Best.Ray != nil || s.AnyPoint && s.Best.Point != nil }

// climb searches a shape, leaving out what belongs to earlier regions.
func (s *Search) climb(ctx context.Context, c *circuit.Circuit, shape polytope.Polyhedron, earlier []partition.Region) error {
	peak, err := s.peak(ctx, c, shape)
	if peak.Point == nil {
		return err
	}
	touched := false // by an earlier region, which takes only some of the shape's border
	for _, r := range earlier {
		if peak.Ray == nil && !r.Shape.Contains(peak.Point) || peak.Ray != nil && shape.With(r.Shape.Rows...).Empty() {
			continue
		}
		if peak.Ray == nil && s.attains(peak) {
			break
		}
		if touched = true; err != nil {
			return err
		}
		if partition.Intrudes(shape, r.Shape) {
			for rest := range partition.Without(shape, r.Shape) {
				if err := s.climb(ctx, c, rest, earlier); err != nil || s.done() {
					return err
				}
			}
			return nil
		}
	}
	if touched {
		peak, touched = s.stepInside(c, shape, peak, earlier)
	}
	s.Best, s.Limit = peak, touched
	return err
}

// stepInside moves a peak off a border that belongs to earlier regions. It reports
// a limit, and leaves the peak, if its very value is wanted and was not found elsewhere.
func (s *Search) stepInside(c *circuit.Circuit, shape polytope.Polyhedron, peak Peak, earlier []partition.Region) (moved Peak, limit bool) {
	value := func(x []rat.Rat) rat.Rat { return slices.MaxFunc(c.Eval(x), rat.Rat.Cmp) }
	x := shape.Inside()
	switch {
	case peak.Ray != nil: // slopes are bounded, so a parallel ray has no bound either
		return Peak{Value: value(x), Point: x, Ray: peak.Ray}, false
	case s.AnyPoint:
		for !s.Floor.Less(value(x)) || partition.Find(earlier, x) >= 0 {
			for k := range x {
				x[k] = rat.Mid(x[k], peak.Point[k])
			}
		}
		return Peak{Value: value(x), Point: x}, false
	}
	for o := 0; o < len(c.Outputs) && len(c.Gates) == 0; o++ {
		if face := shape.With(c.Outputs[o].Shift(peak.Value.Neg())); !face.Empty() {
			if other := (Peak{Value: peak.Value, Point: face.Inside()}); s.attains(other) {
				return other, false
			}
		}
	}
	return peak, true
}

// attains reports whether the functions themselves are as far apart at the peak as its part says.
func (s *Search) attains(peak Peak) bool {
	y, _ := s.F.On(polytope.Polyhedron{}).Eval(peak.Point)
	other := make([]rat.Rat, len(y))
	if s.G != nil {
		other, _ = s.G.On(polytope.Polyhedron{}).Eval(peak.Point)
	}
	for o := range y {
		for _, sign := range s.Signs {
			if y[o].Sub(other[o]).Mul(rat.Int(int64(sign))).Equal(peak.Value) {
				return true
			}
		}
	}
	return false
}

func (s *Search) peak(ctx context.Context, c *circuit.Circuit, shape polytope.Polyhedron) (peak Peak, err error) {
	if len(c.Gates) == 0 {
		peak.Value = s.Best.Value
		for _, law := range c.Outputs {
			if law.IsConstant() && !peak.Value.Less(law.Const) {
				continue
			}
			if r := shape.Maximize(law); r.Status == lp.Unbounded {
				return Peak{Value: law.Eval(r.Point), Point: r.Point, Ray: r.Ray}, nil
			} else if peak.Value.Less(r.Value) {
				peak = Peak{Value: r.Value, Point: r.Point}
			}
		}
		return peak, ctx.Err()
	}
	x, err := cells.New(c, shape)
	if err != nil {
		return peak, err
	}
	peak, ceiling, err := x.Maximize(ctx, s.Options, cells.Goal{Floor: s.Best.Value, AnyPoint: s.AnyPoint})
	if !s.F.Piecewise() && (s.G == nil || !s.G.Piecewise()) {
		s.Ceiling = ceiling
	}
	return peak, err
}
