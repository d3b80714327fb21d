package onnx

import (
	"errors"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// A truth value is a form that is 1 or 0: a constant, or a Choice between the two. So a cast of a
// mask to a number changes nothing, and the point at which two sides are equal is decided as in the file.

func truth(holds bool) linear.Form {
	if holds {
		return linear.Constant(rat.One)
	}
	return linear.Form{}
}

func not(p linear.Form) linear.Form { return p.Neg().Shift(rat.One) }

// atLeast returns the truth of a >= b.
func (g *graph) atLeast(a, b linear.Form) linear.Form {
	if !isFinite(a) || !isFinite(b) {
		return truth(infiniteSign(a) >= infiniteSign(b))
	}
	return g.circuit.Choose(a.Sub(b), truth(true), truth(false))
}

func (g *graph) atMost(a, b linear.Form) linear.Form  { return g.atLeast(b, a) }
func (g *graph) less(a, b linear.Form) linear.Form    { return not(g.atLeast(a, b)) }
func (g *graph) greater(a, b linear.Form) linear.Form { return not(g.atLeast(b, a)) }
func (g *graph) equal(a, b linear.Form) linear.Form   { return g.and(g.atLeast(a, b), g.atLeast(b, a)) }

func (g *graph) and(p, q linear.Form) linear.Form { return g.choose(p, q, truth(false)) }
func (g *graph) or(p, q linear.Form) linear.Form  { return g.choose(p, truth(true), q) }
func (g *graph) xor(p, q linear.Form) linear.Form { return g.choose(p, not(q), q) }

// choose returns then where the truth value p is 1, and otherwise where it is 0.
func (g *graph) choose(p, then, otherwise linear.Form) linear.Form {
	half := rat.New(1, 2)
	condition := p.Shift(half.Neg())
	// A plain comparison lends its own condition, which spares a gate.
	if len(p.Terms) == 1 && p.Terms[0].Var >= g.circuit.Inputs {
		gate := g.circuit.Gate(p.Terms[0].Var)
		if gate.Op == circuit.Choice && gate.Args[1].Equal(truth(true)) && gate.Args[2].IsZero() {
			condition = gate.Args[0]
			if p.Terms[0].Coef.Sign() < 0 {
				then, otherwise = otherwise, then
			}
		}
	}
	return g.circuit.Choose(condition, then, otherwise)
}

// comparison returns the operator that tests a relation. Two constants are compared as their type holds them.
func comparison(relation func(g *graph, a, b linear.Form) linear.Form) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		n.resultType = boolType()
		held := n.element()
		return n.pairwise(func(x []linear.Form) (linear.Form, error) {
			a, b := x[0], x[1]
			if isNaN(a) || isNaN(b) {
				return truth(false), nil
			}
			if a.IsConstant() && b.IsConstant() && held != boolType() {
				a, b = linear.Constant(held.round(a.Const)), linear.Constant(held.round(b.Const))
			}
			return relation(n.graph, a, b), nil
		})
	}
}

// checkTruthValues refuses numbers where the specification asks for truth values.
func checkTruthValues(args ...*tensor) error {
	for _, t := range args {
		if t.element != boolType() {
			return fmt.Errorf("a condition has type %s instead of bool; export the model again", t.element.name)
		}
	}
	return nil
}

// connective returns the operator that joins two truth values.
func connective(join func(g *graph, p, q linear.Form) linear.Form) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		if err := checkTruthValues(n.args...); err != nil {
			return nil, err
		}
		return n.pairwise(func(x []linear.Form) (linear.Form, error) { return join(n.graph, x[0], x[1]), nil })
	}
}

func notOperator(n *node) (*tensor, error) {
	if err := checkTruthValues(n.args...); err != nil {
		return nil, err
	}
	return n.each(not)
}

func where(n *node) (*tensor, error) {
	if err := checkTruthValues(n.args[0]); err != nil {
		return nil, err
	}
	n.resultType = n.args[1].element
	return n.zip(func(x []linear.Form) (linear.Form, error) {
		if varies(x[0]) && (!isFinite(x[1]) || !isFinite(x[2])) {
			return x[0], errors.New("a condition on the inputs chooses an infinity or NaN; " +
				"use a finite number in its place")
		}
		return n.asActivation(n.choose(x[0], x[1], x[2])), nil
	}, n.args...)
}

func sign(n *node) (*tensor, error) {
	one := linear.Constant(rat.One)
	return n.each(func(x linear.Form) linear.Form {
		return n.circuit.Choose(x, n.circuit.Choose(x.Neg(), linear.Form{}, one), one.Neg())
	})
}

// thresholdedRelu is x above alpha, and 0 elsewhere.
func thresholdedRelu(n *node) (*tensor, error) {
	alpha := n.number("alpha", 1)
	return n.each(func(x linear.Form) linear.Form {
		return n.asActivation(n.circuit.Choose(x.Neg().Shift(alpha), linear.Form{}, x))
	})
}

// shrink is x + bias below -lambd, x - bias above lambd, and 0 between.
func shrink(n *node) (*tensor, error) {
	bias, limit := n.number("bias", 0), n.number("lambd", 0.5)
	return n.each(func(x linear.Form) linear.Form {
		upper := n.circuit.Choose(x.Neg().Shift(limit), linear.Form{}, x.Shift(bias.Neg()))
		return n.asActivation(n.circuit.Choose(x.Shift(limit), upper, x.Shift(bias)))
	})
}
