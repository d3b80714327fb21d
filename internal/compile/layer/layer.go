// Package layer turns a circuit of two-way gates into the layers of a network.
package layer

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Layout is a circuit of two-way gates, arranged in layers.
//
// It is made from the outputs backwards. A gate is a base plus a hinge: max(a, b)
// = a + relu(b - a). Each value that the next layer needs is then a sum of this
// layer's hinges and a remainder, which has to cross the layer (carry.go). The
// hinges' arguments and the carried values are what the layer before must supply.
type Layout struct {
	c       *circuit.Circuit
	ranges  interval.Box
	levels  []int
	stages  []*stage // from the last hidden layer to the first
	first   []linear.Form
	skip    network.Layer
	Neurons int
	late    bool
	plain   bool // carry every variable that is read, not a basis
}

// stage is one hidden layer.
type stage struct {
	needs  []need        // of the layer after
	units  []linear.Form // the neurons' arguments, over the circuit's variables
	hinges int           // how many of the units, the first, are hinges

	bases    []linear.Form
	carriers []carrier
}

// need is a value as a form of a stage's hinges, plus a remainder, which is rest plus a form of its bases.
type need struct{ hinges, remainder, rest, bases linear.Form }

// arrange arranges c. With late, each gate is computed as late as its readers allow, and otherwise as early as possible.
func arrange(c *circuit.Circuit, ranges interval.Box, late, skip, plain bool) *Layout {
	l := &Layout{c: c, ranges: ranges, levels: c.Levels(), first: c.Outputs, late: late, plain: plain}
	depth := circuit.Level(l.levels, c.Outputs...)
	if late {
		l.levels = lateLevels(c, depth)
	}
	if skip && depth > 0 {
		l.first = nil
		for _, out := range c.Outputs {
			direct, gates := out.Split(c.Inputs)
			l.skip, l.first = append(l.skip, direct.Linear()), append(l.first, gates.Shift(out.Const))
		}
	}
	for level := depth; level > 0; level-- {
		s := l.takeHinges(level)
		if s.hinges == 0 { // its hinges cancel
			l.first = make([]linear.Form, len(s.needs))
			for i, n := range s.needs {
				l.first[i] = n.remainder
			}
			continue
		}
		l.carry(s)
		l.stages, l.first, l.Neurons = append(l.stages, s), s.units, l.Neurons+len(s.units)
	}
	return l
}

func lateLevels(c *circuit.Circuit, depth int) []int {
	levels := slices.Repeat([]int{depth}, c.Vars())
	for i, g := range slices.Backward(c.Gates) {
		for _, a := range g.Args {
			for _, t := range a.Terms {
				levels[t.Var] = min(levels[t.Var], levels[c.Inputs+i]-1)
			}
		}
	}
	clear(levels[:c.Inputs])
	return levels
}

// split is a gate as bases[base] + weight times a hinge.
type split struct {
	base, hinge int
	weight      rat.Rat
}

// takeHinges writes the current needs in terms of the hinges of one level.
func (l *Layout) takeHinges(level int) *stage {
	s, splits := &stage{}, map[int]split{}
	var gates []int
	for _, f := range l.first {
		for _, t := range f.Terms {
			if _, seen := splits[t.Var]; !seen && l.levels[t.Var] == level {
				splits[t.Var], gates = split{}, append(gates, t.Var)
			}
		}
	}
	slices.Sort(gates)
	tests := l.splitGates(s, gates, splits)

	used := make([]int, len(tests)) // by test: its unit plus 1
	for _, f := range l.first {
		hinges, bases := make([]linear.Term, 0, len(f.Terms)), make([]linear.Term, 0, len(f.Terms))
		var rest []linear.Term
		for _, t := range f.Terms {
			if l.levels[t.Var] != level {
				rest = append(rest, t)
				continue
			}
			g := splits[t.Var]
			hinges, bases = append(hinges, linear.Term{Var: g.hinge, Coef: t.Coef.Mul(g.weight)}), append(bases, linear.Term{Var: g.base, Coef: t.Coef})
		}
		n := need{hinges: linear.FromTerms(hinges, rat.Zero), rest: linear.Form{Terms: rest, Const: f.Const}, bases: linear.FromTerms(bases, rat.Zero)}
		n.remainder = n.bases.Substitute(s.bases).Add(n.rest)
		for _, t := range n.hinges.Terms {
			used[t.Var] = 1
		}
		s.needs = append(s.needs, n)
	}
	for i, test := range tests {
		if used[i] != 0 {
			used[i], s.units = len(s.units), append(s.units, test)
		}
	}
	for _, n := range s.needs {
		for i, t := range n.hinges.Terms {
			n.hinges.Terms[i].Var = used[t.Var]
		}
	}
	s.hinges = len(s.units)
	return s
}

// splitGates chooses each gate's base, so that few are carried, and returns the distinct arguments of the hinges.
func (l *Layout) splitGates(s *stage, gates []int, splits map[int]split) (tests []linear.Form) {
	var args, monics, bases linear.Set
	var leads []rat.Rat
	counts, ids := []int{}, make([][2]int, len(gates))
	for i, v := range gates {
		for side, a := range l.c.Gate(v).Args {
			id, added := args.Add(a.Linear())
			if ids[i][side] = id; added {
				counts = append(counts, 0)
			}
			counts[id]++
		}
	}
	for i, v := range gates {
		g := l.c.Gate(v)
		side := 0
		if cmp.Or(l.price(g.Args[1])-l.price(g.Args[0]), counts[ids[i][0]]-counts[ids[i][1]]) < 0 {
			side = 1
		}
		test := g.Args[1-side].Sub(g.Args[side]).Scale(g.Op.Sense())
		monic, lead := test.Monic()
		hinge, added := monics.Add(monic)
		if added {
			tests, leads = append(tests, test), append(leads, lead)
		}
		ratio := lead.Div(leads[hinge])
		if ratio.Sign() < 0 { // the hinge that exists serves the other base
			side = 1 - side
		}
		base, _ := bases.Add(g.Args[side])
		splits[v] = split{base, hinge, ratio.Abs().Mul(g.Op.Sense())}
	}
	s.bases = bases.Forms
	return tests
}

// price ranks bases: a constant is free, and the inputs often cross a layer anyway.
func (l *Layout) price(base linear.Form) int {
	switch _, gates := base.Split(l.c.Inputs); {
	case base.IsConstant():
		return 0
	case gates.IsConstant():
		return 1
	case l.oneSided(base):
		return 2
	}
	return 3
}
