package condition

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Multiplying out may add this much to four times the size of a condition.
const (
	spareAtoms = 1_000_000 // 16 MB
	spareTerms = 256       // beyond this, one bound on a maximum is cheaper than a bound on each term
)

// Property returns c in disjunctive normal form. The first inputs of the circuit are those of the function.
//
// Where that would be too long, alternatives become one comparison of their maximum: first those that read
// outputs, and only then those on the inputs, which would otherwise be boxes to search one by one.
func (c Condition) Property(values *circuit.Circuit, inputs int) (*proof.Property, error) {
	c = c.OpenGates(values)
	if p := multipliedOut(c, values, spareTerms); p != nil {
		return p, nil
	}
	for _, firstFolded := range []int{inputs, 0} {
		f := folder{values: values.WithOutputs(), firstFolded: firstFolded}
		if p := multipliedOut(f.fold(c), f.values, spareAtoms); p != nil {
			return p, nil
		}
	}
	return nil, fault.Inputf("written as alternatives, the condition passes the limit of %d comparisons; "+
		"within each \"or\", make the comparisons all strict or all not strict, or prove it in parts", spareAtoms)
}

// Alternatives returns the rows of the polyhedra whose union is the closure of where c holds, given that its values
// are affine. Some may be empty. It fails if they are too many.
func (c Condition) Alternatives(variables int) (alternatives [][]linear.Form, ok bool) {
	p := multipliedOut(c, circuit.New(variables), spareAtoms)
	if p == nil {
		return nil, false
	}
	for _, term := range p.Terms {
		rows := make([]linear.Form, len(term))
		for i, atom := range term {
			rows[i] = p.Circuit.Outputs[atom.Output]
		}
		alternatives = append(alternatives, rows)
	}
	return alternatives, true
}

// term is a conjunction.
type term = []proof.Atom

// expansion multiplies a condition out.
type expansion struct {
	values   linear.Set
	ends     []rat.Rat // by value: where it is 0, if it has one variable
	budget   int       // atoms that may still be written; negative once the expansion has failed
	maxTerms int
	tightest [][2]bound // by variable: the lower and the upper bound in the term at hand
}

type bound struct {
	set, strict bool
	at          rat.Rat
}

// multipliedOut returns the normal form, or nil if it is too long.
func multipliedOut(c Condition, values *circuit.Circuit, spareTerms int) *proof.Property {
	size := 4 * c.comparisons()
	e := expansion{budget: spareAtoms + size, maxTerms: spareTerms + size, tightest: make([][2]bound, values.Vars())}
	terms := e.terms(c)
	if e.budget < 0 {
		return nil
	}
	p := &proof.Property{Circuit: values.WithOutputs()}
	numbers := make([]int, len(e.values.Forms)) // plus 1, of the values that are still tested
	for _, t := range distinct(terms) {
		renumbered := make(term, len(t))
		for i, atom := range t {
			if numbers[atom.Output] == 0 {
				p.Circuit.Outputs = append(p.Circuit.Outputs, e.values.Forms[atom.Output])
				numbers[atom.Output] = len(p.Circuit.Outputs)
			}
			renumbered[i] = proof.Atom{Output: numbers[atom.Output] - 1, Strict: atom.Strict}
		}
		p.Terms = append(p.Terms, renumbered)
	}
	if len(p.Circuit.Outputs) == 0 { // the checker takes no function without outputs
		p.Circuit.Outputs = []linear.Form{{}}
	}
	if len(p.Circuit.Gates) > 0 {
		p.Circuit = p.Circuit.Prune()
	}
	return p
}

func (e *expansion) terms(c Condition) (terms []term) {
	switch {
	case e.budget < 0:
		return nil
	case c.Kind == And:
		return e.product(c.Operands(And))
	case c.Kind == Or:
		for _, part := range c.Operands(Or) {
			terms = append(terms, e.terms(part)...)
		}
		if slices.ContainsFunc(terms, func(t term) bool { return len(t) == 0 }) {
			return []term{{}}
		}
		return terms
	case !c.Value.IsConstant():
		return []term{{e.atom(c)}}
	case c.Value.Const.Sign() > 0 || c.Value.IsZero() && c.Kind == AtLeastZero:
		return []term{{}}
	}
	return nil
}

func (e *expansion) atom(c Condition) proof.Atom {
	number, added := e.values.Add(c.Value)
	if added {
		var end rat.Rat
		if len(c.Value.Terms) == 1 {
			end = c.Value.Const.Div(c.Value.Terms[0].Coef).Neg()
		}
		e.ends = append(e.ends, end)
	}
	return proof.Atom{Output: number, Strict: c.Kind == AboveZero}
}

func (e *expansion) product(factors []Condition) []term {
	var common term
	var choices [][]term
	for _, factor := range factors {
		terms := e.terms(factor)
		if len(terms) == 1 {
			common = append(common, terms[0]...)
		} else {
			choices = append(choices, distinct(terms))
		}
	}
	product := e.times([]term{common}, []term{{}})
	for _, terms := range choices {
		product = e.times(product, terms)
	}
	return product
}

// times joins each term of a with each of b, unless their bounds contradict each other.
func (e *expansion) times(a, b []term) (product []term) {
	for _, s := range a {
		for _, t := range b {
			e.budget -= len(s) + len(t)
			if e.budget < 0 || len(product) > e.maxTerms {
				e.budget = -1
				return nil
			}
			if both := sorted(slices.Concat(s, t)); e.consistent(both) {
				product = append(product, both)
			}
		}
	}
	return product
}

// consistent reports whether the atoms that bound a single variable leave each some value.
func (e *expansion) consistent(t term) bool {
	for _, atom := range t {
		e.tightest[e.values.Forms[atom.Output].Terms[0].Var] = [2]bound{}
	}
	for _, atom := range t {
		terms := e.values.Forms[atom.Output].Terms
		if len(terms) > 1 {
			continue
		}
		sign := terms[0].Coef.Sign()
		sides, at := &e.tightest[terms[0].Var], e.ends[atom.Output]
		side := &sides[(1-sign)/2]
		if gain := sign * at.Cmp(side.at); !side.set || gain > 0 || gain == 0 && atom.Strict {
			*side = bound{set: true, strict: atom.Strict, at: at}
		}
		lo, hi := sides[0], sides[1]
		if !lo.set || !hi.set {
			continue
		}
		if room := hi.at.Cmp(lo.at); room < 0 || room == 0 && (lo.strict || hi.strict) {
			return false
		}
	}
	return true
}

// compareAtoms orders by value, the strict atom first.
func compareAtoms(a, b proof.Atom) int {
	switch {
	case a.Output != b.Output || a.Strict == b.Strict:
		return cmp.Compare(a.Output, b.Output)
	case a.Strict:
		return -1
	}
	return 1
}

// sorted orders a term in place, and keeps the strongest atom for each value.
func sorted(t term) term {
	slices.SortFunc(t, compareAtoms)
	return slices.CompactFunc(t, func(a, b proof.Atom) bool { return a.Output == b.Output })
}

// distinct orders sorted terms in place, and keeps each once.
func distinct(terms []term) []term {
	slices.SortFunc(terms, func(s, t term) int { return slices.CompareFunc(s, t, compareAtoms) })
	return slices.CompactFunc(terms, slices.Equal)
}

// Same reports whether two properties have the same terms, in any order and at any scale of their values.
func Same(a, b *proof.Property) bool {
	if a.Circuit.Inputs != b.Circuit.Inputs {
		return false
	}
	both := circuit.New(a.Circuit.Inputs)
	var values linear.Set
	canonical := func(p *proof.Property) (terms []term) {
		var numbers []int
		for _, value := range both.Inline(p.Circuit, linear.Variables(both.Inputs)) {
			number, _ := values.Add(linearops.Primitive(value))
			numbers = append(numbers, number)
		}
		for _, t := range p.Terms {
			t = slices.Clone(t)
			for i := range t {
				t[i].Output = numbers[t[i].Output]
			}
			terms = append(terms, sorted(t))
		}
		return distinct(terms)
	}
	return slices.EqualFunc(canonical(a), canonical(b), slices.Equal)
}
