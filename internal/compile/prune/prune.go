// Package prune rids a network of the neurons that never switch on a domain.
//
// A neuron that is always off goes. Those that are always on are affine, so they go if their whole layer is, and
// otherwise they give way to neurons that carry the layer before across, where that takes fewer.
package prune

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Counts says what became of the neurons.
type Counts struct {
	Before, Off, On int
	Undecided       int // neurons that were kept because it was too hard to tell
}

// unit is a neuron of the new network.
type unit struct {
	argument linear.Form // over the layer before
	carries  bool        // it only passes on a value that is not negative
}

// pruner builds the new network layer by layer.
type pruner struct {
	*bounds.Stability
	box    interval.Box
	carry  bool
	layers [][]unit
	kept   map[int]bool // the gates that are always on, but stay
}

// Network returns the pruned network, and extends a derivation that has come to n by the steps to it.
func Network(
	ctx context.Context, n *network.Network, d evidence.Derivation, o cells.Options,
) (*network.Network, evidence.Derivation, Counts, error) {
	dim := len(n.Inputs)
	d = d.NarrowTo(n.Domain.Bounds())
	stable, err := bounds.FindStable(ctx, check.Walkable(d.Latest(), dim).Circuit, d.Domain(), o)
	if err != nil {
		return nil, d, Counts{}, err
	}
	counts := Counts{n.Neurons(), len(stable.Off), len(stable.On), stable.Undecided}
	box, _ := interval.SplitBounds(dim, d.Domain())
	for _, carry := range []bool{true, false} {
		p := &pruner{Stability: stable, box: box, carry: carry, kept: map[int]bool{}}
		pruned := p.rebuild(n)
		c, carriers := p.circuit(pruned)
		if readsOnlyUsedGates(c, carriers) {
			body := function.FromNetwork(pruned).Plain().Body
			d = d.Step(p.Rule(func(gate int) bool { return p.kept[gate] }), &proof.Body{Circuit: c})
			n, d = pruned, d.Step(carriers, &body)
			break
		}
	}
	return n, d, counts, d.Err()
}

func (p *pruner) rebuild(n *network.Network) *network.Network {
	values, gate := linear.Variables(len(n.Inputs)), 0 // of the old layer, over the last new one
	for _, layer := range n.Hidden() {
		values = p.addLayer(linear.SubstituteAll(layer, values), gate)
		gate += len(layer)
	}
	pruned := *n
	pruned.Layers = []network.Layer{p.dropUnread(linear.SubstituteAll(n.Layers[len(n.Layers)-1], values))}
	for _, layer := range slices.Backward(p.layers) {
		arguments := make(network.Layer, len(layer))
		for i, u := range layer {
			arguments[i] = u.argument
		}
		pruned.Layers = slices.Insert(pruned.Layers, 0, arguments)
	}
	return &pruned
}

// addLayer takes the arguments of an old layer, whose first gate has the given number, and returns its values.
func (p *pruner) addLayer(arguments []linear.Form, first int) (values []linear.Form) {
	var layer []unit
	var active []int
	values = make([]linear.Form, len(arguments))
	for i, argument := range arguments {
		_, on := p.On[first+i]
		_, off := p.Off[first+i]
		if on {
			values[i], active = argument, append(active, i)
		} else if !off {
			values[i], layer = linear.Variable(len(layer)), append(layer, unit{argument: argument})
		}
	}
	if len(layer) == 0 {
		return values
	}
	carriers, before := p.carriers(arguments, active, len(layer))
	if before != nil && len(carriers) < len(active) {
		layer = append(layer, carriers...)
		for _, i := range active {
			values[i] = arguments[i].Substitute(before)
		}
	} else {
		for _, i := range active {
			values[i], layer = linear.Variable(len(layer)), append(layer, unit{argument: arguments[i]})
			p.kept[first+i] = true
		}
	}
	p.layers = append(p.layers, layer)
	return values
}

// carriers returns neurons that pass on what the active ones read, to be numbered from first. It also returns
// the values of the layer before in terms of them, or nil if an input has no lower bound to be shifted by.
func (p *pruner) carriers(arguments []linear.Form, active []int, first int) (carriers []unit, before []linear.Form) {
	if !p.carry {
		return nil, nil
	}
	before = make([]linear.Form, len(p.box))
	if len(p.layers) > 0 {
		before = make([]linear.Form, len(p.layers[len(p.layers)-1]))
	}
	for _, i := range active {
		for _, t := range arguments[i].Terms {
			if !before[t.Var].IsZero() {
				continue
			}
			carried, value := linear.Variable(t.Var), linear.Variable(first+len(carriers))
			if len(p.layers) == 0 {
				side := p.box[t.Var]
				if !side.HasLo {
					return nil, nil
				}
				carried, value = carried.Shift(side.Lo.Neg()), value.Shift(side.Lo)
			}
			before[t.Var], carriers = value, append(carriers, unit{carried, true})
		}
	}
	return carriers, before
}

// dropUnread removes the neurons that nothing reads, from the last layer back, and returns the outputs renumbered.
func (p *pruner) dropUnread(outputs []linear.Form) []linear.Form {
	readers := make([]*linear.Form, len(outputs))
	for o := range outputs {
		readers[o] = &outputs[o]
	}
	for l, layer := range slices.Backward(p.layers) {
		read := make([]bool, len(layer))
		for _, reader := range readers {
			for _, t := range reader.Terms {
				read[t.Var] = true
			}
		}
		var left []unit
		numbers := make([]linear.Form, len(layer))
		for i, u := range layer {
			if read[i] {
				numbers[i], left = linear.Variable(len(left)), append(left, u)
			}
		}
		for _, reader := range readers {
			*reader = reader.Substitute(numbers)
		}
		p.layers[l], readers = left, nil
		for i := range left {
			readers = append(readers, &left[i].argument)
		}
	}
	p.layers = slices.DeleteFunc(p.layers, func(layer []unit) bool { return len(layer) == 0 })
	return outputs
}

// circuit returns the new network without its carriers, and the rule for the step that adds them.
func (p *pruner) circuit(n *network.Network) (c *circuit.Circuit, carriers proof.Neurons) {
	c = circuit.New(len(p.box))
	values := linear.Variables(c.Inputs)
	for l, layer := range p.layers {
		values = linear.SubstituteAll(n.Layers[l], values)
		for i, u := range layer {
			if u.carries {
				carriers.Active = append(carriers.Active, proof.Active{Layer: l, Unit: i, Value: values[i]})
			} else {
				values[i] = c.Neuron(values[i])
			}
		}
	}
	c.Outputs = linear.SubstituteAll(n.Layers[len(p.layers)], values)
	for o, direct := range n.Skip {
		c.Outputs[o] = c.Outputs[o].Add(direct)
	}
	return c, carriers
}

// readsOnlyUsedGates reports whether no carried value cancels further on, which the checker would not follow.
func readsOnlyUsedGates(c *circuit.Circuit, carriers proof.Neurons) bool {
	uses := c.Uses()
	unused := func(t linear.Term) bool { return t.Var >= c.Inputs && uses[t.Var] == 0 }
	cancels := func(a proof.Active) bool { return slices.ContainsFunc(a.Value.Terms, unused) }
	return !slices.ContainsFunc(carriers.Active, cancels)
}
