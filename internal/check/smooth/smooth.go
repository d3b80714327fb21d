// Package smooth bounds the error of putting splines in the place of the smooth parts of a circuit.
// Like the rest of the checker, it panics with an error at the first thing that does not hold.
package smooth

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Station is a point, with the values there of a function of one input and of a spline.
type Station struct {
	X                rat.Rat
	Function, Spline enclose.Interval
}

// NewStation encloses g and s at x.
func NewStation(g *enclose.Circuit, s *spline.Spline, x rat.Rat) Station {
	return Station{x, g.At(enclose.Jet{Value: enclose.Of(x)}).Value, enclose.Of(s.Eval(x))}
}

// Gap encloses g minus a spline, between two stations that have none of its knots between them.
func Gap(g *enclose.Circuit, a, b Station) enclose.Interval {
	jet := g.At(enclose.Variable(enclose.Between(a.X, b.X)))
	ends := a.Function.Sub(a.Spline).Hull(b.Function.Sub(b.Spline))
	return jet.Value.Sub(a.Spline.Hull(b.Spline)).Meet(ends.Add(jet.Sag(enclose.Of(b.X.Sub(a.X)))))
}

// Curve requires the spline of c to be within its bound of g, on a bounded interval.
func Curve(ctx context.Context, g *enclose.Circuit, c proof.Curve, on interval.Exact) {
	s := c.Spline
	require.That(on.Bounded(), "a smooth function needs a bounded domain")
	require.That(s.Equal(spline.FromHinges(s.Intercept, s.Slopes[0], s.Hinges())), "a spline is not continuous")
	points := slices.Concat(c.Points, s.Knots, []rat.Rat{on.Hi})
	slices.SortFunc(points, rat.Rat.Cmp)
	last, bound := NewStation(g, s, on.Lo), c.Bound.FloatBelow()
	for _, x := range points {
		if require.Time(ctx); on.Clamp(x).Equal(x) {
			next := NewStation(g, s, x)
			require.That(Gap(g, last, next).Magnitude() <= bound, "a spline may be too far from its curve")
			last = next
		}
	}
}

// Ranges returns, by gate of the outer circuit, an interval for each argument. It cuts the box into equal parts,
// and skips those on which a row of the domain is negative. An interval is undefined if a value may not exist.
func Ranges(ctx context.Context, rule proof.Smooth, box interval.Box, domain []linear.Form) [][]enclose.Interval {
	outer := enclose.NewCircuit(rule.Outer)
	curves := make([]*enclose.Circuit, len(rule.Curves))
	for i, c := range rule.Curves {
		curves[i] = enclose.NewCircuit(c.Function)
	}
	ranges := make([][]enclose.Interval, len(outer.Gates))
	eachPart(box, rule.Divisions, nil, func(part interval.Box) {
		require.Time(ctx)
		excludes := func(row linear.Form) bool { return part.Range(row).Hi.Sign() < 0 }
		if slices.ContainsFunc(domain, excludes) {
			return
		}
		var values []enclose.Jet
		for _, side := range part {
			values = append(values, enclose.Jet{Value: enclose.Between(side.Lo, side.Hi)})
		}
		for i, g := range outer.Gates {
			var args []enclose.Interval
			for _, a := range outer.Args[i] {
				args = append(args, a.At(values).Value)
			}
			value := outer.Next(i, values)
			if g.Op == circuit.Call {
				curve, _ := g.Callee()
				value = curves[curve].At(enclose.Jet{Value: args[2]})
			}
			values = append(values, enclose.Jet{Value: value.Value})
			for k, earlier := range ranges[i] {
				args[k] = args[k].Hull(earlier)
			}
			ranges[i] = args
		}
	})
	return ranges
}

// eachPart visits the parts of a box whose first sides are given.
func eachPart(box interval.Box, parts []int, first interval.Box, visit func(interval.Box)) {
	k := len(first)
	if k == len(box) {
		visit(first)
		return
	}
	require.That(box[k].Bounded() && parts[k] > 0, "a smooth function needs a bounded domain")
	step := box[k].Hi.Sub(box[k].Lo).Div(rat.Int(int64(parts[k])))
	for i := range parts[k] {
		lo := box[k].Lo.Add(step.Mul(rat.Int(int64(i))))
		eachPart(box, parts, append(first, interval.Between(lo, lo.Add(step))), visit)
	}
}

// Exact returns a range in rationals. It has no ends unless it is defined and finite.
func Exact(a enclose.Interval) interval.Exact {
	if !(a.Magnitude() < math.Inf(1)) {
		return interval.Exact{}
	}
	return interval.Between(rat.FromFloat(a.Lo), rat.FromFloat(a.Hi))
}
