// Package circuit is the intermediate form of hinge: affine forms joined by
// maxima and minima.
//
// A value is a linear.Form. Its variables 0 to Inputs-1 are the inputs, and
// variable Inputs+i is the result of gate i. A gate reads only earlier variables.
package circuit

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Op is what a gate computes.
type Op uint8

// The operations. A Choice or a Call may jump, so a circuit with one is only evaluated
// or restricted until it is rid of them; everything else takes Max and Min alone.
const (
	Max    Op = iota // the largest argument
	Min              // the smallest argument
	Choice           // Args[1] where Args[0] >= 0, else Args[2]
	Call             // another function at the point Args[2:]. Args[0] and Args[1] are constants: see Callee

	// The rest are smooth. A circuit with one is only enclosed or approximated.

	Product // of two values
	Power   // Args[0] to the constant Args[1]. If that is not an integer, a negative base counts as 0
	Exp
	Log
	Sin
	Cos
	Atan
	Tanh
	Erf
)

var opNames = [...]string{
	"max", "min", "choice", "call", "product", "power", "exp", "log", "sin", "cos", "atan", "tanh", "erf",
}

// Sense is 1 for Max and -1 for Min.
func (op Op) Sense() rat.Rat { return rat.Int(1 - 2*int64(op)) }

func (op Op) String() string { return opNames[op] }

// Gate is one operation on earlier values.
type Gate struct {
	Op   Op
	Args []linear.Form
}

// Callee returns the numbers of the function that a Call gate calls, and of the output that it takes.
func (g Gate) Callee() (function, output int) {
	f, _ := g.Args[0].Const.Int64()
	o, _ := g.Args[1].Const.Int64()
	return int(f), int(o)
}

// AsExtremum reports whether g is a Choice whose branches differ by a multiple of its
// condition, and so is the maximum or the minimum of its branches.
func (g Gate) AsExtremum() (Op, bool) {
	if g.Op != Choice || g.Args[0].IsConstant() {
		return g.Op, false
	}
	condition, gain := g.Args[0], g.Args[1].Sub(g.Args[2])
	ratio := gain.Coef(condition.Terms[0].Var).Div(condition.Terms[0].Coef)
	return Op((1 - ratio.Sign()) / 2), !ratio.IsZero() && condition.Scale(ratio).Equal(gain)
}

// Equal reports whether g and h are the same gate.
func (g Gate) Equal(h Gate) bool { return g.Op == h.Op && linear.EqualAll(g.Args, h.Args) }

// Circuit is a function from Inputs numbers to len(Outputs) numbers. Add gates
// through its methods, then set Outputs.
type Circuit struct {
	Inputs  int
	Gates   []Gate
	Outputs []linear.Form
	index   map[uint64]int // gates by hash, with open addressing
}

// New returns a circuit without gates or outputs.
func New(inputs int) *Circuit { return &Circuit{Inputs: inputs} }

// Affine returns the circuit whose outputs are the given forms of the inputs.
func Affine(inputs int, outputs []linear.Form) *Circuit {
	return &Circuit{Inputs: inputs, Outputs: outputs}
}

// Zero returns the circuit whose outputs are all 0.
func Zero(inputs, outputs int) *Circuit { return Affine(inputs, make([]linear.Form, outputs)) }

// Open returns the values whose maximum or minimum f is, by its last gate, or none if f is affine.
func (c *Circuit) Open(f linear.Form) (args []linear.Form, isMax bool) {
	if _, gates := f.Split(c.Inputs); gates.IsConstant() {
		return nil, false
	}
	last := f.Terms[len(f.Terms)-1]
	rest, _ := f.Split(last.Var)
	g := c.Gate(last.Var)
	for _, a := range g.Args {
		args = append(args, rest.AddScaled(last.Coef, a))
	}
	return args, (g.Op == Max) == (last.Coef.Sign() > 0)
}

// Vars returns the number of inputs and gates.
func (c *Circuit) Vars() int { return c.Inputs + len(c.Gates) }

// Gate returns the gate behind the variable v >= c.Inputs.
func (c *Circuit) Gate(v int) Gate { return c.Gates[v-c.Inputs] }

// Max returns the largest of one or more values.
func (c *Circuit) Max(args ...linear.Form) linear.Form { return c.Apply(Max, args...) }

// Min returns the smallest of one or more values.
func (c *Circuit) Min(args ...linear.Form) linear.Form { return c.Apply(Min, args...) }

// Relu returns max(0, u).
func (c *Circuit) Relu(u linear.Form) linear.Form { return c.Max(linear.Form{}, u) }

// Choose returns then where condition >= 0, and otherwise elsewhere.
func (c *Circuit) Choose(condition, then, otherwise linear.Form) linear.Form {
	return c.Apply(Choice, condition, then, otherwise)
}

// Neuron returns max(0, u) as a new gate, even if u is constant or was seen
// before, so that a network keeps its units.
func (c *Circuit) Neuron(u linear.Form) linear.Form {
	c.Gates = append(c.Gates, Gate{Max, []linear.Form{{}, u}})
	return linear.Variable(c.Vars() - 1)
}

// Apply returns op of args. Of arguments that differ by a constant it keeps
// the winner, and equal gates are one gate.
func (c *Circuit) Apply(op Op, args ...linear.Form) linear.Form {
	args = slices.Clone(args)
	switch {
	case op == Product && args[0].IsConstant():
		return args[1].Scale(args[0].Const)
	case op == Product && args[1].IsConstant():
		return args[0].Scale(args[1].Const)
	case op >= Call:
	case op != Choice:
		if args = winners(op, args); len(args) == 1 {
			return args[0]
		}
	case args[0].IsConstant() && args[0].Const.Sign() < 0:
		return args[2]
	case args[0].IsConstant() || args[1].Equal(args[2]):
		return args[1]
	}
	return linear.Variable(c.intern(Gate{op, args}))
}

// winners sorts args and drops those that another beats by a constant.
func winners(op Op, args []linear.Form) []linear.Form {
	slices.SortFunc(args, linear.Compare)
	kept := args[:1]
	for _, a := range args[1:] {
		if last := &kept[len(kept)-1]; !last.Linear().Equal(a.Linear()) {
			kept = append(kept, a)
		} else if op == Max {
			*last = a
		}
	}
	return kept
}

func (c *Circuit) intern(g Gate) int {
	slot := uint64(g.Op)
	for _, a := range g.Args {
		slot = rat.Mix(slot, a.Hash())
	}
	for ; ; slot++ {
		v, used := c.index[slot]
		if !used {
			break
		}
		if c.Gate(v).Equal(g) {
			return v
		}
	}
	if c.index == nil {
		c.index = map[uint64]int{}
	}
	c.index[slot] = c.Vars()
	c.Gates = append(c.Gates, g)
	return c.Vars() - 1
}

// Inline copies the gates of sub into c, with args for its inputs, and returns its outputs.
func (c *Circuit) Inline(sub *Circuit, args []linear.Form) []linear.Form {
	values := append(make([]linear.Form, 0, sub.Vars()), args...)
	for _, g := range sub.Gates {
		values = append(values, c.Apply(g.Op, linear.SubstituteAll(g.Args, values)...))
	}
	return linear.SubstituteAll(sub.Outputs, values)
}

// Precompose returns c after the affine map, a function of the given number of inputs.
func (c *Circuit) Precompose(inputs int, affine []linear.Form) *Circuit {
	out := New(inputs)
	out.Outputs = out.Inline(c, affine)
	return out
}

// WithOutputs returns a circuit with the gates of c and other outputs.
func (c *Circuit) WithOutputs(outputs ...linear.Form) *Circuit {
	return &Circuit{Inputs: c.Inputs, Gates: slices.Clip(c.Gates), Outputs: outputs}
}

// Has reports whether c has a gate with the operation.
func (c *Circuit) Has(op Op) bool {
	return slices.ContainsFunc(c.Gates, func(g Gate) bool { return g.Op == op })
}

// Smooth reports whether c has a gate that is not piecewise linear.
func (c *Circuit) Smooth() bool {
	return slices.ContainsFunc(c.Gates, func(g Gate) bool { return g.Op >= Product })
}

// Conditional reports whether c has a gate that may jump.
func (c *Circuit) Conditional() bool { return c.Has(Choice) || c.Has(Call) }

// Equal reports whether c and d have the same gates, in the same order, and the same outputs.
func (c *Circuit) Equal(d *Circuit) bool {
	return slices.EqualFunc(c.Gates, d.Gates, Gate.Equal) && linear.EqualAll(c.Outputs, d.Outputs)
}
