package inspect

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// cell is a cell that was kept, with the law of one output.
type cell struct {
	shape polytope.Polyhedron
	law   linear.Form
	order []int32   // its place in the walk
	point []rat.Rat // inside it; set only for the cells that decide curvature
}

// surveyor gathers one output's slopes from every cell. Of the cells that show
// a fact it keeps the first in the order of the walk, whichever thread comes first.
type surveyor struct {
	*Profile
	directions directions // of the domain

	mu       sync.Mutex
	floor    float64 // at most Lipschitz, and negative until a cell was seen
	steepest *cell
	rising   []*cell // by input, unless sampling has found a pair
	falling  []*cell
	cells    []cell // all of them, as long as the curvature is unknown
}

// survey visits every cell, for the facts that no bound decides.
func (in *inspector) survey(ctx context.Context) error {
	dim := len(in.Inputs)
	free := directionsOf(in.Domain)
	surveyors := make([]*surveyor, len(in.profiles))
	for o := range surveyors {
		surveyors[o] = &surveyor{
			Profile:    &in.profiles[o],
			directions: free,
			floor:      -1,
			rising:     make([]*cell, dim),
			falling:    make([]*cell, dim),
		}
	}
	err := in.Visit(ctx, in.options, func(t pieces.Tile) error {
		floats := make([]float64, 2*dim)
		slopes, errs := floats[:dim], floats[dim:]
		for o, s := range surveyors {
			t.Slopes(o, slopes, errs)
			if s.mayLearnFrom(t, slopes, errs) {
				s.note(t, t.Law(o), in.IsUnion())
			}
		}
		return nil
	})
	for _, s := range surveyors {
		in.pickPoints(s)
		s.Complete = err == nil && !in.IsUnion()
	}
	if err != nil {
		return err
	}
	for o, s := range surveyors {
		if err := in.decideCurvature(ctx, s, o); err != nil {
			return err
		}
		if !in.IsUnion() {
			continue
		}
		if err := in.surveyHoles(s, o); err != nil {
			s.Convex.Known = s.Convex.Witness != nil
			s.Concave.Known = s.Concave.Witness != nil
			return err
		}
	}
	return nil
}

func (s *surveyor) sloping(sense int) []*cell {
	if sense == up {
		return s.rising
	}
	return s.falling
}

// keepsCells reports whether the cells are still needed to decide the curvature.
func (s *surveyor) keepsCells() bool { return !s.curvatureKnown() && len(s.cells) <= maxKeptCells }

// precedes reports whether a tile comes before the cell kept so far, if any.
func precedes(t pieces.Tile, kept *cell) bool {
	return kept == nil || slices.Compare(t.Order(), kept.order) < 0
}

// wants reports whether a tile would be kept if its slope along input k had that sense.
func (s *surveyor) wants(t pieces.Tile, k, sense int) bool {
	return !s.pairs(sense)[k].Found() && s.directions.hasAxis(k) && precedes(t, s.sloping(sense)[k])
}

// mayLearnFrom reports whether a tile with these slopes, within errs, is worth working out exactly.
// The comparisons are negated so that NaN counts as a yes.
func (s *surveyor) mayLearnFrom(t pieces.Tile, slopes, errs []float64) bool {
	const margin = 1 + 0x1p-30 // covers the rounding of a sum of up to millions of slopes
	s.mu.Lock()
	defer s.mu.Unlock()
	steepness := 0.0
	for k, slope := range slopes {
		mayRise := !(slope+errs[k] <= 0)
		mayFall := !(slope-errs[k] >= 0)
		if mayRise && s.wants(t, k, up) || mayFall && s.wants(t, k, down) {
			return true
		}
		steepness += math.Abs(slope) + errs[k]
	}
	return !(steepness*margin < s.floor) || s.keepsCells()
}

// note takes in the law of a tile, which may be flatter than the domain if it is one of a union.
func (s *surveyor) note(t pieces.Tile, law linear.Form, ofUnion bool) {
	here := sync.OnceValue(func() *cell { return &cell{shape: t.Shape(), law: law, order: t.Order()} })
	free := s.directions
	if ofUnion {
		free = directionsOf(here().shape)
	}
	steepness := free.steepness(law)

	s.mu.Lock()
	order := steepness.Cmp(s.Lipschitz)
	if order > 0 || order == 0 && precedes(t, s.steepest) {
		s.Lipschitz = steepness
		s.floor = max(steepness.FloatBelow(), 0)
		s.steepest = here()
	}
	for _, term := range law.Terms {
		sense := term.Coef.Sign()
		if free.hasAxis(term.Var) && s.wants(t, term.Var, sense) {
			s.sloping(sense)[term.Var] = here()
		}
	}
	keep := s.keepsCells()
	s.mu.Unlock()

	if keep {
		kept := *here()
		kept.point = kept.shape.Inside() // a linear program, for which the other threads should not wait
		s.mu.Lock()
		s.cells = append(s.cells, kept)
		s.mu.Unlock()
	}
}

// pickPoints turns the cells that a surveyor kept into witnesses.
func (in *inspector) pickPoints(s *surveyor) {
	if s.steepest != nil {
		s.Steepest = in.shortPointInside(s.steepest.shape)
	}
	points := map[*cell][]rat.Rat{}
	for _, sense := range senses {
		for k, c := range s.sloping(sense) {
			if c == nil {
				continue
			}
			if points[c] == nil {
				points[c] = in.shortPointInside(c.shape)
			}
			s.pairs(sense)[k] = stepAlong(c.shape, points[c], k)
		}
	}
}

// shortPointInside returns a short point in the relative interior of a shape.
func (in *inspector) shortPointInside(shape polytope.Polyhedron) []rat.Rat {
	centre := append([]rat.Rat{}, shape.Inside()...) // not nil, even without inputs
	return witness.Shorten(in.ctx, centre, in.sampler.Box, func(x []rat.Rat) bool {
		crossed := func(row linear.Form) bool { return row.Eval(x).Sign() != row.Eval(centre).Sign() }
		return !slices.ContainsFunc(shape.Rows, crossed)
	})
}

// stepAlong returns x, in the relative interior of a shape, and a point of it that is further along input k alone.
func stepAlong(shape polytope.Polyhedron, x []rat.Rat, k int) Pair {
	line := make([]linear.Form, len(x))
	for i, v := range x {
		line[i] = linear.Constant(v)
	}
	line[k] = linear.Variable(0)
	room := shape.Preimage(1, line).Bounds()[0]
	end := x[k].Floor().Add(rat.One)
	if room.HasHi {
		margin := room.Hi.Sub(x[k]).Div(rat.Int(8)) // the border itself may belong to another region
		end = literal.Shortest(x[k].Add(margin), room.Hi.Sub(margin))
	}
	return Pair{x, linearops.EvalAll(line, []rat.Rat{end})}
}
