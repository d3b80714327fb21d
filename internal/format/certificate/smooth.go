package certificate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// claimSides spells the sides -1 and 1 of a claim.
var claimSides = []string{"below", "above"}

func (d *decoder) claimSide() int {
	const want = `"above" or "below"`
	name, at := d.string(want)
	i := slices.Index(claimSides, name)
	if i < 0 {
		d.expected(at, want)
	}
	return 2*i - 1
}

func (e *encoder) smooth(r proof.Smooth) {
	if r.Outer != nil {
		e.key("outer")
		e.circuit(r.Outer)
	}
	optional(e, "divisions", r.Divisions, e.Int)
	optional(e, "products", sortedGates(r.Products), onLines(e, func(gate int) { e.product(gate, r.Products[gate]) }))
	optional(e, "curves", r.Curves, onLines(e, e.curve))
}

func (d *decoder) smoothKey(o *object, key string, r *proof.Smooth) {
	switch key {
	case "outer":
		r.Outer = d.circuit()
	case "curves":
		r.Curves = list(d, d.curve)
	case "products":
		r.Products = byGate(d, d.product)
	case "divisions":
		r.Divisions = list(d, d.index)
	default:
		o.unknown()
	}
}

func (e *encoder) curve(c proof.Curve) {
	e.open("bound")
	e.Number(c.Bound)
	if c.Floor != nil {
		e.key("floor")
		e.Number(*c.Floor)
	}
	if c.Function != nil {
		e.key("function")
		e.circuit(c.Function)
	}
	if c.Spline != nil {
		e.key("spline")
		e.spline(c.Spline)
	}
	optional(e, "points", c.Points, e.Number)
	e.Text("}")
}

func (d *decoder) curve() (c proof.Curve) {
	o := d.object("a curve")
	for key := range o.keys() {
		switch key {
		case "bound":
			c.Bound = d.number()
		case "floor":
			c.Floor = new(d.number())
		case "function":
			c.Function = d.circuit()
		case "spline":
			c.Spline = d.spline()
		case "points":
			c.Points = d.numbers()
		default:
			o.unknown()
		}
	}
	o.need("bound")
	return c
}

func (e *encoder) product(gate int, p proof.Product) {
	e.open("gate")
	e.Int(gate)
	e.key("curve")
	e.Int(p.Curve)
	e.key("centres")
	e.numbers(p.Centres[:])
	e.key("scale")
	e.Number(p.Scale)
	e.Text("}")
}

func (d *decoder) product() (gate int, p proof.Product) {
	var centres []rat.Rat
	o := d.object("a product")
	for key := range o.keys() {
		switch key {
		case "gate":
			gate = d.index()
		case "curve":
			p.Curve = d.index()
		case "centres":
			centres = d.numbers()
		case "scale":
			p.Scale = d.number()
		default:
			o.unknown()
		}
	}
	o.need("gate", "curve", "centres", "scale")
	if len(centres) != len(p.Centres) {
		d.fail(o.at, "a product needs two centres, not %d", len(centres))
	}
	copy(p.Centres[:], centres)
	return gate, p
}
