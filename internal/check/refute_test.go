package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// never returns the certificate that no term holds for a function of one output. A term is
// written as "v1 - 1 >= 0, -x > 0", where the function's output is the variable after its inputs.
func never(inputs int, domain string, f *proof.Body, terms []string, steps ...proof.Step) proof.Certificate {
	property := &proof.Property{Circuit: gates(inputs+1, "").Circuit}
	for _, text := range terms {
		var term []proof.Atom
		for atom := range strings.SplitSeq(text, ",") {
			value, comparison, _ := strings.Cut(atom, ">")
			term = append(term, proof.Atom{Output: len(property.Circuit.Outputs), Strict: comparison == " 0"})
			property.Circuit.Outputs = append(property.Circuit.Outputs, form(value))
		}
		property.Terms = append(property.Terms, term)
	}
	return proof.Certificate{
		Functions: [2]proof.Function{fn(inputs, domain, f)},
		Claim:     proof.Claim{Property: property},
		Steps:     steps,
	}
}

// composed is never for a circuit, with the step that composes it and then one that refutes the groups.
func composed(inputs int, domain, f string, terms []string, groups ...proof.Group) proof.Certificate {
	c := never(inputs, domain, gates(inputs, f), terms)
	source := c.Functions[0].Circuit
	values := append(linear.Variables(inputs), source.Outputs...)
	tested := source.WithOutputs(linear.SubstituteAll(c.Claim.Property.Circuit.Outputs, values)...)
	c.Steps = []proof.Step{to(&proof.Body{Circuit: tested}, proof.Compose{}), last(proof.Refute{Groups: groups})}
	return c
}

func group(term int, tree ...proof.Branch) proof.Group {
	return proof.Group{Terms: []int{term}, Tree: tree}
}

var refuted = proof.Branch{Kind: proof.Refuted}

func refutedBy(multipliers, slopes string, exact bool) proof.Branch {
	refutation := proof.Refutation{Multipliers: form(multipliers), Slopes: form(slopes), Exact: exact}
	return proof.Branch{Kind: proof.Refuted, Refutations: []proof.Refutation{refutation}}
}

func cut(input int, at string) proof.Branch {
	return proof.Branch{Kind: proof.OnInput, Index: input, At: number(at)}
}

func casesLeaf(tree ...proof.Case) proof.Branch {
	return proof.Branch{Kind: proof.ByCases, Cases: tree}
}

// boxes is a corruption of the first group's tree in the last step.
func boxes(name string, step int, reason string, tree ...proof.Branch) corruption {
	return evidence(name, step, reason, func(r *proof.Refute) { r.Groups[0].Tree = tree })
}

func steps(name string, step int, reason string, change func([]proof.Step) []proof.Step) corruption {
	return corruption{name, step, reason, func(c *proof.Certificate) { c.Steps = change(c.Steps) }}
}

func instead(name string, step int, reason string, other proof.Certificate) corruption {
	return corruption{name, step, reason, func(c *proof.Certificate) { *c = other }}
}

const (
	unitLine   = "x + 1, 1 - x"
	unitSquare = "x + 1, 1 - x, y + 1, 1 - y"
	cancelling = "max 0, x; max 0, 2x; v1 - 1/2v2" // it is 0, which linear bounds see only on either side of 0

	leftOnBox     = "a term is not refuted on a box"
	notMultiplied = "not refuted by its multipliers"
	oneFunction   = "a property has no second function"
)

func nearZero(margin string) proof.Certificate {
	terms := []string{"v1 - " + margin + " >= 0", "-v1 - 1/10 >= 0, x >= 0"}
	return composed(1, unitLine, cancelling, terms, group(0, cut(0, "0"), refuted, refuted), group(1, refuted))
}

func TestComposeRefuses(t *testing.T) {
	const notBuilt = "not the circuit that the rule gives"
	before := func(step proof.Step) func([]proof.Step) []proof.Step {
		return func(s []proof.Step) []proof.Step { return slices.Insert(s, 0, step) }
	}
	refusesEach(t, func() proof.Certificate { return nearZero("1/10") },
		result("a lower value", 1, notBuilt, gates(1, "max 0, x; max 0, 2x; v1 - 1/2v2 - 1, 1/2v2 - v1 - 1/10, x")),
		result("a value missing", 1, "wrong number of outputs", gates(1, "x, x")),
		source("another function", notBuilt, gates(1, "max 0, x; v1")),
		source("regions", "needs a circuit", regions(": 0")),
		steps("twice", 2, "no property to apply", func(s []proof.Step) []proof.Step { return slices.Insert(s, 0, s[0]) }),
		steps("left out", 1, "boxes need a continuous function", func(s []proof.Step) []proof.Step { return s[1:] }),
		steps("no refutation", 0, "do not lead", func(s []proof.Step) []proof.Step { return s[:1] }),
		steps("no result", 1, oneFunction, before(last(proof.Compose{}))),
		steps("same as the absent function", 1, oneFunction, before(last(proof.Same{}))),
		steps("a difference", 1, oneFunction, before(to(gates(1, cancelling), proof.Difference{}))),
		steps("side 1", 1, oneFunction, before(proof.Step{Rule: proof.Same{}, Side: 1, Result: gates(1, "0")})),
		corruption{"a bound", 0, "has no bound", func(c *proof.Certificate) { c.Claim.Bound = speck }},
		corruption{"compiled", 0, "not a network", func(c *proof.Certificate) { c.Claim.Compiled = true }},
		corruption{"a property of other inputs", 0, "wrong number of inputs", func(c *proof.Certificate) {
			c.Claim.Property.Circuit.Inputs++
		}},
		instead("no property", 1, "no property to apply",
			claim(1, "", gates(1, "x"), gates(1, "x"), "0", last(proof.Compose{}))),
	)
}

// A function that is only near its replacement must pay for that in the values that are tested.
func TestComposeCarriesBounds(t *testing.T) {
	refute := last(proof.Refute{Groups: []proof.Group{group(0, refuted)}})
	flatten := to(gates(1, "0"), proof.Knots{})
	valid := func() proof.Certificate {
		return never(1, unitLine, hinges("x", ""), []string{"2v1 - 3 >= 0"},
			flatten, to(gates(1, "-1"), proof.Compose{}), refute)
	}
	lowered := to(gates(1, "-3"), proof.Knots{})
	uncomposed := last(proof.Refute{Groups: []proof.Group{group(0, casesLeaf(
		proof.Case{Kind: proof.OnGate, Side: 1, Parts: []int{1}}, proof.Case{Kind: proof.ByLaws}))}})
	refusesEach(t, valid,
		result("not raised", 2, "not the circuit", gates(1, "-3")),
		steps("a bound afterwards", 0, "more than is claimed", func(s []proof.Step) []proof.Step {
			return slices.Insert(s, 2, lowered)
		}),
		steps("a bound and no composing", 0, "more than is claimed", func([]proof.Step) []proof.Step {
			return []proof.Step{flatten, uncomposed}
		}),
		corruption{"a property that jumps", 2, "needs the very function", func(c *proof.Certificate) {
			c.Claim.Property.Circuit = gates(2, "choice -y, -1, 1; v2").Circuit
		}},
	)
}

func TestTreeOfBoxesRefuses(t *testing.T) {
	const unrefuted = "a term is not refuted"
	refusesEach(t, func() proof.Certificate { return nearZero("1/10") },
		evidence("a group missing", 2, unrefuted, func(r *proof.Refute) { r.Groups = r.Groups[:1] }),
		evidence("a term twice for another", 2, unrefuted, func(r *proof.Refute) { r.Groups[0] = r.Groups[1] }),
		evidence("no such term", 2, missing, func(r *proof.Refute) { r.Groups[1].Terms = []int{1, 2} }),
		evidence("no terms", 2, missing, func(r *proof.Refute) { r.Groups[1].Terms = nil }),
		evidence("one term's row for both", 2, leftOnBox, func(r *proof.Refute) {
			r.Groups = []proof.Group{{Terms: []int{1, 0}, Tree: []proof.Branch{refuted}}}
		}),
		boxes("no tree", 2, "not covered"),
		boxes("cut short", 2, "not covered", cut(0, "0"), refuted),
		boxes("too long", 2, "past its last leaf", cut(0, "0"), refuted, refuted, refuted),
		boxes("too deep", 2, "too deep", slices.Repeat([]proof.Branch{cut(0, "0")}, 3000)...),
		boxes("the split dropped", 2, leftOnBox, refuted),
		boxes("the split moved up", 2, leftOnBox, cut(0, "1/2"), refuted, refuted),
		boxes("the split moved down", 2, leftOnBox, cut(0, "-1/2"), refuted, refuted),
		boxes("the split beyond all floats", 2, leftOnBox, cut(0, "1e400"), refuted, refuted),
		boxes("a gate as an input", 2, "nothing of that number", cut(1, "0"), refuted, refuted),
		boxes("an input as a gate", 2, "nothing of that number", proof.Branch{Kind: proof.OnNeuron, Index: -1}),
		boxes("no such gate", 2, missing, proof.Branch{Kind: proof.OnNeuron, Index: 2}),
		boxes("a gate away from 0", 2, "cannot be split", proof.Branch{Kind: proof.OnNeuron, At: speck}),
		boxes("no such kind", 2, leftOnBox, cut(0, "0"), refuted, proof.Branch{Kind: "guess"}),
		domain("an unbounded domain", 2, leftOnBox, "x + 1"),
		instead("a false property", 2, leftOnBox, nearZero("0")),
		corruption{"a result", 2, "not the last step", func(c *proof.Certificate) { c.Steps[1].Result = c.Steps[0].Result }},
		corruption{"side 1", 2, oneFunction, func(c *proof.Certificate) { c.Steps[1].Side = 1 }},
		corruption{"an atom of no value", 2, missing, func(c *proof.Certificate) { c.Claim.Property.Terms[0][0].Output = 3 }},
	)
}

func TestMultipliersRefuse(t *testing.T) {
	split := proof.Branch{Kind: proof.OnNeuron}
	valid := func() proof.Certificate {
		return composed(2, unitSquare, "max 0, x + y; max 0, 2x + 2y; v2 - 1/2v3", []string{"v2 - 1/10 >= 0"},
			group(0, split, refutedBy("v0", "v1", false), refuted))
	}
	upper := func(name, reason string, leaf proof.Branch) corruption {
		return boxes(name, 2, reason, split, leaf, refuted)
	}
	otherTerm := refutedBy("v0", "v1", false)
	otherTerm.Refutations[0].Term = 1
	refusesEach(t, valid,
		upper("no refutation", leftOnBox, refuted),
		upper("of another term", leftOnBox, otherTerm),
		upper("no multipliers", notMultiplied, refutedBy("", "", false)),
		upper("no multipliers, exactly", notMultiplied, refutedBy("", "", true)),
		upper("a wrong multiplier", notMultiplied, refutedBy("v0 + v1", "v1", false)),
		upper("a negative multiplier", "is negative", refutedBy("v0 - v1", "v1", false)),
		upper("a constant", "have a constant", refutedBy("v0 - 9", "", false)),
		upper("no such row", "variable that it cannot", refutedBy("v0 + v2", "", false)),
		upper("a wrong slope", notMultiplied, refutedBy("v0", "1/2v1", false)),
		upper("a slope above 1", "between 0 and 1", refutedBy("v0", "1.001v1", false)),
		upper("a slope below 0", "between 0 and 1", refutedBy("v0", "-0.001v1", false)),
		upper("a slope of no gate", "variable that it cannot", refutedBy("v0", "v2", false)),
		boxes("no split", 2, notMultiplied, refutedBy("v0", "v1", false)),
		boxes("no split, exactly", 2, notMultiplied, refutedBy("v0", "v1", true)),
	)
}

// Where x >= y, relu(x) - y is never below 0, but it does reach 0.
func TestExactRefutationRefuses(t *testing.T) {
	below := func(atom string, leaf proof.Branch) proof.Certificate {
		return composed(2, unitSquare+", x - y", "max 0, x; v2 - y", []string{atom}, group(0, leaf))
	}
	leaf := refutedBy("v0 + v1", "v0", true)
	refusesEach(t, func() proof.Certificate { return below("-v2 > 0", leaf) },
		instead("not strict", 2, notMultiplied, below("-v2 >= 0", leaf)),
		instead("false by a speck", 2, notMultiplied, below("0.00000000000000000000000000000001 - v2 > 0", leaf)),
		boxes("in floats", 2, notMultiplied, refutedBy("v0 + v1", "v0", false)),
		boxes("without the strict atom", 2, notMultiplied, refutedBy("", "v0", true)),
		boxes("without the row", 2, notMultiplied, refutedBy("v0", "v0", true)),
		boxes("a lower slope", 2, notMultiplied, refutedBy("v0 + v1", "0.999v0", true)),
		domain("the row is not the domain's", 2, "variable that it cannot", unitSquare),
	)
}

// The weight on x overflows, though every value is far below the largest float. The atom holds everywhere.
func TestOverflowRefutesNothing(t *testing.T) {
	c := composed(1, "", "max 0, 1e104x; max 0, 1e104v1; v2", []string{"1e30 - v1 >= 0"},
		group(0, refutedBy("1e102v0", "", false)))
	c.Functions[0].Domain = []linear.Form{form("x").Shift(rat.Pow2(-600).Neg()), form("-x").Shift(rat.Pow2(-599))}
	mustRefuse(t, c, 2, notMultiplied)
}

func TestBoundOnDifferenceRefuses(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(2, unitSquare, gates(2, "max 0, x + y; v2"), gates(2, "max 0, x + y + 1/100; v2"), "1/50",
			to(gates(2, "max 0, x + y; max 0, x + y + 1/100; v2 - v3"), proof.Difference{}),
			last(proof.Refute{
				Bound:  number("1/50"),
				Twins:  map[int]int{1: 0},
				Groups: []proof.Group{group(0, refuted), group(1, refuted)},
			}))
	}
	twins := func(name, reason string, twins map[int]int) corruption {
		return evidence(name, 2, reason, func(r *proof.Refute) { r.Twins = twins })
	}
	bound := func(name string, step int, reason, bound string) corruption {
		wrong := evidence(name, 2, reason, func(r *proof.Refute) { r.Bound = number(bound) })
		wrong.step = step
		return wrong
	}
	refusesEach(t, valid,
		twins("no twins", leftOnBox, nil),
		twins("a later twin", "not an earlier gate", map[int]int{0: 1}),
		twins("its own twin", "not an earlier gate", map[int]int{1: 1}),
		twins("an input as a twin", "not an earlier gate", map[int]int{1: -1}),
		bound("a smaller bound", 2, leftOnBox, "0.00999999999999999999"),
		bound("a negative bound", 2, "negative", "-1"),
		bound("a larger bound", 0, "more than is claimed", "1/49"),
		evidence("one sign only", 2, "a term is not refuted", func(r *proof.Refute) { r.Groups = r.Groups[:1] }),
		boxes("a twin split", 2, "cannot be split", proof.Branch{Kind: proof.OnNeuron, Index: 1}),
		steps("no difference", 1, "is not 0", func(s []proof.Step) []proof.Step { return s[1:] }),
		corruption{"side 1", 2, "not the last step", func(c *proof.Certificate) { c.Steps[1].Side = 1 }},
	)
}

func TestCasesOnBoxRefuse(t *testing.T) {
	laws := proof.Case{Kind: proof.ByLaws}
	bend := proof.Case{Kind: proof.OnGate, Side: 1, Parts: []int{0, 1}}
	atom := proof.Case{Kind: proof.OnGate, Side: 1, Index: 2, Parts: []int{0}}
	above := func(text string) proof.Certificate {
		return composed(1, unitLine, cancelling, []string{text}, group(0, casesLeaf(bend, atom, laws, atom, laws)))
	}
	half := proof.Case{Kind: proof.OnGate, Side: 1, Parts: []int{0}}
	refusesEach(t, func() proof.Certificate { return above("v1 > 0") },
		instead("a false property", 2, "not shown", above("v1 >= 0")),
		boxes("a part left out", 2, "not covered", casesLeaf(half, atom, laws)),
		boxes("no splits", 2, "not shown", casesLeaf(laws)),
		boxes("called empty", 2, "not shown", casesLeaf(proof.Case{Kind: proof.Empty})),
		boxes("a lattice", 2, "not shown", casesLeaf(proof.Case{Kind: proof.ByLattice})),
		boxes("no cases", 2, "ends early", casesLeaf()),
	)
}

func TestCasesWithoutComposingRefuse(t *testing.T) {
	laws := proof.Case{Kind: proof.ByLaws}
	split := func(parts ...int) proof.Case { return proof.Case{Kind: proof.OnRegions, Parts: parts} }
	atom := func(parts ...int) proof.Case { return proof.Case{Kind: proof.OnGate, Side: 1, Parts: parts} }
	whole := casesLeaf(split(0, 1), atom(1), laws, atom(1), laws)
	valid := func() proof.Certificate {
		return never(1, unitLine, regions("x: x", "-x: 1 - x"), []string{"v1 - 3 >= 0"},
			last(proof.Refute{Groups: []proof.Group{group(0, whole)}}))
	}
	refusesEach(t, valid,
		source("the property fails at one point", "not covered", regions("x: x", "-x: 2 - x")),
		boxes("a region left out", 1, "not covered", casesLeaf(split(0), atom(1), laws)),
		boxes("no regions", 1, "before the function that it reads", casesLeaf(atom(1), laws)),
		boxes("boxes", 1, "boxes need a continuous function", refuted),
		boxes("a second branch", 1, "boxes need a continuous function", whole, whole),
	)
}

// A tree of cases would read a call as an extremum of its arguments, and so miss that this function is 100.
func TestRefuteRefusesCalls(t *testing.T) {
	tree := casesLeaf(proof.Case{Kind: proof.OnGate, Side: 1, Index: 1, Parts: []int{1}}, proof.Case{Kind: proof.ByLaws})
	c := composed(1, "x, 1 - x", "call 0, 0, x; v1", []string{"v1 - 50 >= 0"}, group(0, tree))
	callees := []proof.Function{fn(1, "", regions(": 100"))}
	c.Functions[0].Callees = callees
	c.Steps[0].Result.Callees = callees
	mustRefuse(t, c, 2, "still calls another")
}
