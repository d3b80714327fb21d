package onelayer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// signsNear returns the signs of affine forms at a point in general position, infinitely near x: first within
// a plane, and then off it to the given side. With side 0 there is no plane. This is symbolic perturbation.
func signsNear(x []rat.Rat, plane linear.Form, side int) func(linear.Form) int {
	return func(f linear.Form) int {
		sign := f.Eval(x).Sign()
		if sign != 0 {
			return sign
		}
		multiple := rat.Zero
		if side != 0 {
			multiple = f.Coef(plane.Terms[0].Var).Div(plane.Terms[0].Coef)
		}
		withinPlane := f.AddScaled(multiple.Neg(), plane)
		if !withinPlane.IsConstant() {
			return withinPlane.Terms[0].Coef.Sign()
		}
		return side * multiple.Sign()
	}
}

// lawsAt returns the laws of one of the cells around x.
func (t *tracer) lawsAt(x []rat.Rat) (laws []linear.Form, defined bool) {
	return t.lawsBeside(x, noPlane, 0)
}

// lawsBeside returns the laws at the point that signsNear describes.
func (t *tracer) lawsBeside(x []rat.Rat, plane linear.Form, side int) (laws []linear.Form, defined bool) {
	sign := signsNear(x, plane, side)
	violated := func(row linear.Form) bool { return sign(row) < 0 }
	if slices.ContainsFunc(t.f.Domain.Rows, violated) {
		return nil, false
	}
	if t.circuit != nil {
		return lawsOf(t.circuit, sign), true
	}
	floats := ratops.Approxes(x)
	plainlyViolated := func(row *cells.Law) bool {
		_, hi := row.Enclose(floats)
		return hi < 0
	}
	for i, r := range t.f.Regions() {
		if !slices.ContainsFunc(t.rows[i], plainlyViolated) && !slices.ContainsFunc(r.Shape.Rows, violated) {
			return r.Laws, true
		}
	}
	return nil, false
}

// lawsOf returns the outputs as affine forms of the inputs, in the cell where affine forms have the given signs.
func lawsOf(c *circuit.Circuit, sign func(linear.Form) int) []linear.Form {
	values := linear.Variables(c.Inputs)
	for _, g := range c.Gates {
		best := g.Args[0].Substitute(values)
		for _, a := range g.Args[1:] {
			rival := a.Substitute(values)
			if sign(rival.Sub(best)) == g.Op.Sense().Sign() {
				best = rival
			}
		}
		values = append(values, best)
	}
	return linear.SubstituteAll(c.Outputs, values)
}
