// Package function joins the kinds of function under one type, with names and a domain.
package function

import (
	"context"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Func is a function of one of five kinds. It is immutable: methods return changed copies.
type Func struct {
	Inputs, Outputs []string
	Domain          polytope.Polyhedron // not empty; regions narrow it further to their union
	Body

	Extends   bool     // a table or grid on its own domain: evaluation and networks go on beyond it
	Holds     bool     // the splines are flat beyond the domain
	Bare      bool     // a bare expression, whose inputs are just its variables
	Tiled     bool     // the regions are known to be continuous and to fill the domain
	Neural    bool     // read from a network, so its pieces are activation cells
	Tolerance *rat.Rat // the deviation allowed for rounded regions; nil for the default
	Hint      string   // how the file was compiled; never trusted
}

// Body holds exactly one kind.
type Body struct {
	Splines []*spline.Spline
	Grid    *grid.Grid
	Through []linear.Form // for a Grid: nil, or its inputs as forms of the function's
	Regions []partition.Region
	Network *network.Network // only its layers count
	Circuit *circuit.Circuit

	prepared *preparation
	frames   func() []partition.Frame // of the regions; nil entries in Lo mark empty ones
}

// New returns a function that is defined everywhere.
func New(inputs, outputs []string, body Body) *Func {
	f := &Func{Inputs: inputs, Outputs: outputs, Domain: polytope.Polyhedron{Dim: len(inputs)}, Neural: body.Network != nil}
	return f.With(body)
}

// FromNetwork returns n on its domain.
func FromNetwork(n *network.Network) *Func {
	return New(n.Inputs, n.Outputs, Body{Network: n}).On(n.Domain)
}

// With returns f with another body.
func (f *Func) With(body Body) *Func {
	g := *f
	body.prepared = &preparation{}
	if g.Body = body; body.Regions != nil {
		g.frames = sync.OnceValue(func() []partition.Frame { return framesOf(body.Regions) })
	}
	return &g
}

// On returns f with another domain.
func (f *Func) On(domain polytope.Polyhedron) *Func {
	g := *f
	g.Domain, g.Extends = domain, false
	return &g
}

// Named returns f with other names.
func (f *Func) Named(inputs, outputs []string) *Func {
	g := *f
	g.Inputs, g.Outputs = inputs, outputs
	return &g
}

// Reach returns where a network for f must be right.
func (f *Func) Reach() polytope.Polyhedron {
	if f.Extends {
		return polytope.Polyhedron{Dim: len(f.Inputs)}
	}
	return f.Domain
}

func (f *Func) through() []linear.Form {
	if f.Through == nil {
		return linear.Variables(len(f.Inputs))
	}
	return f.Through
}

// Piecewise reports whether f is a list of regions or simplices rather than one expression.
func (f *Func) Piecewise() bool { return f.Regions != nil || f.Grid != nil }

// AsCircuit returns a circuit that equals f on its reach, or nil for regions.
func (f *Func) AsCircuit() *circuit.Circuit {
	switch {
	case f.Splines != nil:
		c := circuit.New(1)
		for _, s := range f.Splines {
			c.Outputs = append(c.Outputs, s.Within(f.Reach().Bounds()[0]).Form(c, linear.Variable(0)))
		}
		return c
	case f.Grid != nil && f.Through != nil:
		return f.Cropped().Circuit(true).Precompose(len(f.Inputs), f.Through).Prune()
	case f.Grid != nil:
		return f.Cropped().Circuit(true)
	case f.Network != nil:
		return f.Network.Circuit()
	}
	return f.Circuit
}

// IsUnion reports whether f is regions that may overlap, and need not fill a convex set.
func (f *Func) IsUnion() bool { return f.Regions != nil && !f.Tiled }

// Cropped returns the part of the grid that matters on the reach.
func (f *Func) Cropped() *grid.Grid { return f.Grid.Crop(f.image(f.Reach().Bounds())) }

func (f *Func) image(box interval.Box) (image interval.Box) {
	for _, u := range f.through() {
		image = append(image, box.Range(u))
	}
	return image
}

// AsSplines returns the splines of a function of one input other than regions, with knots only inside its reach.
func (f *Func) AsSplines(ctx context.Context) (splines []*spline.Spline, err error) {
	on := f.Reach().Bounds()[0]
	switch n := f.Network; {
	case f.Splines != nil:
		splines = slices.Clone(f.Splines)
	case n != nil && len(n.Layers) == 2:
		for o, out := range n.Last() {
			slope := rat.Zero
			if n.Skip != nil {
				slope = n.Skip[o].Coef(0)
			}
			splines = append(splines, spline.FromLayer(n.Layers[0], out, slope))
		}
	default:
		splines, _, err = spline.FromCircuit(ctx, f.AsCircuit(), on)
	}
	for o, s := range splines {
		splines[o] = s.Within(on)
	}
	return splines, err
}

func pick[T any](all []T, which []int) []T {
	picked := make([]T, len(which))
	for i, k := range which {
		picked[i] = all[k]
	}
	return picked
}

// Select returns the given outputs, in that order.
func (f *Func) Select(outputs []int) *Func {
	body := f.Body
	switch {
	case f.Splines != nil:
		body.Splines = pick(f.Splines, outputs)
	case f.Grid != nil:
		body.Grid = &grid.Grid{Axes: f.Grid.Axes, Values: pick(f.Grid.Values, outputs)}
	case f.Regions != nil:
		body.Regions = slices.Clone(f.Regions)
		for i, r := range body.Regions {
			body.Regions[i].Laws = pick(r.Laws, outputs)
		}
	case f.Network != nil:
		n := *f.Network
		n.Layers, n.Outputs = append(slices.Clone(n.Hidden()), pick(n.Last(), outputs)), pick(n.Outputs, outputs)
		if body.Network = &n; n.Skip != nil {
			n.Skip = pick(n.Skip, outputs)
		}
	default:
		body.Circuit = f.Circuit.WithOutputs(pick(f.Circuit.Outputs, outputs)...)
	}
	g := *f
	body.prepared = &preparation{}
	g.Body, g.Outputs = body, pick(f.Outputs, outputs)
	return &g
}

// Precompose returns f after an affine map of new inputs. Its domain may be empty.
func (f *Func) Precompose(inputs []string, affine []linear.Form) *Func {
	var body Body
	dim := len(inputs)
	switch {
	case f.Splines != nil && dim == 1:
		for _, s := range f.Splines {
			body.Splines = append(body.Splines, s.Compose(affine[0].Coef(0), affine[0].Const))
		}
	case f.Grid != nil:
		body = Body{Grid: f.Grid, Through: linear.SubstituteAll(f.through(), affine)}
	case f.Regions != nil:
		for _, r := range f.Regions {
			body.Regions = append(body.Regions, partition.Region{Shape: r.Shape.Preimage(dim, affine), Laws: linear.SubstituteAll(r.Laws, affine)})
		}
	case f.Network != nil:
		body.Network = f.Network.Precompose(inputs, affine)
	default:
		body.Circuit = f.AsCircuit().Precompose(dim, affine)
	}
	g := f.With(body)
	g.Inputs, g.Domain = inputs, f.Domain.Preimage(dim, affine).Tidy()
	return g
}
