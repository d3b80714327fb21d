// Package atlas compares the regions of a function with each other: where they meet, overlap and jump.
package atlas

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Atlas is nonempty regions, ready to be compared.
type Atlas struct {
	Bodies  []*cells.Body
	Laws    [][]linear.Form    // by output, then body
	Numbers []int              // of the bodies among the regions given
	Cells   map[int]*cell.Cell // by region given: its part in the domain, whole, which spares a proof finding it again
}

// New returns the regions that meet a domain, cut down to it.
func New(ctx context.Context, regions []partition.Region, domain polytope.Polyhedron) (*Atlas, error) {
	a := &Atlas{Laws: make([][]linear.Form, len(regions[0].Laws))}
	a.Cells = map[int]*cell.Cell{}
	whole := cell.New(regions[0].Shape.Dim, domain.Rows)
	whole.Rows = slices.Clip(whole.Rows)
	for i, r := range regions {
		if body := cells.BodyOf(whole.Cut(r.Shape.Rows, 0)); body != nil {
			a.Cells[i] = body.Cell()
			a.Bodies, a.Numbers = append(a.Bodies, body), append(a.Numbers, i)
			for o, law := range r.Laws {
				a.Laws[o] = append(a.Laws[o], law)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// Bounds returns the smallest box around all regions.
func (a *Atlas) Bounds() interval.Box {
	dim := a.Bodies[0].Shape.Dim
	box, zero := a.Bodies[0].Bounds(), cells.NewLaw(linear.Form{}, dim)
	for k := range box {
		x := cells.NewLaw(linear.Variable(k), dim)
		for _, body := range a.Bodies[1:] {
			side := &box[k]
			own, _ := interval.SplitBounds(dim, body.Shape.Rows)
			if side.HasHi && (!own[k].HasHi || side.Hi.Less(own[k].Hi)) && body.Exceeds(x, zero, side.Hi) {
				side.Hi, side.HasHi = body.Max(x, zero)
			}
			if side.HasLo && (!own[k].HasLo || own[k].Lo.Less(side.Lo)) && body.Exceeds(zero, x, side.Lo.Neg()) {
				side.Lo, side.HasLo = body.Max(zero, x)
				side.Lo = side.Lo.Neg()
			}
		}
	}
	return box
}

// Visible returns the parts of the regions that earlier ones do not hide, or nil if none is hidden.
// An overlap on which two regions agree within the tolerances is left as it is.
func (a *Atlas) Visible(ctx context.Context, tolerances []rat.Rat) (*Atlas, error) {
	visible, hidden := &Atlas{Laws: make([][]linear.Form, len(a.Laws)), Cells: a.Cells}, false
	neighbours := a.neighbours(0)
	for i, body := range a.Bodies {
		var hiders []partition.Region
		for _, j := range neighbours(i) {
			other := a.Bodies[j].Shape
			if j < i && a.jumpOn(i, j, body.Shape.With(other.Rows...), tolerances) != nil {
				hiders = append(hiders, partition.Region{Shape: other})
				hidden = hidden || partition.Intrudes(body.Shape, other)
			}
		}
		for part := range partition.Visible(body.Shape, hiders) {
			visible.Bodies = append(visible.Bodies, cells.NewBody(part))
			visible.Numbers = append(visible.Numbers, a.Numbers[i])
			for o, laws := range a.Laws {
				visible.Laws[o] = append(visible.Laws[o], laws[i])
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if !hidden {
		return nil, nil
	}
	return visible, nil
}

// neighbours returns a function that lists, ascending, the other bodies whose boxes come within a distance of a body's.
func (a *Atlas) neighbours(distance float64) func(i int) []int {
	boxes := make([][]interval.Float, len(a.Bodies))
	for i, body := range a.Bodies {
		boxes[i] = body.Enclosure()
	}
	return func(i int) (near []int) {
		for j, other := range boxes {
			if j != i && meet(boxes[i], other, distance) {
				near = append(near, j)
			}
		}
		return near
	}
}

func meet(a, b []interval.Float, distance float64) bool {
	for k, side := range a {
		if side.Lo > b[k].Hi+distance || b[k].Lo > side.Hi+distance {
			return false
		}
	}
	return true
}

// Region returns body i with its laws.
func (a *Atlas) Region(i int) partition.Region {
	r := partition.Region{Shape: a.Bodies[i].Shape}
	for _, laws := range a.Laws {
		r.Laws = append(r.Laws, laws[i])
	}
	return r
}
