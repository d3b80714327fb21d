// Package network holds ReLU networks, exact and as stored in floats.
package network

import (
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Layer is one affine form per unit, over the units of the layer before.
type Layer []linear.Form

// Network is a chain of layers with a ReLU after each but the last.
type Network struct {
	Inputs, Outputs []string
	Layers          []Layer             // at least one
	Skip            Layer               // nil, or per output a linear form of the inputs that is added to it
	Domain          polytope.Polyhedron // where the network stands for its source; no rows means everywhere
}

// Names returns prefix1, prefix2, ..., the names of inputs ("x") and outputs ("y") that have none.
func Names(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

// New returns the network of the given layers, with default names, valid everywhere.
func New(inputs int, layers []Layer) *Network {
	return &Network{
		Inputs:  Names("x", inputs),
		Outputs: Names("y", len(layers[len(layers)-1])),
		Layers:  layers,
		Domain:  polytope.Polyhedron{Dim: inputs},
	}
}

// Hidden returns the layers that a ReLU follows.
func (n *Network) Hidden() []Layer { return n.Layers[:len(n.Layers)-1] }

// Last returns the output layer.
func (n *Network) Last() Layer { return n.Layers[len(n.Layers)-1] }

// FanIn returns the number of values that layer l reads.
func (n *Network) FanIn(l int) int {
	if l == 0 {
		return len(n.Inputs)
	}
	return len(n.Layers[l-1])
}

// Widths returns the sizes of the hidden layers.
func (n *Network) Widths() []int {
	widths := make([]int, len(n.Hidden()))
	for l, layer := range n.Hidden() {
		widths[l] = len(layer)
	}
	return widths
}

// Neurons returns the number of hidden units.
func (n *Network) Neurons() (total int) {
	for _, layer := range n.Hidden() {
		total += len(layer)
	}
	return total
}

// Eval returns the outputs at the point x.
func (n *Network) Eval(x []rat.Rat) []rat.Rat {
	values := x
	for _, layer := range n.Hidden() {
		values = layer.eval(values)
		for i, v := range values {
			values[i] = rat.Max(v, rat.Zero)
		}
	}
	values = n.Last().eval(values)
	for i, f := range n.Skip {
		values[i] = values[i].Add(f.Eval(x))
	}
	return values
}

// eval returns the units before their ReLU. It skips the neurons that are off, and reduces each long sum only once.
func (l Layer) eval(x []rat.Rat) []rat.Rat {
	values := make([]rat.Rat, len(l))
	for i, unit := range l {
		var sum rat.Sum
		for _, t := range unit.Terms {
			if !x[t.Var].IsZero() {
				sum.AddProduct(t.Coef, x[t.Var])
			}
		}
		values[i] = sum.Total().Add(unit.Const)
	}
	return values
}

// Circuit returns n with one gate per neuron, in order.
func (n *Network) Circuit() *circuit.Circuit {
	c := circuit.New(len(n.Inputs))
	first := 0 // the variable of the previous layer's first unit
	for _, layer := range n.Hidden() {
		next := c.Vars()
		for _, unit := range layer {
			c.Neuron(renumber(unit, first))
		}
		first = next
	}
	for i, unit := range n.Last() {
		c.Outputs = append(c.Outputs, renumber(unit, first))
		if n.Skip != nil {
			c.Outputs[i] = c.Outputs[i].Add(n.Skip[i])
		}
	}
	return c
}

func renumber(f linear.Form, offset int) linear.Form {
	if offset != 0 {
		f.Terms = slices.Clone(f.Terms)
		for i := range f.Terms {
			f.Terms[i].Var += offset
		}
	}
	return f
}

// FromCircuit undoes Circuit: it reads the gates of c, in order, as hidden
// layers of the given widths. It fails unless every gate is a Neuron that reads
// only the layer before, and the outputs read only the last layer and the inputs.
func FromCircuit(c *circuit.Circuit, widths []int) (*Network, bool) {
	var layers []Layer
	first, next := 0, c.Inputs // the previous layer's variables are first to next-1
	reads := func(f linear.Form) bool {
		return f.IsConstant() || f.Terms[0].Var >= first && f.Terms[len(f.Terms)-1].Var < next
	}
	for _, width := range widths {
		if next+width > c.Vars() {
			return nil, false
		}
		layer := make(Layer, width)
		for i := range layer {
			g := c.Gate(next + i)
			if g.Op != circuit.Max || len(g.Args) != 2 || !g.Args[0].IsZero() || !reads(g.Args[1]) {
				return nil, false
			}
			layer[i] = renumber(g.Args[1], -first)
		}
		layers = append(layers, layer)
		first, next = next, next+width
	}
	last, skip := make(Layer, len(c.Outputs)), make(Layer, len(c.Outputs))
	for i, f := range c.Outputs {
		if first > 0 {
			direct, rest := f.Split(c.Inputs)
			skip[i] = direct.Linear()
			f = rest.Shift(f.Const)
		}
		if !reads(f) {
			return nil, false
		}
		last[i] = renumber(f, -first)
	}
	n := New(c.Inputs, append(layers, last))
	if slices.ContainsFunc(skip, func(f linear.Form) bool { return !f.IsZero() }) {
		n.Skip = skip
	}
	return n, next == c.Vars()
}
