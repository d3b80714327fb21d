package function

import (
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Plain returns f, on its domain, as a certificate holds it.
func (f *Func) Plain() proof.Function {
	if _, isMultilinear := f.Body.(Multilinear); isMultilinear {
		f = f.Held()
	}
	return proof.Function{Inputs: f.Inputs, Outputs: f.Outputs, Domain: f.Domain.Rows, Body: f.Body.plain()}
}

func (b Splines) plain() proof.Body { return proof.Body{Splines: b} }

func (b Grid) plain() proof.Body {
	return proof.Body{Grid: &proof.Grid{Axes: b.Grid.Axes, Values: b.Grid.Values, Through: b.Coordinates()}}
}

func (b Regions) plain() (body proof.Body) {
	for _, r := range b.List {
		body.Regions = append(body.Regions, proof.Region{Rows: r.Shape.Rows, Laws: r.Laws})
	}
	return body
}

func (b Circuit) plain() proof.Body {
	body := proof.Body{Circuit: b.Circuit}
	for _, callee := range b.Callees {
		body.Callees = append(body.Callees, callee.Plain())
	}
	return body
}

func (b Network) plain() proof.Body {
	n := &proof.Network{Skip: b.Network.Skip}
	for _, layer := range b.Network.Layers {
		n.Layers = append(n.Layers, layer)
	}
	return proof.Body{Network: n}
}

// NetworkOf undoes Plain for a network.
func NetworkOf(f proof.Function) *network.Network {
	n := &network.Network{Inputs: f.Inputs, Outputs: f.Outputs, Skip: f.Network.Skip}
	n.Domain = polytope.Polyhedron{Dim: len(f.Inputs), Rows: f.Domain}
	for _, layer := range f.Network.Layers {
		n.Layers = append(n.Layers, layer)
	}
	return n
}
