package hinge

import (
	"context"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/source"
)

func built(f *function.Func, summary string) *Func {
	return newFunc(&source.Source{Func: f, Summary: summary})
}

func ofSpline(s *spline.Spline) *function.Func {
	return function.New([]string{"x"}, []string{"y"}, function.Splines{s})
}

// sorted returns pairs in the order of x, each x once.
func sorted(x, y []*big.Rat) (xs, ys []rat.Rat, err error) {
	if len(x) != len(y) || len(x) == 0 {
		return nil, nil, fault.Inputf("there are %d x and %d values for them; give as many of each, and at least one", len(x), len(y))
	}
	pairs := make([][2]rat.Rat, len(x))
	for i := range pairs {
		pairs[i] = [2]rat.Rat{number(x[i]), number(y[i])}
	}
	slices.SortFunc(pairs, func(a, b [2]rat.Rat) int { return a[0].Cmp(b[0]) })
	for i, p := range pairs {
		if i == 0 || !p[0].Equal(pairs[i-1][0]) {
			xs, ys = append(xs, p[0]), append(ys, p[1])
		} else if !p[1].Equal(pairs[i-1][1]) {
			return nil, nil, fault.Inputf("x = %s has two values, %s and %s", literal.Brief(p[0]),
				literal.Brief(pairs[i-1][1]), literal.Brief(p[1]))
		}
	}
	return xs, ys, nil
}

// Interpolate returns the function through the points, which may come in any order. Like a
// table, its domain is the range of x, and evaluation and networks go on with its end slopes.
func Interpolate(x, y []*big.Rat) (_ *Func, err error) {
	defer rescue(&err)
	xs, ys, err := sorted(x, y)
	if err != nil {
		return nil, err
	}
	f := ofSpline(splineops.FromPoints(xs, ys))
	f.Domain, f.Extends = polytope.FromBox(interval.Box{interval.Between(xs[0], xs[len(xs)-1])}), true
	return built(f, "a spline through "+phrase.Plural(len(xs), "point")), nil
}

// FromSlopes returns the function that is 0 at the first x and has slopes[i] right of x[i], as a tariff does.
// Its domain runs from the first x upward.
func FromSlopes(x, slopes []*big.Rat) (_ *Func, err error) {
	defer rescue(&err)
	xs, ss, err := sorted(x, slopes)
	if err != nil {
		return nil, err
	}
	f := ofSpline(splineops.FromSlopes(xs, ss))
	f.Domain, f.Extends = polytope.FromBox(interval.Box{{Lo: xs[0], HasLo: true}}), true
	return built(f, "a spline from "+phrase.Plural(len(xs), "slope")), nil
}

// FromHinges returns intercept + slope x + the sum of changes[j] relu(x - knots[j]).
func FromHinges(intercept, slope *big.Rat, knots, changes []*big.Rat) (_ *Func, err error) {
	defer rescue(&err)
	if len(knots) != len(changes) {
		return nil, fault.Inputf("there are %d knots and %d slope changes; give as many of each", len(knots), len(changes))
	}
	hinges := make([]spline.Hinge, len(knots))
	for j := range hinges {
		hinges[j] = spline.Hinge{Knot: number(knots[j]), Change: number(changes[j])}
	}
	return built(ofSpline(spline.FromHinges(number(intercept), number(slope), hinges)), "a spline from "+phrase.Plural(len(hinges), "hinge")), nil
}

// forms returns the rows of a x + b.
func forms(a [][]*big.Rat, b []*big.Rat, columns int) ([]linear.Form, error) {
	if len(a) != len(b) {
		return nil, fault.Inputf("a matrix has %d rows, but its vector has %d", len(a), len(b))
	}
	out := make([]linear.Form, len(a))
	for i, row := range a {
		if len(row) != columns {
			return nil, fault.Inputf("row %d of a matrix has %d numbers, not %d", i+1, len(row), columns)
		}
		out[i] = linear.FromDense(numbers(row), number(b[i]))
	}
	return out, nil
}

// Affine returns the map x -> a x + b, with one row of a per output. It needs no hidden layer.
func Affine(a [][]*big.Rat, b []*big.Rat) (_ *Func, err error) {
	defer rescue(&err)
	if len(a) == 0 {
		return nil, fault.Inputf("an affine map needs at least one row")
	}
	outputs, err := forms(a, b, len(a[0]))
	if err != nil {
		return nil, err
	}
	c := circuit.Affine(len(a[0]), outputs)
	return built(function.New(network.Names("x", c.Inputs), network.Names("y", len(a)), function.Circuit{Circuit: c}), "an affine map"), nil
}

// Identity returns the map x -> x on n >= 1 inputs. Padded to one layer, it is relu(x) - relu(-x).
func Identity(n int) (_ *Func, err error) {
	defer rescue(&err)
	if n < 1 {
		return nil, fault.Inputf("the identity needs at least one input, not %d", n)
	}
	return built(function.New(network.Names("x", n), network.Names("y", n), function.Circuit{Circuit: circuit.Affine(n, linear.Variables(n))}), "the identity"), nil
}

// Region says that a function is F x + G where A x <= B.
type Region struct {
	A [][]*big.Rat
	B []*big.Rat
	F [][]*big.Rat // one row per output
	G []*big.Rat
}

// FromRegions returns the function that the regions give on their union. Where they overlap, the first wins.
func FromRegions(regions []Region) (_ *Func, err error) {
	defer rescue(&err)
	if len(regions) == 0 || len(regions[0].F) == 0 {
		return nil, fault.Inputf("there must be at least one region, with at least one output")
	}
	dim, outputs := len(regions[0].F[0]), len(regions[0].F)
	own := make([]partition.Region, len(regions))
	for i, r := range regions {
		rows, err := forms(r.A, r.B, dim)
		for k, row := range rows {
			rows[k] = row.Linear().Neg().Shift(row.Const)
		}
		if own[i].Shape = (polytope.Polyhedron{Dim: dim, Rows: rows}); err == nil {
			own[i].Laws, err = forms(r.F, r.G, dim)
		}
		if err == nil && len(r.F) != outputs {
			err = fault.Inputf("it has %d outputs, not %d", len(r.F), outputs)
		}
		if err != nil {
			return nil, fault.Inputf("region %d: %w", i+1, err)
		}
	}
	f := function.New(network.Names("x", dim), network.Names("y", outputs), function.Regions{List: own})
	if !f.Defined() {
		return nil, fault.Inputf("every region is empty")
	}
	return built(f, phrase.Plural(len(own), "region")), nil
}

// assembly is a circuit that is being put together from functions.
type assembly struct {
	*source.Source
	circuit *circuit.Circuit
	caller  function.Caller
}

// inline adds f, which is the function of a source or that with other inputs, and returns its outputs.
func (a *assembly) inline(from *source.Source, f *function.Func, args []linear.Form) []linear.Form {
	a.Absorb(from)
	return a.circuit.Inline(a.caller.Circuit(f, from.Path), args)
}

func (a *assembly) finish() (*Func, error) {
	if a.Domain.Empty() {
		return nil, fault.Inputf("the domains of the functions have no point in common")
	}
	a.Func = a.With(function.Circuit{Circuit: a.circuit, Callees: a.caller.Callees})
	return linked(context.Background(), a.Source)
}

// combinable refuses functions that cannot be part of a circuit.
func combinable(fs ...*Func) error {
	for _, f := range fs {
		if f.Smooth() && f.src.Expression() == nil {
			return f.blame(f.src.RefuseSmooth("to build on it, take what Approximate makes of it"))
		}
	}
	return finite(fs...)
}

// sideBySide starts a circuit that runs all the functions on common inputs, and returns the outputs of each.
func sideBySide(fs []*Func, summary string) (a *assembly, outputs [][]linear.Form, err error) {
	if len(fs) == 0 {
		return nil, nil, fault.Inputf("%s needs at least one function", summary)
	}
	if err := combinable(fs...); err != nil {
		return nil, nil, err
	}
	parts := make([]*function.Func, len(fs))
	for i, f := range fs {
		parts[i] = f.src.Func
	}
	if parts, err = function.OnCommonInputs(parts); err != nil {
		return nil, nil, err
	}
	a = &assembly{Source: &source.Source{Summary: summary}, circuit: circuit.New(len(parts[0].Inputs))}
	a.Func = function.New(parts[0].Inputs, parts[0].Outputs, function.Circuit{Circuit: a.circuit})
	a.Bare = !slices.ContainsFunc(parts, func(part *function.Func) bool { return !part.Bare })
	for i, part := range parts {
		outputs = append(outputs, a.inline(fs[i].src, part, linear.Variables(len(a.Inputs))))
		a.Domain = a.Domain.With(part.Reach().Rows...).Tidy()
	}
	return a, outputs, nil
}

// joined applies an operation to the functions, output by output.
func joined(fs []*Func, summary string, op func(c *circuit.Circuit, values []linear.Form) linear.Form) (f *Func, err error) {
	defer rescue(&err)
	s, outputs, err := sideBySide(fs, summary)
	if err != nil {
		return nil, err
	}
	for o := range s.Outputs {
		values := make([]linear.Form, len(fs))
		for i, own := range outputs {
			if len(own) != len(s.Outputs) {
				return nil, fault.Inputf("function %d has %s, but the first has %d", i+1, phrase.Plural(len(own), "output"), len(s.Outputs))
			}
			values[i] = own[o]
		}
		s.circuit.Outputs = append(s.circuit.Outputs, op(s.circuit, values))
	}
	return s.finish()
}

// Max returns the largest of the functions, output by output. Their inputs are matched
// as in Verify. If each takes k layers, the maximum of n takes k + ceil(log2 n).
func Max(fs ...*Func) (*Func, error) {
	return joined(fs, "a maximum", func(c *circuit.Circuit, values []linear.Form) linear.Form { return c.Max(values...) })
}

// Min is Max for the smallest.
func Min(fs ...*Func) (*Func, error) {
	return joined(fs, "a minimum", func(c *circuit.Circuit, values []linear.Form) linear.Form { return c.Min(values...) })
}

// Combine returns the sum of coefficients[i] fs[i]. It takes no more layers than the deepest of them.
func Combine(coefficients []*big.Rat, fs ...*Func) (_ *Func, err error) {
	defer rescue(&err)
	if len(coefficients) != len(fs) {
		return nil, fault.Inputf("there are %d coefficients for %d functions", len(coefficients), len(fs))
	}
	return joined(fs, "a linear combination", func(_ *circuit.Circuit, values []linear.Form) linear.Form {
		return linear.FromDense(numbers(coefficients), rat.Zero).Substitute(values)
	})
}

// Compose returns outer(inner[0](x), inner[1](x), ...): all outputs of the inner functions,
// in order, are the inputs of outer. Their depths add, so an affine one costs no layer.
func Compose(outer *Func, inner ...*Func) (f *Func, err error) {
	defer rescue(&err)
	if err := combinable(outer); err != nil {
		return nil, err
	}
	s, outputs, err := sideBySide(inner, "a composition")
	if err != nil {
		return nil, err
	}
	c, args := s.circuit, slices.Concat(outputs...)
	if len(args) != len(outer.src.Inputs) {
		return nil, fault.Inputf("the outer function has %s, but the inner ones have %s", phrase.Count(outer.src.Inputs, "input"), phrase.Plural(len(args), "output"))
	}
	reach := outer.src.Reach()
	if len(c.Gates) == 0 {
		s.Domain = s.Domain.With(reach.Preimage(c.Inputs, args).Rows...).Tidy()
	} else if len(reach.Rows) > 0 {
		s.Warnings = append(s.Warnings, "the outer function is also used beyond its domain, "+outer.Domain())
	}
	c.Outputs = s.inline(outer.src, outer.src.Func, args)
	s.Outputs = outer.src.Outputs
	return s.finish()
}
