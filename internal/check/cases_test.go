package check_test

import (
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	search "github.com/hinge-relu/hinge/internal/search/evidence"
)

const (
	notShown  = "not shown on a cell"
	uncovered = "not covered"
)

var (
	byLaws    = proof.Case{Kind: proof.ByLaws}
	byLattice = proof.Case{Kind: proof.ByLattice}
	empty     = proof.Case{Kind: proof.Empty}
)

func onPlane(plane string, parts ...int) proof.Case {
	return proof.Case{Kind: proof.OnPlane, Plane: form(plane), Parts: parts}
}

func onGate(side, gate int, parts ...int) proof.Case {
	return proof.Case{Kind: proof.OnGate, Side: side, Index: gate, Parts: parts}
}

func onRegions(side int, parts ...int) proof.Case {
	return proof.Case{Kind: proof.OnRegions, Side: side, Parts: parts}
}

func hidden(side, region int) proof.Case {
	return proof.Case{Kind: proof.Hidden, Side: side, Index: region}
}

// within returns the rule that a tree shows a bound.
func within(bound string, nodes ...proof.Case) proof.Cases {
	return proof.Cases{Bounds: numbers(bound), Narrow: proof.Narrow{Tree: nodes}}
}

// tree is a corruption that gives the first step another tree.
func tree(name, reason string, nodes ...proof.Case) corruption {
	return evidence(name, 1, reason, func(r *proof.Cases) { r.Tree = nodes })
}

func bound(name, reason, text string) corruption {
	return evidence(name, 1, reason, func(r *proof.Cases) { r.Bounds = numbers(text) })
}

// byCases gives a true claim of equality a tree that is found by search.
func byCases(t *testing.T, c proof.Certificate) proof.Certificate {
	t.Helper()
	var err error
	c.Steps, err = search.Between(t.Context(), c.Functions[0], c.Functions[1]).Cases(&c.Functions[1].Body,
		search.Goal{}).Close()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestATreeMustCoverTheDomain(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(1, "", gates(1, "max x, -x; v1"), hinges("-x", "0 2"), "0",
			last(within("0", onPlane("x", 0, 1), byLaws, byLaws)))
	}
	refusesEach(t, valid,
		tree("no tree", "ends early"),
		tree("cut short", "ends early", onPlane("x", 0, 1), byLaws),
		tree("a leaf too many", "past its last leaf", onPlane("x", 0, 1), byLaws, byLaws, byLaws),
		tree("no split", notShown, byLaws),
		tree("another plane", notShown, onPlane("x - 1/1000", 0, 1), byLaws, byLaws),
		tree("a plane of another input", "variable that it cannot", onPlane("y", 0, 1), byLaws, byLaws),
		tree("without the first part", uncovered, onPlane("x", 1), byLaws),
		tree("without the second part", uncovered, onPlane("x", 0), byLaws),
		tree("without parts", uncovered, onPlane("x")),
		tree("a plane of 0 without its first part", uncovered, onPlane("0", 1), empty),
		tree("a part twice", uncovered, onPlane("x", 0, 0), byLaws, byLaws),
		tree("parts out of order", uncovered, onPlane("x", 1, 0), byLaws, byLaws),
		tree("a third part", "does not have", onPlane("x", 0, 1, 2), byLaws, byLaws, byLaws),
		tree("a part that is called empty", notShown, onPlane("x", 0, 1), byLaws, empty),
		tree("a part that is called hidden", notShown, onPlane("x", 0, 1), byLaws, hidden(0, 0)),
		tree("an unknown leaf", notShown, onPlane("x", 0, 1), byLaws, proof.Case{Kind: "obvious"}),
		tree("regions that there are not", "no regions", onRegions(0)),
		tree("a gate of a spline", missing, onGate(1, 0, 0, 1), byLaws, byLaws),
		bound("no bounds", "one bound for each output", ""),
		bound("a negative bound", "is negative", "-1"),
		result("a moved knot", 1, notShown, hinges("-x", "1/1000 2")),
		result("a spline above", 1, notShown, hinges("1/1000 - x", "0 2")),
		result("a spline below", 1, notShown, hinges("-1/1000 - x", "0 2")),
	)
}

func TestASplitByAGateMustCoverItsTies(t *testing.T) {
	// The gate takes 0 only at x = 0, where it ties with the later arguments.
	valid := func() proof.Certificate {
		return claim(1, "", gates(1, "max 0, x, -x; v1"), hinges("-x", "0 2"), "0",
			last(within("0", onGate(0, 0, 0, 1, 2), byLaws, byLaws, byLaws)))
	}
	refusesEach(t, valid,
		tree("without the tie", uncovered, onGate(0, 0, 1, 2), byLaws, byLaws),
		tree("without the last argument", uncovered, onGate(0, 0, 0, 1), byLaws, byLaws),
		tree("a gate that there is not", missing, onGate(0, 1, 0, 1, 2), byLaws, byLaws, byLaws),
		source("a minimum", notShown, gates(1, "min 0, x, -x; v1")),
	)
	nested := claim(1, "", gates(1, "max x, 0; min v1, 1; v2"), gates(1, "0"), "1",
		last(within("1", onGate(0, 1, 0, 1), byLaws, byLaws)))
	mustRefuse(t, nested, 1, "before the gates that it reads")
}

// The first function is 0 except at x = 0, where it is 1.
func TestAChoiceIsCheckedOnItsBorder(t *testing.T) {
	valid := func() proof.Certificate {
		spike := gates(1, "choice -x, 1, 0; choice x, v1, 0; v2")
		return claim(1, "", spike, gates(1, "0"), "1",
			last(within("1", onGate(0, 1, 0, 1), onGate(0, 0, 0, 1), byLaws, byLaws, byLaws)))
	}
	equal := func(name, reason string, nodes ...proof.Case) corruption {
		return evidence(name, 1, reason, func(r *proof.Cases) { *r = within("0", nodes...) })
	}
	refusesEach(t, valid,
		bound("a smaller bound", notShown, "0.999"),
		equal("without the point", uncovered, onGate(0, 1, 0, 1), onGate(0, 0, 1), byLaws, byLaws),
		equal("the point is called empty", notShown, onGate(0, 1, 0, 1), onGate(0, 0, 0, 1), empty, byLaws, byLaws),
		equal("a plane in place of the choice", notShown, onGate(0, 1, 0, 1), onPlane("x", 0), byLaws, byLaws),
	)
}

// Each function is 0 on the first part, which must not be remembered on the second.
func TestWhatOnePartDecidesIsForgottenInTheNext(t *testing.T) {
	for _, c := range []struct {
		first *proof.Body
		split proof.Case
	}{
		{gates(1, "min x, 0; v1"), onPlane("x", 0, 1)},
		{gates(1, "min 0, x; v1"), onGate(0, 0, 0, 1)},
		{gates(1, "choice x, 0, x; v1"), onGate(0, 0, 0, 1)},
		{regions("x: 0", "-x: x"), onRegions(0, 0, 1)},
	} {
		mustRefuse(t, claim(1, "", c.first, gates(1, "0"), "0", last(within("0", c.split, byLaws, byLaws))), 1,
			notShown)
	}
}

// The second region is wrong on [1, 2], where the first hides it. The third is wholly hidden.
func TestOnlyAnEarlierRegionHidesACell(t *testing.T) {
	nodes := func(leaf, third proof.Case) []proof.Case {
		return []proof.Case{onRegions(0, 0, 1, 2), byLaws, onPlane("2 - x", 0, 1), leaf, byLaws, third}
	}
	overlapping := func(first string) *proof.Body { return regions(first, "x - 1, 3 - x: 2", "x - 1, 2 - x: 9") }
	valid := func() proof.Certificate {
		rule := within("0", nodes(hidden(0, 0), hidden(0, 1))...)
		return claim(1, "", overlapping("x, 2 - x: x"), hinges("x", "2 -1"), "0", last(rule))
	}
	refusesEach(t, valid,
		tree("by itself", notShown, nodes(hidden(0, 1), hidden(0, 0))...),
		tree("by a later region", notShown, nodes(hidden(0, 2), hidden(0, 0))...),
		tree("by a region that there is not", missing, nodes(hidden(0, -1), hidden(0, 0))...),
		tree("by a region of the other side", notShown, nodes(hidden(1, 0), hidden(0, 0))...),
		tree("not at all", notShown, nodes(byLaws, hidden(0, 0))...),
		tree("before a region is chosen", notShown, hidden(0, 0)),
		tree("laws before a region is chosen", notShown, byLaws),
		tree("without a region", uncovered, onRegions(0, 0, 2), byLaws, hidden(0, 0)),
		tree("regions of the other side", "no regions", onRegions(1, 0, 1, 2)),
		tree("a second split by regions", "no regions left", onRegions(0, 0, 1, 2), onRegions(0, 0, 1, 2)),
		source("by a region that is too small", notShown, overlapping("x, 1.999 - x: x")),
	)
}

// The function is defined on a triangle, and equals x only within x <= 1.
func TestNarrowAddsOnlyRowsThatHold(t *testing.T) {
	valid := func() proof.Certificate {
		triangle := proof.Narrow{Rows: forms("1 - x"), Tree: []proof.Case{onRegions(0, 0), byLaws}}
		return claim(2, "", regions("x, y, 1 - x - y: x"), gates(2, "min x, 1; v2"), "0",
			last(triangle),
			proof.Step{Rule: within("0", byLaws), Side: 1, Result: gates(2, "x")},
			last(within("0", onRegions(0, 0), byLaws)))
	}
	narrow := func(name, reason, rows string, nodes ...proof.Case) corruption {
		return evidence(name, 1, reason, func(r *proof.Narrow) { *r = proof.Narrow{Rows: forms(rows), Tree: nodes} })
	}
	refusesEach(t, valid,
		narrow("a row that cuts", notShown, "0.999 - x", onRegions(0, 0), byLaws),
		narrow("a second row that cuts", notShown, "1 - x, x - y", onRegions(0, 0), byLaws),
		narrow("a row of another input", "variable that it cannot", "z", onRegions(0, 0), byLaws),
		narrow("without the regions", notShown, "1 - x", byLaws),
		narrow("by a lattice", notShown, "0.999 - x", onRegions(0, 0), byLattice),
		corruption{"no narrowing", 1, notShown, func(c *proof.Certificate) { c.Steps = c.Steps[1:] }},
		corruption{"narrowing alone", 0, "do not lead", func(c *proof.Certificate) { c.Steps = c.Steps[:1] }},
		evidence("a row that cuts, beside a comparison", 3, notShown, func(r *proof.Cases) {
			r.Rows = forms("0.999 - y")
		}),
	)
}

func TestAGridHasLawsOnlyOnASimplex(t *testing.T) {
	// On the lower triangle of its first cell, the grid is 1 + 2x + 0(y + 1); on the upper one, 1 + x + (y + 1).
	valid := func() proof.Certificate {
		return claim(2, "x, 1 - x, y + 1, -y", &proof.Body{Grid: square()}, gates(2, "max 1 + 2x, 2 + x + y; v2"), "0",
			last(within("0", onPlane("x - y - 1", 0, 1), byLaws, byLaws)))
	}
	refusesEach(t, valid,
		tree("the other diagonal", notShown, onPlane("x + y", 0, 1), byLaws, byLaws),
		domain("into the next cell", 1, notShown, "x, 1.001 - x, y + 1, -y"),
		domain("beyond the border", 1, notShown, "x + 0.001, 1 - x, y + 1, -y"),
		result("the other interpolant", 1, notShown, gates(2, "min 1 + 2x, 2 + x + y; v2")),
	)
}

// In nine inputs the checker keeps no vertices, so it takes a lemma to see that x >= z.
func TestALemmaMustFollowFromTheCell(t *testing.T) {
	learning := func(row, multipliers string) proof.Case {
		return proof.Case{Kind: proof.ByLaws, Lemmas: []proof.Lemma{{Row: form(row), Multipliers: form(multipliers)}}}
	}
	valid := func() proof.Certificate {
		return claim(9, "x - y, y - z", gates(9, "max x, z; v9"), gates(9, "x"), "0",
			last(within("0", learning("x - z", "v0 + v1"))))
	}
	refusesEach(t, valid,
		tree("no lemma", notShown, byLaws),
		tree("a weaker lemma", notShown, learning("x - z + 1", "v0 + v1")),
		tree("a stronger lemma", notImplied, learning("x - z - 1/1000", "v0 + v1")),
		tree("a false constant", notImplied, learning("-1", "")),
		tree("a lemma about a gate", "variable that it cannot", learning("v9 - z", "v0 + v1")),
		tree("a row too few", notImplied, learning("x - z", "v0")),
		tree("itself as its reason", "variable that it cannot", learning("x - z", "v2")),
		tree("a negative multiplier", "is negative", learning("z - x", "-v0 - v1")),
		tree("a lemma of the other part", notShown, onPlane("v8", 0, 1), learning("x - z", "v0 + v1"), byLaws),
		tree("a row of the other part", notImplied, onPlane("v7 - v8", 0, 1), learning("x - z", "v0 + v1"),
			learning("v7 - v8", "v2")),
		domain("another domain", 1, notImplied, "x - y, z - y"),
	)
}

func TestWhatIsNestedTooDeeplyIsRefused(t *testing.T) {
	nodes := append(slices.Repeat([]proof.Case{onPlane("0", 0)}, require.MaxDepth+1), byLaws)
	mustRefuse(t, claim(1, "", gates(1, "x"), gates(1, "x"), "0", last(within("0", nodes...))), 1,
		"tree of cases is nested")

	deep, value := circuit.New(1), linear.Variable(0)
	for range require.MaxDepth + 1 {
		value = deep.Neuron(value)
	}
	body := &proof.Body{Circuit: deep.WithOutputs(value)}
	mustRefuse(t, claim(1, "x", body, gates(1, "x"), "0", last(within("0", byLaws))), 1, "circuit is nested")
	mustRefuse(t, claim(1, "x", body, gates(1, "x"), "0", last(proof.Minima{})), 1, "circuit is nested")
}
