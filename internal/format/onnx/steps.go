package onnx

import (
	"errors"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// A step function takes finitely many values, as a mask or a sign does. Its product with any value
// is a conditional: (c ? a : b) v = (c ? a v : b v).

var errNotLinear = errors.New("a factor, divisor or parameter depends on the inputs, " +
	"so the result is not piecewise linear; make it a constant")

// noStep is the depth of a value that is not a step function. Deeper ones count as none, which bounds recursion.
const noStep = fault.MaxNesting

// times returns a b, which is smooth unless one of them is a constant or a step function.
func (g *graph) times(a, b linear.Form) (linear.Form, error) {
	switch {
	case a.IsConstant():
		return b.Scale(a.Const), nil
	case b.IsConstant():
		return a.Scale(b.Const), nil
	}
	g.findSteps()
	if g.stepDepth(b) < g.stepDepth(a) {
		a, b = b, a
	}
	if g.stepDepth(a) == noStep {
		return g.smooth("a product of values that depend on the inputs").Product(a, b), nil
	}
	product, err := g.timesStep(a, b, map[int]linear.Form{})
	return g.asActivation(product), err
}

// findSteps extends stepDepths to all the gates so far.
func (g *graph) findSteps() {
	for _, gate := range g.circuit.Gates[len(g.stepDepths):] {
		values := gate.Args
		if gate.Op == circuit.Choice {
			values = values[1:]
		}
		depth := min(1+g.stepDepth(values...), noStep)
		if gate.Op >= circuit.Product {
			depth = noStep
		}
		g.stepDepths = append(g.stepDepths, depth)
	}
}

// stepDepth returns the longest chain of gates from forms down to constants.
func (g *graph) stepDepth(forms ...linear.Form) (depth int) {
	for _, f := range forms {
		for _, t := range f.Terms {
			if t.Var < g.circuit.Inputs {
				return noStep
			}
			depth = max(depth, g.stepDepths[t.Var-g.circuit.Inputs])
		}
	}
	return depth
}

// timesStep returns step v. done holds the products of v with gates.
func (g *graph) timesStep(step, v linear.Form, done map[int]linear.Form) (linear.Form, error) {
	if err := g.budget.reserve(len(step.Terms) + len(v.Terms)); err != nil {
		return v, err
	}
	var total linear.Sum
	total.Add(step.Const, v)
	for _, t := range step.Terms {
		product, known := done[t.Var]
		if !known {
			condition, then, otherwise := g.asChoice(g.circuit.Gate(t.Var))
			then, err := g.timesStep(then, v, done)
			if err != nil {
				return v, err
			}
			if otherwise, err = g.timesStep(otherwise, v, done); err != nil {
				return v, err
			}
			product = g.circuit.Choose(condition, then, otherwise)
			done[t.Var] = product
		}
		total.Add(t.Coef, product)
	}
	return total.Form(), nil
}

// asChoice writes a gate of a step function as a choice between two step functions.
func (g *graph) asChoice(gate circuit.Gate) (condition, then, otherwise linear.Form) {
	if gate.Op == circuit.Choice {
		return gate.Args[0], gate.Args[1], gate.Args[2]
	}
	first, others := gate.Args[0], g.circuit.Apply(gate.Op, gate.Args[1:]...)
	return first.Sub(others).Scale(gate.Op.Sense()), first, others
}
