package check_test

import (
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
)

const (
	mayJump      = "may jump"
	needsCircuit = "needs a circuit"
	formsDiffer  = "normal forms differ"
)

func TestSameRefusesAnyOtherFunction(t *testing.T) {
	skipping := layers("x; x")
	skipping.Network.Skip = forms("x")
	calling := func(domain, region string) *proof.Body {
		body := gates(1, "call 0, 0, x; v1")
		body.Callees = []proof.Function{fn(1, domain, regions(region))}
		return body
	}
	line := func(axis, values, through string) *proof.Body {
		g := proof.Grid{Axes: [][]rat.Rat{numbers(axis)}, Values: [][]rat.Rat{numbers(values)}, Through: forms(through)}
		return &proof.Body{Grid: &g}
	}
	bodies := []*proof.Body{
		hinges("x", ""), hinges("x + 1", ""), hinges("x", "0 1"), hinges("x", "1 1"), hinges("x", "0 2"),
		gates(1, "max x, 1; v1"), gates(1, "min x, 1; v1"), gates(1, "max x, 2; v1"), gates(1, "max x, 1; 2v1"),
		layers("x; x"), layers("-x; x"), layers("x; 2x"), layers("2x"), skipping,
		regions("x: 1", ": 2"), regions(": 2", "x: 1"), regions("-x: 1", ": 2"), regions("x: 1", ": 3"),
		line("0 1", "0 1", "x"), line("0 2", "0 1", "x"), line("0 1", "0 2", "x"), line("0 1", "0 1", "-x"),
		calling("", ": x"), calling("", ": -x"), calling("x", ": x"),
	}
	for i, first := range bodies {
		for j, second := range bodies {
			refusal := refusalOf(t, claim(1, "", first, second, "0", last(proof.Same{})))
			if (refusal == nil) != (i == j) || refusal != nil && refusal.Step != 1 {
				t.Errorf("functions %d and %d: %v", i, j, refusal)
			}
		}
	}
}

func TestKnotsMeasuresTheLargestGap(t *testing.T) {
	skipping := layers("1 - x; x")
	skipping.Network.Skip = forms("x")
	for _, c := range []struct {
		name, domain string
		body         *proof.Body
		gap          string // from 0
	}{
		{"at the lower end", "x + 3, 2 - x", hinges("x", ""), "3"},
		{"at the upper end", "x + 1, 2 - x", hinges("-x", ""), "2"},
		{"at a knot", "", hinges("0", "0 1 1 -2 2 1"), "1"},
		{"below 0", "", hinges("0", "0 -1 1 2 2 -1"), "1"},
		{"not beyond the domain", "1/2 - x", hinges("0", "0 1 1 -2 2 1"), "1/2"},
		{"on one point", "x - 1, 1 - x", hinges("0", "0 1 1 -2 2 1"), "1"},
		{"in a circuit", "", gates(1, "min x, 2 - x; max v1, 0; v2"), "1"},
		{"in one layer", "3 - x", skipping, "3"},
		{"in two layers", "", layers("x, -x; 1 - v0 - v1; 5x"), "5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cert := claim(1, c.domain, gates(1, "0"), c.body, c.gap, last(proof.Knots{}))
			mustProve(t, cert)
			cert.Claim.Bound = cert.Claim.Bound.Sub(speck)
			mustRefuse(t, cert, 0, "more than is claimed")
		})
	}
}

func TestKnotsRefusesWhatItCannotMeasure(t *testing.T) {
	refusesEach(t, func() proof.Certificate {
		return claim(1, "", hinges("x", ""), gates(1, "x"), "0", last(proof.Knots{}))
	},
		result("a gap that grows to the right", 1, "no bound", hinges("x", "100 1/1000")),
		result("a gap that grows to the left", 1, "no bound", hinges("2x", "0 -1")),
		result("a choice", 1, mayJump, gates(1, "choice x, x, x; v1")),
		result("regions", 1, needsCircuit, regions(": x")),
	)
	mustRefuse(t, claim(2, "", gates(2, "x"), gates(2, "x + y"), "0", last(proof.Knots{})), 1, "one input")
}

func TestNormalRefusesOtherFunctions(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(2, "", gates(2, "max x, y; v2"), layers("2y - 2x, x, -x; 1/2v0 + v1 - v2"), "0",
			last(proof.Normal{}))
	}
	refusesEach(t, valid,
		result("a minimum", 1, formsDiffer, gates(2, "min x, y; v2")),
		result("a moved crease", 1, formsDiffer, gates(2, "max x, y + 1/1000; v2")),
		result("a neuron scaled by a negative number", 1, formsDiffer, layers("2x - 2y, x, -x; -1/2v0 + v1 - v2")),
		result("a choice", 1, mayJump, gates(2, "choice x - y, x, y; v2")),
		source("regions", needsCircuit, regions("x - y: x", "y - x: y")),
	)
	regrouped := func() proof.Certificate {
		return claim(3, "", gates(3, "max x, y, z; v3"), gates(3, "max z, x; max v3, y; v4"), "0", last(proof.Normal{}))
	}
	refusesEach(t, regrouped,
		result("a leaf too few", 1, formsDiffer, gates(3, "max z, x; v3")),
		result("a leaf too many", 1, formsDiffer, gates(3, "max z, x, 0; max v3, y; v4")),
		result("a minimum within", 1, formsDiffer, gates(3, "min z, x; max v3, y; v4")),
		result("the minimum of the leaves", 1, formsDiffer, gates(3, "min z, x; min v3, y; v4")),
	)
}

// The factor of 2 and the further hinge keep these from being compared by their leaves.
func TestPlansMustJoinExactlyTheArguments(t *testing.T) {
	valid := func() proof.Certificate {
		plan := proof.Plan{{Operands: []int{0, 1}}, {Operands: []int{3, 2}}}
		return claim(3, "", gates(3, "min x, y, z; max x, 0; 2v3 + v4"),
			gates(3, "min x, y; min v3, z; max x, 0; 2v4 + v5"), "0",
			last(proof.Normal{Plans: map[int]proof.Plan{0: plan}}))
	}
	plan := func(name, reason string, joins ...[]int) corruption {
		return evidence(name, 1, reason, func(r *proof.Normal) {
			r.Plans[0] = proof.Plan{}
			for _, operands := range joins {
				r.Plans[0] = append(r.Plans[0], proof.Join{Operands: operands})
			}
		})
	}
	refusesEach(t, valid,
		plan("no joins", "leaves out"),
		plan("without the last argument", "leaves out", []int{0, 1}),
		plan("without the middle argument", "leaves out", []int{0, 2}),
		plan("an argument twice", "leaves out", []int{0, 1}, []int{3, 1}),
		plan("a last join that reads too little", "leaves out", []int{0, 1}, []int{3, 2}, []int{1, 2}),
		plan("a join that reads itself", missing, []int{0, 1}, []int{4, 2}),
		plan("a join of one", missing, []int{0}),
		plan("another grouping", formsDiffer, []int{1, 2}, []int{3, 0}),
		evidence("for another gate", 1, missing, func(r *proof.Normal) { r.Plans = map[int]proof.Plan{1: r.Plans[0]} }),
		evidence("no plan", 1, formsDiffer, func(r *proof.Normal) { r.Plans = nil }),
		source("a maximum", formsDiffer, gates(3, "max x, y, z; max x, 0; 2v3 + v4")),
	)
}

func TestAnIdentityMustReadItsBlocks(t *testing.T) {
	const byIdentity = "max x, y; max x, z; max y, z; " +
		"max v3 - v4, v4 - v3; max v3 - v5, v5 - v3; max v4 - v5, v5 - v4; " +
		"1/3v3 + 1/3v4 + 1/3v5 + 1/6v6 + 1/6v7 + 1/6v8"
	valid := func() proof.Certificate {
		plan := proof.Plan{
			{Operands: []int{0, 1}}, {Operands: []int{0, 2}}, {Operands: []int{1, 2}},
			{Blocks: [][]int{{0}, {1}, {2}}, Operands: []int{3, 4, 5}},
		}
		rule := proof.Normal{Plans: map[int]proof.Plan{0: plan}, Identities: []*proof.Identity{maximumOfThree()}}
		return claim(3, "", gates(3, "max x, y, z; v3"), gates(3, byIdentity), "0", last(rule))
	}
	join := func(name, reason string, blocks [][]int, operands ...int) corruption {
		return evidence(name, 1, reason, func(r *proof.Normal) {
			r.Plans[0][3] = proof.Join{Blocks: blocks, Operands: operands}
		})
	}
	const misread = "two blocks"
	refusesEach(t, valid,
		join("a wrong pair", misread, [][]int{{0}, {1}, {2}}, 3, 3, 5),
		join("an argument for a pair", misread, [][]int{{0}, {1}, {2}}, 0, 4, 5),
		join("an empty block", misread, [][]int{{0}, {1}, {}}, 3, 0, 1),
		join("a block that is not read", misread, [][]int{{0}, {1}, {1, 2}}, 3, 3, 1),
		join("a block twice", "leaves out", [][]int{{0}, {1}, {1}}, 3, 3, 1),
		join("a pair that is said not to be read", missing, [][]int{{0}, {1}, {2}}, 3, -1, 5),
		join("no identity of that size", missing, [][]int{{0, 1}, {2}}, 3),
		evidence("no identities", 1, missing, func(r *proof.Normal) { r.Identities = nil }),
		evidence("a false identity", 1, notMaximum, func(r *proof.Normal) { r.Identities[0].Terms[0].Coef = rat.One }),
		source("a minimum", formsDiffer, gates(3, "min x, y, z; v3")),
	)
}

// The network carries max(x, -1) through its second layer, shifted so that it is not cut off.
func TestNeuronsRefusesAShiftThatIsTooSmall(t *testing.T) {
	valid := func() proof.Certificate {
		rule := proof.Neurons{Active: []proof.Active{{Layer: 0, Unit: 1, Value: form("y + 2")},
			{Layer: 1, Value: form("v2 + y + 3")}}}
		return claim(2, "y + 2", gates(2, "max -1, x; max y, 0; v2 + y"), layers("x + 1, y + 2; v0 + v1; x - 3"), "0",
			last(rule))
	}
	const cutOff, misnamed, differs = "cut off", "does not carry", "differs from the circuit"
	refusesEach(t, valid,
		corruption{"a larger domain", 1, cutOff, func(c *proof.Certificate) {
			c.Functions[0].Domain[0] = form("y + 2").Shift(speck)
		}},
		domain("no domain", 1, cutOff, ""),
		corruption{"a smaller shift, truly named", 1, cutOff, func(c *proof.Certificate) {
			c.Functions[1].Body = *layers("x + 1, y + 1; v0 + v1 + 1; x - 3")
			c.Steps[0].Rule.(proof.Neurons).Active[0].Value = form("y + 1")
		}},
		result("a smaller shift, not named", 1, misnamed, layers("x + 1, y + 1; v0 + v1 + 1; x - 3")),
		result("another output", 1, differs, layers("x + 1, y + 2; v0 + v1; x - 2")),
		result("a circuit", 1, "lead to a network", gates(2, "max -1, x; v2 + y")),
		source("a choice", mayJump, gates(2, "choice x + 1, x, -1; v2 + y")),
		evidence("a gate that is not read", 1, cutOff, func(r *proof.Neurons) {
			r.Active[0].Value = form("v3 + y + 2")
		}),
		evidence("a gate that there is not", 1, "variable that it cannot", func(r *proof.Neurons) {
			r.Active[0].Value = form("v4")
		}),
		evidence("another unit", 1, misnamed, func(r *proof.Neurons) { r.Active[0].Unit = 0 }),
		evidence("another layer", 1, misnamed, func(r *proof.Neurons) { r.Active[1].Layer = 0 }),
		evidence("one neuron too few", 1, differs, func(r *proof.Neurons) { r.Active = r.Active[:1] }),
		corruption{"a skip connection", 1, differs, func(c *proof.Certificate) {
			c.Functions[1].Network.Skip = forms("x")
		}},
	)
}

func TestDifferenceRefusesAnotherResult(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(1, "x + 1, 1 - x", gates(1, "max x, 0; v1 + x"), gates(1, "max x, 0; v1"), "1",
			to(gates(1, "x"), proof.Difference{}), last(proof.Knots{}))
	}
	refusesEach(t, valid,
		result("zero", 1, "not the difference", gates(1, "0")),
		result("the other way round", 1, "not the difference", gates(1, "-x")),
		source("a choice", mayJump, gates(1, "choice x, 2x, x; v1")),
		corruption{"no result", 1, missing, func(c *proof.Certificate) { c.Steps[0].Result = nil }},
		corruption{"no step after it", 0, "do not lead", func(c *proof.Certificate) { c.Steps = c.Steps[:1] }},
		domain("a larger difference", 0, "more than is claimed", "x + 2, 1 - x"),
	)
}

// square is a grid of 4 by 3 nodes, no two cells of which are alike.
func square() *proof.Grid {
	return &proof.Grid{
		Axes:    [][]rat.Rat{numbers("0 1 3 4"), numbers("-1 0 2")},
		Values:  [][]rat.Rat{numbers("1 2 5 3 3 5 2 1 7 4 9 6")},
		Through: forms("x, y"),
	}
}

func TestHatsRefusesAnotherGrid(t *testing.T) {
	valid := func() proof.Certificate {
		g := square()
		middle := grid.Grid{Axes: [][]rat.Rat{g.Axes[0][1:3], g.Axes[1]}, Values: [][]rat.Rat{g.Values[0][3:9]}}
		rule := proof.Hats{Lines: [][2]int{{1, 2}, {0, 2}}, Relays: true}
		return claim(2, "x - 1, 3 - x", &proof.Body{Grid: square()}, &proof.Body{Circuit: middle.Circuit(true)}, "0",
			last(rule))
	}
	const beyond, differs = "beyond the grid lines", "not the sum"
	inGrid := func(name string, change func(*proof.Grid)) corruption {
		return corruption{name, 1, differs, func(c *proof.Certificate) { change(c.Functions[0].Grid) }}
	}
	lines := func(name, reason string, first, last int) corruption {
		return evidence(name, 1, reason, func(r *proof.Hats) { r.Lines[0] = [2]int{first, last} })
	}
	refusesEach(t, valid,
		inGrid("a value", func(g *proof.Grid) { g.Values[0][4] = g.Values[0][4].Add(speck) }),
		inGrid("an axis", func(g *proof.Grid) { g.Axes[1][1] = speck }),
		inGrid("a coordinate", func(g *proof.Grid) { g.Through[1] = form("-y") }),
		domain("a domain that starts earlier", 1, beyond, "x - 0.999, 3 - x"),
		domain("a domain that ends later", 1, beyond, "x - 1, 3.001 - x"),
		lines("a line too few", beyond, 1, 1),
		lines("a line too many", differs, 0, 2),
		lines("lines in the wrong order", beyond, 1, 0),
		lines("a line before the first", beyond, -1, 2),
		lines("a line after the last", missing, 1, 4),
		evidence("an axis too few", 1, "for each axis", func(r *proof.Hats) { r.Lines = r.Lines[:1] }),
		evidence("no relays", 1, differs, func(r *proof.Hats) { r.Relays = false }),
		source("no grid", "needs a grid", gates(2, "x")),
	)
}

// The rule takes it for a fact that hats add up to the interpolant. Here a tree of cases proves that.
func TestHatsAreTheInterpolantCellByCell(t *testing.T) {
	for dim := 1; dim <= 3; dim++ {
		g := &grid.Grid{Axes: slices.Repeat([][]rat.Rat{numbers("0 1")}, dim), Values: make([][]rat.Rat, 1)}
		g.Axes[0] = numbers("-2 0 1")
		for i := range 3 << (dim - 1) {
			g.Values[0] = append(g.Values[0], rat.Pow2(i*i%13))
		}
		body := &proof.Body{Grid: &proof.Grid{Axes: g.Axes, Values: g.Values, Through: linear.Variables(dim)}}
		rule := proof.Hats{Lines: slices.Repeat([][2]int{{0, 1}}, dim)}
		rule.Lines[0][1] = 2
		hats := g.Circuit(false)
		mustProve(t, claim(dim, "", body, &proof.Body{Circuit: hats}, "0", last(rule)))
		mustProve(t, byCases(t, claim(dim, "", body, &proof.Body{Circuit: hats}, "0")))
	}
}
