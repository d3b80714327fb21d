package function

import (
	"iter"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Part is a nonempty convex part of the domain, with the function there.
type Part struct {
	Shape   polytope.Polyhedron
	Circuit *circuit.Circuit
	Region  int // its number among the regions, which an earlier one may overlap; else 0
}

// Parts yields parts that cover a nonempty polyhedron within the domain, as far as f is defined there.
func (f *Func) Parts(within polytope.Polyhedron) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		body, ok := f.Body.(piecewise)
		if !ok {
			yield(Part{within, f.Body.circuit(within), 0})
			return
		}
		oneOfMany := len(within.Rows) > len(f.Domain.Rows)
		for i, piece := range body.pieces(within, oneOfMany) {
			shape := piece.Shape.With(within.Rows...)
			if !shape.Empty() && !yield(Part{shape, circuit.Affine(shape.Dim, piece.Laws), i}) {
				return
			}
		}
	}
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
	if !f.HasRegions() {
		return true
	}
	for range f.Parts(f.Domain) {
		return true
	}
	return false
}
