// Package inspect finds the range, the slopes, the curvature and the least depth of a function.
//
// The cheap facts come first: what sampled points refute, and what the rules for sums and maxima prove. Then come
// the searches for the depth and the extremes, and last a visit to every cell. A sum of parts that have no input
// in common goes through all this part by part, since its cells are all combinations of theirs.
package inspect

import (
	"context"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Inspect profiles every output of f. After an error the profiles, if any, hold what is known.
func Inspect(ctx context.Context, f *function.Func, o cells.Options) ([]Profile, error) {
	plain := *f
	plain.Neural = false // only the function counts here, not its neurons
	profiles, err := inspectVisible(ctx, &plain, o)
	if isBadInput(err) && f.IsUnion() {
		profiles, err = inspectUncompiled(ctx, &plain, o, err)
	}
	if isBadInput(err) {
		return nil, err
	}
	return profiles, err
}

// inspectVisible inspects f without those parts of its regions that earlier ones hide.
func inspectVisible(ctx context.Context, f *function.Func, o cells.Options) ([]Profile, error) {
	visible, err := compile.Visible(ctx, f)
	if err != nil {
		return newProfiles(f), err
	}
	in := &inspector{ctx: ctx, options: o}
	return in.run(visible)
}

// inspector profiles one function.
type inspector struct {
	*pieces.Pieces
	ctx        context.Context
	options    cells.Options
	uncompiled bool             // the regions agree wherever they meet, but the compiler refuses them
	gates      *circuit.Circuit // nil for curves, regions and grids, whose cells are listed
	sampler    *witness.Sampler
	profiles   []Profile

	searches []search // those that are still to do
	surveyed bool     // every cell has been visited
	tooLarge error    // why a step was given up, which does not end the others
}

func (in *inspector) run(f *function.Func) ([]Profile, error) {
	if err := in.prepare(f); err != nil {
		return in.profiles, err
	}
	parts := in.separate()
	if parts == nil {
		return in.profiles, findFacts(in)
	}
	return in.profiles, in.inspectSum(parts)
}

func (in *inspector) prepare(f *function.Func) (err error) {
	in.profiles = newProfiles(f)
	in.Pieces, err = pieces.New(in.ctx, f)
	if err != nil {
		return err
	}
	for o, deviation := range in.Deviation {
		in.profiles[o].Deviation = deviation
	}
	if !in.Listed() {
		in.gates = in.Gates()
	}
	return nil
}

// findCheapFacts finds what takes neither a search nor a visit to the cells.
func (in *inspector) findCheapFacts() error {
	in.sampler = witness.NewSampler(in.ctx, in.Func)
	for o := range in.profiles {
		if in.IsCurve() {
			in.readCurve(o)
			continue
		}
		for _, sense := range senses {
			in.sampleExtreme(o, sense)
		}
		if in.gates != nil {
			in.applyRules(o)
		}
		in.sampleCurvature(o)
		in.sampleTrends(o)
		if err := in.ctx.Err(); err != nil {
			return err
		}
	}
	if in.gates != nil {
		in.decideTrends()
	}
	for o := range in.profiles {
		if err := in.unlessTooLarge(in.boundRange(o)); err != nil {
			return err
		}
	}
	return nil
}

// unlessTooLarge returns an error that ends the inspection. One for a size limit is kept for the end instead.
func (in *inspector) unlessTooLarge(err error) error {
	if fault.KindOf(err) == fault.TooLarge {
		in.tooLarge = err
		return nil
	}
	return err
}

func isBadInput(err error) bool { return err != nil && fault.KindOf(err) == fault.Input }
