package simplify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

type generator struct{ *rand.Rand }

func seeded() generator { return generator{rand.New(rand.NewPCG(7, 8))} }

func (g generator) small() rat.Rat { return rat.New(g.Int64N(5)-2, 1+g.Int64N(4)/3) }

// form reads one or two of the variables, so that gates nest, repeat and tie.
func (g generator) form(vars int) linear.Form {
	f := linear.Variable(g.IntN(vars)).Scale(g.small())
	if g.IntN(2) == 0 {
		f = f.AddScaled(g.small(), linear.Variable(g.IntN(vars))).Shift(g.small())
	}
	return f
}

// circuit has two inputs, and gates of the first few operations that no method has tidied.
func (g generator) circuit(ops int) *circuit.Circuit {
	c := circuit.New(2)
	for range 1 + g.IntN(7) {
		gate := circuit.Gate{Op: circuit.Op(g.IntN(ops)), Args: []linear.Form{g.form(c.Vars()), g.form(c.Vars())}}
		if gate.Op == circuit.Choice {
			gate.Args = append(gate.Args, [...]linear.Form{g.form(c.Vars()), gate.Args[1].AddScaled(g.small(), gate.Args[0])}[g.IntN(2)])
		}
		for gate.Op != circuit.Choice && g.IntN(3) == 0 {
			gate.Args = append(gate.Args, g.form(c.Vars()))
		}
		c.Gates = append(c.Gates, gate)
	}
	c.Outputs = []linear.Form{linear.Variable(c.Vars() - 1), g.form(c.Vars())}
	return c
}

func (g generator) box() (box interval.Box) {
	for range 2 {
		a, b := g.small(), g.small()
		box = append(box, interval.Exact{Lo: rat.Min(a, b), Hi: rat.Max(a, b), HasLo: g.IntN(4) > 0, HasHi: g.IntN(4) > 0})
	}
	return box
}

func (g generator) point(box interval.Box) (x []rat.Rat) {
	for _, side := range box {
		x = append(x, side.Clamp(g.small().Mul(rat.New(1+g.Int64N(4), 2))))
	}
	return x
}

var plane = make(interval.Box, 2)

func listing(c *circuit.Circuit) string {
	return strings.Join(circuitops.Text(c, []string{"x", "y"}, []string{"f", "g"}), "; ")
}

func (g generator) agree(t *testing.T, what string, c, other *circuit.Circuit, box interval.Box) {
	t.Helper()
	for range 12 {
		if x := g.point(box); !slices.EqualFunc(circuitops.Eval(c, x), circuitops.Eval(other, x), rat.Rat.Equal) {
			t.Fatalf("%s differs at %v in %v:\n%s\n%s", what, x, box, listing(c), listing(other))
		}
	}
}

func TestRewritesKeepTheFunction(t *testing.T) {
	g := seeded()
	for range 2000 {
		c, box := g.circuit(2), g.box()
		g.agree(t, "Prune", c, c.Prune(), plane)
		g.agree(t, "Normalize", c, circuitops.Normalize(c), plane)
		g.agree(t, "Flatten", c, Flatten(c, false).Circuit, plane)
		g.agree(t, "Flatten shared", c, Flatten(c, true).Circuit, plane)
		g.agree(t, "ByIntervals", c, ByIntervals(c, box).Circuit, box)
		c = g.circuit(3)
		g.agree(t, "PlainChoices", c, PlainChoices(c).Circuit, plane)
	}
}

func TestRangesAndPrecompose(t *testing.T) {
	g := seeded()
	for trial := range 3000 {
		c, box, affine := g.circuit(2), g.box(), []linear.Form{g.form(2), g.form(2)}
		if trial%2 == 0 { // long ends, which Ranges rounds
			box[0] = box[0].Scale(ratops.Pow(rat.New(7, 9), 30))
		}
		x, ranges := g.point(box), c.Ranges(box)
		for v, value := range circuitops.Values(c, x) {
			if !intervalops.Contains(ranges[v], value) {
				t.Fatalf("variable %d of %s is %v at %v, outside %v", v, listing(c), value, x, ranges[v])
			}
		}
		if !slices.EqualFunc(circuitops.Eval(c.Precompose(2, affine), x),
			circuitops.Eval(c, linearops.EvalAll(affine, x)), rat.Rat.Equal) {
			t.Fatalf("%s after %v is wrong at %v", listing(c), affine, x)
		}
	}
}

func TestSameLeaves(t *testing.T) {
	g, regrouped := seeded(), 0
	for range 3000 {
		c := g.circuit(2)
		c, n := c.WithOutputs(c.Outputs[0]), circuit.NewNormal(2)
		own := circuitops.Read(n, c)[0]
		for _, other := range []*circuit.Circuit{Flatten(c, true).Circuit, g.circuit(2)} {
			other = other.WithOutputs(other.Outputs[0])
			if form := circuitops.Read(n, other)[0]; !form.Equal(own) && n.SameLeaves(own, form) {
				g.agree(t, "SameLeaves", c, other, plane)
				regrouped++
			}
		}
	}
	if regrouped < 50 {
		t.Errorf("only %d circuits were found to be regrouped", regrouped)
	}
}

func TestNormalFormMergesNeurons(t *testing.T) {
	n, x, y := circuit.NewNormal(2), linear.Variable(0), linear.Variable(1)
	u, three := x.Sub(y).Shift(rat.One), rat.Int(3)
	for name, pair := range map[string][2]linear.Form{
		"rescaled":     {n.Relu(u.Scale(three)), n.Relu(u).Scale(three)},
		"pass-through": {n.Relu(u).Sub(n.Relu(u.Neg())), u},
		"swapped":      {n.Apply(circuit.Max, []linear.Form{x, y}), n.Apply(circuit.Max, []linear.Form{y, x})},
		"max plus min": {n.Apply(circuit.Max, []linear.Form{x, y}).Add(n.Apply(circuit.Min, []linear.Form{x, y})), x.Add(y)},
		"dual":         {n.Apply(circuit.Min, []linear.Form{x, y, u}), n.Apply(circuit.Max, []linear.Form{u.Neg(), x.Neg(), y.Neg()}).Neg()},
	} {
		if !pair[0].Equal(pair[1]) {
			t.Errorf("%s: %v and %v", name, pair[0], pair[1])
		}
	}
}

func TestRewritesSimplify(t *testing.T) {
	c, x, y := circuit.New(2), linear.Variable(0), linear.Variable(1)
	inner, unit := c.Max(x, y), interval.Between(rat.Zero, rat.One)
	outer, choice := c.Relu(inner), c.Choose(x.Sub(y), y, x)
	for want, got := range map[string]*circuit.Circuit{
		"g1 = max(0, x, y); f = g1":                       Flatten(c.WithOutputs(outer), false).Circuit,
		"g1 = max(x, y); g2 = max(0, g1); f = g2; g = g1": Flatten(c.WithOutputs(outer, inner), false).Circuit,
		"g1 = max(x, y); f = g1":                          ByIntervals(c.WithOutputs(outer), interval.Box{unit, unit}).Circuit,
		"f = x": ByIntervals(c.WithOutputs(outer),
			interval.Box{unit, intervalops.Neg(unit)}).Circuit,
		"g1 = min(x, y); f = g1": PlainChoices(c.WithOutputs(choice)).Circuit,
		"f = x + 1":              c.WithOutputs(c.Max(x, x.Shift(rat.One))).Prune(),
	} {
		if listing(got) != want {
			t.Errorf("got %s, want %s", listing(got), want)
		}
	}
	if !c.Max(y, x).Equal(inner) || !slices.Equal(c.Levels(), []int{0, 0, 1, 2, 1}) || !c.Conditional() {
		t.Errorf("%s has the levels %v", listing(c), c.Levels())
	}
}
