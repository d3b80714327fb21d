package source

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
)

// record notes the domain that hinge compiled the network in the file for.
func (s *Source) record(domain polytope.Polyhedron) {
	if len(domain.Rows) == 0 || domain.Empty() {
		return
	}
	s.recorded = map[string]interval.Exact{}
	for k, side := range domain.Bounds() {
		s.recorded[s.Inputs[k]] = side
	}
	if len(s.recorded) < len(s.Inputs) { // two inputs have one name
		s.recorded = nil
	}
}

// SuggestedBox returns the box that the file records for the inputs that remain, as something to suggest. It is nil
// if there is none, or if the source has a domain already.
func (s *Source) SuggestedBox() (box interval.Box) {
	if s.recorded == nil || len(s.Domain.Rows) > 0 {
		return nil
	}
	limited := false
	for _, name := range s.Inputs {
		side := s.recorded[name]
		box = append(box, side)
		limited = limited || side.HasLo || side.HasHi
	}
	if !limited {
		return nil
	}
	return box
}
