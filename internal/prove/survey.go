package prove

import (
	"math"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/cells"
	"github.com/hinge-relu/hinge/internal/circuit"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/polytope"
	"github.com/hinge-relu/hinge/internal/rat"
)

// maxProbes bounds the cells that are kept to decide convexity.
const maxProbes = 200_000

// curvatureByRules reports whether an output is convex, or concave, by the rules for sums, maxima and minima.
func curvatureByRules(c *circuit.Circuit, o int) (convex, concave bool) {
	kinds := slices.Repeat([][2]bool{{true, true}}, c.Inputs)
	of := func(f linear.Form) [2]bool {
		kind := [2]bool{true, true}
		for _, t := range f.Terms {
			flip := (1 - t.Coef.Sign()) / 2
			kind = [2]bool{kind[0] && kinds[t.Var][flip], kind[1] && kinds[t.Var][1-flip]}
		}
		return kind
	}
	for _, g := range c.Gates {
		var kind [2]bool
		kind[g.Op] = !slices.ContainsFunc(g.Args, func(a linear.Form) bool { return !of(a)[g.Op] })
		kinds = append(kinds, kind)
	}
	kind := of(c.Outputs[o])
	return kind[0], kind[1]
}

// probe is a cell with a point inside it.
type probe struct {
	shape polytope.Polyhedron
	point []rat.Rat
	law   linear.Form
}

// surveyor gathers one output's slopes from every cell.
type surveyor struct {
	*Profile
	mu       sync.Mutex
	floor    float64 // at most Lipschitz
	steepest polytope.Polyhedron
	probes   []probe
}

// survey visits every cell, for the facts that no bound settles.
func (in *inspector) survey() error {
	surveyors := make([]surveyor, len(in.profiles))
	for o := range surveyors {
		surveyors[o].Profile, surveyors[o].floor = &in.profiles[o], -1
	}
	box, dim := in.sampler.box, len(in.Inputs)
	err := in.visit(in.ctx, in.options, func(t tile) error {
		floats := make([]float64, 2*dim)
		for o := range surveyors {
			t.Slopes(o, floats[:dim], floats[dim:])
			if s := &surveyors[o]; s.curious(floats[:dim], floats[dim:]) {
				s.note(t, withoutFixed(t.Law(o), box))
			}
		}
		return nil
	})
	for o := range surveyors {
		s := &surveyors[o]
		if s.Complete = err == nil; s.floor >= 0 {
			s.Steepest = shorten(s.steepest.Inside(), box, func(x []rat.Rat) bool { return wellInside(s.steepest, x) })
		}
	}
	for o := 0; o < len(surveyors) && err == nil; o++ {
		err = in.compareProbes(&surveyors[o])
	}
	return err
}

func wellInside(p polytope.Polyhedron, x []rat.Rat) bool {
	return !slices.ContainsFunc(p.Rows, func(row linear.Form) bool { return row.Eval(x).Sign() <= 0 })
}

// withoutFixed sets the inputs that the domain leaves no room, so that their slopes do not count.
func withoutFixed(law linear.Form, box linear.Box) linear.Form {
	for _, t := range law.Terms {
		if side := box[t.Var]; side.Bounded() && side.Lo.Equal(side.Hi) {
			law = law.AddScaled(t.Coef.Neg(), linear.Variable(t.Var).Shift(side.Lo.Neg()))
		}
	}
	return law
}

func (s *surveyor) bendsOpen() bool {
	return (!s.Convex.Known || !s.Concave.Known) && len(s.probes) <= maxProbes
}

// curious reports whether a cell with these slopes, within errs, may tell anything new.
func (s *surveyor) curious(slopes, errs []float64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	most := 0.0
	for k, slope := range slopes {
		if s.Rises[k][0] == nil && !(slope+errs[k] <= 0) || s.Falls[k][0] == nil && !(slope-errs[k] >= 0) {
			return true
		}
		most += math.Abs(slope) + errs[k]
	}
	return !(most*(1+0x1p-30) < s.floor) || s.bendsOpen()
}

func (s *surveyor) note(t tile, law linear.Form) {
	steepness := rat.Zero
	for _, term := range law.Terms {
		steepness = steepness.Add(term.Coef.Abs())
	}
	shape := sync.OnceValue(t.Shape)
	inside := sync.OnceValue(func() []rat.Rat { return shape().Inside() })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.floor < 0 || s.Lipschitz.Less(steepness) {
		s.Lipschitz, s.floor, s.steepest = steepness, max(steepness.FloatBelow(), 0), shape()
	}
	for _, term := range law.Terms {
		if pair := &s.slopes(term.Coef.Sign())[term.Var]; pair[0] == nil {
			*pair = stepAlong(shape(), inside(), term.Var)
		}
	}
	if s.bendsOpen() {
		s.probes = append(s.probes, probe{shape(), inside(), law})
	}
}

// stepAlong returns two points of a shape that differ only in input k, the smaller first.
func stepAlong(shape polytope.Polyhedron, x []rat.Rat, k int) [2][]rat.Rat {
	x = shorten(x, make(linear.Box, len(x)), func(x []rat.Rat) bool { return wellInside(shape, x) })
	line := make([]linear.Form, len(x))
	for i, v := range x {
		line[i] = linear.Constant(v)
	}
	line[k] = linear.Variable(0)
	room, end := shape.Preimage(1, line).Bounds()[0], x[k].Floor().Add(rat.One)
	if room.HasHi {
		end = rat.Shortest(rat.Mid(x[k], room.Hi), room.Hi)
	}
	return [2][]rat.Rat{x, linear.EvalAll(line, []rat.Rat{end})}
}

// compareProbes decides convexity: a function is convex exactly when none of its laws is above it inside any cell.
func (in *inspector) compareProbes(s *surveyor) error {
	if s.Convex.Known && s.Concave.Known {
		return nil
	}
	if len(s.probes) > maxProbes {
		return fault.TooLargef("more than %d cells are too many to decide convexity", maxProbes)
	}
	var distinct linear.Set
	var laws []*cells.Law
	var owners []int
	numbers := make([]int, len(s.probes))
	for i, p := range s.probes {
		var added bool
		if numbers[i], added = distinct.Add(p.law); added {
			laws, owners = append(laws, cells.NewLaw(p.law, len(in.Inputs))), append(owners, i)
		}
	}
	x := make([]float64, len(in.Inputs))
	for i := 0; i < len(s.probes) && (!s.Convex.Known || !s.Concave.Known); i++ {
		p := s.probes[i]
		for k, v := range p.point {
			x[k] = v.Approx()
		}
		ownLo, ownHi := laws[numbers[i]].Enclose(x)
		for j, law := range laws {
			lo, hi := law.Enclose(x)
			if j == numbers[i] || hi < ownLo && s.Concave.Known || lo > ownHi && s.Convex.Known {
				continue
			}
			side := law.Eval(p.point).Cmp(p.law.Eval(p.point))
			if shape := [3]*Shape{&s.Concave, nil, &s.Convex}[side+1]; shape != nil && !shape.Known {
				*shape = Shape{true, chord(s.probes[owners[j]], p.point)}
			}
		}
		if err := in.ctx.Err(); err != nil {
			return err
		}
	}
	s.Convex.Known, s.Concave.Known = true, true
	return nil
}

// chord returns the point of a probe, a point of its cell on the way to end, and end.
func chord(from probe, end []rat.Rat) [][]rat.Rat {
	t := rat.New(1, 2)
	for !from.shape.Contains(between(from.point, end, t)) && t.Log2() > -1<<16 {
		t = t.Mul(t)
	}
	return [][]rat.Rat{from.point, between(from.point, end, t), end}
}
