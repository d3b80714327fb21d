package function

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// curved is a body that may not be piecewise linear.
type curved interface {
	// smooth reports whether it is not. Then eval is never called.
	smooth() bool
	// enclose returns an interval for each output at a point. It has no ends if there is no value.
	enclose(x []rat.Rat) []interval.Exact
}

// Smooth reports whether f is not piecewise linear. It can then be approximated, enclosed and run in floats.
func (f *Func) Smooth() bool {
	body, ok := f.Body.(curved)
	return ok && body.smooth()
}

// RefuseSmooth returns an error that ends with some advice if f is smooth, and otherwise nil.
func (f *Func) RefuseSmooth(advice string) error {
	if !f.Smooth() {
		return nil
	}
	return fault.Inputf("%s is not piecewise linear; %s", cmp.Or(f.SmoothPart, "this function"), advice)
}

// Enclose returns an interval for each output at x, which is one number unless f is smooth.
func (f *Func) Enclose(x []rat.Rat) ([]interval.Exact, error) {
	if !f.Smooth() {
		y, err := f.Eval(x)
		return exactly(y), err
	}
	if err := f.vetPoint(x); err != nil {
		return nil, err
	}
	y := f.Body.(curved).enclose(x)
	if slices.ContainsFunc(y, func(a interval.Exact) bool { return !a.Bounded() }) {
		return nil, fault.Inputf("there is no value at %s, or it is too large for float64", literal.Point(x))
	}
	return y, nil
}

func exactly(y []rat.Rat) (intervals []interval.Exact) {
	for _, v := range y {
		intervals = append(intervals, interval.Between(v, v))
	}
	return intervals
}

func (b Circuit) smooth() bool { return b.Circuit.Smooth() }

func (b Circuit) enclose(x []rat.Rat) (y []interval.Exact) {
	c, inputs := enclose.NewCircuit(b.Circuit), make([]enclose.Jet, len(x))
	for k, v := range x {
		inputs[k].Value = enclose.Of(v)
	}
	variables := c.Variables(inputs...)
	for _, f := range c.Results {
		y = append(y, smooth.Exact(f.At(variables).Value))
	}
	return y
}
