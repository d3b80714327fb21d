package inspect

import (
	"math"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// freedom is the directions in which a point can move within a polyhedron: those on which all its forms vanish.
type freedom struct {
	dim   int
	forms []linear.Form
}

func freedomOf(p polytope.Polyhedron) freedom {
	_, equalities := p.Hull()
	free := freedom{dim: p.Dim}
	for _, row := range equalities {
		free.forms = append(free.forms, row.Linear(), row.Linear().Neg())
	}
	return free
}

// allows reports whether input k can change alone.
func (free freedom) allows(k int) bool {
	return !slices.ContainsFunc(free.forms, func(f linear.Form) bool { return !f.Coef(k).IsZero() })
}

// steepness returns the most that a law gains in a step of max norm 1.
func (free freedom) steepness(law linear.Form) (gain rat.Rat) {
	if free.forms != nil {
		steps := slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, free.dim)
		return polytope.FromBox(steps).With(free.forms...).Maximize(law.Linear()).Value
	}
	for _, t := range law.Terms {
		gain = gain.Add(t.Coef.Abs())
	}
	return gain
}

// probe is a cell with a point inside it.
type probe struct {
	shape polytope.Polyhedron
	point []rat.Rat
	law   linear.Form
	order []int32
}

// surveyor gathers one output's slopes from every cell. Of the cells that show
// a fact it keeps the first in the order of the walk, whichever thread comes first.
type surveyor struct {
	*Profile
	free     freedom // of the domain
	mu       sync.Mutex
	floor    float64 // at most Lipschitz
	steepest *probe
	turns    [][2]*probe // by input, where the output falls and rises, unless that was known before
	probes   []probe
}

// survey visits every cell, for the facts that no bound settles.
func (in *inspector) survey() error {
	surveyors, dim, free := make([]surveyor, len(in.profiles)), len(in.Inputs), freedomOf(in.Domain)
	for o := range surveyors {
		surveyors[o] = surveyor{Profile: &in.profiles[o], free: free, floor: -1, turns: make([][2]*probe, dim)}
	}
	err := in.Visit(in.ctx, in.options, func(t pieces.Tile) error {
		floats := make([]float64, 2*dim)
		for o := range surveyors {
			t.Slopes(o, floats[:dim], floats[dim:])
			if s := &surveyors[o]; s.curious(t, floats[:dim], floats[dim:]) {
				s.note(t, t.Law(o), in.IsUnion())
			}
		}
		return nil
	})
	for o := range surveyors {
		in.pickPoints(&surveyors[o])
		surveyors[o].Complete = err == nil && !in.IsUnion()
	}
	for o := 0; o < len(surveyors) && err == nil; o++ {
		s := &surveyors[o]
		if err = in.compareProbes(s, o); err == nil && in.IsUnion() {
			if err = in.bridge(s, o); err != nil {
				s.Convex.Known, s.Concave.Known = s.Convex.Witness != nil, s.Concave.Witness != nil
			}
		}
	}
	return err
}

// pickPoints turns the cells that a surveyor kept into witnesses.
func (in *inspector) pickPoints(s *surveyor) {
	if s.steepest != nil {
		s.Steepest = in.inside(s.steepest.shape)
	}
	points := map[*probe][]rat.Rat{}
	for k, turns := range s.turns {
		for side, p := range turns {
			if p == nil {
				continue
			}
			if points[p] == nil {
				points[p] = in.inside(p.shape)
			}
			s.slopes(2*side - 1)[k] = stepAlong(p.shape, points[p], k)
		}
	}
}

// inside returns a short point in the relative interior of a shape.
func (in *inspector) inside(shape polytope.Polyhedron) []rat.Rat {
	centre := append([]rat.Rat{}, shape.Inside()...)
	return witness.Shorten(in.ctx, centre, in.sampler.Box, func(x []rat.Rat) bool {
		return !slices.ContainsFunc(shape.Rows, func(row linear.Form) bool { return row.Eval(x).Sign() != row.Eval(centre).Sign() })
	})
}

func (s *surveyor) bendsOpen() bool {
	return (!s.Convex.Known || !s.Concave.Known) && len(s.probes) <= maxProbes
}

// before reports whether a tile comes before the cell kept so far, if any.
func before(t pieces.Tile, kept *probe) bool {
	return kept == nil || slices.Compare(t.Order(), kept.order) < 0
}

// wants reports whether a tile would be kept if the output fell along input k there, or for side 1 rose.
func (s *surveyor) wants(t pieces.Tile, k, side int) bool {
	return s.slopes(2*side - 1)[k][0] == nil && s.free.allows(k) && before(t, s.turns[k][side])
}

// curious reports whether a tile with these slopes, within errs, may tell anything new.
func (s *surveyor) curious(t pieces.Tile, slopes, errs []float64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	most := 0.0
	for k, slope := range slopes {
		if !(slope+errs[k] <= 0) && s.wants(t, k, 1) || !(slope-errs[k] >= 0) && s.wants(t, k, 0) {
			return true
		}
		most += math.Abs(slope) + errs[k]
	}
	return !(most*(1+0x1p-30) < s.floor) || s.bendsOpen()
}

// note takes in the law of a tile, which may be flatter than the domain if it is one of a union.
func (s *surveyor) note(t pieces.Tile, law linear.Form, ofUnion bool) {
	here := sync.OnceValue(func() *probe { return &probe{shape: t.Shape(), law: law, order: t.Order()} })
	free := s.free
	if ofUnion {
		free = freedomOf(here().shape)
	}
	steepness := free.steepness(law)
	s.mu.Lock()
	if order := steepness.Cmp(s.Lipschitz); order > 0 || order == 0 && before(t, s.steepest) {
		s.Lipschitz, s.floor, s.steepest = steepness, max(steepness.FloatBelow(), 0), here()
	}
	for _, term := range law.Terms {
		if side := (1 + term.Coef.Sign()) / 2; free.allows(term.Var) && s.wants(t, term.Var, side) {
			s.turns[term.Var][side] = here()
		}
	}
	open := s.bendsOpen()
	s.mu.Unlock()
	if open {
		p := *here()
		p.point = p.shape.Inside()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.probes = append(s.probes, p)
	}
}

// stepAlong returns x, in the relative interior of a shape, and a point of it that is further along input k alone.
func stepAlong(shape polytope.Polyhedron, x []rat.Rat, k int) [2][]rat.Rat {
	line := make([]linear.Form, len(x))
	for i, v := range x {
		line[i] = linear.Constant(v)
	}
	line[k] = linear.Variable(0)
	room, end := shape.Preimage(1, line).Bounds()[0], x[k].Floor().Add(rat.One)
	if room.HasHi {
		step := room.Hi.Sub(x[k]).Div(rat.Int(8)) // the border itself may belong to another region
		end = literal.Shortest(x[k].Add(step), room.Hi.Sub(step))
	}
	return [2][]rat.Rat{x, linear.EvalAll(line, []rat.Rat{end})}
}
