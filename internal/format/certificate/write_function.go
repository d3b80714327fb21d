package certificate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

func (e *encoder) function(f proof.Function) {
	switch {
	case f.Network != nil:
		e.Open("network", f.Inputs, f.Outputs)
	case f.Regions != nil:
		e.Open("regions", f.Inputs, f.Outputs)
	default:
		e.Text("{")
		e.Names(f.Inputs, f.Outputs)
	}
	e.Domain(f.Domain, len(f.Inputs))
	e.Text(",\n ")
	switch {
	case f.Regions != nil:
		e.Text(`"regions":`)
		each(e, f.Regions, onLines(e, func(r proof.Region) { e.Region(r.Rows, r.Laws, len(f.Inputs)) }))
	case f.Mesh != nil:
		e.Text(`"mesh":`)
		e.mesh(f.Mesh)
	default:
		e.body(&f.Body)
	}
	e.Text("}")
}

// body writes the keys of a function of a kind that a step may lead to.
func (e *encoder) body(b *proof.Body) {
	switch {
	case b.Splines != nil:
		e.Text(`"splines":`)
		each(e, b.Splines, e.spline)
	case b.Grid != nil:
		e.Text(`"grid":`)
		e.grid(b.Grid)
	case b.Network != nil:
		e.network(b.Network)
	case b.Circuit != nil:
		e.Text(`"circuit":`)
		e.circuit(b.Circuit)
		optional(e, "callees", b.Callees, onLines(e, e.function))
	default:
		e.unwritable("a result that is not splines, a grid, a network or a circuit")
	}
}

func (e *encoder) network(n *proof.Network) {
	if slices.ContainsFunc(n.Skip, func(f linear.Form) bool { return !f.Const.IsZero() }) {
		e.unwritable("a skip connection with a bias")
	}
	layers := make([]network.Layer, len(n.Layers))
	for l, layer := range n.Layers {
		layers[l] = layer
	}
	e.Layers(&network.Network{Layers: layers, Skip: n.Skip})
}

// spline writes the knots of s as its points. A line has none, and gets its point at 0.
func (e *encoder) spline(s *spline.Spline) {
	x, y := s.Knots, s.Values
	if len(x) == 0 {
		x, y = []rat.Rat{rat.Zero}, []rat.Rat{s.Intercept}
	}
	e.open("x")
	e.numbers(x)
	e.key("y")
	e.numbers(y)
	e.key("slopes")
	e.numbers([]rat.Rat{s.Slopes[0], s.Slopes[len(s.Knots)]})
	e.Text("}")
}

func (e *encoder) grid(g *proof.Grid) {
	e.open("axes")
	each(e, g.Axes, e.numbers)
	e.key("through")
	e.forms(g.Through)
	e.key("values")
	each(e, g.Values, e.numbers)
	e.flag("multilinear", g.Multilinear)
	e.Text("}")
}

func (e *encoder) mesh(m *proof.Mesh) {
	e.open("points")
	each(e, m.Points, e.numbers)
	e.key("simplices")
	each(e, m.Simplices, e.indices)
	e.key("through")
	e.forms(m.Through)
	e.key("values")
	each(e, m.Values, e.numbers)
	e.Text("}")
}

func (e *encoder) circuit(c *circuit.Circuit) {
	e.open("inputs")
	e.Int(c.Inputs)
	optional(e, "gates", c.Gates, onLines(e, e.gate))
	e.key("outputs")
	e.forms(c.Outputs)
	e.Text("}")
}

func (e *encoder) gate(g circuit.Gate) {
	e.Text("[")
	e.word(g.Op.String())
	args := g.Args
	if g.Op == circuit.Call {
		callee, output := g.Callee()
		e.Text(",")
		e.Int(callee)
		e.Text(",")
		e.Int(output)
		args = args[2:]
	}
	for _, a := range args {
		e.Text(",")
		e.form(a)
	}
	e.Text("]")
}
