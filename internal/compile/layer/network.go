package layer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Network builds the layers, with the rule for the step to them from the circuit.
func (l *Layout) Network() (*network.Network, proof.Neurons, error) {
	layers := []network.Layer{l.pending}
	var rule proof.Neurons
	for _, s := range slices.Backward(l.stages) {
		for _, c := range s.carriers {
			if c.way == shifted {
				active := proof.Active{Layer: len(layers) - 1, Unit: c.unit, Value: s.units[c.unit]}
				rule.Active = append(rule.Active, active)
			}
		}
		layer, spanned := s.nextLayer()
		switch {
		case !spanned && l.carryAll:
			return nil, rule, fault.Internalf("a value is not among those that cross its layer")
		case !spanned: // bases are chosen modulo a prime, which the source's numbers can defeat
			all := l.options
			all.carryAll = true
			return arrange(l.circuit, l.ranges, all).Network()
		}
		layers = append(layers, layer)
	}
	n := network.New(l.circuit.Inputs, layers)
	if slices.ContainsFunc(l.direct, func(f linear.Form) bool { return !f.IsZero() }) {
		n.Skip = l.direct
	}
	return n, rule, nil
}

// nextLayer returns the stage's needs as forms of its units, if the carriers span them.
func (s *stage) nextLayer() (layer network.Layer, spanned bool) {
	carried := newCarried(s)
	layer = make(network.Layer, len(s.needs))
	for i, n := range s.needs {
		remainder, ok := carried.lookUp(n.remainder)
		if !ok {
			remainder, ok = carried.lookUpSummands(n)
		}
		if !ok {
			remainder, ok = carried.solveFor(n.remainder)
		}
		if !ok {
			return nil, false
		}
		layer[i] = n.hinges.Add(remainder)
	}
	return layer, true
}

// carried writes values of the circuit over the units of a stage, by way of its carriers.
type carried struct {
	carriers    []carrier
	values      []linear.Form // by carrier
	monics      linear.Set    // by carrier, its form scaled to a first coefficient of 1, without the constant
	monicValues []linear.Form // likewise
	bases       []linear.Form // by base of the stage, its value if lookUp finds it
	baseFound   []bool
	span        subspace.Span // of the carriers; filled in only once it is needed
}

func newCarried(s *stage) *carried {
	c := &carried{carriers: s.carriers}
	for _, carrier := range s.carriers {
		monic, lead := carrier.form.Linear().Monic()
		c.monics.Add(monic)
		c.values = append(c.values, carrier.value)
		c.monicValues = append(c.monicValues, carrier.value.Shift(carrier.form.Const.Neg()).Scale(lead.Inv()))
	}
	c.bases = make([]linear.Form, len(s.bases))
	c.baseFound = make([]bool, len(s.bases))
	for i, base := range s.bases {
		c.bases[i], c.baseFound[i] = c.lookUp(base)
	}
	return c
}

// lookUp writes f by one carrier, or by one for each of its variables.
func (c *carried) lookUp(f linear.Form) (value linear.Form, ok bool) {
	if len(f.Terms) > 1 {
		monic, lead := f.Linear().Monic()
		if i, ok := c.monics.Find(monic); ok {
			return c.monicValues[i].Scale(lead).Shift(f.Const), true
		}
	}
	var sum linear.Sum
	for _, t := range f.Terms {
		i, ok := c.monics.Find(linear.Variable(t.Var))
		if !ok {
			return value, false
		}
		sum.Add(t.Coef, c.monicValues[i])
	}
	return sum.Form().Shift(f.Const), true
}

// lookUpSummands writes a remainder by looking up its bases, and the rest of it.
func (c *carried) lookUpSummands(n need) (value linear.Form, ok bool) {
	if slices.ContainsFunc(n.bases.Terms, func(t linear.Term) bool { return !c.baseFound[t.Var] }) {
		return value, false
	}
	earlier, ok := c.lookUp(n.earlier)
	if !ok {
		return value, false
	}
	return earlier.Add(n.bases.Substitute(c.bases)), true
}

// solveFor writes f by Gaussian elimination, which is slower than a look-up and gives longer weights.
func (c *carried) solveFor(f linear.Form) (value linear.Form, ok bool) {
	for _, carrier := range c.carriers[len(c.span.Basis):] {
		c.span.Add(carrier.form)
	}
	combination, ok := c.span.Express(f)
	if !ok {
		return value, false
	}
	return combination.Substitute(c.values), true
}
