package onnx

import (
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Graphs use infinities as bounds that never bind, as padding before a maximum and as masks. They, and NaN,
// are forms of two variables that no circuit has. Only operators marked takesInfinity ever see one.
const (
	nanVariable      = math.MaxInt32 - 1
	infinityVariable = math.MaxInt32
)

// fromFloat returns x exactly, even if it is not finite.
func fromFloat(x float64) linear.Form {
	switch {
	case rat.Finite(x):
		return linear.Constant(rat.FromFloat(x))
	case math.IsNaN(x):
		return linear.Variable(nanVariable)
	case x < 0:
		return linear.Variable(infinityVariable).Neg()
	}
	return linear.Variable(infinityVariable)
}

// toFloat returns the float64 nearest to a form that does not vary.
func toFloat(f linear.Form) float64 {
	switch {
	case isFinite(f):
		return f.Const.Float64()
	case isNaN(f):
		return math.NaN()
	}
	return math.Inf(infiniteSign(f))
}

func isFinite(f linear.Form) bool { return len(f.Terms) == 0 || f.Terms[0].Var < nanVariable }

func isNaN(f linear.Form) bool { return len(f.Terms) > 0 && f.Terms[0].Var == nanVariable }

// infiniteSign returns the sign of an infinity, and 0 for anything else.
func infiniteSign(f linear.Form) int { return f.Coef(infinityVariable).Sign() }

// varies reports whether f depends on the inputs.
func varies(f linear.Form) bool { return isFinite(f) && !f.IsConstant() }

func errNotFinite(position int, x float64) error {
	return fmt.Errorf("element %d is %v, but weights must be finite", position+1, x)
}

// extremum returns the maximum or minimum of values that may be infinite. That of none is infinite.
func (g *graph) extremum(op circuit.Op, values ...linear.Form) linear.Form {
	winner := op.Sense().Sign()
	finite := make([]linear.Form, 0, len(values))
	for _, f := range values {
		switch {
		case isFinite(f):
			finite = append(finite, f)
		case isNaN(f) || infiniteSign(f) == winner:
			return f
		}
	}
	if len(finite) == 0 {
		return fromFloat(math.Inf(-winner))
	}
	return g.circuit.Apply(op, finite...)
}

func isNaNOperator(n *node) (*tensor, error) {
	n.resultType = boolType()
	return n.each(func(f linear.Form) linear.Form { return truth(isNaN(f)) })
}

func isInf(n *node) (*tensor, error) {
	n.resultType = boolType()
	detects := map[int]bool{-1: n.integer("detect_negative", 1) != 0, 1: n.integer("detect_positive", 1) != 0}
	return n.each(func(f linear.Form) linear.Form { return truth(detects[infiniteSign(f)]) })
}
