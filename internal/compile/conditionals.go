package compile

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// MaxBranches bounds the pieces that a conditional is cut into.
const MaxBranches = 100_000

// withoutConditionals returns f as a circuit, as splines or as tiled regions, or a point where it jumps.
func withoutConditionals(ctx context.Context, f Derived) (Derived, error) {
	plain := simplify.PlainChoices(f.Expression())
	f = Derived{f.WithCircuit(plain.Circuit), f.Derivation.Step(plain.Rule(), plain.Circuit)}
	if !plain.Conditional() {
		return f, nil
	}
	sum, separable, err := termByTerm(ctx, f)
	if separable || err != nil {
		return sum, err
	}
	return byBranches(ctx, f)
}

// byBranches cuts a conditional into its branches, which must agree wherever they meet.
func byBranches(ctx context.Context, f Derived) (Derived, error) {
	branches, err := branchesOf(ctx, f.Expression(), f.Domain)
	if err != nil {
		return f, err
	}
	if len(f.Inputs) == 1 {
		if splines, _ := branches.AsSplines(rat.Zero); splines != nil {
			return Derived{f.With(function.Splines(splines)), toSplines(f.Derivation, splines, nil)}, nil
		}
	}
	if err := refuseJump(ctx, f.Func, branches, circuit.Zero(len(f.Inputs), len(f.Outputs))); err != nil {
		return f, err
	}
	solid := slices.ContainsFunc(branches.Bodies, func(b *cells.Body) bool { return b.Solid })
	tiles := function.Regions{Tiled: true}
	for i, body := range branches.Bodies {
		if body.Solid || !solid {
			tiles.List = append(tiles.List, branches.Region(i))
		}
	}
	return Derived{f.With(tiles), f.Derivation}, nil
}

// toSplines adds the step to splines that equal a function's pieces, and narrows the domain on the way.
func toSplines(from evidence.Lazy, splines []*spline.Spline, rows []linear.Form) evidence.Lazy {
	return from.Then(func(d evidence.Derivation) evidence.Derivation {
		return d.Cases(&proof.Body{Splines: splines}, evidence.Goal{Rows: rows})
	})
}

func branchesOf(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) (*atlas.Atlas, error) {
	branches, err := evidence.Pieces(ctx, c, domain, MaxBranches)
	if err != nil {
		return nil, err
	}
	return atlas.New(ctx, branches, polytope.Polyhedron{})
}

// refuseJump returns an error if f, which is the branches plus a continuous rest, jumps.
func refuseJump(ctx context.Context, f *function.Func, branches *atlas.Atlas, rest *circuit.Circuit) error {
	jump, err := branches.Jump(ctx, make([]rat.Rat, len(f.Outputs)), rat.Zero)
	if jump == nil {
		return err
	}
	value := func(i int) string {
		law := branches.Laws[jump.Output][slices.Index(branches.Numbers, i)]
		return decimal.Value(law.Eval(jump.Point).Add(circuitops.Eval(rest, jump.Point)[jump.Output]))
	}
	return fault.Inputf("the conditional is not continuous: at %s = %s, %s jumps by %s, between %s and %s. "+
		"A ReLU network cannot jump; make the branches meet",
		phrase.Tuple(f.Inputs), phrase.Tuple(decimal.Values(jump.Point)), f.Outputs[jump.Output],
		decimal.Value(jump.Size), value(jump.B), value(jump.A))
}

// terms returns the gates that the outputs of c add up: those that depend on a Choice, and the others.
func terms(c *circuit.Circuit) (conditional, plain []int) {
	read := make([]bool, c.Vars())
	for _, output := range c.Outputs {
		for _, t := range output.Terms {
			read[t.Var] = true
		}
	}
	chooses := make([]bool, c.Vars())
	depends := func(a linear.Form) bool {
		return slices.ContainsFunc(a.Terms, func(t linear.Term) bool { return chooses[t.Var] })
	}
	for v := c.Inputs; v < c.Vars(); v++ {
		chooses[v] = c.Gate(v).Op == circuit.Choice || slices.ContainsFunc(c.Gate(v).Args, depends)
		switch {
		case read[v] && chooses[v]:
			conditional = append(conditional, v)
		case read[v]:
			plain = append(plain, v)
		}
	}
	return conditional, plain
}

// termByTerm takes the terms of the outputs one at a time, since together they would multiply each other's
// branches. They are not separable if there is only one, or if some jump and the others make up for that.
func termByTerm(ctx context.Context, f Derived) (sum Derived, separable bool, err error) {
	c := f.Expression()
	conditional, plain := terms(c)
	if len(plain)+len(conditional) < 2 {
		return f, false, nil
	}
	out, inputs := circuit.New(c.Inputs), linear.Variables(c.Inputs)
	values, named := linear.Variables(c.Vars()), linear.Variables(c.Vars()) // in out, and in the rule
	jumping := make([]linear.Form, c.Vars())
	var parts []evidence.Lazy
	for _, v := range conditional {
		term, err := continuousTerm(ctx, f, v)
		switch {
		case err == nil:
			named[v] = linear.Variable(c.Vars() + len(parts))
			values[v], parts = out.Inline(term.Circuit, inputs)[0], append(parts, term.Derivation)
		case fault.KindOf(err) == fault.Input:
			jumping[v], values[v] = values[v], linear.Form{}
		default:
			return f, false, err
		}
	}
	others := make([]linear.Form, len(plain))
	for i, v := range plain {
		others[i] = values[v]
	}
	for i, value := range out.Inline(c.WithOutputs(others...).Prune(), inputs) {
		values[plain[i]] = value
	}
	out.Outputs = linear.SubstituteAll(c.Outputs, values)
	if len(parts) < len(conditional) {
		return f, false, refuseJumpingTerms(ctx, f.Func, jumping, out)
	}
	out = out.Prune()
	return Derived{f.WithCircuit(out), f.Derivation.Then(func(d evidence.Derivation) evidence.Derivation {
		rule := proof.Sum{Outputs: linear.SubstituteAll(c.Outputs, named)}
		for i, part := range parts {
			steps, err := part().Steps()
			rule.Parts = append(rule.Parts, proof.Part{Value: linear.Variable(conditional[i]), Steps: steps})
			d = d.Fail(err)
		}
		return d.Circuit(rule, out)
	})}, true, nil
}

// continuousTerm returns one gate of f as a circuit without conditionals, or an error for bad input if it jumps.
func continuousTerm(ctx context.Context, f Derived, v int) (*Nearby, error) {
	c := f.Expression()
	own := c.WithOutputs(linear.Variable(v)).Prune()
	var start evidence.Lazy = func() evidence.Derivation { return f.Derivation().Part(c, linear.Variable(v)) }
	term := function.New(f.Inputs, f.Outputs[:1], function.Circuit{Circuit: own}).On(f.Domain)
	branched, err := byBranches(ctx, Derived{term, start.Step(proof.Rewrite{}, own)})
	if err != nil {
		return nil, err
	}
	return Continuous(ctx, branched)
}

// refuseJumpingTerms returns an error if the sum of the terms that jump, jumps too.
func refuseJumpingTerms(ctx context.Context, f *function.Func, jumping []linear.Form, rest *circuit.Circuit) error {
	c := f.Expression()
	sums := linear.SubstituteAll(c.Outputs, jumping)
	for o := range sums {
		sums[o] = sums[o].Linear()
	}
	branches, err := branchesOf(ctx, c.WithOutputs(sums...).Prune(), f.Domain)
	if err != nil {
		return err
	}
	return refuseJump(ctx, f, branches, rest)
}
