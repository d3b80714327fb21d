package inspect

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// part is a function of some of the inputs. Each of its outputs is a summand of one output of the whole function,
// whose other summands read none of these inputs.
type part struct {
	inputs    []int         // by its own input, that of the whole
	outputs   []int         // by its own output, that of the whole
	summands  []linear.Form // by its own output, in the variables of the whole circuit
	inspector *inspector
}

// inputSet has a bit for each input.
type inputSet = big.Int

// separate writes the outputs as sums of parts. It returns nil unless the domain is a box and
// two parts have gates, since otherwise the parts have as many cells as the whole.
func (in *inspector) separate() []*part {
	c := in.gates
	if _, isBox := in.Domain.AsBox(); c == nil || !isBox {
		return nil
	}
	reads := inputsRead(c)
	var parts []*part
	byInputs := map[string]*part{}
	bent := map[*part]bool{}
	for o, output := range c.Outputs {
		for _, s := range summandsOf(output, reads) {
			key := string(s.inputs.Bytes())
			p := byInputs[key]
			if p == nil {
				p = &part{inputs: members(&s.inputs)}
				byInputs[key] = p
				parts = append(parts, p)
			}
			form := linear.FromTerms(s.terms, rat.Zero)
			p.outputs = append(p.outputs, o)
			p.summands = append(p.summands, form)
			if _, gates := form.Split(c.Inputs); !gates.IsConstant() {
				bent[p] = true
			}
		}
	}
	if len(bent) < 2 {
		return nil
	}
	return parts
}

// inputsRead returns, for each variable of c, the inputs that it depends on.
func inputsRead(c *circuit.Circuit) []inputSet {
	reads := make([]inputSet, c.Vars())
	for v := range reads {
		if v < c.Inputs {
			reads[v].SetBit(&reads[v], v, 1)
			continue
		}
		for _, arg := range c.Gate(v).Args {
			for _, t := range arg.Terms {
				reads[v].Or(&reads[v], &reads[t.Var])
			}
		}
	}
	return reads
}

func members(set *inputSet) (inputs []int) {
	for k := range set.BitLen() {
		if set.Bit(k) == 1 {
			inputs = append(inputs, k)
		}
	}
	return inputs
}

// summand is some terms of an output, with the inputs that they depend on.
type summand struct {
	terms  []linear.Term
	inputs inputSet
}

// summandsOf groups the terms of an output as finely as it can without two groups that read the same input.
func summandsOf(output linear.Form, reads []inputSet) (summands []*summand) {
	var common inputSet
	for _, t := range output.Terms {
		merged := &summand{}
		merged.inputs.Set(&reads[t.Var])
		summands = slices.DeleteFunc(summands, func(s *summand) bool {
			if common.And(&s.inputs, &reads[t.Var]).Sign() == 0 {
				return false
			}
			merged.inputs.Or(&merged.inputs, &s.inputs)
			merged.terms = append(s.terms, merged.terms...)
			return true
		})
		merged.terms = append(merged.terms, t)
		summands = append(summands, merged)
	}
	slices.SortFunc(summands, func(a, b *summand) int {
		return cmp.Compare(a.inputs.TrailingZeroBits(), b.inputs.TrailingZeroBits())
	})
	return summands
}

// function returns the part of a circuit as a function of its own inputs, on its sides of a box.
func (p *part) function(c *circuit.Circuit, box interval.Box) *function.Func {
	renumbered := make([]linear.Form, c.Inputs)
	var sides interval.Box
	for own, k := range p.inputs {
		renumbered[k] = linear.Variable(own)
		sides = append(sides, box[k])
	}
	own := c.WithOutputs(p.summands...).Prune().Precompose(len(p.inputs), renumbered)
	f := function.New(make([]string, len(p.inputs)), make([]string, len(p.outputs)), function.Circuit{Circuit: own})
	return f.On(polytope.FromBox(sides))
}

// inspectSum inspects each part, and puts their facts together, also if some are still unknown.
func (in *inspector) inspectSum(parts []*part) error {
	box := in.Domain.Bounds()
	var inspectors []*inspector
	for _, p := range parts {
		p.inspector = &inspector{ctx: in.ctx, options: in.options}
		if err := p.inspector.prepare(p.function(in.gates, box)); err != nil {
			return err
		}
		inspectors = append(inspectors, p.inspector)
	}
	err := findFacts(inspectors...)
	origin := make([]rat.Rat, len(box))
	for k, side := range box {
		origin[k] = side.Clamp(rat.Zero)
	}
	totals := make([]total, len(in.profiles))
	for o := range totals {
		totals[o] = newTotal(&in.profiles[o], in.gates.Outputs[o].Const, origin)
	}
	for _, p := range parts {
		for own, o := range p.outputs {
			totals[o].add(&p.inspector.profiles[own], p.inputs)
		}
	}
	return err
}
