package compile

import (
	"context"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/compile/construct/lattice"
	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// regionForms is what a source's regions can be written as. The first that is set serves: splines, one layer, a lattice.
type regionForms struct {
	*atlas.Survey
	source   Derived
	oneLayer onelayer.Outcome
	lattice  *lattice.Lattice
	factored expression // of the lattice
	hull     func() polytope.Polyhedron
}

// formsOf surveys regions and finds a form for them, which may be one layer only if that is asked for.
func formsOf(ctx context.Context, f Derived, oneLayer bool, o cells.Options) (*regionForms, error) {
	survey, err := atlas.NewSurvey(ctx, f.Func)
	if err != nil {
		return nil, err
	}
	r := &regionForms{Survey: survey, source: f, hull: sync.OnceValue(survey.Hull)}
	for err = r.find(ctx, oneLayer, o); err != nil; err = r.find(ctx, oneLayer, o) {
		if err := r.Carve(ctx, err); err != nil { // it carves at most once
			return nil, err
		}
	}
	return r, nil
}

func (r *regionForms) find(ctx context.Context, oneLayer bool, o cells.Options) (err error) {
	if r.Splines != nil {
		return nil
	}
	if oneLayer {
		r.oneLayer, err = onelayer.OfRegions(ctx, r.source.Func, r.Survey, r.source.Derivation, o)
		if err != nil || r.oneLayer.Circuit != nil {
			return err
		}
	}
	if r.lattice, err = lattice.Find(ctx, r.Survey); err == nil {
		r.factored = r.expression(true)
	}
	return err
}

// expression returns the lattice, with common laws factored out or not.
func (r *regionForms) expression(factor bool) expression {
	e := expression{Account: Account{Construction: Lattice}, stated: r.Stated, hull: r.hull, fixed: true}
	e.circuit, e.derivation = r.lattice.Circuit(factor, r.source.Derivation, r.Stated.Rows)
	return e
}

// decideOneLayer decides by the lattice what the regions' own creases have left open.
func (r *regionForms) decideOneLayer(ctx context.Context, o cells.Options) (onelayer.Outcome, error) {
	if !r.oneLayer.Open() {
		return r.oneLayer, nil
	}
	f := r.source.WithCircuit(r.factored.circuit).On(r.hull())
	return onelayer.OfLattice(ctx, f, r.Survey, r.factored.derivation, o)
}

// curves returns regions of one input as splines.
func (r *regionForms) curves(ctx context.Context) ([]*spline.Spline, evidence.Lazy, error) {
	bounds := polytope.FromBox(r.Box).Rows
	if r.Splines != nil {
		return r.Splines, toSplines(r.source.Derivation, r.Splines, slices.Concat(r.Stated.Rows, bounds)), nil
	}
	splines, err := splineops.FromCircuit(ctx, r.factored.circuit, r.Box[0])
	return splines, r.factored.derivation.Then(func(d evidence.Derivation) evidence.Derivation { return d.Narrow(bounds...) }), err
}

// Nearby is a circuit without conditionals that is near a function, and for all but rounded regions equal to it.
type Nearby struct {
	Circuit    *circuit.Circuit
	Derivation evidence.Lazy              // whose bounds say how near
	Hull       func() polytope.Polyhedron // close around the function's domain
}

// Continuous returns a circuit for a function that has no calls or conditionals.
func Continuous(ctx context.Context, f Derived) (*Nearby, error) {
	near := &Nearby{Hull: func() polytope.Polyhedron { return f.Domain }}
	if f.HasRegions() {
		r, err := formsOf(ctx, f, true, cells.Options{})
		if err != nil {
			return nil, err
		}
		near.Hull = r.hull
		switch {
		case r.oneLayer.Circuit != nil:
			near.Circuit, near.Derivation = r.oneLayer.Circuit, r.oneLayer.Derivation
			return near, nil
		case r.Splines == nil:
			near.Circuit, near.Derivation = r.factored.circuit, r.factored.derivation
			return near, nil
		}
		f = Derived{function.New(f.Inputs, f.Outputs, function.Splines(r.Splines)), toSplines(f.Derivation, r.Splines, nil)}
	}
	near.Circuit, near.Derivation = f.Gates(true)
	if _, ok := f.Body.(function.Splines); ok {
		near.Derivation = near.Derivation.Step(proof.Knots{}, near.Circuit)
	}
	return near, nil
}

// Curves returns regions of one input as splines, and by output how far those are from them.
func Curves(ctx context.Context, f *function.Func) ([]*spline.Spline, []rat.Rat, error) {
	r, err := formsOf(ctx, AsRead(ctx, f), false, cells.Options{})
	if err != nil {
		return nil, nil, err
	}
	splines, derivation, err := r.curves(ctx)
	if err != nil || r.Splines != nil {
		return splines, make([]rat.Rat, len(f.Outputs)), err
	}
	return splines, derivation().Bounds(), derivation().Err()
}

// Straighten returns regions of one input as splines, if they are exactly continuous on one interval, and otherwise f.
func Straighten(ctx context.Context, f Derived) (Derived, error) {
	if !f.HasRegions() || len(f.Inputs) != 1 {
		return f, nil
	}
	regions, err := atlas.New(ctx, f.Regions(), f.Domain)
	if err != nil {
		return f, err
	}
	splines, whole := regions.AsSplines(rat.Zero)
	if splines == nil {
		visible, err := regions.Visible(ctx, make([]rat.Rat, len(f.Outputs)))
		if visible == nil {
			return f, err
		}
		splines, whole = visible.AsSplines(rat.Zero)
	}
	if !whole {
		return f, nil
	}
	domain := polytope.FromBox(regions.Bounds())
	return Derived{f.With(function.Splines(splines)).On(domain), toSplines(f.Derivation, splines, domain.Rows)}, nil
}

// DecideOneLayer decides whether one hidden layer computes a function that has no calls or conditionals, on its domain.
func DecideOneLayer(ctx context.Context, f *function.Func, o cells.Options) (onelayer.Outcome, error) {
	source := AsRead(ctx, f)
	if !f.HasRegions() {
		return onelayer.Decide(ctx, f, source.Derivation, o)
	}
	r, err := formsOf(ctx, source, true, o)
	if err != nil {
		return onelayer.Outcome{}, err
	}
	return r.decideOneLayer(ctx, o)
}

// Visible returns f without those parts of its regions that earlier ones hide and that disagree with them.
func Visible(ctx context.Context, f *function.Func) (*function.Func, error) {
	if !f.IsUnion() {
		return f, nil
	}
	r, err := formsOf(ctx, AsRead(ctx, f), true, cells.Options{})
	if err != nil || !r.Carved {
		return f, err
	}
	visible := function.Regions{Tolerance: f.Tolerance()}
	for i := range r.Bodies {
		visible.List = append(visible.List, r.Region(i))
	}
	return f.With(visible), nil
}
