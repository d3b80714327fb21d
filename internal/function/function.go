// Package function joins the kinds of function under one type, with names and a domain.
package function

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Func is a function of any kind. It is immutable: methods return changed copies.
type Func struct {
	Inputs, Outputs []string
	Domain          polytope.Polyhedron // not empty; regions narrow it further to their union
	Body            Body                // set only by New and With

	Extends bool   // a table or grid on its own domain: evaluation and networks go on beyond it
	Holds   bool   // the splines are flat beyond the domain
	Bare    bool   // a bare expression, whose inputs are just its variables
	Neural  bool   // read from a network, so its pieces are activation cells
	Hint    string // how the file was compiled; never trusted

	SmoothPart string // for messages: the first part of the source that is not piecewise linear, with its place

	prepared *preparation // of the body
}

// New returns a function that is defined everywhere.
func New(inputs, outputs []string, body Body) *Func {
	f := &Func{Inputs: inputs, Outputs: outputs, Domain: polytope.Polyhedron{Dim: len(inputs)}}
	_, f.Neural = body.(layered)
	return f.With(body)
}

// With returns f with another body.
func (f *Func) With(body Body) *Func {
	if old, ok := body.(cached); ok {
		body = old.withNewCache()
	}
	g := *f
	g.Body = body
	g.prepared = &preparation{}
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

// Select returns the given outputs, in that order.
func (f *Func) Select(outputs []int) *Func {
	g := f.With(f.Body.selectOutputs(outputs))
	g.Outputs = pick(f.Outputs, outputs)
	return g
}

// Shifted returns f, which is splines, a grid or a circuit, plus a constant for each output.
func (f *Func) Shifted(by []rat.Rat) *Func {
	plain := f.Body.plain()
	shifted := plain.Shifted(by)
	switch body := f.Body.(type) {
	case Splines:
		return f.With(Splines(shifted.Splines))
	case Grid:
		body.Grid = new(*body.Grid)
		body.Grid.Values = shifted.Grid.Values
		return f.With(body)
	}
	return f.WithCircuit(shifted.Circuit)
}

// Precompose returns f after an affine map of new inputs. Its domain may be empty.
func (f *Func) Precompose(inputs []string, affine []linear.Form) *Func {
	g := f.With(f.Body.precompose(inputs, affine, f.Reach()))
	g.Inputs = inputs
	g.Domain = f.Domain.Preimage(len(inputs), affine).Tidy()
	return g
}
