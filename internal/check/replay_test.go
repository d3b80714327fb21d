package check_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// chain leads from |x| to a network that is 1/2 above it, by way of two splines.
func chain() proof.Certificate {
	c := claim(1, "x + 1, 1 - x", gates(1, "max x, -x; v1"), layers("x, -x; v0 + v1 + 1/2"), "1/2",
		to(hinges("-x", "0 2"), proof.Knots{}),
		to(hinges("1/4 - x", "0 2"), proof.Knots{}),
		last(proof.Knots{}))
	c.Claim.Compiled = true
	c.Functions[1].Domain = forms("x + 2, 1 - x")
	return c
}

func TestStepsMustChainAndAddUpToTheClaim(t *testing.T) {
	if got := mustProve(t, chain()).Bounds(); !slices.EqualFunc(got, numbers("1/2"), rat.Rat.Equal) {
		t.Errorf("the bounds are %v, want 1/2", got)
	}
	type cert = proof.Certificate
	refusesEach(t, chain,
		corruption{"a smaller claim", 0, "more than is claimed", func(c *cert) {
			c.Claim.Bound = c.Claim.Bound.Sub(speck)
		}},
		corruption{"a detour", 0, "more than is claimed", func(c *cert) { c.Steps[1].Result = hinges("1 - x", "0 2") }},
		corruption{"no steps", 0, "do not lead", func(c *cert) { c.Steps = nil }},
		corruption{"no last step", 0, "do not lead", func(c *cert) { c.Steps = c.Steps[:2] }},
		corruption{"a last step with a result", 0, "do not lead", func(c *cert) {
			c.Steps[2].Result = hinges("1/2 - x", "0 2")
		}},
		corruption{"a step after the last", 4, "ended already", func(c *cert) {
			c.Steps = append(c.Steps, last(proof.Same{}))
		}},
		corruption{"a third side", 2, missing, func(c *cert) { c.Steps[1].Side = 2 }},
		corruption{"a source that is no network", 0, "not a network", func(c *cert) {
			c.Functions[1].Body = *hinges("1/2 - x", "0 2")
		}},
		corruption{"other inputs", 0, "do not match", func(c *cert) { c.Functions[1].Inputs = make([]string, 2) }},
		corruption{"other outputs", 0, "do not match", func(c *cert) { c.Functions[1].Outputs = nil }},
		corruption{"no outputs", 0, "do not match", func(c *cert) {
			c.Functions[0].Outputs, c.Functions[1].Outputs = nil, nil
			c.Functions[0].Circuit.Outputs = nil
		}},
		domain("an empty domain", 0, "is empty", "x - 1, -x"),
		domain("a domain of another input", 0, "variable that it cannot", "y"),
	)
}

func TestAnUnknownRuleIsRefused(t *testing.T) {
	type unknown struct{ proof.Same }
	mustRefuse(t, claim(1, "", gates(1, "x"), gates(1, "x"), "0", last(unknown{})), 1, "no such rule")
}

func TestEachOutputHasItsOwnTotal(t *testing.T) {
	c := claim(1, "", gates(1, "x, x"), gates(1, "x + 1, x + 1"), "1", to(gates(1, "x + 1, x"), proof.Knots{}),
		last(proof.Knots{}))
	c.Functions[0].Outputs, c.Functions[1].Outputs = make([]string, 2), make([]string, 2)
	mustProve(t, c)
	c.Functions[1].Body = *gates(1, "x + 1, x + 2")
	mustRefuse(t, c, 0, "more than is claimed")
}

func TestACompiledNetworkMustHoldTheDomainOfItsSource(t *testing.T) {
	valid := func() proof.Certificate {
		c := claim(2, "x, y, 1 - x - y", gates(2, "x"), layers("x"), "0", last(proof.Normal{}))
		c.Claim.Compiled = true
		c.Functions[1].Domain = forms("x + 1, y, 1 - x - y")
		return c
	}
	stated := func(name string, row linear.Form) corruption {
		return corruption{name, 0, "leaves out", func(c *proof.Certificate) { c.Functions[1].Domain[0] = row }}
	}
	refusesEach(t, valid,
		stated("a side moved in", form("x").Shift(speck.Neg())),
		stated("a slanted row moved in", form("1 - x - y").Shift(speck.Neg())),
		stated("no point at all", form("-1")),
		domain("a larger source", 0, "leaves out", "x, y"),
	)
}

// Two functions are compared where both are defined, but a compiled network's own domain must not shrink the claim.
func TestTheDomainOfACompiledNetworkProvesNothing(t *testing.T) {
	c := claim(1, "", gates(1, "max x, -x; v1"), layers("x"), "0", last(proof.Knots{}))
	c.Functions[1].Domain = forms("x")
	mustProve(t, c)
	c.Claim.Compiled = true
	mustRefuse(t, c, 1, "no bound")
}

func TestMalformedFunctionsAreRefused(t *testing.T) {
	const unreadable, miscounted = "variable that it cannot", "wrong number of outputs"
	changed := func(body *proof.Body, change func(*proof.Body)) *proof.Body {
		change(body)
		return body
	}
	calling := func(text string, callee *proof.Body) *proof.Body {
		return changed(gates(1, text), func(b *proof.Body) { b.Callees = []proof.Function{fn(1, "", callee)} })
	}
	output := func(terms ...linear.Term) *proof.Body {
		return changed(gates(1, "max x, 0; x"), func(b *proof.Body) { b.Circuit.Outputs[0].Terms = terms })
	}
	grid := func(axis, values, through string) *proof.Body {
		g := proof.Grid{Axes: [][]rat.Rat{numbers(axis)}, Values: [][]rat.Rat{numbers(values)}, Through: forms(through)}
		return &proof.Body{Grid: &g}
	}
	skip := func(text string) *proof.Body {
		return changed(layers("x"), func(b *proof.Body) { b.Network.Skip = forms(text) })
	}
	for name, wrong := range map[string]struct {
		body   *proof.Body
		reason string
	}{
		"no kind": {&proof.Body{}, "exactly one kind"},
		"two kinds": {changed(gates(1, "x"), func(b *proof.Body) {
			b.Network = layers("-x").Network
		}), "exactly one kind"},
		"two outputs":              {gates(1, "x, x"), miscounted},
		"two inputs":               {gates(2, "x"), "wrong number of inputs"},
		"a gate that reads itself": {gates(1, "max v1, x; v1"), unreadable},
		"an output beyond":         {gates(1, "v1"), unreadable},
		"terms out of order":       {output(form("v1").Terms[0], form("x").Terms[0]), unreadable},
		"a term twice":             {output(form("x").Terms[0], form("x").Terms[0]), unreadable},
		"a coefficient of 0":       {output(linear.Term{}), unreadable},
		"a maximum of nothing":     {gates(1, "max; v1"), "wrong arguments"},
		"a choice of two":          {gates(1, "choice x, 1; v1"), "wrong arguments"},
		"an unknown gate": {changed(gates(1, "max x; v1"), func(b *proof.Body) {
			b.Circuit.Gates[0].Op = circuit.Call + 1
		}), "wrong arguments"},
		"a call of no callee":       {gates(1, "call 0, 0, x; v1"), missing},
		"a call of no output":       {calling("call 0, 1, x; v1", regions(": x")), "wrong arguments"},
		"a call that varies":        {calling("call x, 0, x; v1", regions(": x")), "wrong arguments"},
		"a call with two inputs":    {calling("call 0, 0, x, x; v1", regions(": x")), "wrong arguments"},
		"a callee that is gates":    {calling("call 0, 0, x; v1", gates(1, "x")), "not regions"},
		"a malformed callee":        {calling("call 0, 0, x; v1", regions(": y")), unreadable},
		"a region with two laws":    {regions(": x, x"), miscounted},
		"a region of another input": {regions("y: x"), unreadable},
		"a unit beyond its layer":   {layers("x; v1"), unreadable},
		"two last units":            {layers("x; x, x"), miscounted},
		"two skips":                 {skip("x, x"), "skip connection"},
		"a skip from a unit":        {skip("y"), unreadable},
		"knots that descend": {changed(hinges("0", "0 1 1 1"), func(b *proof.Body) {
			slices.Reverse(b.Splines[0].Knots)
		}), "ascend"},
		"an axis that repeats":     {grid("0 0", "1 2", "x"), "do not fit"},
		"an empty axis":            {grid("", "", "x"), "do not fit"},
		"a value too few":          {grid("0 1", "1", "x"), "do not fit"},
		"a value too many":         {grid("0 1", "1 2 3", "x"), "do not fit"},
		"a coordinate too many":    {grid("0 1", "1 2", "x, x"), "do not fit"},
		"an axis of another input": {grid("0 1", "1 2", "y"), unreadable},
	} {
		t.Run(name, func(t *testing.T) {
			mustRefuse(t, claim(1, "", wrong.body, wrong.body, "0", last(proof.Same{})), 0, wrong.reason)
			mustRefuse(t, claim(1, "", gates(1, "x"), wrong.body, "0", last(proof.Same{})), 0, wrong.reason)
		})
	}
	mustRefuse(t, claim(2, "", hinges("x", ""), hinges("x", ""), "0", last(proof.Same{})), 0, "one input")
}

func TestMalformedResultsAreRefused(t *testing.T) {
	broken := hinges("-x", "0 2")
	broken.Splines[0].Values[0] = rat.One
	refusesEach(t, chain,
		result("regions, which may leave holes", 1, "cannot lead to", regions("x: x")),
		result("a grid of other inputs", 1, "a form reads", &proof.Body{Grid: square()}),
		result("a spline that jumps", 1, "not continuous", broken),
		result("two outputs", 2, "wrong number of outputs", gates(1, "x, x")),
	)
}

func TestAnEndedContextIsNeitherAProofNorARefusal(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if proved, err := check.Replay(ctx, chain()); proved != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", proved, err)
	}
}

func TestARefusalNamesTheStepAndItsRules(t *testing.T) {
	c := sumOfParts()
	c.Steps[0].Rule.(proof.Sum).Parts[0].Steps[0].Rule = proof.Same{}
	const want = "step 1 (sum, same): the functions are not written the same"
	if got := refusalOf(t, c).Error(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
