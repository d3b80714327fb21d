package function

import (
	"iter"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Part is a nonempty convex part of the domain, with the function there.
type Part struct {
	Shape   polytope.Polyhedron
	Circuit *circuit.Circuit
	Region  int // its number among the regions, which an earlier one may overlap; else 0

	interior []rat.Rat // a point there, if one is known
}

// Inside returns a point in the relative interior of the part.
func (p Part) Inside() []rat.Rat {
	if p.interior != nil {
		return p.interior
	}
	return p.Shape.Inside()
}

// Parts yields parts that cover a nonempty polyhedron within the domain, as far as f is defined there.
func (f *Func) Parts(within polytope.Polyhedron) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for part := range f.maybeParts(within) {
			if (!f.Piecewise() || !part.Shape.Empty()) && !yield(part) {
				return
			}
		}
	}
}

// maybeParts is Parts, and may yield empty ones too.
func (f *Func) maybeParts(within polytope.Polyhedron) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		body, ok := f.Body.(piecewise)
		if !ok {
			yield(Part{Shape: within, Circuit: f.Body.circuit(within)})
			return
		}
		oneOfMany := len(within.Rows) > len(f.Domain.Rows)
		if hull, ok := body.(walled); ok {
			within.Rows = hull.cuts(within)
		}
		for i, piece := range body.pieces(within, oneOfMany) {
			shape := piece.Shape.With(within.Rows...)
			if !yield(Part{Shape: shape, Circuit: circuit.Affine(shape.Dim, piece.Laws), Region: i}) {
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
		body, tiles := f.Body.(tiling)
		allSolid := tiles && body.fills(f.Domain)
		for part := range f.maybeParts(f.Domain) {
			ok := allSolid
			if !ok {
				part.interior, ok = part.Shape.AnyInterior()
			}
			if ok {
				if solid = true; !yield(part) {
					return
				}
			} else if !solid && !part.Shape.Empty() {
				part.interior = nil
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
