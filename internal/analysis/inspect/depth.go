package inspect

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// findDepth finds the least number of hidden layers for output o. No function needs more than two.
func (in *inspector) findDepth(ctx context.Context, o int) error {
	p := &in.profiles[o]
	if in.Curves != nil {
		p.Depth = min(len(in.Curves[o].Knots), 1)
		return nil
	}
	outcome, err := compile.DecideOneLayer(ctx, in.Select([]int{o}), in.options)
	if err == nil && outcome.Circuit != nil && in.IsUnion() {
		err = p.noteDeviation(outcome.Derivation())
	}
	switch {
	case fault.KindOf(err) == fault.TooLarge || in.uncompiled && isBadInput(err): // the depth stays unknown
	case err != nil:
		return err
	case outcome.Circuit != nil:
		p.Depth = min(len(outcome.Circuit.Gates), 1)
	case outcome.Witness != nil && in.definedAround(outcome.Witness):
		p.Depth, p.Witness = 2, outcome.Witness
	}
	return nil
}

// definedAround reports whether the function is defined on both sides of a witness's points.
// If not, they speak only of one way to fill the holes between regions.
func (in *inspector) definedAround(w *onelayer.Witness) bool {
	if !in.IsUnion() {
		return true
	}
	for _, x := range w.Points {
		for _, side := range []linear.Form{w.Plane, w.Plane.Neg()} {
			beside := func(r partition.Region) bool {
				if _, near := partition.Miss(r.Shape, x, partition.GapWidth); !near {
					return false
				}
				_, onSide := r.Shape.With(in.Domain.Rows...).Strictly([]linear.Form{side})
				return onSide
			}
			if !slices.ContainsFunc(in.Regions(), beside) {
				return false
			}
		}
	}
	return true
}
