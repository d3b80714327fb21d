// Package witness finds points that show a fact about a function, and makes them easy to read.
//
// A [Sampler] proposes points by evaluating in floats. Nothing that it finds counts until [ValueAt] has
// confirmed it exactly.
package witness

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Evaluation returns the outputs of f at x, or nil outside its domain. It is [ValueAt] or [Sampler.Estimate].
type Evaluation func(f *function.Func, x []rat.Rat) []rat.Rat

// ValueAt returns the exact outputs of f at x. Unlike f.Eval, it returns nil in a rounding gap between
// regions and beyond the ends of a table, since a witness must lie in the domain itself.
func ValueAt(f *function.Func, x []rat.Rat) []rat.Rat {
	if x == nil || !f.Domain.Contains(x) {
		return nil
	}
	if !f.HasRegions() {
		y, _ := f.Eval(x)
		return y
	}
	i := partition.Find(f.Regions(), x)
	if i < 0 {
		return nil
	}
	return linearops.EvalAll(f.Regions()[i].Laws, x)
}

// EnclosureAt is ValueAt for a function that may be smooth: it returns an interval for each output.
func EnclosureAt(f *function.Func, x []rat.Rat) (y []interval.Exact) {
	if f.Smooth() {
		y, _ = f.On(f.Domain).Enclose(x)
		return y
	}
	for _, value := range ValueAt(f, x) {
		y = append(y, interval.Between(value, value))
	}
	return y
}

// SomePoint returns a point at which functions on one domain are all defined, or nil.
func SomePoint(f *function.Func, others ...*function.Func) []rat.Rat {
	within := func(shape polytope.Polyhedron) []rat.Rat {
		if len(others) == 0 {
			return append([]rat.Rat{}, shape.Inside()...) // not nil, even without inputs
		}
		return SomePoint(others[0].On(shape), others[1:]...)
	}
	if !f.HasRegions() {
		return within(f.Domain)
	}
	for part := range f.Parts(f.Domain) {
		x := within(part.Shape)
		if x != nil {
			return x
		}
	}
	return nil
}

// Between returns a + t (b - a).
func Between(a, b []rat.Rat, t rat.Rat) []rat.Rat {
	x := make([]rat.Rat, min(len(a), len(b)))
	for k := range x {
		x[k] = a[k].Add(b[k].Sub(a[k]).Mul(t))
	}
	return x
}

// Scaled returns factor times x.
func Scaled(x []rat.Rat, factor rat.Rat) []rat.Rat {
	return Between(make([]rat.Rat, len(x)), x, factor)
}

// Radius returns the largest magnitude among the coordinates of x that the box does not bound, or 1 if that is more.
func Radius(x []rat.Rat, box interval.Box) rat.Rat {
	radius := rat.One
	for k, v := range x {
		if !box[k].Bounded() {
			radius = rat.Max(radius, v.Abs())
		}
	}
	return radius
}
