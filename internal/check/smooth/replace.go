package smooth

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Unfold returns the outer circuit with the function of each curve in the place of its calls.
func Unfold(rule proof.Smooth) *circuit.Circuit {
	return rule.Outer.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		if g.Op != circuit.Call {
			return out.Apply(g.Op, g.Args...)
		}
		curve, _ := g.Callee()
		return out.Inline(rule.Curves[curve].Function, g.Args[2:])[0]
	})
}

// Square returns the function x^2.
func Square() *circuit.Circuit {
	c := circuit.New(1)
	c.Outputs = []linear.Form{c.Apply(circuit.Power, linear.Variable(0), linear.Constant(rat.Int(2)))}
	return c
}

// Supplier returns a curve whose spline is within its bound of its function on an interval.
type Supplier func(curve int, on interval.Exact) proof.Curve

// Replace returns the outer circuit with splines for its curves and products, and how far that moves each output.
// The ranges are those of Ranges, and so are of the values before the replacement.
func Replace(rule proof.Smooth, ranges [][]enclose.Interval, supply Supplier) (*circuit.Circuit, []rat.Rat) {
	c := rule.Outer
	moves := make([]rat.Rat, c.Vars())
	replaced := c.Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) (value linear.Form) {
		moved, own := circuit.MovesOf(c.Gate(v).Args, moves), ranges[v-c.Inputs]
		moves[v] = slices.MaxFunc(moved, rat.Rat.Cmp)
		switch g.Op {
		case circuit.Call: // s(u') - g(u) is s(u') - s(u), plus s(u) - g(u)
			number, _ := g.Callee()
			curve := supply(number, Exact(own[2]))
			steepest := slices.MaxFunc(curve.Spline.Slopes, func(a, b rat.Rat) int { return a.Abs().Cmp(b.Abs()) })
			u := g.Args[2]
			if floor := curve.Floor; floor != nil { // this takes u' no further from u
				require.That(floor.FloatAbove() <= own[2].Lo, "an argument may be below its floor")
				u = out.Relu(u.Shift(floor.Neg())).Shift(*floor)
			}
			value, moves[v] = curve.Spline.Form(out, u), steepest.Abs().Mul(moved[2]).Add(curve.Bound)
		case circuit.Product:
			value, moves[v] = product(out, rule.Products[v-c.Inputs], g.Args, own, moved, supply)
		default:
			require.That(g.Op <= circuit.Min || g.Op == circuit.Choice && moves[v].IsZero(), "a gate cannot be replaced")
			value = out.Apply(g.Op, g.Args...)
		}
		moves[v] = circuit.ShortenUp(moves[v])
		return value
	})
	return replaced.Prune(), circuit.MovesOf(c.Outputs, moves)
}

// product takes factors a and b that have moved to a' and b'. With p = s (a' - c) and q = b' - d,
//
//	a' b' = ((p + q)^2 - (p - q)^2) / (4 s) + d a' + c b' - c d,  and  a' b' - a b = a (b' - b) + b' (a' - a).
func product(
	out *circuit.Circuit, how proof.Product, factors []linear.Form, ranges []enclose.Interval, moved []rat.Rat,
	supply Supplier,
) (value linear.Form, moves rat.Rat) {
	a, b, c, d := Exact(ranges[0]), Exact(ranges[1]), how.Centres[0], how.Centres[1]
	require.That(a.Bounded() && b.Bounded() && how.Scale.Sign() > 0, "a factor has no bound")
	reach := func(r interval.Exact, from rat.Rat) rat.Rat { return rat.Max(r.Hi.Sub(from), from.Sub(r.Lo)) }
	radius := reach(a, c).Add(moved[0]).Mul(how.Scale).Add(reach(b, d)).Add(moved[1])
	square := supply(how.Curve, interval.Between(radius.Neg(), radius))
	require.That(square.Function.Equal(Square()), "a product needs the curve of a square")

	p, q := factors[0].Shift(c.Neg()).Scale(how.Scale), factors[1].Shift(d.Neg())
	weight := how.Scale.Mul(rat.Int(4)).Inv()
	value = square.Spline.Form(out, p.Add(q)).Sub(square.Spline.Form(out, p.Sub(q))).Scale(weight)
	value = value.AddScaled(d, factors[0]).AddScaled(c, factors[1]).Shift(c.Mul(d).Neg())
	carried := reach(a, rat.Zero).Mul(moved[1]).Add(reach(b, rat.Zero).Add(moved[1]).Mul(moved[0]))
	return value, square.Bound.Add(square.Bound).Mul(weight).Add(carried)
}
