package onelayer

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// firstMisfit returns the first body on which c, which is one layer of relus, may be further from the laws than allowed, or -1.
//
// On each body a hinge is taken to be all on or all off, which is wrong by at
// most the extent of the body on the hinge's other side.
func firstMisfit(ctx context.Context, a *atlas.Atlas, c *circuit.Circuit, tolerances []rat.Rat) (int, error) {
	zero, planes := cells.NewLaw(linear.Form{}, c.Inputs), make([]*cells.Law, len(c.Gates))
	for i, g := range c.Gates {
		planes[i] = cells.NewLaw(g.Args[1], c.Inputs)
	}
	for i, body := range a.Bodies {
		values, slack := linear.Variables(c.Inputs), make([]rat.Rat, c.Vars())
		for _, plane := range planes {
			on := body.Exceeds(plane, zero, rat.Zero)
			if on && body.Exceeds(zero, plane, rat.Zero) {
				up, upBounded := body.Max(plane, zero)
				down, downBounded := body.Max(zero, plane)
				if !upBounded || !downBounded {
					return i, nil
				}
				on, slack[len(values)] = down.Less(up), rat.Min(up, down)
			}
			if values = append(values, linear.Form{}); on {
				values[len(values)-1] = plane.Form
			}
		}
		for o, out := range c.Outputs {
			bound, ok := reach(body, out.Substitute(values).Sub(a.Laws[o][i]), zero)
			for _, t := range out.Terms {
				bound = bound.Add(t.Coef.Abs().Mul(slack[t.Var]))
			}
			if !ok || tolerances[o].Less(bound) {
				return i, nil
			}
		}
		if err := ctx.Err(); err != nil {
			return -1, err
		}
	}
	return -1, nil
}

// reach returns the largest magnitude of f on a body, if there is one.
func reach(body *cells.Body, f linear.Form, zero *cells.Law) (rat.Rat, bool) {
	if f.IsConstant() {
		return f.Const.Abs(), true
	}
	law := cells.NewLaw(f, body.Shape.Dim)
	up, upBounded := body.Max(law, zero)
	down, downBounded := body.Max(zero, law)
	return rat.Max(up, down), upBounded && downBounded
}

// affineThrough returns an affine map that equals every law on its region, or nil.
// Flat regions may have one although their laws differ.
func affineThrough(a *atlas.Atlas) *circuit.Circuit {
	dim := a.Bodies[0].Shape.Dim
	c, fits := circuit.New(dim), make([]polytope.Polyhedron, len(a.Laws)) // in the coefficients, then the constant
	for i, body := range a.Bodies {
		chart, _ := body.Shape.Hull()
		for k := range len(chart.Coords) + 1 { // the origin of the chart and its unit points span the region
			z := make([]rat.Rat, len(chart.Coords)+1)
			z[k] = rat.One
			x := linear.EvalAll(chart.Point, z)
			for o, laws := range a.Laws {
				miss := linear.FromDense(append(x[:dim:dim], rat.One), laws[i].Eval(x).Neg())
				fits[o].Rows = append(fits[o].Rows, miss, miss.Neg())
			}
		}
	}
	for _, fit := range fits {
		r := lp.Maximize(dim+1, fit.Rows, linear.Form{})
		if r.Status == lp.Infeasible {
			return nil
		}
		c.Outputs = append(c.Outputs, linear.FromDense(r.Point[:dim], r.Point[dim]))
	}
	return c
}
