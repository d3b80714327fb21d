package function

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// Circuit is a function that is one expression of sums, maxima and conditionals.
type Circuit struct {
	Circuit *circuit.Circuit
	Callees []*Callee // what its Call gates name
}

func (b Circuit) eval(x []rat.Rat) []rat.Rat {
	if b.Callees != nil {
		return b.evalCalls(x)
	}
	return circuitops.Eval(b.Circuit, x)
}

func (b Circuit) prepare() evaluation {
	if b.Circuit.Inputs == 1 && !b.Circuit.Conditional() {
		if eval := splineEvaluation(b); eval != nil {
			return eval
		}
	}
	return b.eval
}

func (b Circuit) selectOutputs(outputs []int) Body {
	return Circuit{circuitops.Fold(b.Circuit.WithOutputs(pick(b.Circuit.Outputs, outputs)...)), b.Callees}
}

func (b Circuit) precompose(inputs []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	return Circuit{circuitops.Fold(b.Circuit.Precompose(len(inputs), affine)), b.Callees}
}

// circuit has a stand-in for each callee, and so may be only near the body: compile.Prepare says how near.
func (b Circuit) circuit(polytope.Polyhedron) *circuit.Circuit {
	if b.Callees == nil {
		return b.Circuit
	}
	replaced, _, _ := b.Circuit.Replace(StandIns(b.Callees), make(interval.Box, b.Circuit.Inputs))
	return replaced
}

func (b Circuit) cost() int { return len(b.Circuit.Gates) }

func (b Circuit) expression() *circuit.Circuit { return b.Circuit }
