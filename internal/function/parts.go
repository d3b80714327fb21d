package function

import (
	"iter"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Part is a nonempty convex part of the domain, with the function there.
type Part struct {
	Shape   polytope.Polyhedron
	Circuit *circuit.Circuit
	Region  int // its number among the regions, which an earlier one may overlap; else 0
}

func framesOf(regions []partition.Region) []partition.Frame {
	frames := make([]partition.Frame, len(regions))
	for i, r := range regions {
		if r.Shape.Empty() {
			continue
		}
		box, _ := r.Shape.AsBox()
		if r.Shape.Dim <= 8 {
			box = r.Shape.Bounds()
		}
		frames[i] = partition.FrameOf(box)
	}
	return frames
}

// Parts yields parts that cover a nonempty polyhedron within the domain, as far as f is defined there.
func (f *Func) Parts(within polytope.Polyhedron) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		offer := func(i int, r partition.Region) bool {
			shape := r.Shape.With(within.Rows...)
			return shape.Empty() || yield(Part{shape, circuit.Affine(shape.Dim, r.Laws), i})
		}
		switch {
		case f.Grid != nil:
			for r := range f.Grid.Regions(within.Dim, f.through(), f.image(within.Bounds())) {
				if !offer(0, r) {
					return
				}
			}
		case f.Regions != nil:
			var frames []partition.Frame
			var frame partition.Frame
			if len(within.Rows) > len(f.Domain.Rows) && within.Dim <= 8 { // one part of many
				frames, frame = f.frames(), partition.FrameOf(within.Bounds())
			}
			for i, r := range f.Regions {
				if (frames == nil || frames[i].Lo != nil && frames[i].Meets(frame, 0)) && !offer(i, r) {
					return
				}
			}
		default:
			yield(Part{within, f.On(within).AsCircuit(), 0})
		}
	}
}

// Near returns those of the first n regions that may contain x.
func (f *Func) Near(x []rat.Rat, n int) (near []partition.Region) {
	box := make(interval.Box, len(x))
	for k, v := range x {
		box[k] = interval.Between(v, v)
	}
	point := partition.FrameOf(box)
	for i, frame := range f.frames()[:n] {
		if frame.Lo != nil && frame.Meets(point, 0) {
			near = append(near, f.Regions[i])
		}
	}
	return near
}

// Tiles yields the parts of a piecewise f that have the most dimensions.
func (f *Func) Tiles() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		var flat []Part
		solid, most := false, 0
		for part := range f.Parts(f.Domain) {
			if _, ok := part.Shape.Interior(); ok {
				if solid = true; !yield(part) {
					return
				}
			} else if !solid {
				chart, _ := part.Shape.Hull()
				if len(chart.Coords) > most {
					flat, most = nil, len(chart.Coords)
				}
				if len(chart.Coords) == most {
					flat = append(flat, part)
				}
			}
		}
		for i := 0; !solid && i < len(flat) && yield(flat[i]); i++ {
			continue
		}
	}
}

// Defined reports whether f has any point in its domain.
func (f *Func) Defined() bool {
	if f.Domain.Empty() {
		return false
	}
	if f.Regions == nil {
		return true
	}
	for range f.Parts(f.Domain) {
		return true
	}
	return false
}
