package check_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

const tooFar = "too far from its curve"

func smallerClaim(bound string) corruption {
	return corruption{"smaller claim", 0, "than is claimed", func(c *proof.Certificate) { c.Claim.Bound = number(bound) }}
}

// parabola says that x^2 on [0.1, 2] is within a little over 1/8 of a spline, which is its chords lowered by 1/8.
// The points tell the checker where the gap is largest.
func parabola() proof.Certificate {
	curve := proof.Curve{Bound: number("0.13"), Points: numbers("0.4 0.5 0.6 1.4 1.5 1.6 0.2 0.8 1.2 1.8")}
	return claim(1, "x - 0.1, 2 - x", gates(1, "power x, 2; y"), hinges("x - 1/8", "1 2"), "0.13",
		last(proof.Smooth{Curves: []proof.Curve{curve}}))
}

func TestSmoothOfOneInput(t *testing.T) {
	curve := func(name, reason string, change func(*proof.Curve)) corruption {
		return evidence(name, 1, reason, func(r *proof.Smooth) { change(&r.Curves[0]) })
	}
	refusesEach(t, parabola,
		curve("smaller bound", tooFar, func(c *proof.Curve) { c.Bound = number("1/8").Sub(speck) }),
		curve("negative bound", tooFar, func(c *proof.Curve) { c.Bound = number("-1") }),
		curve("no points", tooFar, func(c *proof.Curve) { c.Points = nil }),
		curve("dropped points", tooFar, func(c *proof.Curve) { c.Points = c.Points[:3] }),
		curve("points elsewhere", tooFar, func(c *proof.Curve) { c.Points = numbers("-1 3") }),
		evidence("no curve", 1, "one bound for each", func(r *proof.Smooth) { r.Curves = nil }),
		result("raised", 1, tooFar, hinges("x - 0.1", "1 2.2")),
		result("notch", 1, tooFar, hinges("x - 1/8", "1 2  0.7 1e6  0.7000005 -2e6  0.700001 1e6")),
		result("circuit", 1, "splines", gates(1, "x")),
		corruption{"broken spline", 1, "not continuous", func(c *proof.Certificate) {
			c.Functions[1].Splines[0].Values[0] = number("0.9")
		}},
		source("other power", tooFar, gates(1, "power x, 3; y")),
		source("spike", tooFar, gates(1, "power x, 2; power 1e6x - 700000, 2; exp -z; y + v3")),
		source("tent", tooFar, gates(1, "power x, 2; min 1e6x - 700000, 700001 - 1e6x; max z, 0; y + v3")),
		source("jump at one point", tooFar, gates(1, "power x, 2; min x - 0.7, 0.7 - x; choice z, 1, 0; y + v3")),
		source("faint pole", tooFar, gates(1, "power x, 2; power x - 0.7, -1; y + 1e-300z")),
		source("pole under tanh", tooFar, gates(1, "power x, 2; power x - 0.7, -1; tanh z; y + 1e-9v3")),
		source("pole under a maximum", tooFar, gates(1, "power x, 2; log x - 0.1; max y, z - 9; v3")),
		source("overflow", tooFar, gates(1, "power x, 2; exp 1000x; y + 1e-400z")),
		domain("wider", 1, tooFar, "x, 2.01 - x"),
		domain("unbounded", 1, "bounded domain", "x"),
		smallerClaim("0.129"),
	)
}

// A table is brought into splines before the smooth function on the other side is compared with it.
func TestSmoothOnTheSecondSide(t *testing.T) {
	c := parabola()
	c.Functions[0].Body, c.Functions[1].Body = *gates(1, "max x, 3x - 2; y - 1/8"), c.Functions[0].Body
	c.Steps = []proof.Step{to(hinges("x - 1/8", "1 2"), proof.Knots{}), {Rule: c.Steps[0].Rule, Side: 1}}
	mustProve(t, c)
}

// saddle says that x sin(y) on [1, 3] x [-1/2, 1/2] is near what comes of y for sin(y), and |u| - 1/8 for u^2.
// Its bound is 3 (0.03) for the sine and 2 (0.2) / (4 (1/2)) for the squares.
func saddle() proof.Certificate {
	rule := proof.Smooth{
		Outer:     gates(2, "call 0, 0, y; product x, z; v3").Circuit,
		Divisions: []int{1, 32},
		Products:  map[int]proof.Product{1: {Curve: 1, Centres: [2]rat.Rat{rat.Int(2)}, Scale: number("1/2")}},
		Curves: []proof.Curve{
			{Function: gates(1, "sin x; y").Circuit, Spline: hinges("x", "").Splines[0],
				Bound: number("0.03"), Points: numbers("-0.4 -0.2 0 0.2 0.4")},
			{Function: gates(1, "power x, 2; y").Circuit, Spline: hinges("-x - 1/8", "0 2").Splines[0],
				Bound: number("0.2"), Points: numbers("-0.9 -0.5 0.5 0.9")},
		},
	}
	near := gates(2, "max 0, 1/2x + y - 1; max 0, 1/2x - y - 1; y + z - v3")
	return claim(2, "x - 1, 3 - x, y + 1/2, 1/2 - y", gates(2, "sin y; product x, z; v3"), near, "0.2901", last(rule))
}

func TestSmoothOfSeveralInputs(t *testing.T) {
	const notBuilt = "not the circuit"
	rule := func(name, reason string, change func(*proof.Smooth)) corruption {
		return evidence(name, 1, reason, change)
	}
	product := func(name, reason string, change func(*proof.Product)) corruption {
		return rule(name, reason, func(r *proof.Smooth) {
			p := r.Products[1]
			change(&p)
			r.Products[1] = p
		})
	}
	outer := func(name, reason, text string) corruption {
		return rule(name, reason, func(r *proof.Smooth) { r.Outer = gates(2, text).Circuit })
	}
	refusesEach(t, saddle,
		rule("other curve", notBuilt, func(r *proof.Smooth) { r.Curves[0].Function = gates(1, "tanh x; y").Circuit }),
		rule("two inputs", "inputs", func(r *proof.Smooth) { r.Curves[0].Function = gates(2, "sin x; z").Circuit }),
		rule("no function", "one kind", func(r *proof.Smooth) { r.Curves[0].Function = nil }),
		rule("no spline", missing, func(r *proof.Smooth) { r.Curves[0].Spline = nil }),
		rule("other spline", notBuilt, func(r *proof.Smooth) { r.Curves[0].Spline = hinges("0.99x", "").Splines[0] }),
		rule("smaller bound", tooFar, func(r *proof.Smooth) { r.Curves[0].Bound = number("0.02") }),
		rule("smaller bound of the square", tooFar, func(r *proof.Smooth) { r.Curves[1].Bound = number("0.13") }),
		rule("dropped points", tooFar, func(r *proof.Smooth) { r.Curves[0].Points = nil }),
		rule("no square", "curve of a square", func(r *proof.Smooth) {
			r.Curves[1].Function = gates(1, "power x, 2; 0.99y").Circuit
		}),
		rule("no product", "no bound", func(r *proof.Smooth) { r.Products = nil }),
		rule("no parts", "bounded domain", func(r *proof.Smooth) { r.Divisions[0] = 0 }),
		rule("too few divisions", missing, func(r *proof.Smooth) { r.Divisions = r.Divisions[:1] }),
		rule("no outer circuit", "splines", func(r *proof.Smooth) { r.Outer = nil }),
		product("near centre", notBuilt, func(p *proof.Product) { p.Centres[1] = speck }),
		product("far centre", tooFar, func(p *proof.Product) { p.Centres[0] = rat.Zero }),
		product("smaller scale", notBuilt, func(p *proof.Product) { p.Scale = p.Scale.Sub(speck) }),
		product("larger scale", tooFar, func(p *proof.Product) { p.Scale = rat.One }),
		product("negative scale", "no bound", func(p *proof.Product) { p.Scale = p.Scale.Neg() }),
		product("missing curve", missing, func(p *proof.Product) { p.Curve = 2 }),
		outer("other function", notBuilt, "call 0, 0, x; product x, z; v3"),
		outer("sine that is no call", "cannot be replaced", "sin y; product x, z; v3"),
		outer("second output of a curve", "wrong arguments", "call 0, 1, y; product x, z; v3"),
		source("other source", notBuilt, gates(2, "cos y; product x, z; v3")),
		result("other result", 1, notBuilt, gates(2, "y")),
		domain("wider", 1, tooFar, "x - 1, 4 - x, y + 1/2, 1/2 - y"),
		domain("unbounded", 1, "bounded domain", "x - 1, y + 1/2, 1/2 - y"),
		smallerClaim("0.289"),
	)
}

func TestSmoothWithAFloor(t *testing.T) {
	floored := func() proof.Certificate {
		curve := parabola().Steps[0].Rule.(proof.Smooth).Curves[0]
		curve.Function, curve.Spline = gates(1, "power x, 2; y").Circuit, hinges("x - 1/8", "1 2").Splines[0]
		curve.Floor = new(number("-1"))
		rule := proof.Smooth{Outer: gates(1, "call 0, 0, x; y").Circuit, Divisions: []int{1}}
		rule.Curves = []proof.Curve{curve}
		near := gates(1, "max 0, x + 1; max 0, y - 2; y + 2z - 9/8")
		return claim(1, "x, 2 - x", gates(1, "power x, 2; y"), near, "0.1301", last(rule))
	}
	refusesEach(t, floored,
		evidence("raised", 1, "below its floor", func(r *proof.Smooth) { r.Curves[0].Floor = &speck }),
		evidence("lowered", 1, "not the circuit", func(r *proof.Smooth) { r.Curves[0].Floor = new(number("-2")) }),
		evidence("none", 1, "not the circuit", func(r *proof.Smooth) { r.Curves[0].Floor = nil }),
	)
}

// Each function here is built of x^2 on [0, 1], and of its spline x - 1/8, which is within 1/4 of it.
func TestSmoothCarriesErrors(t *testing.T) {
	certificate := func(source, outer, near, bound string) proof.Certificate {
		square := gates(1, "power x, 2; y").Circuit
		rule := proof.Smooth{
			Outer:     gates(1, outer).Circuit,
			Divisions: []int{1},
			Products:  map[int]proof.Product{1: {Curve: 2, Scale: rat.One}},
			Curves: []proof.Curve{
				{Function: square, Spline: hinges("x - 1/8", "").Splines[0], Bound: number("1/4"),
					Points: numbers("1/2")},
				{Function: gates(1, "-3x").Circuit, Spline: hinges("-3x", "").Splines[0], Bound: number("1/8")},
				{Function: square, Spline: hinges("0", "").Splines[0], Bound: number("7")},
			},
		}
		return claim(1, "x, 1 - x", gates(1, source), gates(1, near), bound, last(rule))
	}
	for _, c := range [][4]string{
		{"power x, 2; max 2y, 1; z - y", "call 0, 0, x; max 2y, 1; z - y", "max 2x - 1/4, 1; y - x + 1/8", "3/4"},
		{"power x, 2; -3y", "call 0, 0, x; call 1, 0, y; z", "3/8 - 3x", "7/8"},
		// The squares give 2 (7) / 4, and the factors 1 (1/4) + (1 + 1/4) (1/4).
		{"power x, 2; product y, y; z", "call 0, 0, x; product y, y; z", "0", "65/16"},
	} {
		proved := mustProve(t, certificate(c[0], c[1], c[2], "9"))
		if excess := proved.Bound().Sub(number(c[3])); excess.Sign() < 0 || number("1e-6").Less(excess) {
			t.Errorf("the bound for %s is %v, and should be %s", c[0], proved.Bound(), c[3])
		}
	}
	jump := certificate("power x, 2; choice y - 1/2, 100, 0; z", "call 0, 0, x; choice y - 1/2, 100, 0; z",
		"choice x - 5/8, 100, 0; y", "9")
	mustRefuse(t, jump, 1, "cannot be replaced")
}

// Rules that know only maxima and minima would take a product for one of them.
func TestOtherRulesRefuseSmoothGates(t *testing.T) {
	const box = "x, 1 - x, y, 1 - y"
	product, maximum := gates(2, "product x, y; z"), gates(2, "max x, y; z")
	for _, rule := range []proof.Rule{
		proof.Knots{}, proof.Normal{}, proof.Neurons{}, proof.Hats{}, proof.Stars{}, proof.Rewrite{},
		proof.Sum{}, proof.Calls{}, proof.Minima{}, proof.Cases{}, proof.Prune{}, proof.Refute{},
		proof.Shift{By: numbers("0")},
	} {
		mustRefuse(t, claim(2, box, product, maximum, "9", last(rule)), 1, "is smooth")
		mustRefuse(t, claim(2, box, maximum, product, "9", last(rule)), 1, "is smooth")
	}
	difference := to(gates(2, "0"), proof.Difference{})
	mustRefuse(t, claim(2, box, product, maximum, "9", difference), 1, "is smooth")
	mustRefuse(t, claim(2, box, maximum, product, "9", difference), 1, "is smooth")
	mustRefuse(t, claim(2, box, product, maximum, "9", last(proof.Same{})), 1, "not written the same")
	mustRefuse(t, claim(2, box, product, maximum, "9", last(proof.Regrid{Bounds: numbers("1")})), 1, "two grids")
	mustRefuse(t, claim(2, box, maximum, maximum, "9", to(product, proof.Normal{})), 1, "lead to a smooth")
	for _, text := range []string{"power x, y; z", "power x; z", "product x; z", "product x, y, x; z", "exp x, y; z"} {
		mustRefuse(t, claim(2, box, gates(2, text), gates(2, text), "0", last(proof.Same{})), 0, "wrong arguments")
	}
}

func TestShiftAndSide(t *testing.T) {
	const wrongSide, notShifted = "wrong side", "plus those constants"
	by := func(constants string) proof.Shift { return proof.Shift{By: numbers(constants)} }
	above := func() proof.Certificate {
		c := parabola()
		c.Steps = []proof.Step{to(hinges("x - 1/8", "1 2"), c.Steps[0].Rule), last(by("0.13"))}
		c.Functions[1].Body = *hinges("x + 0.005", "1 2")
		c.Claim = proof.Claim{Bound: rat.One, Side: 1}
		return c
	}
	then := func(name string, step int, reason string, second *proof.Body, steps ...proof.Step) corruption {
		return corruption{name, step, reason, func(c *proof.Certificate) {
			c.Functions[1].Body, c.Steps = *second, append(c.Steps[:1], steps...)
		}}
	}
	raised, lowered := hinges("x + 0.005", "1 2"), hinges("x - 1/8", "1 2")
	refusesEach(t, above,
		evidence("other constant", 2, notShifted, func(r *proof.Shift) { r.By[0] = r.By[0].Add(speck) }),
		evidence("no constant", 2, missing, func(r *proof.Shift) { r.By = nil }),
		evidence("two constants", 2, missing, func(r *proof.Shift) { r.By = numbers("0.13 1") }),
		result("other slope", 2, notShifted, hinges("x + 0.005", "1 1")),
		corruption{"other side", 0, wrongSide, func(c *proof.Certificate) { c.Claim.Side = -1 }},
		smallerClaim("0.259"),
		then("no shift", 0, wrongSide, lowered, last(proof.Same{})),
		then("short shift", 0, wrongSide, hinges("x - 0.001", "1 2"), last(by("0.124"))),
		then("shifted back", 0, wrongSide, lowered, to(raised, by("0.13")), last(by("-0.13"))),
		then("moved back", 0, wrongSide, lowered, to(raised, by("0.13")), last(proof.Knots{})),
		then("second shifted", 0, wrongSide, hinges("x - 1/4", "1 2"), proof.Step{Rule: by("1/8"), Side: 1}),
	)
	mustRefuse(t, claim(1, "", layers("x"), layers("x"), "1", last(by("1"))), 1, notShifted)

	// After a difference, side 0 is the first function minus the second, and a shift means the same as before.
	below := claim(1, "", gates(1, "x"), gates(1, "x - 1"), "1", to(gates(1, "1"), proof.Difference{}), last(by("-1")))
	below.Claim.Side = -1
	mustProve(t, below)
	below.Claim.Side = 1
	mustRefuse(t, below, 0, wrongSide)

	// A shift within a step says nothing of the side, as its part may count negatively.
	part := proof.Part{Value: form("x"), Steps: []proof.Step{to(gates(1, "x + 1"), by("1"))}}
	sum := proof.Sum{Parts: []proof.Part{part}, Outputs: forms("-y")}
	inner := claim(1, "", gates(1, "-x"), gates(1, "-x - 1"), "1", last(sum))
	inner.Claim.Side = 1
	mustRefuse(t, inner, 1, "not replaced exactly")
}
