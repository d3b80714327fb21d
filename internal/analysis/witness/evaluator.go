package witness

import (
	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/function"
)

// Evaluator returns the quickest way to run f in floats.
func Evaluator(f *function.Func) *evaluate.Evaluator {
	if body, ok := f.Body.(function.Periodic); ok {
		return evaluate.Periodic(body.Splines, body.Period)
	}
	if c := f.Expression(); c != nil && f.Smooth() {
		return evaluate.Smooth(f.AsCircuit())
	}
	if body, ok := f.Body.(function.Multilinear); ok {
		return evaluate.Multilinear(len(f.Inputs), body.Nodes.Coordinates(), body.Nodes.Grid, body.Extrapolates)
	}
	if f.IsCurve() && !f.Conditional() {
		splines := f.CheapSplines()
		if splines != nil {
			return evaluate.Splines(splines)
		}
	}
	switch body := f.Body.(type) {
	case function.Regions:
		return evaluate.Regions(len(f.Inputs), body.List)
	case function.Grid:
		if body.Through == nil {
			return evaluate.Grid(body.Grid)
		}
	case function.Mesh:
		return evaluate.Mesh(len(f.Inputs), body.Mesh, body.Values, body.Coordinates())
	case function.Network:
		return evaluate.Network(body.Network)
	}
	return evaluate.Circuit(f.AsCircuit())
}
