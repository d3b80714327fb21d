package extremum

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Band returns the largest distance between two lists of splines on an interval, and where it is.
func Band(a, b []*spline.Spline, on interval.Exact) (gap Peak) {
	for o := range a {
		difference := splineops.Sub(a[o].Within(on), b[o].Within(on))
		for _, sense := range []int{1, -1} {
			x, y, ray := splineops.Peak(difference, sense, on)
			if ray != 0 {
				return Peak{Value: y.Abs(), Point: []rat.Rat{x}, Ray: []rat.Rat{rat.Int(int64(ray))}}
			}
			if gap.Point == nil || gap.Value.Less(y.Abs()) {
				gap = Peak{Value: y.Abs(), Point: []rat.Rat{x}}
			}
		}
	}
	return gap
}
