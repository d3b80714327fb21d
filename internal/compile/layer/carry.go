package layer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/function/network"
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
	hinge int // for opposite
	unit  int
	value linear.Form // of form, over the layer's units
}

func (l *Layout) oneSided(f linear.Form) bool {
	lo, hi := true, true
	for _, t := range f.Terms {
		r := l.ranges[t.Var]
		if t.Coef.Sign() < 0 {
			r.HasLo, r.HasHi = r.HasHi, r.HasLo
		}
		lo, hi = lo && r.HasLo, hi && r.HasHi
	}
	return lo || hi
}

// carry chooses what crosses a stage: a basis of the remainders. Where that takes
// pairs, a larger span may be cheaper, so the bases and the variables are tried too.
func (l *Layout) carry(s *stage) {
	var remainders, parts, symbols []linear.Form
	seen := map[int]bool{}
	for _, n := range s.needs {
		remainders, parts = append(remainders, n.remainder), append(parts, n.rest)
		for _, t := range n.remainder.Terms {
			if !seen[t.Var] {
				seen[t.Var], symbols = true, append(symbols, linear.Variable(t.Var))
			}
		}
	}
	slices.SortFunc(symbols, linear.Compare)
	parts = append(slices.Clone(s.bases), parts...)
	pools := [][]linear.Form{symbols, parts, remainders}
	if l.plain {
		pools, remainders = [][]linear.Form{symbols, nil}, symbols
	}
	best, cost := l.basis(s, remainders, pools, len(symbols))
	for _, wider := range pools[:2] {
		if cost > len(best) && !l.plain {
			if other, otherCost := l.basis(s, wider, pools, len(l.ranges)); otherCost < cost {
				best, cost = other, otherCost
			}
		}
	}
	for _, c := range best {
		c.unit = len(s.units)
		own := linear.Variable(c.unit)
		if _, gates := c.form.Split(l.c.Inputs); c.way == shifted && len(gates.Terms) > maxShifted {
			c.way = paired
		}
		switch c.way {
		case shifted:
			sign, shift := l.shift(c.form)
			s.units, c.value = append(s.units, c.form.Scale(sign).Shift(shift)), own.Shift(shift.Neg()).Scale(sign)
		case opposite:
			s.units, c.value = append(s.units, c.form.Neg()), linear.Variable(c.hinge).Sub(own)
		case paired:
			s.units, c.value = append(s.units, c.form, c.form.Neg()), own.Sub(linear.Variable(c.unit+1))
		}
		s.carriers = append(s.carriers, c)
	}
}

// basis returns the cheapest basis of the span of forms, whose rank is at most
// most, from the pools and the hinges. Earlier pools give better conditioned weights.
func (l *Layout) basis(s *stage, forms []linear.Form, pools [][]linear.Form, most int) (chosen []carrier, cost int) {
	var span, taken subspace.Modular
	for i := 0; i < len(forms) && span.Rank() < most; i++ {
		span.Add(forms[i])
	}
	try := func(c carrier) {
		if taken.Rank() < span.Rank() && span.Contains(c.form) && taken.Add(c.form) {
			chosen, cost = append(chosen, c), cost+max(1, int(c.way))
		}
	}
	fromPools := func(w way) {
		for _, pool := range pools {
			for _, f := range pool {
				if w == paired || l.oneSided(f) {
					try(carrier{form: f.Linear(), way: w})
				}
			}
		}
	}
	if fromPools(shifted); l.plain {
		fromPools(paired)
	}
	for i, test := range s.units[:min(s.hinges, 1000+16*span.Rank())] { // further ones seldom lie in a small span
		try(carrier{form: test, way: opposite, hinge: i})
	}
	fromPools(paired)
	return chosen, cost
}

// shift returns a sign and a short number such that sign f + shift is not negative.
// Where f is bounded it leaves a margin, so that rounding cannot cut the neuron off either.
func (l *Layout) shift(f linear.Form) (sign, shift rat.Rat) {
	r, sign := l.ranges.Range(f), rat.One
	if !r.HasLo {
		r, sign = r.Neg(), sign.Neg()
	}
	if v, ok := f.AsVariable(); ok && v >= l.c.Inputs && l.c.Gate(v).Args[0].IsZero() && r.Lo.IsZero() {
		return sign, rat.Zero // a relu passes through another as it is
	}
	size := r.Lo.Abs()
	if r.HasHi {
		size = r.Hi.Sub(r.Lo)
	}
	if size.IsZero() {
		return sign, r.Lo.Neg()
	}
	step := rat.Pow2(size.Log2() - 4)
	if shift = r.Lo.Neg().Div(step).Ceil().Mul(step); r.HasHi {
		shift = shift.Add(step)
	}
	return sign, shift
}

// supply returns the stage's needs as forms of its units, if the carriers span them.
func (s *stage) supply() (_ network.Layer, spanned bool) {
	var monics linear.Set
	var span subspace.Span
	var values, monicValues []linear.Form
	for _, c := range s.carriers {
		monic, lead := c.form.Linear().Monic()
		monics.Add(monic)
		values, monicValues = append(values, c.value), append(monicValues, c.value.Shift(c.form.Const.Neg()).Scale(lead.Inv()))
	}
	// direct writes f by one carrier, or variable by variable, without elimination.
	direct := func(f linear.Form) (linear.Form, bool) {
		if len(f.Terms) > 1 {
			monic, lead := f.Linear().Monic()
			if i, ok := monics.Find(monic); ok {
				return monicValues[i].Scale(lead).Shift(f.Const), true
			}
		}
		var sum linear.Sum
		for _, t := range f.Terms {
			i, ok := monics.Find(linear.Variable(t.Var))
			if !ok {
				return f, false
			}
			sum.Add(t.Coef, monicValues[i])
		}
		return sum.Form().Shift(f.Const), true
	}
	bases, known := make([]linear.Form, len(s.bases)), make([]bool, len(s.bases))
	for i, base := range s.bases {
		bases[i], known[i] = direct(base)
	}
	layer := make(network.Layer, len(s.needs))
	for i, n := range s.needs {
		carried, ok := direct(n.remainder)
		if !ok && !slices.ContainsFunc(n.bases.Terms, func(t linear.Term) bool { return !known[t.Var] }) {
			carried, ok = direct(n.rest)
			carried = carried.Add(n.bases.Substitute(bases))
		}
		if !ok {
			for _, c := range s.carriers[len(span.Basis):] {
				span.Add(c.form)
			}
			if carried, ok = span.Express(n.remainder); !ok {
				return nil, false
			}
			carried = carried.Substitute(values)
		}
		layer[i] = n.hinges.Add(carried)
	}
	return layer, true
}
