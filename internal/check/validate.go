package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// validateFunction requires f to be a function of its inputs, with a value for each of its outputs.
func validateFunction(f *proof.Function) {
	require.Forms(len(f.Inputs), f.Domain...)
	for i := range f.Callees {
		require.That(f.Callees[i].Regions != nil, "a callee is not regions")
		validateFunction(&f.Callees[i])
	}
	validateBody(&f.Body, len(f.Inputs), len(f.Outputs))
}

// validateResult requires what a step leads to to be defined everywhere.
func validateResult(to *proof.Body, dim, outputs int) {
	require.That(to.Regions == nil && to.Mesh == nil, "a step cannot lead to regions or to a mesh")
	validateBody(to, dim, outputs)
	require.That(!to.Smooth(), "a step cannot lead to a smooth function")
	for _, s := range to.Splines {
		require.That(s.Equal(spline.FromHinges(s.Intercept, s.Slopes[0], s.Hinges())), "a spline is not continuous")
	}
}

func validateBody(b *proof.Body, dim, outputs int) {
	kinds := 0
	kind := func(isSet bool) bool {
		if isSet {
			kinds++
		}
		return isSet
	}
	results := func(n int) { require.That(n == outputs, "a function has the wrong number of outputs") }
	if kind(b.Splines != nil) {
		results(len(b.Splines))
		for _, s := range b.Splines {
			require.That(dim == 1 && ascends(s.Knots), "a spline needs one input, and knots that ascend")
		}
	}
	if kind(b.Grid != nil) {
		results(len(b.Grid.Values))
		validateGrid(b.Grid, dim)
	}
	if m := b.Mesh; kind(m != nil) { // a simplex that is flat, or lacks a point, is refused when it is read
		results(len(m.Values))
		require.Forms(dim, m.Through...)
		n := len(m.Through)
		fits := allOfLength(m.Points, n) && allOfLength(m.Simplices, n+1) && allOfLength(m.Values, len(m.Points))
		require.That((n == 2 || n == 3) && fits, "a mesh's points, simplices and values do not fit together")
	}
	if kind(b.Regions != nil) {
		for _, r := range b.Regions {
			results(len(r.Laws))
			require.Forms(dim, slices.Concat(r.Rows, r.Laws)...)
		}
	}
	if n := b.Network; kind(n != nil) {
		width := dim
		for _, layer := range n.Layers {
			require.Forms(width, layer...)
			width = len(layer)
		}
		results(len(n.Layers[len(n.Layers)-1]))
		require.Forms(dim, n.Skip...)
		require.That(n.Skip == nil || len(n.Skip) == outputs, "a skip connection has the wrong number of outputs")
	}
	if kind(b.Circuit != nil) {
		results(len(b.Circuit.Outputs))
		validateCircuit(b.Circuit, dim, b.Callees)
	}
	require.That(kinds == 1, "a function is not of exactly one kind")
}

func ascends(x []rat.Rat) bool {
	for i := 1; i < len(x); i++ {
		if !x[i-1].Less(x[i]) {
			return false
		}
	}
	return true
}

func validateGrid(g *proof.Grid, dim int) {
	require.Forms(dim, g.Through...)
	nodes := 1
	for _, axis := range g.Axes {
		nodes *= len(axis)
		require.That(len(axis) > 0 && ascends(axis) && nodes <= len(g.Values[0]), "a grid's axes do not fit it")
	}
	for _, values := range g.Values {
		require.That(len(values) == nodes && len(g.Through) == len(g.Axes), "a grid's axes do not fit it")
	}
}

func allOfLength[T rat.Rat | int](lists [][]T, n int) bool {
	return !slices.ContainsFunc(lists, func(list []T) bool { return len(list) != n })
}

func validateCircuit(c *circuit.Circuit, dim int, callees []proof.Function) {
	require.That(c.Inputs == dim, "a circuit has the wrong number of inputs")
	for i, g := range c.Gates {
		require.Forms(dim+i, g.Args...)
		fits := len(g.Args) > 0 && g.Op <= circuit.Min || len(g.Args) == 3 && g.Op == circuit.Choice
		fits = fits || len(g.Args) == 1 && g.Op >= circuit.Exp && g.Op <= circuit.Erf ||
			len(g.Args) == 2 && (g.Op == circuit.Product || g.Op == circuit.Power && g.Args[1].IsConstant())
		if g.Op == circuit.Call {
			f, o := g.Callee()
			numbers := []linear.Form{linear.Constant(rat.Int(int64(f))), linear.Constant(rat.Int(int64(o)))}
			fits = linear.EqualAll(g.Args[:2], numbers) && len(g.Args) == 2+len(callees[f].Inputs) &&
				0 <= o && o < len(callees[f].Outputs)
		}
		require.That(fits, "a gate has the wrong arguments")
	}
	require.Forms(c.Vars(), c.Outputs...)
}

// gates returns a circuit, or a network with one gate per neuron, in order.
func gates(body *proof.Body, dim int) *circuit.Circuit {
	n := body.Network
	if n == nil {
		require.That(body.Circuit != nil, "the rule needs a circuit or a network")
		return body.Circuit
	}
	c, units := circuit.New(dim), linear.Variables(dim)
	for l, layer := range n.Layers {
		units = linear.SubstituteAll(layer, units)
		for i := 0; l < len(n.Layers)-1 && i < len(units); i++ {
			units[i] = c.Neuron(units[i])
		}
	}
	for o, direct := range n.Skip {
		units[o] = units[o].Add(direct)
	}
	c.Outputs = units
	return c
}

// continuous is gates for rules that know only maxima and minima.
func continuous(body *proof.Body, dim int) *circuit.Circuit {
	c := gates(body, dim)
	require.That(!c.Conditional() && !c.Smooth(), "the rule does not apply to a circuit that may jump, or is smooth")
	return c
}
