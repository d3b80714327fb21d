package program

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxGateTerms bounds the terms of all gates together. Each becomes a few instructions, so more would
// fill a megabyte, and take a C compiler minutes.
const maxGateTerms = 50_000

// Gates computes every gate in turn. Gate i is the variable after the inputs and the gates before it.
type Gates struct {
	Gates   []Gate
	Outputs []Affine
}

// Gate is the largest or the smallest of its arguments.
type Gate struct {
	IsMax bool
	Args  []Affine
}

// gates stores a continuous circuit. A maximum or minimum is exact, and is off by no more than its worst argument.
func (b *builder) gates(c *circuit.Circuit) (*Gates, error) {
	g := &Gates{}
	sizes := magnitudes(c.Ranges(b.box).Outward()) // of the computed values, once their errors are added
	errs := make([]float64, c.Vars())
	terms := 0
	store := func(form linear.Form) (Affine, float64) {
		stored := b.affine(form)
		err := b.formError(form, stored, sizes)
		for _, t := range form.Terms {
			err += float64(math.Abs(t.Coef.Approx()) * errs[t.Var])
		}
		terms += len(form.Terms)
		return stored, err
	}
	for i, gate := range c.Gates {
		v := c.Inputs + i
		stored := Gate{IsMax: gate.Op == circuit.Max}
		for _, arg := range gate.Args {
			form, err := store(arg)
			stored.Args = append(stored.Args, form)
			errs[v] = max(errs[v], err)
		}
		sizes[v] += errs[v]
		g.Gates = append(g.Gates, stored)
		if terms > maxGateTerms {
			return nil, fault.TooLargef("the function is too large for lookup code: it has no small tree, " +
				"and too many gates to write out; narrow --domain, or write its network with compile")
		}
	}
	for o, output := range c.Outputs {
		form, err := store(output)
		g.Outputs = append(g.Outputs, form)
		b.raise(o, err)
	}
	return g, nil
}
