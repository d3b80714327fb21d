// Package onelayer decides whether one hidden layer computes a function, and finds that layer.
package onelayer

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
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
	terms := 0
	for _, g := range c.Gates {
		for _, a := range g.Args {
			terms += len(a.Terms)
		}
	}
	return terms > 3000
}

// Decide decides for a grid or a continuous circuit on its domain. The derivation has led to f.
func Decide(ctx context.Context, f *function.Func, from evidence.Lazy, o cells.Options) (Outcome, error) {
	return decide(ctx, f, from, o, nil)
}

// decide searches on past the witnesses that accept rejects, if the domain has an interior.
func decide(ctx context.Context, f *function.Func, from evidence.Lazy, o cells.Options, accept func(*Witness) bool) (Outcome, error) {
	chart, _ := f.Domain.Hull()
	flat := len(chart.Coords) < len(f.Inputs)
	c := f.AsCircuit()
	if !f.Piecewise() {
		if flat {
			c, from = onHull(c, from, chart)
		}
		c, from = simplify.Derive(c, from, f.Domain.Bounds())
		if outcome := alreadyOneLayer(c, from, f.Domain); outcome.Circuit != nil {
			return outcome, nil
		}
	}
	solid, traced := f, c
	if flat {
		solid, accept = f.Precompose(make([]string, len(chart.Coords)), chart.Point), nil
		traced = c.Precompose(len(chart.Coords), chart.Point)
	}
	tracer := newTracer(ctx, solid, traced, solid.Domain.Bounds(), solid.Domain.Inside())
	outcome, err := (&collector{tracer: tracer, options: o, accept: accept}).run()
	if w := outcome.Witness; w != nil && flat {
		w.Plane = w.Plane.Substitute(chart.Coords)
		w.Points = [2][]rat.Rat{linear.EvalAll(chart.Point, w.Points[0]), linear.EvalAll(chart.Point, w.Points[1])}
	}
	if outcome.Circuit != nil && flat {
		outcome.Circuit = outcome.Circuit.Precompose(len(f.Inputs), chart.Coords)
	}
	outcome.Derivation = from.Then(func(d evidence.Derivation) evidence.Derivation {
		if f.Piecewise() {
			return d.Cases(&proof.Body{Circuit: outcome.Circuit}, evidence.Goal{})
		}
		return d.Equal(c, outcome.Circuit)
	})
	return outcome, err
}

// onHull returns c in terms of only those inputs that are free on a flat domain.
func onHull(c *circuit.Circuit, from evidence.Lazy, chart polytope.Chart) (*circuit.Circuit, evidence.Lazy) {
	inputs := linear.SubstituteAll(chart.Point, chart.Coords)
	restricted := c.Precompose(c.Inputs, inputs)
	return restricted, from.Then(func(d evidence.Derivation) evidence.Derivation {
		var equalities []linear.Form
		for k, form := range inputs {
			if gap := form.Sub(linear.Variable(k)); !gap.IsZero() {
				equalities = append(equalities, gap, gap.Neg())
			}
		}
		return d.Narrow(equalities...).Circuit(proof.Rewrite{Inputs: inputs}, restricted)
	})
}

// alreadyOneLayer returns the normal form of c, without the hinges that miss the domain, if it has one layer.
func alreadyOneLayer(c *circuit.Circuit, from evidence.Lazy, domain polytope.Polyhedron) (outcome Outcome) {
	if circuit.Level(c.Levels(), c.Outputs...) > 1 && isLarge(c) {
		return outcome
	}
	normal := c.Normalize()
	wide := slices.ContainsFunc(normal.Gates, func(g circuit.Gate) bool { return len(g.Args) > 2 })
	if wide || circuit.Level(normal.Levels(), normal.Outputs...) > 1 {
		return outcome
	}
	box, whole := domain.AsBox()
	crossing := func(g circuit.Gate, both []int) []int { // the gate is max(0, u)
		r := box.Range(g.Args[1])
		if !whole {
			r = domain.Range(g.Args[1])
		}
		switch {
		case r.NotNegative():
			return both[1:]
		case r.Neg().NotNegative():
			return both[:1]
		}
		return both
	}
	outcome.Circuit, outcome.Derivation = simplify.DropLosers(normal, from.Step(proof.Normal{}, normal), domain, crossing)
	return outcome
}

// OfRegions decides for regions, as far as their own creases do. The derivation has led to a function with those regions.
func OfRegions(ctx context.Context, f *function.Func, s *atlas.Survey, from evidence.Lazy, o cells.Options) (outcome Outcome, err error) {
	goal := evidence.Goal{Tight: true, Rows: s.Stated.Rows}
	solid := slices.IndexFunc(s.Bodies, func(b *cells.Body) bool { return b.Solid })
	switch {
	case solid < 0:
		outcome.Circuit = affineThrough(s.Atlas)
	case !s.Rounded || s.Box.Bounded():
		tracer := newTracer(ctx, f, nil, s.Box, s.Bodies[solid].Shape.Inside())
		if s.Rounded {
			goal.Allowed = s.Tolerances
		}
		outcome, err = (&collector{tracer: tracer, options: o, atlas: s.Atlas, tolerances: goal.Allowed}).run()
	}
	outcome.Derivation = from.Then(func(d evidence.Derivation) evidence.Derivation {
		return d.Cases(&proof.Body{Circuit: outcome.Circuit}, goal)
	})
	return outcome, err
}

// OfLattice serves rounded regions, which have no exact creases, though their lattice has.
// It decides for the lattice on a hull of the regions. The derivation has led to the lattice.
func OfLattice(ctx context.Context, lattice *function.Func, s *atlas.Survey, from evidence.Lazy, o cells.Options) (Outcome, error) {
	if err := from().Err(); err != nil {
		return Outcome{}, err
	}
	accept := func(w *Witness) bool {
		w.Rounded = !from().Bound().IsZero()
		return borneOut(s, w)
	}
	onHull := from.Then(func(d evidence.Derivation) evidence.Derivation { return d.Narrow(lattice.Domain.Rows...) })
	outcome, err := decide(ctx, lattice, onHull, o, accept)
	if outcome.Witness != nil && !accept(outcome.Witness) {
		outcome.Witness = nil
	}
	return outcome, err
}
