package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// applyRules notes what follows for output o from the gates alone: a range, and perhaps convexity or concavity.
func (in *inspector) applyRules(o int) {
	p := &in.profiles[o]
	r := in.gates.Ranges(in.sampler.Box).Range(in.gates.Outputs[o])
	if r.HasLo {
		p.Min.Known = r.Lo.Equal(p.Min.Value)
		p.Min.Bound = r.Lo.FloatBelow()
	}
	if r.HasHi {
		p.Max.Known = r.Hi.Equal(p.Max.Value)
		p.Max.Bound = r.Hi.FloatAbove()
	}
	proved := curvatureByRules(in.gates, o)
	p.Convex.Known, p.Concave.Known = proved.convex, proved.concave
}

// provedCurvature is what the rules prove of a value. An affine value is both convex and concave.
type provedCurvature struct{ convex, concave bool }

func (c provedCurvature) in(sense int) bool {
	if sense == up {
		return c.convex
	}
	return c.concave
}

// curvatureByRules uses that sums and maxima of convex values are convex, and likewise for minima and concave values.
func curvatureByRules(c *circuit.Circuit, o int) provedCurvature {
	affine := provedCurvature{convex: true, concave: true}
	variables := slices.Repeat([]provedCurvature{affine}, c.Inputs)
	ofAll := func(forms ...linear.Form) provedCurvature {
		all := affine
		for _, f := range forms {
			for _, t := range f.Terms {
				all.convex = all.convex && variables[t.Var].in(t.Coef.Sign())
				all.concave = all.concave && variables[t.Var].in(-t.Coef.Sign())
			}
		}
		return all
	}
	for _, g := range c.Gates {
		args := ofAll(g.Args...)
		variables = append(variables, provedCurvature{
			convex:  g.Op == circuit.Max && args.convex,
			concave: g.Op == circuit.Min && args.concave,
		})
	}
	return ofAll(c.Outputs[o])
}

// possibleTrends is the inputs along which a value may rise, and those along which it may fall.
type possibleTrends struct{ rises, falls inputSet }

func (t *possibleTrends) in(sense int) *inputSet {
	if sense == up {
		return &t.rises
	}
	return &t.falls
}

// decideTrends marks the inputs for which the rules exclude the rise or fall that sampling has not found.
// A maximum or a minimum can only rise where one of its arguments does.
func (in *inspector) decideTrends() {
	c := in.gates
	variables := make([]possibleTrends, c.Vars())
	include := func(into *possibleTrends, forms ...linear.Form) {
		for _, f := range forms {
			for _, t := range f.Terms {
				into.rises.Or(&into.rises, variables[t.Var].in(t.Coef.Sign()))
				into.falls.Or(&into.falls, variables[t.Var].in(-t.Coef.Sign()))
			}
		}
	}
	for k := range c.Inputs {
		variables[k].rises.SetBit(&variables[k].rises, k, 1)
	}
	for i, g := range c.Gates {
		include(&variables[c.Inputs+i], g.Args...)
	}
	for o, output := range c.Outputs {
		var possible possibleTrends
		include(&possible, output)
		p := &in.profiles[o]
		for k := range p.decided {
			open := func(sense int) bool { return possible.in(sense).Bit(k) == 1 && !p.pairs(sense)[k].Found() }
			p.decided[k] = !open(up) && !open(down)
		}
	}
}
