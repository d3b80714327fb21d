package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// builds requires a function to come out as the given outputs when its gates are added
// to c, in which equal gates are one gate.
func (r *replay) builds(c *circuit.Circuit, to *proof.Body, outputs []linear.Form) {
	built := c.Inline(gates(to, r.dim), linear.Variables(r.dim))
	require.That(linear.EqualAll(built, outputs), "the result is not the circuit that the rule gives")
}

func (r *replay) rewrite(from, to *proof.Body, rule proof.Rewrite) {
	ranges := slices.Clone(r.box)
	edited := gates(from, r.dim).Rewrite(func(out *circuit.Circuit, v int, g circuit.Gate) linear.Form {
		require.Time(r.ctx)
		edit, ok := rule.Edits[v-r.dim]
		switch {
		case !ok:
			return out.Apply(g.Op, g.Args...)
		case edit.Extremum:
			op, ok := g.AsExtremum()
			require.That(ok, "a choice is neither a maximum nor a minimum")
			return out.Apply(op, g.Args[1:]...)
		}
		for len(edit.Drops) > 0 && len(ranges) < out.Vars() {
			ranges = append(ranges, out.Gate(len(ranges)).Range(ranges))
		}
		return out.Apply(g.Op, r.editedArguments(out, g, edit, ranges)...)
	})
	for k, form := range rule.Inputs {
		gap := form.Sub(linear.Variable(k))
		equated := gap.IsZero() || slices.ContainsFunc(r.domain, gap.Equal) && slices.ContainsFunc(r.domain, gap.Neg().Equal)
		require.That(equated && len(rule.Inputs) == r.dim, "the domain does not equate an input with its replacement")
	}
	if len(rule.Inputs) > 0 {
		edited = edited.Precompose(r.dim, rule.Inputs)
	}
	r.builds(edited, to, edited.Outputs)
}

func (r *replay) editedArguments(c *circuit.Circuit, g circuit.Gate, edit proof.Edit, ranges interval.Box) (args []linear.Form) {
	require.That(g.Op <= circuit.Min, "only a maximum or minimum can lose or merge arguments")
	gone := make([]bool, len(g.Args))
	for _, drop := range edit.Drops {
		gone[drop.Argument] = true
		lead := require.Average(drop.Average, g.Args).Sub(g.Args[drop.Argument]).Scale(g.Op.Sense())
		require.Implied(lead, drop.Multipliers, r.domain, ranges)
		needsGone := slices.ContainsFunc(drop.Average.Terms, func(t linear.Term) bool { return gone[t.Var] })
		require.That(!needsGone, "an argument gives way to one that is gone")
	}
	for _, i := range edit.Merges {
		gone[i] = true
		inner, isMax := c.Open(g.Args[i])
		last := c.Gate(g.Args[i].Terms[len(g.Args[i].Terms)-1].Var)
		require.That(last.Op <= circuit.Min && isMax == (g.Op == circuit.Max), "an argument cannot be merged into its gate")
		args = append(args, inner...)
	}
	for i, a := range g.Args {
		if !gone[i] {
			args = append(args, a)
		}
	}
	return args
}

func (r *replay) sum(from, to *proof.Body, rule proof.Sum) {
	c, out := gates(from, r.dim), circuit.New(r.dim)
	require.That(!c.Has(circuit.Call), "a function still calls another")
	require.Forms(c.Vars()+len(rule.Parts), rule.Outputs...)
	before := linear.Variables(c.Vars())
	after := out.Inline(c.WithOutputs(before...), linear.Variables(r.dim))
	for _, part := range rule.Parts {
		require.Forms(c.Vars(), part.Value)
		result := r.follow(part.Steps, &proof.Body{Circuit: c.WithOutputs(part.Value)}, r.dim, 1, r.domain)
		require.That(result.Bounds[0].IsZero(), "a part is not replaced exactly")
		before = append(before, part.Value)
		after = append(after, out.Inline(result.Circuit, linear.Variables(r.dim))[0])
	}
	require.That(linear.EqualAll(linear.SubstituteAll(rule.Outputs, before), c.Outputs), "the parts do not add up to the outputs")
	r.builds(out, to, linear.SubstituteAll(rule.Outputs, after))
}

func (r *replay) calls(from, to *proof.Body, rule proof.Calls) {
	standIns := make([]circuit.StandIn, len(from.Callees))
	for i := range standIns {
		f := &from.Callees[i]
		standIns[i] = r.follow(rule.Callees[i], &f.Body, len(f.Inputs), len(f.Outputs), f.Domain)
	}
	replaced, bounds, ok := gates(from, r.dim).Replace(standIns, r.box)
	require.That(ok, "a condition reads a function that is only near its stand-in")
	r.builds(replaced, to, replaced.Outputs)
	r.add(bounds)
}

func (r *replay) minima(from, to *proof.Body, rule proof.Minima) {
	c, out := continuous(from, r.dim), circuit.New(r.dim)
	require.That(r.outputs == 1, "the rule needs a function of one output")
	require.Shallow(c)
	sum := minima.Expand(r.ctx, c, minima.MaxTerms)
	for _, relation := range rule.Relations {
		sum.Shorten(relation, r.domain, r.box)
	}
	r.builds(out, to, []linear.Form{sum.Form(out)})
}
