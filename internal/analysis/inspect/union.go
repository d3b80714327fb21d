package inspect

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// maxCarved bounds the regions whose overlaps are cut away, which takes programs for every pair.
const maxCarved = 200

// agreeing returns f as regions that agree exactly wherever they meet, or nil if it finds none.
func agreeing(ctx context.Context, f *function.Func) (*function.Func, error) {
	agree := func(regions []partition.Region) (bool, error) {
		atlas, err := atlas.New(ctx, regions, f.Domain)
		if err != nil {
			return false, err
		}
		jump, err := atlas.Jump(ctx, make([]rat.Rat, len(f.Outputs)), rat.Zero)
		return jump == nil && err == nil, err
	}
	if ok, err := agree(f.Regions()); ok {
		return f, nil
	} else if err != nil || len(f.Regions()) > maxCarved {
		return nil, err
	}
	var carved []partition.Region
	for part := range f.Parts(f.Domain) {
		for shape := range partition.Visible(part.Shape, f.Regions()[:part.Region]) {
			if carved = append(carved, partition.Region{Shape: shape, Laws: part.Circuit.Outputs}); ctx.Err() != nil || len(carved) > 4*maxCarved {
				return nil, ctx.Err()
			}
		}
	}
	if ok, err := agree(carved); !ok {
		return nil, err
	}
	return f.With(function.Regions{List: carved, Tolerance: f.Tolerance()}), nil
}

// bridge completes the survey of a union, where a function may be steeper or turn across a hole.
// If it goes on over a convex set with no new slopes, it does not.
func (in *inspector) bridge(s *surveyor, o int) error {
	near, err := compile.Continuous(in.ctx, compile.AsRead(in.ctx, in.Select([]int{o})))
	if err == nil {
		err = s.near(near.Derivation())
	}
	switch {
	case err == nil && !near.Derivation().Bound().IsZero():
		return in.surveyNearby(s, near)
	case err == nil:
		s.Complete, err = in.nothingNew(s, near.Circuit, near.Hull())
	case in.agreed && fault.KindOf(err) == fault.Input:
		err = nil
	}
	if err != nil {
		return err
	}
	parts := slices.Collect(in.Parts(in.Domain))
	if !s.Complete {
		bounded := true
		for _, a := range parts {
			for _, b := range parts {
				bounded = s.comparePair(a.Shape, b.Shape, a.Circuit.Outputs[o], b.Circuit.Outputs[o]) && bounded
				if err := in.ctx.Err(); err != nil {
					return err
				}
			}
		}
		s.Complete = bounded
	}
	return in.compareLaws(s, o, parts)
}

// surveyNearby completes the survey of rounded regions, whose jumps would defeat every fact about slopes
// and curvature. Those are taken from a continuous function near them instead.
func (in *inspector) surveyNearby(s *surveyor, near *compile.Nearby) error {
	convex, concave := curvatureByRules(near.Circuit, 0)
	s.Convex.Known = s.Convex.Witness != nil || convex
	s.Concave.Known = s.Concave.Witness != nil || concave
	if _, ok := latticeLaws(near.Circuit); ok && s.Convex.Known && s.Concave.Known {
		if seen, err := in.nothingNew(s, near.Circuit, near.Hull()); seen || err != nil {
			s.Complete = seen
			return err
		}
	}
	f := function.New(in.Inputs, in.Outputs[:1], function.Circuit{Circuit: near.Circuit}).On(near.Hull())
	profiles, err := Inspect(in.ctx, f, in.options)
	if err != nil {
		return err
	}
	own := profiles[0]
	s.Complete, s.Lipschitz, s.Steepest = own.Complete, own.Lipschitz, own.Steepest
	s.Rises, s.Falls = own.Rises, own.Falls
	s.Convex, s.Concave = own.Convex, own.Concave
	return nil
}

// nothingNew reports whether the survey has seen every slope that c has on a polyhedron.
func (in *inspector) nothingNew(s *surveyor, c *circuit.Circuit, on polytope.Polyhedron) (seen bool, err error) {
	free := freedomOf(on)
	novel := func(law linear.Form) bool {
		return s.Lipschitz.Less(free.steepness(law)) || slices.ContainsFunc(law.Terms, func(t linear.Term) bool {
			return free.allows(t.Var) && s.slopes(t.Coef.Sign())[t.Var][0] == nil
		})
	}
	if laws, ok := latticeLaws(c); ok {
		return !slices.ContainsFunc(laws, novel), nil
	}
	x, err := cells.New(c, on)
	if err != nil {
		return false, err
	}
	seen = true
	_, err = x.Visit(in.ctx, cells.Options{Threads: 1}, func(cell *cells.Cell) error {
		seen = seen && !novel(cell.Law(0))
		return nil
	})
	return seen && err == nil, err
}

// latticeLaws returns the laws among which c chooses, if all it does is take maxima and minima.
func latticeLaws(c *circuit.Circuit) (laws []linear.Form, ok bool) {
	forms := slices.Clone(c.Outputs)
	for _, g := range c.Gates {
		forms = append(forms, g.Args...)
	}
	for _, f := range forms {
		if _, gates := f.Split(c.Inputs); gates.IsConstant() {
			laws = append(laws, f)
		} else if _, plain := f.AsVariable(); !plain {
			return nil, false
		}
	}
	return laws, true
}

// comparePair notes the slopes from points of a, where the function is f, to points of b, where it is g.
// They have no bound if the two run side by side for ever while their laws part.
func (s *surveyor) comparePair(a, b polytope.Polyhedron, f, g linear.Form) (bounded bool) {
	dim := a.Dim
	// A point of a is x/w and one of b is y/w, with w chosen to make x and y at most 1 apart.
	all := linear.Variables(2*dim + 1)
	x, y, w := all[:dim], all[dim:2*dim], all[2*dim]
	lift := func(form linear.Form, v []linear.Form) linear.Form {
		return form.Linear().Substitute(v).AddScaled(form.Const, w)
	}
	pairs := polytope.Polyhedron{Dim: len(all), Rows: []linear.Form{w}}
	for _, row := range a.Rows {
		pairs.Rows = append(pairs.Rows, lift(row, x))
	}
	for _, row := range b.Rows {
		pairs.Rows = append(pairs.Rows, lift(row, y))
	}
	for k := range dim {
		pairs.Rows = append(pairs.Rows, x[k].Sub(y[k]).Shift(rat.One), y[k].Sub(x[k]).Shift(rat.One))
	}
	r := pairs.Maximize(lift(g, y).Sub(lift(f, x)))
	if r.Status == lp.Optimal && s.Lipschitz.Less(r.Value) {
		if s.Lipschitz, s.Steepest = r.Value, a.Inside(); r.Point[2*dim].Sign() > 0 {
			s.Steepest = witness.Between(make([]rat.Rat, dim), r.Point, r.Point[2*dim].Inv())
		}
	}
	for k := range dim {
		moved := slices.Clone(x)
		moved[k] = y[0]
		steps := polytope.Polyhedron{Dim: dim + 1, Rows: slices.Concat(a.Rows, linear.SubstituteAll(b.Rows, moved))}
		for _, sign := range []int{1, -1} {
			if pair := &s.slopes(sign)[k]; pair[0] == nil {
				if z, ok := steps.Strictly([]linear.Form{y[0].Sub(x[k]), g.Substitute(moved).Sub(f).Scale(rat.Int(int64(sign)))}); ok {
					*pair = [2][]rat.Rat{z[:dim], linear.EvalAll(moved, z)}
				}
			}
		}
	}
	return r.Status == lp.Optimal
}

// compareLaws confirms a convexity that the probes did not refute: no law may be above the function anywhere.
func (in *inspector) compareLaws(s *surveyor, o int, parts []function.Part) error {
	var laws []*cells.Law
	for side, shape := range []*Shape{&s.Convex, &s.Concave} {
		sign := rat.Int(int64(1 - 2*side))
		if laws = laws[:0]; shape.Witness != nil || !shape.Known {
			continue
		}
		for _, p := range s.probes {
			laws = append(laws, cells.NewLaw(p.law.Scale(sign), len(in.Inputs)))
		}
		for i := 0; i < len(parts) && shape.Witness == nil; i++ {
			body, own := cells.NewBody(parts[i].Shape), cells.NewLaw(parts[i].Circuit.Outputs[o].Scale(sign), len(in.Inputs))
			for j := 0; j < len(laws) && shape.Witness == nil; j++ {
				if body.Exceeds(laws[j], own, rat.Zero) {
					x, _ := parts[i].Shape.Strictly([]linear.Form{laws[j].Sub(own.Form)})
					*shape = in.bend(witness.ValueAt, o, 1-2*side, chord(s.probes[j], x))
				}
			}
			if err := in.ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
