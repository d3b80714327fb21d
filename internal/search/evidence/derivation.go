// Package evidence writes the steps of proofs, and searches for the trees of cases and the multipliers
// that they need. Nothing here is trusted: package check replays all of it.
package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Derivation is a proof in the making. It follows the state that check.Replay will be in.
// It is a value: each method returns a longer one. After an error, the methods do nothing.
type Derivation struct {
	ctx     context.Context
	dim     int
	domain  []linear.Form
	regions func() [2][]proof.Region
	sides   [2]*proof.Body
	side    int // that the next step replaces
	steps   []proof.Step
	bounds  []rat.Rat
	err     error
}

// Lazy is a derivation that is worked out only if it is needed, as most candidates are never built.
type Lazy func() Derivation

// Then returns l followed by more steps.
func (l Lazy) Then(more func(Derivation) Derivation) Lazy {
	return sync.OnceValue(func() Derivation { return more(l()) })
}

// Step returns l followed by one step.
func (l Lazy) Step(rule proof.Rule, result *circuit.Circuit) Lazy {
	return l.Then(func(d Derivation) Derivation { return d.Circuit(rule, result) })
}

// Lazy returns d as a Lazy.
func (d Derivation) Lazy() Lazy { return func() Derivation { return d } }

// From starts at one function.
func From(ctx context.Context, f proof.Function) Derivation {
	return Between(ctx, f, proof.Function{})
}

// Between starts at two functions. Its steps replace the first, until On says otherwise.
func Between(ctx context.Context, f, g proof.Function) Derivation {
	return Derivation{
		ctx:     ctx,
		dim:     len(f.Inputs),
		domain:  slices.Concat(f.Domain, g.Domain),
		regions: sync.OnceValue(func() [2][]proof.Region { return [2][]proof.Region{f.AsRegions(), g.AsRegions()} }),
		sides:   [2]*proof.Body{&f.Body, &g.Body},
		bounds:  make([]rat.Rat, len(f.Outputs)),
	}
}

// Part starts an inner derivation at one value of the current circuit.
func (d Derivation) Part(c *circuit.Circuit, value linear.Form) Derivation {
	part := proof.Function{Inputs: make([]string, d.dim), Outputs: make([]string, 1), Domain: d.domain}
	part.Circuit = c.WithOutputs(value)
	return From(d.ctx, part).Fail(d.err)
}

// On returns d with the given side as the one that its next steps replace.
func (d Derivation) On(side int) Derivation {
	d.side = side
	return d
}

// Current returns the function on a side.
func (d Derivation) Current(side int) *proof.Body { return d.sides[side] }

// Latest returns the function that the next step replaces.
func (d Derivation) Latest() *proof.Body { return d.sides[d.side] }

// Regions returns, by side, the regions or simplices of the functions as they were read.
func (d Derivation) Regions() [2][]proof.Region { return d.regions() }

// Bounds returns, by output, what the stated bounds of the steps add up to.
func (d Derivation) Bounds() []rat.Rat { return d.bounds }

// Bound returns the largest of Bounds.
func (d Derivation) Bound() rat.Rat { return slices.MaxFunc(d.bounds, rat.Rat.Cmp) }

// Err returns the first error.
func (d Derivation) Err() error { return d.err }

// Fail notes an error, unless it is nil.
func (d Derivation) Fail(err error) Derivation {
	d.err = cmp.Or(d.err, err)
	return d
}

// Steps returns the steps so far.
func (d Derivation) Steps() ([]proof.Step, error) { return d.steps, d.err }

// Close returns the steps, the last of which has led to the function on the other side.
func (d Derivation) Close() ([]proof.Step, error) {
	if d.err != nil {
		return nil, d.err
	}
	steps := slices.Clone(d.steps)
	steps[len(steps)-1].Result = nil
	return steps, nil
}

// Step adds a step, with its bound on each output if it has one.
func (d Derivation) Step(rule proof.Rule, result *proof.Body, bounds ...rat.Rat) Derivation {
	d.steps = append(slices.Clip(d.steps), proof.Step{Rule: rule, Side: d.side, Result: result})
	if result != nil {
		d.sides[d.side] = result
	}
	d.bounds = slices.Clone(d.bounds)
	for o, bound := range bounds {
		d.bounds[o] = d.bounds[o].Add(bound)
	}
	return d
}

// Circuit adds a step that leads to a circuit, unless that is the current function already.
func (d Derivation) Circuit(rule proof.Rule, result *circuit.Circuit) Derivation {
	now := d.sides[d.side]
	if now.Circuit != nil && now.Circuit.Equal(result) {
		return d
	}
	body := &proof.Body{Circuit: result}
	if result.Has(circuit.Call) {
		body.Callees = now.Callees
	}
	return d.Step(rule, body)
}

// Difference replaces the two sides by a circuit for their difference, and 0.
func (d Derivation) Difference(c *circuit.Circuit) Derivation {
	d = d.On(0).Step(proof.Difference{}, &proof.Body{Circuit: c})
	d.sides[1] = &proof.Body{Circuit: circuit.Zero(d.dim, len(c.Outputs))}
	return d
}

// Narrow makes sure that the domain has the given rows, which must hold wherever the functions are defined.
func (d Derivation) Narrow(rows ...linear.Form) Derivation {
	rows = d.missing(rows)
	if len(rows) == 0 || d.err != nil {
		return d
	}
	rule, err := search(d.ctx, d.task(nil, rows), Goal{})
	d.domain = slices.Concat(d.domain, rows)
	return d.Step(rule.Narrow, nil).Fail(err)
}

// NarrowTo is Narrow for the sides of a box.
func (d Derivation) NarrowTo(box interval.Box) Derivation {
	return d.Narrow(polytope.FromBox(box).Rows...)
}

func (d Derivation) missing(rows []linear.Form) []linear.Form {
	var known linear.Set
	for _, row := range d.domain {
		known.Add(row)
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row linear.Form) bool {
		_, added := known.Add(row)
		return !added
	})
}

// Renumber returns multipliers for some rows as multipliers for the same rows in the domain.
func (d Derivation) Renumber(multipliers linear.Form, rows []linear.Form) linear.Form {
	terms := slices.Clone(multipliers.Terms)
	for i, t := range terms {
		terms[i].Var = slices.IndexFunc(d.domain, rows[t.Var].Equal)
	}
	return linear.FromTerms(terms, rat.Zero)
}

func (d Derivation) task(to *proof.Body, rows []linear.Form) cases.Task {
	t := cases.Task{Dim: d.dim, Domain: d.domain, Regions: d.regions(), From: d.side}
	t.Rows = rows
	if to != nil {
		t.Bodies[d.side] = check.Walkable(d.sides[d.side], d.dim)
		t.Bodies[1-d.side] = check.Walkable(to, d.dim)
	}
	return t
}

// Cases adds a step that compares the current function with another, case by case.
func (d Derivation) Cases(to *proof.Body, goal Goal) Derivation {
	if d.err != nil {
		return d
	}
	if goal.Allowed == nil {
		goal.Allowed = make([]rat.Rat, len(d.bounds))
	}
	rule, err := search(d.ctx, d.task(to, d.missing(goal.Rows)), goal)
	d.domain = slices.Concat(d.domain, rule.Rows)
	return d.Step(rule, to, rule.Bounds...).Fail(err)
}

// Equal adds steps from the current circuit, c, to one that equals it on the domain.
// What the two have in common cancels, and only the rest is cut into cases.
func (d Derivation) Equal(c, to *circuit.Circuit) Derivation {
	table := circuit.NewNormal(d.dim)
	before, after := circuitops.Read(table, c), circuitops.Read(table, to)
	if linear.EqualAll(before, after) {
		return d.Circuit(proof.Normal{}, to)
	}
	joint := table.Atoms.WithOutputs(before...)
	d = d.Circuit(proof.Normal{}, joint)
	var rule proof.Sum
	for o := range before {
		excess := before[o].Sub(after[o])
		steps, err := d.Part(joint, excess).Cases(&proof.Body{Circuit: circuit.Zero(d.dim, 1)}, Goal{}).Steps()
		d = d.Fail(err)
		rule.Parts = append(rule.Parts, proof.Part{Value: excess, Steps: steps})
		rule.Outputs = append(rule.Outputs, after[o].Add(linear.Variable(joint.Vars()+o)))
	}
	return d.Circuit(rule, joint.WithOutputs(after...)).Circuit(proof.Normal{}, to)
}

// Recover turns a panic of the checker's own routines, which searches also run, into an error.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		switch {
		case fault.KindOf(cause) == fault.Timeout:
			*err = cause
		case errors.Is(cause, minima.ErrTooLarge):
			*err = fault.TooLargef("Wang and Sun's form has too many terms, or terms of more than %d laws", minima.MaxArity)
		default:
			*err = fault.Internalf("the search for a proof failed: %w", cause)
		}
	default:
		panic(cause)
	}
}

// Replay has a certificate checked that hinge made itself, so that a refusal is a fault in hinge.
func Replay(ctx context.Context, c proof.Certificate) (*check.Proved, error) {
	proved, err := check.Replay(ctx, c)
	if refusal, ok := errors.AsType[*check.Refusal](err); ok {
		return nil, fault.Internalf("a result failed its own check, at %w", refusal)
	}
	return proved, err
}

// Box returns what the rows of one variable in the domain say.
func (d Derivation) Box() interval.Box {
	box, _ := interval.SplitBounds(d.dim, d.domain)
	return box
}
