// Package wangsun rewrites functions into Wang and Sun's form: a signed sum of minima of at most n+1 laws, in n inputs.
package wangsun

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/compile/construct/lattice"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// maxLatticeLeaves bounds the work of finding out whether a circuit is a lattice.
const maxLatticeLeaves = 200_000

// Rewriter rewrites functions on one domain.
type Rewriter struct {
	Domain   polytope.Polyhedron // its rows must hold wherever the source is defined
	MaxArity int                 // give up at once if terms would have more laws
	MaxTerms int
	cells.Options
}

// Form is a function with some terms of its outputs rewritten.
type Form struct {
	Circuit    *circuit.Circuit
	Derivation evidence.Lazy
	Minima     [][]minima.Term // by output: what the rewritten terms became
}

// Deep rewrites the terms of the outputs whose gates are deep. Terms with inputs in common are rewritten together.
func (r Rewriter) Deep(ctx context.Context, c *circuit.Circuit, from evidence.Lazy, deep func(v int) bool) (*Form, error) {
	return r.rewrite(ctx, c, from, func(output linear.Form) []linear.Form {
		return byInputs(c, slices.DeleteFunc(slices.Clone(output.Terms), func(t linear.Term) bool { return !deep(t.Var) }))
	})
}

// All rewrites every term but the affine ones. A term that is a lattice is rewritten by itself.
func (r Rewriter) All(ctx context.Context, c *circuit.Circuit, from evidence.Lazy) (*Form, error) {
	return r.rewrite(ctx, c, from, func(output linear.Form) (groups []linear.Form) {
		_, gates := output.Split(c.Inputs)
		var others []linear.Term
		for _, t := range gates.Terms {
			if _, ok := latticeLaws(c.WithOutputs(linear.Variable(t.Var))); ok {
				groups = append(groups, linear.Form{Terms: []linear.Term{t}})
			} else {
				others = append(others, t)
			}
		}
		return append(groups, byInputs(c, others)...)
	})
}

// Grid rewrites a grid, whose simplices are quicker to find from its nodes than from its hats.
func (r Rewriter) Grid(ctx context.Context, f *function.Func, from evidence.Lazy) (*Form, error) {
	c, from, err := r.lattice(ctx, f.On(r.Domain), from)
	if err != nil {
		return nil, err
	}
	return r.rewrite(ctx, c, from, func(output linear.Form) []linear.Form { return []linear.Form{output} })
}

// rewrite replaces some groups of the terms of each output.
func (r Rewriter) rewrite(ctx context.Context, c *circuit.Circuit, from evidence.Lazy, groupsOf func(output linear.Form) []linear.Form) (*Form, error) {
	from = from.Then(func(d evidence.Derivation) evidence.Derivation { return d.Narrow(r.Domain.Rows...) })
	out, form := circuit.New(c.Inputs), &Form{Minima: make([][]minima.Term, len(c.Outputs))}
	var rule proof.Sum
	var parts []evidence.Lazy
	for o, output := range c.Outputs {
		var rewritten, kept, named linear.Sum
		kept.Add(rat.One, output)
		for _, group := range groupsOf(output) {
			sum, part, err := r.minima(ctx, c.WithOutputs(group).Prune(), func() evidence.Derivation { return from().Part(c, group) })
			if err != nil {
				return nil, err
			}
			for size := minima.MaxArity; size > 0; size-- {
				form.Minima[o] = append(form.Minima[o], sum.Terms(size)...)
			}
			if len(form.Minima[o]) > r.MaxTerms {
				return nil, fault.TooLargef("Wang and Sun's form has more than %d terms", r.MaxTerms)
			}
			rewritten.Add(rat.One, sum.Form(out))
			kept.Add(rat.One.Neg(), group)
			named.Add(rat.One, linear.Variable(c.Vars()+len(parts)))
			parts, rule.Parts = append(parts, part), append(rule.Parts, proof.Part{Value: group})
		}
		rest := kept.Form()
		rule.Outputs = append(rule.Outputs, rest.Add(named.Form()))
		copied := out.Inline(c.WithOutputs(rest).Prune(), linear.Variables(c.Inputs))[0]
		out.Outputs = append(out.Outputs, rewritten.Form().Add(copied))
	}
	form.Circuit = out.Prune()
	form.Derivation = from.Then(func(d evidence.Derivation) evidence.Derivation {
		for i, part := range parts {
			var err error
			rule.Parts[i].Steps, err = part().Steps()
			d = d.Fail(err)
		}
		return d.Circuit(rule, form.Circuit)
	})
	return form, nil
}

// minima rewrites a circuit of one output. If that is not a lattice, it is first cut into cells.
func (r Rewriter) minima(ctx context.Context, c *circuit.Circuit, from evidence.Lazy) (sum *minima.Sum, _ evidence.Lazy, err error) {
	defer evidence.Recover(&err)
	from = from.Step(proof.Rewrite{}, c)
	if laws, ok := latticeLaws(c); !ok {
		f := function.New(make([]string, c.Inputs), make([]string, 1), function.Circuit{Circuit: c})
		if c, from, err = r.lattice(ctx, f.On(r.Domain), from); err != nil {
			return nil, nil, err
		}
	} else if rank := affineRank(laws); r.tooWide(rank) && len(laws) > fewLaws || rank == len(laws) && rank > r.MaxArity {
		return nil, nil, fault.TooLargef("its %d laws have %d independent gradients", len(laws), rank)
	}
	sum = minima.Expand(ctx, c, r.MaxTerms)
	relations := r.shorten(ctx, sum)
	return sum, from.Then(func(d evidence.Derivation) evidence.Derivation {
		for i := range relations {
			relations[i].Multipliers = d.Renumber(relations[i].Multipliers, r.Domain.Rows)
		}
		result := circuit.New(c.Inputs)
		result.Outputs = []linear.Form{sum.Form(result)}
		return d.Circuit(proof.Minima{Relations: relations}, result)
	}), nil
}

// Up to these sizes, a function is tried though its gradients have too high a rank, as its terms may yet be short.
const (
	fewLaws   = 12
	fewPieces = 64
)

func (r Rewriter) tooWide(rank int) bool { return rank > min(r.MaxArity, minima.MaxArity) }

// lattice cuts a function into pieces, and returns their lattice.
func (r Rewriter) lattice(ctx context.Context, f *function.Func, from evidence.Lazy) (*circuit.Circuit, evidence.Lazy, error) {
	pieces, err := piecesOf(ctx, f, r.MaxTerms/4, r.Options)
	if err != nil {
		return nil, nil, err
	}
	a, err := atlas.New(ctx, pieces, polytope.Polyhedron{})
	if err != nil {
		return nil, nil, err
	}
	for _, laws := range a.Laws {
		if rank := affineRank(laws); r.tooWide(rank) && len(pieces) > fewPieces {
			return nil, nil, fault.TooLargef("its laws have %d independent gradients", rank)
		}
	}
	l, err := lattice.Exact(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	c, from := l.Circuit(true, from, nil)
	return c, from, nil
}

// shorten rewrites the minima whose laws are nowhere equal inside the domain, longest first.
func (r Rewriter) shorten(ctx context.Context, sum *minima.Sum) (relations []proof.Relation) {
	box, _ := r.Domain.AsBox()
	for size := minima.MaxArity; size > 1 && len(r.Domain.Rows) > 0; size-- {
		for _, term := range sum.Terms(size) {
			require.Time(ctx)
			if relation, ok := apart(term, r.Domain); ok {
				sum.Shorten(relation, r.Domain.Rows, box)
				relations = append(relations, relation)
			}
		}
	}
	return relations
}

// apart looks for the point deepest inside the domain at which the laws of a term are equal. If there
// is none, the multipliers of that program make a sum of differences of laws that is never negative.
func apart(term minima.Term, domain polytope.Polyhedron) (relation proof.Relation, ok bool) {
	laws, depth := term.Laws, linear.Variable(domain.Dim)
	p := polytope.Polyhedron{Dim: domain.Dim + 1}
	for _, law := range laws[1:] {
		p.Rows = append(p.Rows, law.Sub(laws[0]), laws[0].Sub(law))
	}
	equalities := len(p.Rows)
	for _, row := range domain.Rows {
		p.Rows = append(p.Rows, row.Sub(depth))
	}
	deepest := p.With(depth.Neg().Shift(rat.One)).Maximize(depth)
	if deepest.Value.Sign() > 0 {
		return relation, false
	}
	multipliers := deepest.Multipliers()
	weights := make([]rat.Rat, len(laws))
	for i := 1; i < len(laws); i++ {
		weights[i] = multipliers[2*i-1].Sub(multipliers[2*i-2])
		weights[0] = weights[0].Sub(weights[i])
		ok = ok || !weights[i].IsZero()
	}
	relation = proof.Relation{Laws: term.Numbers, Weights: weights}
	relation.Multipliers = linear.FromDense(multipliers[equalities:len(p.Rows)], rat.Zero)
	return relation, ok
}
