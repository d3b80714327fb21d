package layer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// split is a gate as one of a stage's bases, plus weight times one of its hinges.
type split struct {
	base, hinge int
	weight      rat.Rat
}

// takeHinges starts the stage for a level, by writing what is pending in terms of that level's hinges.
func (l *Layout) takeHinges(level int) *stage {
	splits, bases, arguments := l.splitGates(l.pendingGates(level))
	s := &stage{bases: bases}
	for _, f := range l.pending {
		onHinges := make([]linear.Term, 0, len(f.Terms))
		onBases := make([]linear.Term, 0, len(f.Terms))
		n := need{earlier: linear.Constant(f.Const)}
		for _, t := range f.Terms {
			if l.levels[t.Var] != level {
				n.earlier.Terms = append(n.earlier.Terms, t)
				continue
			}
			gate := splits[t.Var]
			onHinges = append(onHinges, linear.Term{Var: gate.hinge, Coef: t.Coef.Mul(gate.weight)})
			onBases = append(onBases, linear.Term{Var: gate.base, Coef: t.Coef})
		}
		n.hinges = linear.FromTerms(onHinges, rat.Zero)
		n.bases = linear.FromTerms(onBases, rat.Zero)
		n.remainder = n.bases.Substitute(bases).Add(n.earlier)
		s.needs = append(s.needs, n)
	}
	s.addHinges(arguments)
	return s
}

// pendingGates returns the variables of a level that are read by what is pending, in order.
func (l *Layout) pendingGates(level int) []int {
	read := map[int]bool{}
	for _, f := range l.pending {
		for _, t := range f.Terms {
			if l.levels[t.Var] == level {
				read[t.Var] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(read))
}

// addHinges gives a unit to each hinge that does not cancel, and renumbers the needs to match.
func (s *stage) addHinges(arguments []linear.Form) {
	used := make([]bool, len(arguments))
	for _, n := range s.needs {
		for _, t := range n.hinges.Terms {
			used[t.Var] = true
		}
	}
	units := make([]int, len(arguments))
	for i, argument := range arguments {
		if used[i] {
			units[i] = len(s.units)
			s.units = append(s.units, argument)
		}
	}
	for _, n := range s.needs {
		for i, t := range n.hinges.Terms {
			n.hinges.Terms[i].Var = units[t.Var]
		}
	}
	s.hinges = len(s.units)
}

// splitGates writes each gate as a base plus a hinge, such that few bases have to be carried.
// It returns the splits by variable, the distinct bases, and the distinct arguments of the hinges.
func (l *Layout) splitGates(gates []int) (splits map[int]split, bases, arguments []linear.Form) {
	var monics, distinctBases linear.Set
	var leads []rat.Rat // by hinge, its argument over its monic
	splits = make(map[int]split, len(gates))
	sharing := l.sharing(gates)
	for i, v := range gates {
		g := l.circuit.Gate(v)
		side := 0 // of the base: the cheaper argument, or else the one that more gates have
		if cmp.Or(l.price(g.Args[1])-l.price(g.Args[0]), sharing[i][0]-sharing[i][1]) < 0 {
			side = 1
		}
		argument := g.Args[1-side].Sub(g.Args[side]).Scale(g.Op.Sense())
		monic, lead := argument.Monic()
		if l.faithful && lead.Sign() < 0 {
			monic, lead = monic.Neg(), lead.Neg()
		}
		hinge, added := monics.Add(monic)
		if added {
			arguments = append(arguments, argument)
			leads = append(leads, lead)
		}
		ratio := lead.Div(leads[hinge])
		if ratio.Sign() < 0 { // the hinge that exists faces the other way, and so serves the other base
			side = 1 - side
		}
		base, _ := distinctBases.Add(g.Args[side])
		splits[v] = split{base, hinge, ratio.Abs().Mul(g.Op.Sense())}
	}
	return splits, distinctBases.Forms, arguments
}

// sharing returns, for both arguments of each gate, how many of the gates' arguments differ from it by a constant.
func (l *Layout) sharing(gates []int) [][2]int {
	var distinct linear.Set
	var counts []int
	numbers := make([][2]int, len(gates))
	for i, v := range gates {
		for side, a := range l.circuit.Gate(v).Args {
			number, added := distinct.Add(a.Linear())
			if added {
				counts = append(counts, 0)
			}
			counts[number]++
			numbers[i][side] = number
		}
	}
	sharing := make([][2]int, len(gates))
	for i, pair := range numbers {
		sharing[i] = [2]int{counts[pair[0]], counts[pair[1]]}
	}
	return sharing
}

// price ranks a base by what it costs to carry.
func (l *Layout) price(base linear.Form) int {
	const (
		free       = iota // a constant
		ofInputs          // they often cross a layer anyway
		oneNeuron         // it is bounded on a side
		twoNeurons        // it is not
	)
	_, gates := base.Split(l.circuit.Inputs)
	switch {
	case base.IsConstant():
		return free
	case gates.IsConstant():
		return ofInputs
	case l.boundedOnASide(base):
		return oneNeuron
	}
	return twoNeurons
}
