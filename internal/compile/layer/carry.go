package layer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
)

// way is how a value v crosses a layer.
type way int

const (
	shifted  way = iota // relu(±v + shift), never cut off: one neuron, if v is bounded on a side
	opposite            // relu(v) - relu(-v), where relu(v) is a hinge already: one neuron
	paired              // the same with both: two neurons
)

// maxShifted is the longest sum that is shifted. The interval of a longer one is so
// loose that its shift would swamp the value in floats, which is worth one more neuron.
const maxShifted = 128

// carrier is a value that crosses a layer.
type carrier struct {
	form  linear.Form
	way   way
	hinge int         // for opposite: the unit that is relu(form)
	unit  int         // the first of its own
	value linear.Form // of form, over the layer's units
}

func neuronsOf(carriers []carrier) int {
	neurons := len(carriers)
	for _, c := range carriers {
		if c.way == paired {
			neurons++
		}
	}
	return neurons
}

func (l *Layout) boundedOnASide(f linear.Form) bool {
	below, above := true, true
	for _, t := range f.Terms {
		r := l.ranges[t.Var]
		if t.Coef.Sign() < 0 {
			r.HasLo, r.HasHi = r.HasHi, r.HasLo
		}
		below, above = below && r.HasLo, above && r.HasHi
	}
	return below || above
}

// carry gives a stage the units that take its remainders across.
func (l *Layout) carry(s *stage) {
	for _, c := range l.chooseCarriers(s) {
		_, gates := c.form.Split(l.circuit.Inputs)
		if c.way == shifted && len(gates.Terms) > maxShifted {
			c.way = paired
		}
		c.unit = len(s.units)
		own := linear.Variable(c.unit)
		switch c.way {
		case shifted:
			sign, shift := l.shift(c.form)
			s.units = append(s.units, c.form.Scale(sign).Shift(shift))
			c.value = own.Shift(shift.Neg()).Scale(sign)
		case opposite:
			s.units = append(s.units, c.form.Neg())
			c.value = linear.Variable(c.hinge).Sub(own)
		case paired:
			s.units = append(s.units, c.form, c.form.Neg())
			c.value = own.Sub(linear.Variable(c.unit + 1))
		}
		s.carriers = append(s.carriers, c)
	}
}

// chooseCarriers returns a basis of the remainders. Where that takes pairs of neurons, a larger span may be
// cheaper, so bases of the remainders' variables, and of their summands, are tried too.
func (l *Layout) chooseCarriers(s *stage) []carrier {
	var remainders, variables []linear.Form
	summands := slices.Clone(s.bases)
	seen := map[int]bool{}
	for _, n := range s.needs {
		remainders = append(remainders, n.remainder)
		summands = append(summands, n.earlier)
		for _, t := range n.remainder.Terms {
			if !seen[t.Var] {
				seen[t.Var] = true
				variables = append(variables, linear.Variable(t.Var))
			}
		}
	}
	slices.SortFunc(variables, linear.Compare)
	if l.carryAll {
		return l.basis(s, variables, len(variables), variables)
	}
	candidates := slices.Concat(variables, summands, remainders) // the earlier give better conditioned weights
	best := l.basis(s, remainders, len(variables), candidates)
	for _, wider := range [][]linear.Form{variables, summands} {
		if neuronsOf(best) == len(best) {
			break
		}
		other := l.basis(s, wider, len(l.ranges), candidates)
		if neuronsOf(other) < neuronsOf(best) {
			best = other
		}
	}
	return best
}

// basis returns the cheapest basis of the span of some forms, whose rank is at most maxRank,
// from among the candidates and the arguments of the hinges.
func (l *Layout) basis(s *stage, forms []linear.Form, maxRank int, candidates []linear.Form) (chosen []carrier) {
	// Only so many hinges are tried, since further ones seldom lie in a small span.
	const (
		fewestHinges  = 1000
		hingesPerRank = 16
	)
	var span, taken subspace.Modular
	for i := 0; i < len(forms) && span.Rank() < maxRank; i++ {
		span.Add(forms[i])
	}
	try := func(c carrier) {
		if taken.Rank() < span.Rank() && span.Contains(c.form) && taken.Add(c.form) {
			chosen = append(chosen, c)
		}
	}
	for _, f := range candidates {
		if l.boundedOnASide(f) {
			try(carrier{form: f.Linear(), way: shifted})
		}
	}
	if !l.carryAll {
		for i, argument := range s.units[:min(s.hinges, fewestHinges+hingesPerRank*span.Rank())] {
			try(carrier{form: argument, way: opposite, hinge: i})
		}
	}
	for _, f := range candidates {
		try(carrier{form: f.Linear(), way: paired})
	}
	return chosen
}

// shift returns a sign and a short number such that sign f + shift is not negative.
// Where f is bounded it leaves a margin, so that rounding cannot cut the neuron off either.
func (l *Layout) shift(f linear.Form) (sign, shift rat.Rat) {
	const stepBits = 4 // the shift is a multiple of about 1/16 of the range, which adds little to the value's size
	r := l.ranges.Range(f)
	sign = rat.One
	if !r.HasLo {
		r = intervalops.Neg(r)
		sign = sign.Neg()
	}
	if l.isRelu(f) && r.Lo.IsZero() {
		return sign, rat.Zero // a relu passes through another as it is
	}
	size := r.Lo.Abs()
	if r.HasHi {
		size = r.Hi.Sub(r.Lo)
	}
	if size.IsZero() {
		return sign, r.Lo.Neg()
	}
	step := rat.Pow2(size.Log2() - stepBits)
	shift = ratops.Ceil(r.Lo.Neg().Div(step)).Mul(step)
	if r.HasHi {
		shift = shift.Add(step)
	}
	return sign, shift
}

func (l *Layout) isRelu(f linear.Form) bool {
	v, ok := linearops.AsVariable(f)
	return ok && v >= l.circuit.Inputs && l.circuit.Gate(v).Args[0].IsZero()
}
