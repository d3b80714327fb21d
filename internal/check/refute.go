package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// compose replaces the function by the values that the property tests.
func (r *replay) compose(from, to *proof.Body) {
	c := circuit.New(r.dim)
	outputs := c.Inline(gates(from, r.dim), linear.Variables(r.dim))
	r.builds(c, to, Compose(c, outputs, r.property, r.bounds))
	r.composed, r.bounds = true, make([]rat.Rat, r.outputs)
}

// Compose adds to c the values that a property tests. If the outputs are only within
// bounds of the function as read, each value is raised by as much as that can change it.
func Compose(c *circuit.Circuit, outputs []linear.Form, property *proof.Property, bounds []rat.Rat) []linear.Form {
	tested := property.Circuit
	values := c.Inline(tested, append(linear.Variables(c.Inputs), outputs...))
	if slices.MaxFunc(bounds, rat.Rat.Cmp).IsZero() {
		return values
	}
	require.That(!tested.Conditional(), "a property that may jump needs the very function")
	for o, move := range tested.Moves(append(make([]rat.Rat, c.Inputs), bounds...)) {
		values[o] = values[o].Shift(move)
	}
	return values
}

// refute shows that no term of the property holds or, without one, that a difference is within a bound.
func (r *replay) refute(from *proof.Body, rule proof.Refute) {
	var tested *circuit.Circuit // gives the values of the atoms
	var terms [][]proof.Atom
	switch {
	case r.property == nil:
		require.That(r.sides[1].Equal(&proof.Body{Circuit: circuit.Zero(r.dim, r.outputs)}), "the second function is not 0")
		tested, terms = Beyond(gates(from, r.dim), rule.Bound)
		r.add(slices.Repeat([]rat.Rat{rule.Bound}, r.outputs))
	case r.composed:
		tested, terms = gates(from, r.dim), r.property.Terms
	default:
		tested, terms = r.property.Circuit, r.property.Terms
	}
	r.refuteAll(from, tested, terms, rule)
}

// refuteAll follows the groups of a rule. The tested circuit may read the outputs of a function as further inputs.
func (r *replay) refuteAll(from *proof.Body, tested *circuit.Circuit, terms [][]proof.Atom, rule proof.Refute) {
	require.That(!tested.Has(circuit.Call), "a function still calls another")
	var net *relax.Net
	if tested.Inputs == r.dim && !tested.Conditional() {
		net = relax.NewNet(tested, rule.Twins)
	}
	refuted := make([]bool, len(terms))
	for _, group := range rule.Groups {
		var own [][]proof.Atom
		for _, i := range group.Terms {
			own, refuted[i] = append(own, terms[i]), true
		}
		domain := slices.Concat(r.domain, SharedRows(tested, own, r.dim))
		if net != nil {
			r.refuteOnBoxes(net, relax.NewTerms(net, own, domain), group.Tree)
			continue
		}
		require.That(len(group.Tree) == 1 && group.Tree[0].Kind == proof.ByCases, "boxes need a continuous function that was composed")
		task := NoneHolds(tested, own, r.dim, domain)
		task.Regions, task.Tree = r.regions(), group.Tree[0].Cases
		if tested.Inputs > r.dim {
			task.Bodies[0] = Walkable(from, r.dim)
		}
		cases.Check(r.ctx, task)
	}
	require.That(!slices.Contains(refuted, false), "a term is not refuted")
}

// Beyond returns terms that say that an output of c is above a bound or below its negative, with the values that they test.
func Beyond(c *circuit.Circuit, bound rat.Rat) (tested *circuit.Circuit, terms [][]proof.Atom) {
	tested = c.WithOutputs()
	for _, out := range c.Outputs {
		for _, signed := range []linear.Form{out, out.Neg()} {
			terms = append(terms, []proof.Atom{{Output: len(tested.Outputs), Strict: true}})
			tested.Outputs = append(tested.Outputs, signed.Shift(bound.Neg()))
		}
	}
	return tested, terms
}

// SharedRows returns the values of the atoms that all terms have, as far as those are forms of the first dim variables.
func SharedRows(c *circuit.Circuit, terms [][]proof.Atom, dim int) (rows []linear.Form) {
	counts := map[int]int{} // by output: the terms so far, if each has had it
	for i, term := range terms {
		for _, atom := range term {
			if counts[atom.Output] == i {
				counts[atom.Output]++
			}
		}
	}
	for _, atom := range terms[0] {
		if _, others := c.Outputs[atom.Output].Split(dim); others.IsConstant() && counts[atom.Output] == len(terms) {
			rows = append(rows, c.Outputs[atom.Output])
		}
	}
	return rows
}

// NoneHolds returns the task to show that a circuit is 0 which is 1 where a term holds. It reads
// the outputs of the first function, if c has more inputs than dim, and tests the atoms in order.
func NoneHolds(c *circuit.Circuit, terms [][]proof.Atom, dim int, domain []linear.Form) cases.Task {
	indicator := circuit.New(c.Inputs)
	values := indicator.Inline(c, linear.Variables(c.Inputs))
	var later linear.Form
	for _, term := range slices.Backward(terms) {
		holds := linear.Constant(rat.One)
		for _, atom := range slices.Backward(term) {
			if atom.Strict {
				holds = indicator.Choose(values[atom.Output].Neg(), later, holds)
			} else {
				holds = indicator.Choose(values[atom.Output], holds, later)
			}
		}
		later = holds
	}
	indicator.Outputs = []linear.Form{later}
	bodies := [2]*proof.Body{{Circuit: circuit.New(dim)}, {Circuit: indicator}}
	return cases.Task{Dim: dim, Domain: domain, Bodies: bodies, Observes: true}
}

// refuteOnBoxes follows a tree of boxes.
func (r *replay) refuteOnBoxes(net *relax.Net, terms *relax.Terms, tree []proof.Branch) {
	pass, stack := relax.NewPass(net, relax.Plain), []relax.Box{terms.Root(net)}
	for _, node := range tree {
		require.Time(r.ctx)
		require.That(len(stack) > 0 && len(stack) <= require.MaxDepth/100, "the tree of boxes goes on past its last leaf, or too deep")
		box := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		pass.Tighten(terms, &box)
		for _, refutation := range node.Refutations {
			if i := slices.Index(box.Live, refutation.Term); i >= 0 {
				require.That(pass.Refutes(terms, box, refutation), "a term is not refuted by its multipliers")
				box.Live = slices.Delete(box.Live, i, i+1)
			}
		}
		switch node.Kind {
		case proof.OnInput, proof.OnNeuron:
			v := node.Index
			require.That(0 <= v && (node.Kind == proof.OnNeuron || v < r.dim), "there is nothing of that number to split")
			if node.Kind == proof.OnNeuron {
				v += r.dim
			}
			stack = append(stack, pass.Part(box, v, node.At, false), pass.Part(box, v, node.At, true))
		case proof.ByCases:
			c, left := net.Remainder(terms, box)
			task := NoneHolds(c, left, r.dim, net.Rows(terms, box))
			task.Tree = node.Cases
			cases.Check(r.ctx, task)
		default:
			require.That(node.Kind == proof.Refuted && len(box.Live) == 0, "a term is not refuted on a box")
		}
	}
	require.That(len(stack) == 0, "a part of the domain is not covered")
}

// prune replaces the relus that never switch by their arguments, or by 0.
func (r *replay) prune(from, to *proof.Body, rule proof.Prune) {
	c := gates(from, r.dim)
	tested, terms := Switches(c, rule)
	r.refuteAll(nil, tested, terms, proof.Refute{Groups: rule.Groups})
	signs := slices.Repeat([]interval.Float{{Lo: -1, Hi: 1}}, c.Vars())
	for _, i := range rule.On {
		signs[r.dim+i].Lo = 0
	}
	for _, i := range rule.Off {
		signs[r.dim+i].Hi = 0
	}
	pruned := relax.NewNet(c, nil).Reduce(signs, c.Outputs)
	r.builds(pruned, to, pruned.Outputs)
}

// Switches returns terms that say that a relu is off which is to be on, or the reverse, with the values that they test.
func Switches(c *circuit.Circuit, rule proof.Prune) (tested *circuit.Circuit, terms [][]proof.Atom) {
	require.That(relax.Relus(c) == c, "only relus can be pruned")
	tested = c.WithOutputs()
	for place, i := range slices.Concat(rule.On, rule.Off) {
		wrong := c.Gates[i].Args[1]
		if place < len(rule.On) {
			wrong = wrong.Neg()
		}
		terms = append(terms, []proof.Atom{{Output: place, Strict: true}})
		tested.Outputs = append(tested.Outputs, wrong)
	}
	return tested, terms
}
