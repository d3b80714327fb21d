package function

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Splines is a function of one input, with one spline per output.
type Splines []*spline.Spline

func (b Splines) eval(x []rat.Rat) []rat.Rat {
	y := make([]rat.Rat, len(b))
	for o, s := range b {
		y[o] = s.Eval(x[0])
	}
	return y
}

func (b Splines) prepare() evaluation { return b.eval }

func (b Splines) selectOutputs(outputs []int) Body { return Splines(pick(b, outputs)) }

func (b Splines) precompose(inputs []string, affine []linear.Form, reach polytope.Polyhedron) Body {
	if len(inputs) != 1 {
		return Circuit{Circuit: b.circuit(reach).Precompose(len(inputs), affine)}
	}
	composed := make(Splines, len(b))
	for o, s := range b {
		composed[o] = splineops.Compose(s, affine[0].Coef(0), affine[0].Const)
	}
	return composed
}

func (b Splines) circuit(reach polytope.Polyhedron) *circuit.Circuit {
	c := circuit.New(1)
	on := reach.Bounds()[0]
	for _, s := range b {
		c.Outputs = append(c.Outputs, s.Within(on).Form(c, linear.Variable(0)))
	}
	return c
}

func (b Splines) cost() int { return 0 }

func (b Splines) splines() []*spline.Spline { return b }
