package check

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Hinges bounds the distance between the regions and c, which is one layer of
// relus. It returns the first body on which the bound exceeds a tolerance, or -1.
//
// On each region a hinge is taken to be all on or all off, which is wrong by at
// most the extent of the region on the hinge's other side.
func (a *Atlas) Hinges(ctx context.Context, c *circuit.Circuit, tolerances []rat.Rat) (deviation rat.Rat, failed int, err error) {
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
					return deviation, i, nil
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
				return deviation, i, nil
			}
			deviation = rat.Max(deviation, bound)
		}
		if err := ctx.Err(); err != nil {
			return deviation, -1, err
		}
	}
	return deviation, -1, nil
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
