package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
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

// compareProbes decides convexity: a function is convex exactly when none of its laws is above it inside any cell.
func (in *inspector) compareProbes(s *surveyor, o int) error {
	if s.Convex.Known && s.Concave.Known {
		return nil
	}
	if len(s.probes) > maxProbes {
		return fault.TooLargef("more than %d cells are too many to decide convexity", maxProbes)
	}
	slices.SortStableFunc(s.probes, func(a, b probe) int { return slices.Compare(a.order, b.order) })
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
	var doubt [3]bool // a law is on the wrong side, though between regions no chord may show it
	for i := 0; i < len(s.probes) && (!s.Convex.Known || !s.Concave.Known); i++ {
		p := s.probes[i]
		x := rat.Approxes(p.point)
		ownLo, ownHi := laws[numbers[i]].Enclose(x)
		for j, law := range laws {
			lo, hi := law.Enclose(x)
			if j == numbers[i] || hi < ownLo && s.Concave.Known || lo > ownHi && s.Convex.Known {
				continue
			}
			side := law.Eval(p.point).Cmp(p.law.Eval(p.point))
			if shape := [3]*Shape{&s.Concave, nil, &s.Convex}[side+1]; shape != nil && !shape.Known {
				from := s.probes[owners[j]]
				from.point, doubt[side+1] = in.inside(from.shape), true
				if *shape = in.bend(witness.ValueAt, o, side, chord(from, in.inside(p.shape))); !shape.Known {
					*shape = in.bend(witness.ValueAt, o, side, chord(from, p.point))
				}
			}
		}
		if err := in.ctx.Err(); err != nil {
			return err
		}
	}
	s.Convex.Known, s.Concave.Known = s.Convex.Known || !doubt[2], s.Concave.Known || !doubt[0]
	return nil
}

// chord returns the point of a probe, a point of its cell on the way to end, and end.
func chord(from probe, end []rat.Rat) [][]rat.Rat {
	t := rat.New(1, 2)
	for !from.shape.Contains(witness.Between(from.point, end, t)) && t.Log2() > -1<<14 {
		t = rat.Min(t.Mul(t), rat.New(1, 10))
	}
	return [][]rat.Rat{from.point, witness.Between(from.point, end, t), end}
}
