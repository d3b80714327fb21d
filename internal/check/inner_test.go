package check_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// This file tests the rules that have steps within them.

// sumOfParts replaces the first term of 3 |x| + max(x, 1) by x, where x >= 0.
func sumOfParts() proof.Certificate {
	rule := proof.Sum{
		Parts:   []proof.Part{{Value: form("v1"), Steps: []proof.Step{to(gates(1, "x"), proof.Knots{})}}},
		Outputs: forms("v2 + 3v3"),
	}
	return claim(1, "x", gates(1, "max x, -x; max x, 1; 3v1 + v2"), gates(1, "max x, 1; 3x + v1"), "1", last(rule))
}

// calling returns a circuit of one input that calls one function.
func calling(text string, callee proof.Function) *proof.Body {
	body := gates(1, text)
	body.Callees = []proof.Function{callee}
	return body
}

func TestSumRefusesPartsThatDoNotAddUp(t *testing.T) {
	part := func(name, reason string, steps ...proof.Step) corruption {
		return evidence(name, 1, reason, func(r *proof.Sum) { r.Parts[0].Steps = steps })
	}
	outputs := func(name, reason, text string) corruption {
		return evidence(name, 1, reason, func(r *proof.Sum) { r.Outputs = forms(text) })
	}
	const unequal, unreadable = "do not add up", "variable that it cannot"
	choice := gates(1, "choice x, x, 0; v1")
	toChoice := proof.Cases{Bounds: numbers("0"), Narrow: proof.Narrow{Tree: []proof.Case{onGate(1, 0, 0), byLaws}}}
	refusesEach(t, sumOfParts,
		result("another result", 1, notBuilt, gates(1, "max x, 1; 2x + v1")),
		domain("a larger domain", 1, "not replaced exactly", "x + 1/1000"),
		source("a call", "still calls", calling("call 0, 0, x; v1", fn(1, "", regions(": x")))),
		outputs("another factor", unequal, "v2 + 2v3"),
		outputs("a term too few", unequal, "3v3"),
		outputs("no outputs", unequal, ""),
		outputs("a part that there is not", unreadable, "v2 + 3v4"),
		evidence("another value", 1, unequal, func(r *proof.Sum) { r.Parts[0].Value = form("x") }),
		evidence("a value that is a part", 1, unreadable, func(r *proof.Sum) { r.Parts[0].Value = form("v3") }),
		part("a part that is only near", "not replaced exactly", to(gates(1, "x + 1/1000"), proof.Knots{})),
		part("a false inner step", formsDiffer, to(gates(1, "x"), proof.Normal{})),
		part("no inner steps", notBuilt),
		part("an inner step without a result", "has no result", last(proof.Same{})),
		part("an inner step on the other side", "has no result",
			proof.Step{Rule: proof.Same{}, Side: 1, Result: gates(1, "x")}),
		part("an inner difference", needsCircuit, to(gates(1, "x"), proof.Difference{})),
		part("a part that ends in splines", needsCircuit, to(hinges("x", ""), proof.Knots{})),
		part("a part that ends in a choice", mayJump, to(choice, toChoice)),
	)
}

// dropping is x on [0, 1] and x - 1/4 on (1, 2].
func dropping() proof.Function { return fn(1, "", regions("x, 1 - x: x", "x - 1, 2 - x: x - 1/4")) }

// standIn returns the rule that replaces dropping by a circuit.
func standIn(text, bound string) proof.Calls {
	tree := []proof.Case{onRegions(0, 0, 1), byLaws, byLaws}
	rule := proof.Cases{Bounds: numbers(bound), Narrow: proof.Narrow{Tree: tree}}
	return proof.Calls{Callees: [][]proof.Step{{to(gates(1, text), rule)}}}
}

func TestCallsCarriesTheBoundsOfCallees(t *testing.T) {
	for _, c := range []struct{ name, from, result, bound string }{
		{"through a factor", "call 0, 0, x; -8v1", "-8x", "2"},
		{"through a sum", "call 0, 0, x; call 0, 0, 2x; v1 - v2", "-x", "1/2"},
		{"through a maximum", "call 0, 0, x; max 4v1, 1; v2", "max 4x, 1; v1", "1"},
		{"through a call", "call 0, 0, x; call 0, 0, 3v1; v2", "3x", "1"},
		{"through a branch", "call 0, 0, x; choice x, 2v1, 0; v2", "choice x, 2x, 0; v1", "1/2"},
		{"through a condition", "call 0, 0, x; choice v1 - 1, 5x, 0; v2", "choice x - 1, 5x, 0; v1", "41/4"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cert := claim(1, "x, 2 - x", calling(c.from, dropping()), gates(1, c.result), c.bound,
				last(standIn("x", "1/4")))
			mustProve(t, cert)
			cert.Claim.Bound = cert.Claim.Bound.Sub(speck)
			mustRefuse(t, cert, 0, "more than is claimed")
		})
	}
}

func TestCallsRefusesAWrongStandIn(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(1, "", calling("call 0, 0, x; 4v1", dropping()), gates(1, "4x"), "1", last(standIn("x", "1/4")))
	}
	rule := func(name, reason string, other proof.Calls) corruption {
		return evidence(name, 1, reason, func(r *proof.Calls) { *r = other })
	}
	refusesEach(t, valid,
		result("another result", 1, notBuilt, gates(1, "4x + 1/1000")),
		source("a condition without a bound", "only near", calling("call 0, 0, x; choice v1, x, 0; v2", dropping())),
		rule("a smaller bound", notShown, standIn("x", "0.249")),
		rule("another stand-in", notBuilt, standIn("x - 1/8", "1/4")),
		rule("no steps", needsCircuit, proof.Calls{Callees: [][]proof.Step{nil}}),
		rule("no callees", missing, proof.Calls{}),
	)
}

// The callee is x on [0, 1], but the call reads it at x + 1.
func TestACalleeIsNotProvedOnTheDomainOfItsCaller(t *testing.T) {
	rule := standIn("x", "0")
	rule.Callees[0][0].Rule.(proof.Cases).Tree[2] = proof.Case{Kind: proof.Hidden}
	callee := dropping()
	callee.Domain = forms("x, 1 - x")
	mustProve(t, claim(1, "x, 1 - x", calling("call 0, 0, x; v1", callee), gates(1, "x"), "0", last(rule)))
	mustRefuse(t, claim(1, "x, 1 - x", calling("call 0, 0, x + 1; v1", dropping()), gates(1, "x + 1"), "0", last(rule)),
		1, notShown)
}

func TestAStepCannotSwapACallee(t *testing.T) {
	const text = "call 0, 0, x; v1"
	valid := func() proof.Certificate {
		return claim(1, "", calling(text, dropping()), calling(text, dropping()), "0",
			to(calling(text, dropping()), proof.Rewrite{}), last(proof.Rewrite{}))
	}
	other, narrower := fn(1, "", regions(": x")), dropping()
	narrower.Domain = []linear.Form{form("1 - x")}
	const swapped = "call different functions"
	refusesEach(t, valid,
		result("in a result", 1, swapped, calling(text, other)),
		result("by a smaller domain", 1, swapped, calling(text, narrower)),
		result("in the second function", 2, swapped, calling(text, other)),
		corruption{"a normal form of a call", 2, mayJump, func(c *proof.Certificate) {
			c.Steps[1].Rule = proof.Normal{}
		}},
		corruption{"cases of a call", 2, "still calls", func(c *proof.Certificate) {
			c.Steps[1].Rule = proof.Cases{Bounds: numbers("0")}
		}},
	)
}
