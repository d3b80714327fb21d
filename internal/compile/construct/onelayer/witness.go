package onelayer

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Witness is two points of one hyperplane at which the gradient jumps differently.
// An affine map plus hinges has the same jump all along each, so one layer is impossible.
type Witness struct {
	Plane  linear.Form
	Output int
	Points [2][]rat.Rat
	Jumps  [2]rat.Rat // as multiples of the plane's normal

	Rounded bool // it speaks of the lattice for rounded regions
}

// Text states the witness.
func (w *Witness) Text(f *function.Func) string {
	change := func(i int) string {
		return fmt.Sprintf("by %s at %s", decimal.Value(w.Jumps[i]), phrase.Tuple(decimal.Values(w.Points[i])))
	}
	text := fmt.Sprintf("across %s = 0, the slope of %s changes %s but %s, "+
		"and a crease of one layer runs right across the domain and bends equally all along",
		f.Text(w.Plane), f.Outputs[w.Output], change(0), change(1))
	if w.Rounded {
		text += " (this speaks of the lattice fitted to the rounded regions; a larger --data-tol may allow another)"
	}
	return text
}

// confirmedByRegions reports whether a witness for a lattice also holds for its regions. It does not if
// a point lies in a hole between them, or if rounding has merely split one of their hyperplanes into several.
func confirmedByRegions(s *atlas.Survey, w *Witness) bool {
	const (
		clearStep  = 16 // gaps: beyond any sliver that rounding has made
		leastShare = 8  // the regions must show at least the claimed difference over this
	)
	var bends []linear.Form
	for _, x := range w.Points {
		if _, ok := bendAt(s, x, w, s.Gap); !ok {
			return false
		}
		if bend, ok := bendAt(s, x, w, s.Gap.Mul(rat.Int(clearStep))); ok {
			bends = append(bends, bend)
		}
	}
	if !w.Rounded || len(bends) < 2 {
		return true
	}
	claimed := w.Plane.Linear().Scale(w.Jumps[0].Sub(w.Jumps[1]))
	return !partition.Reach(bends[0].Sub(bends[1]), rat.Int(leastShare)).Less(partition.Reach(claimed, rat.One))
}

// bendAt returns the change of gradient between a step to either side of the witness's plane at x, if there are
// regions there.
func bendAt(s *atlas.Survey, x []rat.Rat, w *Witness, step rat.Rat) (bend linear.Form, ok bool) {
	for _, side := range []rat.Rat{rat.One, rat.Int(-1)} {
		near := slices.Clone(x)
		for _, t := range w.Plane.Terms {
			near[t.Var] = near[t.Var].Add(step.Mul(side).Mul(rat.Int(int64(t.Coef.Sign()))))
		}
		i := slices.IndexFunc(s.Bodies, func(b *cells.Body) bool { return b.Solid && b.Shape.Contains(near) })
		if i < 0 {
			return bend, false
		}
		bend = bend.AddScaled(side, s.Laws[w.Output][i].Linear())
	}
	return bend, true
}
