// Package lookup finds an exact form of a function in which the piece of a point is quick to find.
//
//	source                        form                                      proved by
//	one input                     splines                                   knots
//	a grid                        that grid                                 same
//	few inputs, bounded domain    a tree of hyperplanes, laws at its leaves cases
//	other regions                 a lattice, or a sum of creases            compile.Continuous
//	other formulas and networks   their own gates                           same
//
// As in package compile, nothing here is trusted: one check.Replay goes from the source as read to the form.
package lookup

import (
	"cmp"
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

const (
	// fewInputs is the most inputs for which a tree is tried first. With more, a plane cuts most of the pieces
	// that it is to tell apart, and trees explode.
	fewInputs = 4
	// mostInputs is the most inputs of a tree at all, since its cells must know their vertices.
	mostInputs = 8
)

// errNoTree says that a function has no tree of a useful size. Its gates, or a lattice, serve instead.
var errNoTree = errors.New("the function has no small tree")

// Options says what form is wanted.
type Options struct {
	cells.Options
	// Resolution is the share of their size by which the code can tell numbers apart. Between regions, a tree
	// does not test for slivers that are thinner, nor keep laws apart that are nearer.
	Resolution rat.Rat
	NoTree     bool
}

// Find returns a proof whose first function is f, and whose second is the form for its lookup.
func Find(ctx context.Context, f *function.Func, o Options) (*check.Proved, error) {
	prepared, _, err := compile.Prepare(ctx, compile.AsRead(ctx, f))
	if err == nil {
		prepared, err = compile.Straighten(ctx, prepared)
	}
	if err != nil {
		return nil, err
	}
	found, err := findForm(ctx, prepared, o)
	if err != nil {
		return nil, err
	}
	return replay(ctx, f, found)
}

// replay proves that a derivation leads from f to the function that it ends in.
func replay(ctx context.Context, f *function.Func, d evidence.Derivation) (*check.Proved, error) {
	steps, err := d.Close()
	if err != nil {
		return nil, err
	}
	form := proof.Function{Inputs: f.Inputs, Outputs: f.Outputs, Body: *d.Current(0)}
	return evidence.Replay(ctx, proof.Certificate{
		Functions: [2]proof.Function{f.On(f.Reach()).Plain(), form},
		Claim:     proof.Claim{Bound: d.Bound()},
		Steps:     steps,
	})
}

func findForm(ctx context.Context, f compile.Derived, o Options) (evidence.Derivation, error) {
	if f.IsCurve() {
		return asSplines(ctx, f)
	}
	if _, isGrid := f.Body.(function.Grid); isGrid {
		return unchanged(f.Derivation()), nil
	}
	if len(f.Inputs) == 1 {
		found, err := asNearbySplines(ctx, f)
		if err == nil || fault.KindOf(err) != fault.Input { // regions that jump need a tree
			return found, err
		}
	}
	if len(f.Inputs) <= fewInputs {
		found, err := asTree(ctx, f, o)
		if !errors.Is(err, errNoTree) {
			return found, err
		}
		return asGates(ctx, f)
	}
	found, refusal := asGates(ctx, f)
	if refusal == nil || fault.KindOf(refusal) != fault.Input || len(f.Inputs) > mostInputs {
		return found, refusal
	}
	found, err := asTree(ctx, f, o) // regions that jump have no other form
	if errors.Is(err, errNoTree) {
		return found, refusal
	}
	return found, err
}

// unchanged ends a derivation at the function that it has reached.
func unchanged(d evidence.Derivation) evidence.Derivation {
	same := *d.Current(0)
	return d.Step(proof.Same{}, &same)
}

func asSplines(ctx context.Context, f compile.Derived) (evidence.Derivation, error) {
	splines, err := f.AsSplines(ctx)
	if err != nil {
		return evidence.Derivation{}, err
	}
	from := f.Derivation
	if f.Piecewise() {
		_, from = f.Gates(true)
	}
	return from().Step(proof.Knots{}, &proof.Body{Splines: splines}), nil
}

// asNearbySplines serves regions of one input that have gaps, or meet only to rounding.
func asNearbySplines(ctx context.Context, f compile.Derived) (evidence.Derivation, error) {
	found, err := asGates(ctx, f)
	if err != nil {
		return found, err
	}
	splines, err := splineops.FromCircuit(ctx, found.Current(0).Circuit, interval.Exact{})
	return found.Step(proof.Knots{}, &proof.Body{Splines: splines}), err
}

func asGates(ctx context.Context, f compile.Derived) (evidence.Derivation, error) {
	near, err := compile.Continuous(ctx, f)
	if err != nil {
		return evidence.Derivation{}, err
	}
	d := near.Derivation()
	steps, err := d.Steps()
	if f.IsUnion() && !intervalops.Bounded(ProvedBox(len(f.Inputs), f.Domain.Rows, steps)) {
		d = d.NarrowTo(near.Hull().Bounds()) // the rounding of the code has a bound only on a box
	}
	return unchanged(d), cmp.Or(err, d.Err())
}
