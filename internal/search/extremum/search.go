// Package extremum searches a function, or the difference of two, for its largest value.
package extremum

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Peak is a high value and where it is taken.
type Peak = cells.Peak

// Search is a search for the largest value of sign times (F - G), over all outputs and signs, on the domain of F.
type Search struct {
	F, G  *function.Func // G is nil for 0
	Signs []int
	cells.Goal
	cells.Options
	CellsOnly bool // bound no boxes first

	Best    Peak    // Point is nil until a value above the floor is found
	Limit   bool    // Best.Value is approached at Best.Point, where a region's neighbour takes over
	Ceiling float64 // a proved upper bound, or +Inf
	Met     bool    // F and G have a common point

	paused *boxSearch  // that an error has cut short; another Run goes on with it
	twins  map[int]int // of the gates of the difference that is being searched
}

// Run carries out the search. After an error the fields hold what is known so far.
func (s *Search) Run(ctx context.Context) error {
	f, g := s.F, s.G
	if g == nil {
		zero := circuit.Zero(len(f.Inputs), len(f.Outputs))
		g = function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: zero})
	}
	s.Best = Peak{Value: s.Floor}
	s.Ceiling = math.Inf(1)
	f, g, signs := piecewiseFirst(f, g, s.Signs)
	for a := range f.Parts(s.F.Domain) {
		for b := range g.Parts(a.Shape) {
			s.Met = true
			earlier := f.Regions()[:a.Region]
			if b.Region > 0 {
				earlier = slices.Concat(earlier, g.Regions()[:b.Region])
			}
			difference := s.difference(a.Circuit, b.Circuit, b.Shape, signs)
			if err := s.searchPart(ctx, part{difference, b.Shape, earlier}); err != nil {
				return err
			}
			if s.done() {
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Resumes reports whether another Run would go on where the last was cut short.
func (s *Search) Resumes() bool { return s.paused != nil }

// isWhole reports whether the search has one part, which is the whole domain.
func (s *Search) isWhole() bool { return !s.F.Piecewise() && (s.G == nil || !s.G.Piecewise()) }

// piecewiseFirst puts a piecewise function first, with the signs to match. The second is asked for its circuit
// once for each part of the first, so a network is converted here.
func piecewiseFirst(f, g *function.Func, signs []int) (first, second *function.Func, newSigns []int) {
	newSigns = slices.Clone(signs)
	if g.Piecewise() && !f.Piecewise() {
		f, g = g, f
		for i := range newSigns {
			newSigns[i] = -newSigns[i]
		}
	}
	if g.Network() != nil {
		g = g.With(function.Circuit{Circuit: g.AsCircuit()})
	}
	return f, g, newSigns
}

func (s *Search) done() bool { return s.Best.Ray != nil || s.AnyPoint && s.Best.Point != nil }

// maximize returns the peak of c on a shape, which has no point unless it beats the best so far.
func (s *Search) maximize(ctx context.Context, c *circuit.Circuit, shape polytope.Polyhedron) (Peak, error) {
	if len(c.Gates) == 0 {
		return maximizeLaws(c.Outputs, shape, s.Best.Value), ctx.Err()
	}
	known := progress{peak: Peak{Value: s.Best.Value}, ceiling: math.Inf(1)}
	var err error
	if s.suitsBoxes(c, shape) {
		b := s.paused
		if b == nil {
			b = s.newBoxSearch(c, shape)
		}
		known, err = s.byBoxes(ctx, b)
	}
	if !known.done && err == nil {
		known, err = s.byCells(ctx, c, shape, known)
	}
	if s.isWhole() {
		s.Ceiling = known.ceiling
	}
	return known.peak, err
}

// maximizeLaws is maximize for affine outputs, by one linear program each.
func maximizeLaws(laws []linear.Form, shape polytope.Polyhedron, floor rat.Rat) Peak {
	peak := Peak{Value: floor}
	for _, law := range laws {
		if law.IsConstant() && !peak.Value.Less(law.Const) {
			continue
		}
		r := shape.Maximize(law)
		if r.Status == lp.Unbounded {
			return Peak{Value: law.Eval(r.Point), Point: r.Point, Ray: r.Ray}
		}
		if peak.Value.Less(r.Value) {
			peak = Peak{Value: r.Value, Point: r.Point}
		}
	}
	return peak
}

// progress is what is known of a circuit's largest value on a shape.
type progress struct {
	peak    Peak
	ceiling float64
	done    bool
}

// byCells completes a search, by branch and bound over the cells.
func (s *Search) byCells(
	ctx context.Context, c *circuit.Circuit, shape polytope.Polyhedron, known progress,
) (progress, error) {
	x, err := cells.New(c, shape)
	if err != nil {
		return known, err
	}
	peak, ceiling, err := x.Maximize(ctx, s.Options, cells.Goal{Floor: known.peak.Value, AnyPoint: s.AnyPoint})
	if peak.Point == nil {
		peak = known.peak
	}
	return progress{peak, min(known.ceiling, ceiling), err == nil}, err
}
