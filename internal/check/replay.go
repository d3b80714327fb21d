// Package check is the judge: it replays the steps of a certificate, and trusts none of them.
// It solves no linear program and tries no alternatives. What it cannot see at once must come as evidence.
//
// Only Replay makes a Proved, which the writers of networks and the reports need.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Proved is a certificate that was replayed. Its zero value holds nothing.
type Proved struct {
	certificate *proof.Certificate
	bounds      []rat.Rat
}

// Certificate returns what was proved. Nothing that it refers to may be changed.
func (p *Proved) Certificate() proof.Certificate { return *p.certificate }

// Bounds returns, by output, what the bounds of the steps add up to.
func (p *Proved) Bounds() []rat.Rat { return slices.Clone(p.bounds) }

// Bound returns the largest of Bounds, which is at most the claim's.
func (p *Proved) Bound() rat.Rat { return slices.MaxFunc(p.bounds, rat.Rat.Cmp) }

// Refusal says why a certificate is not valid.
type Refusal struct {
	Step   int    // counting from 1; 0 if the fault is in the functions or in the claim
	Rule   string // of that step, and of the steps within it
	Reason string
}

func (r *Refusal) Error() string {
	if r.Step == 0 {
		return r.Reason
	}
	return fmt.Sprintf("step %d (%s): %s", r.Step, r.Rule, r.Reason)
}

// Replay proves a certificate's claim. Its error is a *Refusal, or that of the context.
func Replay(ctx context.Context, c proof.Certificate) (proved *Proved, err error) {
	at := &Refusal{}
	defer func() { // evidence that names what does not exist panics too, and is refused like any other
		if cause := recover(); cause != nil {
			at.Reason = fmt.Sprint(cause)
			proved, err = nil, cmp.Or(ctx.Err(), error(at))
		}
	}()
	first, second := &c.Functions[0], &c.Functions[1]
	dim, outputs := len(first.Inputs), len(first.Outputs)
	validateFunction(first)
	if property := c.Claim.Property; property != nil {
		second = &proof.Function{}
		validateCircuit(property.Circuit, dim+outputs, nil)
		require.That(c.Claim.Bound.IsZero() && c.Claim.Side == 0 && outputs > 0, "a property has no bound")
		require.That(!property.Circuit.Smooth(), "a property is not piecewise linear")
	} else {
		require.That(len(second.Inputs) == dim && len(second.Outputs) == outputs && outputs > 0, "the functions do not match")
		validateFunction(second)
	}
	domain := first.Domain
	if c.Claim.Compiled {
		require.That(second.Network != nil, "the second function is not a network")
	} else {
		domain = slices.Concat(domain, second.Domain)
	}
	r := newReplay(ctx, at, dim, outputs, domain, [2]*proof.Body{&first.Body, &second.Body})
	r.property = c.Claim.Property
	for i, step := range c.Steps {
		at.Step = i + 1
		r.apply(step)
	}
	at.Step = 0
	require.That(r.sides[0] == r.sides[1], "the steps do not lead from one function to the other")
	for _, row := range second.Domain {
		covers := r.box.Range(row).NotNegative() || slices.ContainsFunc(r.domain, row.Equal)
		require.That(covers, "the network's domain leaves out part of its source's")
	}
	if c.Claim.Side != 0 {
		r.keepsSide(c.Claim.Side)
	}
	proved = &Proved{&c, r.bounds}
	require.That(!c.Claim.Bound.Less(proved.Bound()), "the bounds of the steps add up to more than is claimed")
	return proved, nil
}

// replay is the state between steps. Wherever the functions as read are both defined, the domain's rows
// hold, and the distances of the two sides from their functions add up to at most the bounds.
type replay struct {
	ctx          context.Context
	at           *Refusal
	dim, outputs int
	domain       []linear.Form
	box          interval.Box // of the domain's rows of one variable
	asRead       [2]*proof.Body
	sides        [2]*proof.Body
	bounds       []rat.Rat
	shifts       []rat.Rat // the constants that were added to the first side, less those to the second
	normal       *normalForms
	property     *proof.Property // if not nil, only a Refute leads to the second side
	composed     bool            // the first side gives the values that the property tests
}

func newReplay(ctx context.Context, at *Refusal, dim, outputs int, domain []linear.Form, sides [2]*proof.Body) *replay {
	r := &replay{ctx: ctx, at: at, dim: dim, outputs: outputs, asRead: sides, sides: sides}
	r.bounds, r.shifts = make([]rat.Rat, outputs), make([]rat.Rat, outputs)
	r.normal = newNormalForms(dim)
	r.normal.Poll = func() { require.Time(ctx) }
	r.narrow(domain)
	return r
}

func (r *replay) narrow(rows []linear.Form) {
	r.domain = slices.Concat(r.domain, rows)
	r.box, _ = interval.SplitBounds(r.dim, r.domain)
	require.That(!slices.ContainsFunc(r.box, interval.Exact.Empty), "the domain is empty")
}

func (r *replay) add(bounds []rat.Rat) {
	require.That(len(bounds) == r.outputs, "there is not one bound for each output")
	for o, bound := range bounds {
		require.That(bound.Sign() >= 0, "a bound is negative")
		r.bounds[o] = r.bounds[o].Add(bound)
	}
}

// rulesForSmooth are the only ones that know of functions that are not piecewise linear.
var rulesForSmooth = []string{"smooth", "regrid", "same", "narrow"}

// ends returns the functions that a step leads from and to, and requires what every rule needs of them.
func (r *replay) ends(step proof.Step) (from, to *proof.Body) {
	r.at.Rule = proof.Name(step.Rule)
	require.Time(r.ctx)
	require.That(r.sides[0] != r.sides[1], "the proof has ended already")
	from, to = r.sides[step.Side], r.sides[1-step.Side]
	if r.property != nil {
		open := step.Result != nil && r.at.Rule != "difference" || r.at.Rule == "narrow" || r.at.Rule == "refute"
		require.That(step.Side == 0 && open, "a property has no second function")
	}
	if r.at.Rule == "compose" {
		require.That(r.property != nil && !r.composed, "there is no property to apply")
		r.outputs = len(r.property.Circuit.Outputs)
	}
	if step.Result != nil {
		to = step.Result
		validateResult(to, r.dim, r.outputs)
	}
	if from.Smooth() || to.Smooth() {
		require.That(slices.Contains(rulesForSmooth, r.at.Rule), "the rule does not apply while a function is smooth")
	}
	callees := proof.Body{Callees: to.Callees}
	keeps := to.Callees == nil || callees.Equal(&proof.Body{Callees: from.Callees})
	require.That(keeps || step.Result == nil && proof.Name(step.Rule) == "narrow", "the functions call different functions")
	return from, to
}

// apply checks one step, and takes it.
func (r *replay) apply(step proof.Step) {
	from, to := r.ends(step)
	switch rule := step.Rule.(type) {
	case proof.Same:
		require.That(from.Equal(to), "the functions are not written the same")
	case proof.Knots:
		r.add(r.knots(from, to))
	case proof.Normal:
		r.sameNormalForm(from, to, rule)
	case proof.Neurons:
		r.neurons(from, to, rule)
	case proof.Hats:
		r.hats(from.Grid, to, rule)
	case proof.Regrid:
		r.add(rule.Bounds)
		for o, bound := range rule.Bounds {
			require.That(!bound.Less(GridGap(r.ctx, from.Grid, to.Grid, o, rule.Cuts, r.box)), "the gap may be larger")
		}
	case proof.Stars:
		r.stars(from, to, rule)
	case proof.Rewrite:
		r.rewrite(from, to, rule)
	case proof.Sum:
		r.sum(from, to, rule)
	case proof.Calls:
		r.calls(from, to, rule)
	case proof.Minima:
		r.minima(from, to, rule)
	case proof.Cases:
		r.add(rule.Bounds)
		r.cases(step.Side, from, to, rule)
	case proof.Narrow:
		r.cases(step.Side, nil, nil, proof.Cases{Narrow: rule})
		to = from
	case proof.Smooth:
		r.add(r.smooth(from, to, rule))
	case proof.Shift:
		require.That(!r.composed, "a composition cannot be shifted")
		r.add(r.shift(from, to, rule, step.Side))
	case proof.Prune:
		r.prune(from, to, rule)
	case proof.Compose:
		r.compose(from, to)
	case proof.Refute:
		require.That(step.Side == 0 && step.Result == nil, "a refutation is not the last step")
		r.refute(from, rule)
	case proof.Difference:
		r.difference(step.Result)
		return
	default:
		require.That(false, "there is no such rule")
	}
	r.sides[step.Side] = to
}

func (r *replay) regions() [2][]proof.Region {
	return [2][]proof.Region{r.asRead[0].AsRegions(), r.asRead[1].AsRegions()}
}

func (r *replay) cases(side int, from, to *proof.Body, rule proof.Cases) {
	task := cases.Task{Dim: r.dim, Domain: r.domain, Regions: r.regions(), From: side, Cases: rule}
	task.Bodies[side], task.Bodies[1-side] = Walkable(from, r.dim), Walkable(to, r.dim)
	cases.Check(r.ctx, task)
	r.narrow(rule.Rows)
}

// Walkable returns a function as a tree of cases reads it: a network by its gates.
func Walkable(body *proof.Body, dim int) *proof.Body {
	if body == nil || body.Network == nil && body.Circuit == nil {
		return body
	}
	c := gates(body, dim)
	require.That(!c.Has(circuit.Call), "a function still calls another")
	return &proof.Body{Circuit: c}
}

// follow replays steps within a step, from a function to the circuit that they lead to.
func (r *replay) follow(steps []proof.Step, from *proof.Body, dim, outputs int, domain []linear.Form) circuit.StandIn {
	outer, at := r.at.Rule, &Refusal{}
	inner := newReplay(r.ctx, at, dim, outputs, domain, [2]*proof.Body{from, {}})
	defer func() { r.at.Rule = strings.TrimSuffix(outer+", "+at.Rule, ", ") }()
	for _, step := range steps {
		require.That(step.Side == 0 && (step.Result != nil || proof.Name(step.Rule) == "narrow"), "an inner step has no result")
		inner.apply(step)
	}
	at.Rule = ""
	return circuit.StandIn{Circuit: continuous(inner.sides[0], dim), Bounds: inner.bounds}
}
