package certificate_test

// This file evaluates functions as the manual defines them, to look for a point where a claim is false.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// coordinates has the knots and borders of the test sources, points between them, and points far away.
var coordinates = numbers("-100 -3 -2 -1 -1/2 -1/7 0 0 1/4 1/3 1/2 7/9 1 1 3/2 2 5/2 3 4 5 100")

// counterexample returns a point where the claim of a certificate with well-formed functions is false, or nil.
func counterexample(c proof.Certificate) []rat.Rat {
	const tries = 60
	random := rand.New(rand.NewPCG(1, 2))
	first, second := &c.Functions[0], &c.Functions[1]
	box, _ := interval.SplitBounds(len(first.Inputs), first.Domain)
	slack := rat.Zero
	if first.Smooth() || second.Smooth() {
		slack = rat.Pow2(-30) // far more than package math loses on these functions
	}
	for range tries {
		x := make([]rat.Rat, len(box))
		for k := range x {
			x[k] = box[k].Clamp(coordinates[random.IntN(len(coordinates))])
		}
		if c.Claim.Property != nil {
			if y := valueAt(first, x); y != nil && occurs(c.Claim.Property, slices.Concat(x, y)) {
				return x
			}
			continue
		}
		a, b := valueAt(first, x), valueAt(second, x)
		if a != nil && c.Claim.Compiled && (b == nil || second.Network == nil) {
			return x
		}
		for o := range min(len(a), len(b)) {
			gap := b[o].Sub(a[o])
			wrongSide := gap.Mul(rat.Int(int64(-c.Claim.Side)))
			if slack.Less(gap.Abs().Sub(c.Claim.Bound)) || slack.Less(wrongSide) {
				return x
			}
		}
	}
	return nil
}

// occurs reports whether a term holds for the given inputs and outputs.
func occurs(p *proof.Property, point []rat.Rat) bool {
	values := circuitAt(p.Circuit, nil, point)
	fails := func(a proof.Atom) bool { return values[a.Output].Sign() < 0 || values[a.Output].IsZero() && a.Strict }
	return slices.ContainsFunc(p.Terms, func(term []proof.Atom) bool { return !slices.ContainsFunc(term, fails) })
}

func holds(rows []linear.Form, x []rat.Rat) bool {
	return !slices.ContainsFunc(rows, func(row linear.Form) bool { return row.Eval(x).Sign() < 0 })
}

// valueAt returns the outputs of f, or nil where f or a function that it calls is not defined.
func valueAt(f *proof.Function, x []rat.Rat) (y []rat.Rat) {
	switch {
	case !holds(f.Domain, x):
		return nil
	case f.Grid != nil:
		return gridAt(f.Grid, x)
	case f.Network != nil:
		return networkAt(f.Network, x)
	case f.Circuit != nil:
		return circuitAt(f.Circuit, f.Callees, x)
	}
	for _, r := range f.AsRegions() {
		if holds(r.Rows, x) {
			return linearops.EvalAll(r.Laws, x)
		}
	}
	for _, s := range f.Splines {
		y = append(y, s.Eval(x[0]))
	}
	return y
}

func networkAt(n *proof.Network, x []rat.Rat) []rat.Rat {
	y := linearops.EvalAll(n.Layers[0], x)
	for _, layer := range n.Layers[1:] {
		for i := range y {
			y[i] = rat.Max(y[i], rat.Zero)
		}
		y = linearops.EvalAll(layer, y)
	}
	for o, direct := range n.Skip {
		y[o] = y[o].Add(direct.Eval(x))
	}
	return y
}

func circuitAt(c *circuit.Circuit, callees []proof.Function, x []rat.Rat) []rat.Rat {
	values := slices.Clone(x)
	for _, g := range c.Gates {
		args := linearops.EvalAll(g.Args, values)
		switch {
		case g.Op == circuit.Max:
			values = append(values, slices.MaxFunc(args, rat.Rat.Cmp))
		case g.Op == circuit.Min:
			values = append(values, slices.MinFunc(args, rat.Rat.Cmp))
		case g.Op == circuit.Choice && args[0].Sign() >= 0:
			values = append(values, args[1])
		case g.Op == circuit.Choice:
			values = append(values, args[2])
		case g.Op >= circuit.Product:
			y := smoothAt(g.Op, args[0].Float64(), args[len(args)-1].Float64())
			if math.IsNaN(y) || math.IsInf(y, 0) {
				y = 0 // the recipes have this only in a branch that is not taken, and elsewhere the checker refuses it
			}
			values = append(values, rat.FromFloat(y))
		default:
			callee, output := g.Callee()
			y := valueAt(&callees[callee], args[2:])
			if y == nil {
				return nil
			}
			values = append(values, y[output])
		}
	}
	return linearops.EvalAll(c.Outputs, values)
}

func smoothAt(op circuit.Op, u, v float64) float64 {
	if op == circuit.Product {
		return u * v
	}
	return map[circuit.Op]float64{
		circuit.Power: math.Pow(u, v), circuit.Exp: math.Exp(u), circuit.Log: math.Log(u), circuit.Sin: math.Sin(u),
		circuit.Cos: math.Cos(u), circuit.Atan: math.Atan(u), circuit.Tanh: math.Tanh(u), circuit.Erf: math.Erf(u),
	}[op]
}

// move is how far a point lies across a cell of a grid, along one axis.
type move struct {
	fraction rat.Rat
	stride   int
}

func multilinearAt(values []rat.Rat, moves []move) rat.Rat {
	if len(moves) == 0 {
		return values[0]
	}
	lower, upper := multilinearAt(values, moves[1:]), multilinearAt(values[moves[0].stride:], moves[1:])
	return lower.Add(moves[0].fraction.Mul(upper.Sub(lower)))
}

func gridAt(g *proof.Grid, x []rat.Rat) (y []rat.Rat) {
	var moves []move
	corner, stride := 0, 1
	for k, axis := range slices.Backward(g.Axes) {
		u := interval.Between(axis[0], axis[len(axis)-1]).Clamp(g.Through[k].Eval(x))
		above, onLine := slices.BinarySearchFunc(axis, u, rat.Rat.Cmp)
		corner += above * stride
		if !onLine {
			corner -= stride
			moves = append(moves, move{u.Sub(axis[above-1]).Div(axis[above].Sub(axis[above-1])), stride})
		}
		stride *= len(axis)
	}
	slices.SortFunc(moves, func(a, b move) int { return b.fraction.Cmp(a.fraction) })
	for _, values := range g.Values {
		if g.Multilinear {
			y = append(y, multilinearAt(values[corner:], moves))
			continue
		}
		sum, node := values[corner], corner
		for _, m := range moves {
			sum = sum.Add(m.fraction.Mul(values[node+m.stride].Sub(values[node])))
			node += m.stride
		}
		y = append(y, sum)
	}
	return y
}
