package formula

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// bitsPerNode makes a long number count as several nodes, so that the limit on
// nodes also bounds memory.
const bitsPerNode = 512

// builder does arithmetic on the forms of one circuit, within the limits.
type builder struct {
	ctx      context.Context
	circuit  *circuit.Circuit
	value    CallValue
	nodes    int
	nextPoll int
	renamed  []int // per gate, for extract; 0 between its calls
}

func (b *builder) poll() {
	if err := b.ctx.Err(); err != nil {
		panic(failure{here, err})
	}
}

// spend counts n nodes, before the work that they stand for.
func (b *builder) spend(n int) {
	b.afford(n)
	if b.nodes += n; b.nodes >= b.nextPoll {
		b.nextPoll = b.nodes + 1024
		b.poll()
	}
}

// afford refuses unless n more nodes fit.
func (b *builder) afford(n int) {
	if n > fault.MaxNodes-b.nodes {
		failTooManyNodes(here)
	}
}

func failTooManyNodes(at int) {
	fail(at, "the formula, with its calls written out, passes the limit of %d million expression nodes",
		fault.MaxNodes/1_000_000)
}

// checked returns a computed constant, unless it is too long.
func (b *builder) checked(x rat.Rat) rat.Rat {
	if bits := x.Bits(); bits > fault.MaxConstantBits {
		failLongConstant()
	} else if bits > 16*bitsPerNode {
		b.poll()
	}
	return x
}

func failLongConstant() {
	fail(here, "a computed constant passes the limit of %d bits", fault.MaxConstantBits)
}

// size returns the number of nodes in f.
func size(f linear.Form) int {
	n := max(1, len(f.Terms)) + f.Const.Bits()/bitsPerNode
	for _, t := range f.Terms {
		n += t.Coef.Bits() / bitsPerNode
	}
	return n
}

// sum is a linear.Sum that is held to the limits at every step. The zero value is 0.
type sum struct {
	terms    []linear.Term
	merged   int // len(terms) after the last merge of like terms
	constant rat.Rat
}

// add adds c f to s.
func (b *builder) add(s *sum, c rat.Rat, f linear.Form) {
	b.spend(size(f) + min(max(1, len(f.Terms))*(c.Bits()/bitsPerNode), fault.MaxNodes))
	for _, t := range f.Terms {
		s.terms = append(s.terms, linear.Term{Var: t.Var, Coef: b.checked(t.Coef.Mul(c))})
	}
	if !f.Const.IsZero() {
		s.constant = b.checked(s.constant.Add(f.Const.Mul(c)))
	}
	if len(s.terms) > 4*s.merged+4096 {
		s.merged = len(b.total(s).Terms)
	}
}

// total merges the like terms of s and returns its value, which holds until the next add.
func (b *builder) total(s *sum) linear.Form {
	slices.SortFunc(s.terms, func(x, y linear.Term) int { return cmp.Compare(x.Var, y.Var) })
	kept := s.terms[:0]
	for _, t := range s.terms {
		if last := len(kept) - 1; last >= 0 && kept[last].Var == t.Var {
			kept[last].Coef = b.checked(kept[last].Coef.Add(t.Coef))
		} else {
			kept = append(kept, t)
		}
	}
	s.terms = linear.FromTerms(kept, rat.Zero).Terms
	return linear.Form{Terms: s.terms, Const: s.constant}
}

// combine returns x f + y g.
func (b *builder) combine(x rat.Rat, f linear.Form, y rat.Rat, g linear.Form) linear.Form {
	var s sum
	b.add(&s, x, f)
	b.add(&s, y, g)
	return b.total(&s)
}

// gate is Apply for arguments that may be used many times, and so are counted again.
func (b *builder) gate(op circuit.Op, args ...linear.Form) linear.Form {
	for _, a := range args {
		b.spend(size(a))
	}
	return b.circuit.Apply(op, args...)
}

// inline copies the gates of sub, with args for its inputs, and returns its outputs.
func (b *builder) inline(sub *circuit.Circuit, args []linear.Form) []linear.Form {
	b.spend(len(args) + len(sub.Gates) + len(sub.Outputs))
	values := append(make([]linear.Form, 0, sub.Vars()), args...)
	substitute := func(forms []linear.Form) []linear.Form {
		b.spend(len(forms))
		out := make([]linear.Form, len(forms))
		for i, f := range forms {
			b.spend(f.Const.Bits() / bitsPerNode)
			s := sum{constant: f.Const}
			for _, t := range f.Terms {
				b.add(&s, t.Coef, values[t.Var])
			}
			out[i] = b.total(&s)
		}
		return out
	}
	for _, g := range sub.Gates {
		values = append(values, b.fold(circuit.Gate{Op: g.Op, Args: substitute(g.Args)}))
	}
	return substitute(sub.Outputs)
}

// fold adds a gate, unless it is a call at a constant point. That is a constant, and so may be a factor.
func (b *builder) fold(g circuit.Gate) linear.Form {
	if g.Op != circuit.Call || slices.ContainsFunc(g.Args, func(a linear.Form) bool { return !a.IsConstant() }) {
		return circuitops.Smooth{Circuit: b.circuit}.Apply(g.Op, g.Args...)
	}
	callee, output := g.Callee()
	y, err := b.value(callee, output, linearops.EvalAll(g.Args[2:], nil))
	if err != nil {
		panic(failure{here, err})
	}
	return linear.Constant(b.checked(y))
}

// extract returns the circuit that computes outputs from the given variables,
// which include all that they depend on.
func (b *builder) extract(inputs []*symbol, outputs []linear.Form) *circuit.Circuit {
	first, gates := b.circuit.Inputs, b.reach(outputs)
	position := make(map[int]int, len(inputs))
	for i, s := range inputs {
		position[s.variable()] = i
	}
	for i, g := range gates {
		b.renamed[g] = len(inputs) + i
	}
	rename := func(forms []linear.Form) []linear.Form {
		out := make([]linear.Form, len(forms))
		for i, f := range forms {
			terms := slices.Clone(f.Terms)
			for j, t := range terms {
				if t.Var < first {
					terms[j].Var = position[t.Var]
				} else {
					terms[j].Var = b.renamed[t.Var-first]
				}
			}
			out[i] = linear.FromTerms(terms, f.Const)
		}
		return out
	}
	c := circuit.Affine(len(inputs), rename(outputs))
	c.Gates = make([]circuit.Gate, len(gates))
	for i, g := range gates {
		c.Gates[i] = circuit.Gate{Op: b.circuit.Gates[g].Op, Args: rename(b.circuit.Gates[g].Args)}
		if c.Gates[i].Op <= circuit.Min { // only maxima and minima keep their arguments in order
			slices.SortFunc(c.Gates[i].Args, linear.Compare)
		}
	}
	for _, g := range gates {
		b.renamed[g] = 0
	}
	return c
}

// reach returns the gates that forms depend on, in order, and marks them in
// renamed. Its time does not depend on the other gates.
func (b *builder) reach(forms []linear.Form) (gates []int) {
	b.renamed = append(b.renamed, make([]int, len(b.circuit.Gates)-len(b.renamed))...)
	for done := 0; ; done++ {
		for _, f := range forms {
			for _, t := range f.Terms {
				if g := t.Var - b.circuit.Inputs; g >= 0 && b.renamed[g] == 0 {
					b.renamed[g], gates = 1, append(gates, g)
				}
			}
		}
		if done == len(gates) {
			slices.Sort(gates)
			return gates
		}
		forms = b.circuit.Gates[gates[done]].Args
	}
}
