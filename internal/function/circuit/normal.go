package circuit

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Normal is a table of atoms in which values of many circuits can be compared:
// equal forms over it are equal functions.
//
// An atom is relu(u), with one atom for all u that are proportional, by
// relu(c u) = c relu(u) for c > 0 and relu(-u) = relu(u) - u. So duplicate,
// permuted and rescaled neurons merge, and pass-through pairs vanish. A maximum
// of three or more values stays an atom of its own.
type Normal struct {
	Atoms  *Circuit
	Poll   func() // is called for each gate that is read, and may panic to end the work
	monics linear.Set
	hinges []atom // by number in monics
}

type atom struct {
	v    int
	lead rat.Rat // of the argument as first seen
}

// NewNormal returns an empty table.
func NewNormal(inputs int) *Normal { return &Normal{Atoms: New(inputs), Poll: func() {}} }

// Relu returns max(0, u).
func (n *Normal) Relu(u linear.Form) linear.Form {
	if u.IsConstant() {
		return linear.Constant(rat.Max(u.Const, rat.Zero))
	}
	monic, lead := u.Monic()
	i, added := n.monics.Add(monic)
	if added {
		n.hinges = append(n.hinges, atom{n.Atoms.Vars(), lead})
		return n.Atoms.Neuron(u)
	}
	ratio := lead.Div(n.hinges[i].lead)
	value := linear.Variable(n.hinges[i].v).Scale(ratio.Abs())
	if ratio.Sign() < 0 {
		return value.Add(u)
	}
	return value
}

// Apply returns the maximum or minimum of args.
func (n *Normal) Apply(op Op, args []linear.Form) linear.Form {
	if len(args) == 2 {
		return args[0].AddScaled(op.Sense(), n.Relu(args[1].Sub(args[0]).Scale(op.Sense())))
	}
	signed := make([]linear.Form, len(args))
	for i, a := range args {
		signed[i] = a.Scale(op.Sense())
	}
	if signed = winners(Max, signed); len(signed) == 2 {
		return n.Apply(Max, signed).Scale(op.Sense())
	}
	base := signed[0]
	for i, a := range signed {
		signed[i] = a.Sub(base)
	}
	return base.Add(n.Atoms.Max(signed...)).Scale(op.Sense())
}

// Values returns every variable of c that an output depends on.
func (n *Normal) Values(c *Circuit) []linear.Form {
	values, uses := append(linear.Variables(c.Inputs), make([]linear.Form, len(c.Gates))...), c.Uses()
	for v := c.Inputs; v < c.Vars(); v++ {
		if g := c.Gate(v); uses[v] > 0 {
			n.Poll()
			values[v] = n.Apply(g.Op, linear.SubstituteAll(g.Args, values))
		}
	}
	return values
}

// SameLeaves reports whether f and g are the maximum, or both the minimum, of the same affine forms, however grouped.
func (n *Normal) SameLeaves(f, g linear.Form) bool {
	budget := 128 * n.Atoms.Vars() // a tree takes a few steps per atom, and a sum of many terms exponentially many
	for _, op := range []Op{Max, Min} {
		if left := n.leaves(op, f, budget); left != nil && linear.EqualAll(left, n.leaves(op, g, budget)) {
			return true
		}
	}
	return false
}

// leaves writes f as op of affine forms, if that takes no more than budget steps.
// It undoes any tree of maxima, by a + c relu(u) = max(a, a + c u) for c > 0.
func (n *Normal) leaves(op Op, f linear.Form, budget int) (leaves []linear.Form) {
	var seen linear.Set
	seen.Add(f)
	for i := 0; i < len(seen.Forms); i++ { //nolint:intrange // the list grows
		f := seen.Forms[i]
		args, isMax := n.Atoms.Open(f)
		if args == nil {
			leaves = append(leaves, f)
			continue
		}
		if budget -= len(f.Terms); budget < 0 || isMax != (op == Max) {
			return nil
		}
		for _, a := range args {
			seen.Add(a)
		}
	}
	slices.SortFunc(leaves, linear.Compare)
	return leaves
}
