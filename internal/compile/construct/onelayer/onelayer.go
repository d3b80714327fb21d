// Package onelayer decides whether one hidden layer computes a function, and finds that layer.
//
// One layer is an affine map plus hinges, and the gradient of such a sum jumps by the same amount all along each
// hyperplane. So the function is followed along lines, which collects its creases with their jumps. Either
// their hinges add up to the function, or one hyperplane shows two different jumps, which is a Witness.
package onelayer

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// Outcome says whether one layer computes a function. With neither a Circuit nor a Witness, that is unknown.
type Outcome struct {
	Circuit    *circuit.Circuit // an affine map plus hinges, each of which crosses the domain
	Derivation evidence.Lazy    // the steps to Circuit
	Witness    *Witness
}

// Open reports whether the question is still open.
func (o Outcome) Open() bool { return o.Circuit == nil && o.Witness == nil }

// isLarge reports whether a circuit has so many terms that work on all of it should be put off.
func isLarge(c *circuit.Circuit) bool {
	const manyTerms = 3000 // about two dense layers of 50, whose knots along one line take milliseconds
	terms := 0
	for _, g := range c.Gates {
		for _, a := range g.Args {
			terms += len(a.Terms)
		}
	}
	return terms > manyTerms
}

// Decide decides for a grid or a continuous circuit on its domain. The derivation has led to f.
func Decide(ctx context.Context, f *function.Func, from evidence.Lazy, o cells.Options) (Outcome, error) {
	return decide(ctx, f, from, o, nil)
}

// decide is Decide with a test for witnesses. It searches on past those that fail, unless the domain is flat.
func decide(
	ctx context.Context, f *function.Func, from evidence.Lazy, o cells.Options, accept func(*Witness) bool,
) (Outcome, error) {
	chart, _ := f.Domain.Hull()
	flat := len(chart.Coords) < len(f.Inputs)
	c := f.AsCircuit()
	if !f.Piecewise() {
		if flat {
			c, from = onHull(c, from, chart)
		}
		c, from = simplify.Derive(c, from, f.Domain.Bounds())
		if outcome, ok := alreadyOneLayer(c, from, f.Domain); ok {
			return outcome, nil
		}
	}
	var outcome Outcome
	var err error
	if flat {
		outcome, err = collectInChart(ctx, f, c, chart, o)
	} else {
		outcome, err = collect(ctx, f, c, o, accept)
	}
	outcome.Derivation = from.Then(func(d evidence.Derivation) evidence.Derivation {
		if f.Piecewise() {
			return d.Cases(&proof.Body{Circuit: outcome.Circuit}, evidence.Goal{})
		}
		return d.Equal(c, outcome.Circuit)
	})
	return outcome, err
}

// collect decides for a function with the given circuit, on a domain that has an interior.
func collect(
	ctx context.Context, f *function.Func, c *circuit.Circuit, o cells.Options, accept func(*Witness) bool,
) (Outcome, error) {
	tracer := newTracer(ctx, f, c, f.Domain.Bounds(), f.Domain.Inside())
	return (&collector{tracer: tracer, options: o, accept: accept}).run()
}

// collectInChart is collect for a flat domain, which has an interior in the coordinates of its chart.
func collectInChart(
	ctx context.Context, f *function.Func, c *circuit.Circuit, chart polytope.Chart, o cells.Options,
) (Outcome, error) {
	dim := len(chart.Coords)
	outcome, err := collect(ctx, f.Precompose(make([]string, dim), chart.Point), c.Precompose(dim, chart.Point), o, nil)
	w := outcome.Witness
	if w != nil {
		w.Plane = w.Plane.Substitute(chart.Coords)
		w.Points = [2][]rat.Rat{linearops.EvalAll(chart.Point, w.Points[0]),
			linearops.EvalAll(chart.Point, w.Points[1])}
	}
	if outcome.Circuit != nil {
		outcome.Circuit = outcome.Circuit.Precompose(len(f.Inputs), chart.Coords)
	}
	return outcome, err
}

// onHull returns c in terms of only those inputs that are free on a flat domain.
func onHull(c *circuit.Circuit, from evidence.Lazy, chart polytope.Chart) (*circuit.Circuit, evidence.Lazy) {
	inputs := linear.SubstituteAll(chart.Point, chart.Coords)
	restricted := c.Precompose(c.Inputs, inputs)
	return restricted, from.Then(func(d evidence.Derivation) evidence.Derivation {
		var equalities []linear.Form
		for k, form := range inputs {
			gap := form.Sub(linear.Variable(k))
			if !gap.IsZero() {
				equalities = append(equalities, gap, gap.Neg())
			}
		}
		return d.Narrow(equalities...).Circuit(proof.Rewrite{Inputs: inputs}, restricted)
	})
}

// alreadyOneLayer returns the normal form of c, without the hinges that miss the domain, if it has one layer.
func alreadyOneLayer(c *circuit.Circuit, from evidence.Lazy, domain polytope.Polyhedron) (outcome Outcome, ok bool) {
	if circuit.Level(c.Levels(), c.Outputs...) > 1 && isLarge(c) {
		return outcome, false
	}
	normal := circuitops.Normalize(c)
	wide := slices.ContainsFunc(normal.Gates, func(g circuit.Gate) bool { return len(g.Args) > 2 })
	if wide || circuit.Level(normal.Levels(), normal.Outputs...) > 1 {
		return outcome, false
	}
	box, whole := domain.AsBox()
	winners := func(g circuit.Gate, both []int) []int { // the gate is max(0, u)
		r := box.Range(g.Args[1])
		if !whole {
			r = domain.Range(g.Args[1])
		}
		switch {
		case r.NotNegative():
			return both[1:]
		case intervalops.Neg(r).NotNegative():
			return both[:1]
		}
		return both
	}
	from = from.Step(proof.Normal{}, normal)
	outcome.Circuit, outcome.Derivation = simplify.DropLosers(normal, from, domain, winners)
	return outcome, true
}
