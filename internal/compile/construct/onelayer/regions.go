package onelayer

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// OfRegions decides for regions from their own creases, which may leave the question open. The derivation has led to
// a function with those regions.
func OfRegions(
	ctx context.Context, f *function.Func, s *atlas.Survey, from evidence.Lazy, o cells.Options,
) (outcome Outcome, err error) {
	goal := evidence.Goal{Tight: true, Rows: s.Stated.Rows}
	solid := slices.IndexFunc(s.Bodies, func(b *cells.Body) bool { return b.Solid })
	switch {
	case solid < 0:
		outcome.Circuit = affineThrough(s.Atlas)
	case !s.Rounded || intervalops.Bounded(s.Box):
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
func OfLattice(
	ctx context.Context, lattice *function.Func, s *atlas.Survey, from evidence.Lazy, o cells.Options,
) (Outcome, error) {
	if err := from().Err(); err != nil {
		return Outcome{}, err
	}
	accept := func(w *Witness) bool {
		w.Rounded = !from().Bound().IsZero()
		return confirmedByRegions(s, w)
	}
	onHull := from.Then(func(d evidence.Derivation) evidence.Derivation { return d.Narrow(lattice.Domain.Rows...) })
	outcome, err := decide(ctx, lattice, onHull, o, accept)
	if outcome.Witness != nil && !accept(outcome.Witness) {
		outcome.Witness = nil
	}
	return outcome, err
}

// findMisfit returns a point in the first body on which c, which is one layer of relus,
// may be further from the laws than the tolerances allow.
func findMisfit(
	ctx context.Context, a *atlas.Atlas, c *circuit.Circuit, tolerances []rat.Rat,
) (x []rat.Rat, found bool, err error) {
	zero := cells.NewLaw(linear.Form{}, c.Inputs)
	planes := make([]*cells.Law, len(c.Gates))
	for i, g := range c.Gates {
		planes[i] = cells.NewLaw(g.Args[1], c.Inputs)
	}
	for i, body := range a.Bodies {
		values, errs, fits := linearize(body, planes, zero)
		for o := 0; fits && o < len(c.Outputs); o++ {
			bound, bounded := largestMagnitude(body, c.Outputs[o].Substitute(values).Sub(a.Laws[o][i]), zero)
			for _, t := range c.Outputs[o].Terms {
				bound = bound.Add(t.Coef.Abs().Mul(errs[t.Var]))
			}
			fits = bounded && !tolerances[o].Less(bound)
		}
		if !fits {
			return body.Shape.Inside(), true, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
	}
	return nil, false, nil
}

// linearize returns an affine form on a body for each input and then each hinge, with a bound on its error.
// A hinge is taken to be all on or all off, which is wrong by at most the extent of the body on its other side.
func linearize(body *cells.Body, planes []*cells.Law, zero *cells.Law) (values []linear.Form, errs []rat.Rat, ok bool) {
	dim := body.Shape.Dim
	values = append(linear.Variables(dim), make([]linear.Form, len(planes))...)
	errs = make([]rat.Rat, len(values))
	for i, plane := range planes {
		on := body.Exceeds(plane, zero, rat.Zero)
		if on && body.Exceeds(zero, plane, rat.Zero) {
			above, boundedAbove := body.Max(plane, zero)
			below, boundedBelow := body.Max(zero, plane)
			if !boundedAbove || !boundedBelow {
				return nil, nil, false
			}
			on = below.Less(above)
			errs[dim+i] = rat.Min(above, below)
		}
		if on {
			values[dim+i] = plane.Form
		}
	}
	return values, errs, true
}

// largestMagnitude returns the largest magnitude of f on a body, if there is one.
func largestMagnitude(body *cells.Body, f linear.Form, zero *cells.Law) (rat.Rat, bool) {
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
	c := circuit.New(dim)
	fits := make([]polytope.Polyhedron, len(a.Laws)) // in the coefficients, then the constant
	for i, body := range a.Bodies {
		chart, _ := body.Shape.Hull()
		for k := range len(chart.Coords) + 1 { // the origin of the chart and its unit points span the region
			z := make([]rat.Rat, len(chart.Coords)+1)
			z[k] = rat.One
			x := linearops.EvalAll(chart.Point, z)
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
