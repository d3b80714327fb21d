package shard

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Creases lists, for each input and in ascending order, about where gates switch on some lines along that input.
// A search has to split where creases are dense, so cuts that follow them add little to its work.
type Creases [][]float64

// FindCreases samples the creases of a circuit on the box around a domain. It finds none unless all gates are maxima
// and minima, and it keeps its effort to a fraction of a second.
func FindCreases(c *circuit.Circuit, domain polytope.Polyhedron) Creases {
	const (
		mostLines = 8   // along each input; more do not make the load more even
		effort    = 2e7 // lines times weights
	)
	weights := 1
	for _, uses := range c.Uses() {
		weights += uses
	}
	other := func(g circuit.Gate) bool { return g.Op != circuit.Max && g.Op != circuit.Min }
	if slices.ContainsFunc(c.Gates, other) || domain.Empty() {
		return nil
	}
	lines := min(effort/weights/max(FreeInputs(domain), 1), mostLines)
	s := lineSampler{newProbe(c, domain), make(Creases, c.Inputs)}
	for k, side := range s.window {
		if side.Lo == side.Hi {
			continue
		}
		for range lines {
			s.sampleLine(k)
		}
		slices.Sort(s.creases[k])
	}
	return s.creases
}

// lineSampler finds creases.
type lineSampler struct {
	*probe
	creases Creases
}

// sampleLine adds the creases on a line along input k, through a random point.
func (s *lineSampler) sampleLine(k int) {
	const depth = 10 // halvings, which find a band that is a thousandth of the range
	for j, side := range s.window {
		s.x[j] = along(side, s.random())
	}
	side := s.window[k]
	s.bisect(k, side, s.patternAt(k, side.Lo), s.patternAt(k, side.Hi), depth)
}

func (s *lineSampler) patternAt(k int, at float64) []int32 {
	s.x[k] = at
	return s.pattern()
}

// bisect adds the creases on a segment of the line, given the patterns at its ends. It halves the segment until
// that has only a few, and spreads those evenly.
func (s *lineSampler) bisect(k int, segment interval.Float, low, high []int32, depth int) {
	few := 4 + len(low)/64 // grows with the gates, so that a line takes some dozens of points at any size
	switches := 0
	for i := range low {
		if low[i] != high[i] {
			switches++
		}
	}
	if switches <= few || depth == 0 {
		for i := range switches {
			s.creases[k] = append(s.creases[k], along(segment, float64(2*i+1)/float64(2*switches)))
		}
		return
	}
	middle := along(segment, 0.5)
	between := s.patternAt(k, middle)
	s.bisect(k, interval.Float{Lo: segment.Lo, Hi: middle}, low, between, depth-1)
	s.bisect(k, interval.Float{Lo: middle, Hi: segment.Hi}, between, high, depth-1)
}
