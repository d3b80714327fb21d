// Package relax bounds forms of ReLU neurons on a box. It puts each neuron between two lines,
// and substitutes those backwards to the inputs, in floats with an allowance for every rounding.
package relax

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Row is a form of nodes, with its coefficients in floats.
type Row struct {
	linear.Form
	Strict     bool // as a constraint, it is above 0 rather than at least 0
	Weights    []float64
	Bias, Norm float64 // Norm is the sum of the magnitudes of the weights
}

// NewRow prepares a form.
func NewRow(f linear.Form, strict bool) *Row {
	r := &Row{Form: f, Strict: strict, Weights: make([]float64, len(f.Terms)), Bias: f.Const.Approx()}
	for i, t := range f.Terms {
		r.Weights[i] = t.Coef.Approx()
		r.Norm += math.Abs(r.Weights[i])
	}
	return r
}

// Net is a circuit of relus as nodes: the inputs, and then one for each gate. The node of a gate with
// a twin is their difference, and so is its argument, which keeps the bounds of two like networks close.
type Net struct {
	*circuit.Circuit
	Args    []*Row        // by node; nil for an input
	Pair    []int         // by node: its twin, or a node whose twin it is, or itself
	Paired  bool          // some node has a twin
	Values  []linear.Form // by variable of the circuit, as a form of nodes
	Readers [][]Entry     // by node, ascending
}

// Entry says that the argument of node Reader has a node with this weight.
type Entry struct {
	Reader int
	Weight float64
}

// IsRelu reports whether a gate is the maximum of 0 and one form.
func IsRelu(g circuit.Gate) bool {
	return g.Op == circuit.Max && len(g.Args) == 2 && g.Args[0].IsZero()
}

// Relus returns a circuit of maxima and minima as one of relus: max(a, b) is a + relu(b - a), and min(a, b) is
// a - relu(a - b). The first two of a gate's arguments are joined, and the result goes last, until one is left.
func Relus(c *circuit.Circuit) *circuit.Circuit {
	if !slices.ContainsFunc(c.Gates, func(g circuit.Gate) bool { return !IsRelu(g) }) {
		return c
	}
	return c.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		args, sense := g.Args, g.Op.Sense()
		for len(args) > 1 {
			args = append(args[2:], args[0].AddScaled(sense, out.Neuron(args[1].Sub(args[0]).Scale(sense))))
		}
		return args[0]
	})
}

// NewNet prepares a circuit of maxima and minima. The twins are numbered as in its Relus.
func NewNet(c *circuit.Circuit, twins map[int]int) *Net {
	c = Relus(c)
	n := &Net{c, make([]*Row, c.Vars()), make([]int, c.Vars()), len(twins) > 0, linear.Variables(c.Vars()), make([][]Entry, c.Vars())}
	for v := range n.Pair {
		n.Pair[v] = v
	}
	for i, g := range c.Gates {
		v, argument := c.Inputs+i, n.Form(g.Args[1])
		if j, ok := twins[i]; ok {
			_, chained := twins[j]
			require.That(0 <= j && j < i && !chained, "a twin is not an earlier gate of its own")
			n.Pair[v], n.Pair[c.Inputs+j] = c.Inputs+j, v
			argument = argument.Sub(n.Args[c.Inputs+j].Form)
			n.Values[v] = n.Values[v].Add(n.Values[c.Inputs+j])
		}
		n.Args[v] = NewRow(argument, false)
		for k, t := range argument.Terms {
			n.Readers[t.Var] = append(n.Readers[t.Var], Entry{v, n.Args[v].Weights[k]})
		}
	}
	return n
}

// IsTwin reports whether a node is the difference of its gate and an earlier one.
func (n *Net) IsTwin(v int) bool { return n.Pair[v] < v }

// Form returns a form of the circuit's variables as a form of nodes.
func (n *Net) Form(f linear.Form) linear.Form {
	if !n.Paired {
		return f
	}
	return f.Substitute(n.Values)
}

// Argument returns the range of the argument of the gate at node v, given the range of each node's.
func (n *Net) Argument(v int, ranges []interval.Float) interval.Float {
	if twin := n.Pair[v]; twin < v {
		return ranges[v].Add(ranges[twin])
	}
	return ranges[v]
}

// Reduce returns forms of the circuit's variables in a circuit that lacks the gates which the ranges decide.
func (n *Net) Reduce(ranges []interval.Float, forms []linear.Form) *circuit.Circuit {
	return n.WithOutputs(forms...).Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		switch argument := n.Argument(v, ranges); {
		case argument.Hi <= 0:
			return linear.Form{}
		case argument.Lo >= 0:
			return g.Args[1]
		}
		return out.Relu(g.Args[1])
	})
}
