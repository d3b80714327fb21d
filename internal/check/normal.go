package check

import (
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// normalForms reads circuits into one table, in which equal forms are equal functions.
type normalForms struct {
	*circuit.Normal
	known map[*circuit.Circuit][]linear.Form // the variables of each circuit so far
}

func newNormalForms(dim int) *normalForms {
	return &normalForms{circuit.NewNormal(dim), map[*circuit.Circuit][]linear.Form{}}
}

func (n *normalForms) values(c *circuit.Circuit) []linear.Form {
	if _, ok := n.known[c]; !ok {
		n.known[c] = n.Values(c)
	}
	return n.known[c]
}

func (r *replay) read(body *proof.Body) []linear.Form {
	c := continuous(body, r.dim)
	return linear.SubstituteAll(c.Outputs, r.normal.values(c))
}

func (r *replay) sameNormalForm(from, to *proof.Body, rule proof.Normal) {
	var outputs []linear.Form
	if len(rule.Plans) == 0 {
		outputs = r.read(from)
	} else {
		outputs = r.readWithPlans(continuous(from, r.dim), rule)
	}
	for o, other := range r.read(to) {
		same := other.Equal(outputs[o]) || r.normal.SameLeaves(other, outputs[o])
		require.That(same, "the normal forms differ")
	}
}

func (r *replay) readWithPlans(c *circuit.Circuit, rule proof.Normal) []linear.Form {
	for _, s := range rule.Identities {
		r.proveIdentity(s)
	}
	values := linear.Variables(r.dim)
	for i, g := range c.Gates {
		require.Time(r.ctx)
		args := linear.SubstituteAll(g.Args, values)
		if plan := rule.Plans[i]; plan != nil {
			values = append(values, r.followPlan(plan, g.Op, args, rule.Identities))
		} else {
			values = append(values, r.normal.Apply(g.Op, args))
		}
	}
	return linear.SubstituteAll(c.Outputs, values)
}

// followPlan returns the result of a plan, which must be the extremum of exactly the gate's arguments.
func (r *replay) followPlan(plan proof.Plan, op circuit.Op, args []linear.Form, identities []*proof.Identity) linear.Form {
	values := args
	sets := make([][]int, len(args)) // by operand: the arguments that it is the extremum of
	for i := range sets {
		sets[i] = []int{i}
	}
	for _, join := range plan {
		if join.Blocks == nil {
			a, b := join.Operands[0], join.Operands[1]
			sets = append(sets, union(sets[a], sets[b]))
			values = append(values, r.normal.Apply(op, []linear.Form{values[a], values[b]}))
			continue
		}
		s := identities[slices.IndexFunc(identities, func(s *proof.Identity) bool { return s.N == len(join.Blocks) })]
		pairs := make([]linear.Form, len(s.Linear))
		for j, b := range join.Blocks {
			for i, a := range join.Blocks[:j] {
				if pair := proof.Pair(i, j); reads(s, pair) {
					fits := len(a) > 0 && len(b) > 0 && slices.Equal(sets[join.Operands[pair]], union(a, b))
					require.That(fits, "an operand is not the extremum of its two blocks")
					pairs[pair] = values[join.Operands[pair]]
				}
			}
		}
		sets = append(sets, union(join.Blocks...))
		values = append(values, s.Apply(pairs, op.Sense(), r.normal.Relu))
	}
	all := sets[len(sets)-1]
	require.That(len(all) == len(args) && all[0] == 0 && all[len(all)-1] == len(args)-1, "a plan leaves out an argument")
	return values[len(values)-1]
}

func union(sets ...[]int) []int {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// neurons reads a network into the normal form of a circuit. A neuron that is never cut off is its argument.
func (r *replay) neurons(from, to *proof.Body, rule proof.Neurons) {
	require.That(to.Network != nil, "the step does not lead to a network")
	c, layers := continuous(from, r.dim), to.Network.Layers
	values, uses := r.normal.values(c), c.Uses()
	ranges := sync.OnceValue(func() interval.Box { return c.Ranges(r.box) })
	active := map[[2]int]linear.Form{}
	for _, a := range rule.Active {
		require.Forms(c.Vars(), a.Value)
		unread := slices.ContainsFunc(a.Value.Terms, func(t linear.Term) bool { return t.Var >= r.dim && uses[t.Var] == 0 })
		require.That(!unread && ranges().Range(a.Value).NotNegative(), "a neuron may be cut off")
		active[[2]int{a.Layer, a.Unit}] = a.Value
	}
	units := values[:r.dim]
	for l, layer := range layers[:len(layers)-1] {
		require.Time(r.ctx)
		units = linear.SubstituteAll(layer, units)
		for i, argument := range units {
			if value, ok := active[[2]int{l, i}]; ok {
				require.That(value.Substitute(values).Equal(argument), "a neuron does not carry the value that is named for it")
			} else {
				units[i] = r.normal.Relu(argument)
			}
		}
	}
	outputs := linear.SubstituteAll(layers[len(layers)-1], units)
	for o, direct := range to.Network.Skip {
		outputs[o] = outputs[o].Add(direct)
	}
	require.That(linear.EqualAll(outputs, linear.SubstituteAll(c.Outputs, values)), "the network differs from the circuit")
}

// difference turns the comparison of two functions into that of their difference with 0.
func (r *replay) difference(result *proof.Body) {
	first, second := r.read(r.sides[0]), r.read(r.sides[1])
	for o, form := range r.read(result) {
		require.That(form.Equal(first[o].Sub(second[o])), "the result is not the difference of the functions")
	}
	r.sides = [2]*proof.Body{result, {Circuit: circuit.Zero(r.dim, r.outputs)}}
}
