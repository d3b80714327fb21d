package scene

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/plot"
)

// drawnInputs is the most inputs of a picture.
const drawnInputs = 2

// slice replaces each of fs by its restriction to a plane along the first two inputs, and describes that plane.
// It goes through the given point or, if that is nil, through some point inside the domain.
func slice(fs []*function.Func, through []rat.Rat) (held string) {
	if through == nil {
		through = pointInside(fs[0])
	}
	names := fs[0].Inputs
	plane := linear.Variables(drawnInputs)
	var values []string
	for k := drawnInputs; k < len(names); k++ {
		plane = append(plane, linear.Constant(through[k]))
		values = append(values, names[k]+" = "+literal.Brief(through[k]))
	}
	for i, f := range fs {
		fs[i] = f.Precompose(names[:drawnInputs], plane)
	}
	return phrase.List(values)
}

func pointInside(f *function.Func) []rat.Rat {
	if f.HasRegions() {
		for tile := range f.Tiles() {
			return tile.Shape.Inside()
		}
	}
	return f.Domain.Inside()
}

// windowOf returns the bounded part of the domain that hinge plot would show, widened to take in the witness.
func windowOf(ctx context.Context, fs []*function.Func, witness []rat.Rat) (polytope.Polyhedron, error) {
	domain := fs[0].Domain
	if domain.Empty() || intervalops.Bounded(domain.Bounds()) {
		window, _, err := plot.Window(ctx, fs...)
		return window, err
	}
	fs = slices.Clone(fs)
	for i, f := range fs {
		prepared, _, err := compile.Prepare(ctx, compile.AsRead(ctx, f.On(domain)))
		if err != nil {
			return domain, err
		}
		fs[i] = prepared.Func
	}
	window, _, err := plot.Window(ctx, fs...)
	if err != nil || witness == nil || window.Contains(witness) {
		return window, err
	}
	box := window.Bounds()
	for k, x := range witness {
		side := box[k].Hull(interval.Between(x, x))
		margin := side.Hi.Sub(side.Lo).Div(rat.Int(10)) // keeps the mark off the frame
		box[k] = side.Hull(interval.Between(x.Sub(margin), x.Add(margin)))
	}
	return domain.With(polytope.FromBox(box).Rows...).Tidy(), nil
}
