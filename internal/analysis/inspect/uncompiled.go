package inspect

import (
	"cmp"
	"context"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

const (
	maxCarvedRegions = 200                  // cutting overlaps away takes linear programs for every pair
	maxCarvedParts   = 4 * maxCarvedRegions // and so does the comparison of what is left
)

// inspectUncompiled serves regions that the compiler has refused. They may still give a continuous function,
// such as one that gets ever steeper across a hole. If they do not, the refusal stands.
func inspectUncompiled(ctx context.Context, f *function.Func, o cells.Options, refusal error) ([]Profile, error) {
	agree, err := agreeExactly(ctx, f)
	if err == nil && !agree {
		f, agree, err = carve(ctx, f)
	}
	if !agree {
		return newProfiles(f), cmp.Or(err, refusal)
	}
	in := &inspector{ctx: ctx, options: o, uncompiled: true}
	return in.run(f)
}

// agreeExactly reports whether the regions of f have equal values wherever they meet.
func agreeExactly(ctx context.Context, f *function.Func) (bool, error) {
	regions, err := atlas.New(ctx, f.Regions(), f.Domain)
	if err != nil {
		return false, err
	}
	jump, err := regions.Jump(ctx, make([]rat.Rat, len(f.Outputs)), rat.Zero)
	return jump == nil && err == nil, err
}

// carve returns f without the parts of its regions that earlier ones hide, and whether what is left agrees exactly.
// It gives up on too many regions.
func carve(ctx context.Context, f *function.Func) (carved *function.Func, agree bool, err error) {
	if len(f.Regions()) > maxCarvedRegions {
		return f, false, nil
	}
	var visible []partition.Region
	for part := range f.Parts(f.Domain) {
		for shape := range partition.Visible(part.Shape, f.Regions()[:part.Region]) {
			visible = append(visible, partition.Region{Shape: shape, Laws: part.Circuit.Outputs})
			if ctx.Err() != nil || len(visible) > maxCarvedParts {
				return f, false, ctx.Err()
			}
		}
	}
	carved = f.With(function.Regions{List: visible, Tolerance: f.Tolerance()})
	agree, err = agreeExactly(ctx, carved)
	return carved, agree, err
}
