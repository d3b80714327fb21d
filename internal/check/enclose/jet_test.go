package enclose_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// holds reports whether x is in a, whose ends may be infinite.
func holds(a enclose.Interval, x rat.Rat) bool {
	return a.Lo <= x.FloatBelow() && x.FloatAbove() <= a.Hi
}

func TestArithmeticHoldsExactResults(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	number := func() rat.Rat { // some overflow floats, and some underflow them
		exponents := []int{0, 0, 0, -540, 540, -1070, 1020, -1100, 1100}
		return rat.New(random.Int64N(13)-6, 1+random.Int64N(3)).Mul(rat.Pow2(exponents[random.IntN(len(exponents))]))
	}
	around := func(x rat.Rat) enclose.Interval {
		if random.IntN(2) == 0 {
			return enclose.Of(x)
		}
		return enclose.Of(x).Hull(enclose.Of(number()))
	}
	for range 3000 {
		x, y := number(), number()
		a, b := around(x), around(y)
		right := holds(a.Add(b), x.Add(y)) && holds(a.Sub(b), x.Sub(y)) &&
			holds(a.Mul(b), x.Mul(y)) && holds(a.Square(), x.Mul(x))
		if holds(b, rat.Zero) {
			right = right && !a.Div(b).Defined()
		} else {
			right = right && holds(a.Div(b), x.Div(y))
		}
		if !right {
			t.Fatalf("an operation on %v and %v loses its result", a, b)
		}
	}
}

// randomCircuit has up to four gates of any kind but calls, and so has kinks, jumps, poles and exact zeros.
func randomCircuit(random *rand.Rand) *enclose.Circuit {
	c := circuit.New(1)
	small := func() rat.Rat { return rat.New(random.Int64N(9)-4, 2) }
	value := func() linear.Form {
		return linear.Variable(c.Vars()-1).Scale(small()).AddScaled(small(), linear.Variable(random.IntN(c.Vars()))).
			Shift(small())
	}
	for range 1 + random.IntN(4) {
		g := circuit.Gate{Op: circuit.Op(random.IntN(int(circuit.Erf) + 1)), Args: []linear.Form{value()}}
		switch g.Op {
		case circuit.Call:
			continue
		case circuit.Max, circuit.Min, circuit.Product:
			g.Args = append(g.Args, value())
		case circuit.Choice:
			g.Args = append(g.Args, value(), value())
		case circuit.Power:
			g.Args = append(g.Args, linear.Constant(small().Add(rat.One)))
		default:
		}
		c.Gates = append(c.Gates, g)
	}
	c.Outputs = []linear.Form{linear.Variable(c.Vars() - 1)}
	return enclose.NewCircuit(c)
}

// The values at three points give a difference quotient, a second one, and a distance from the chord.
// None of these may lie apart from what the jet of the whole interval says of it.
func TestJetsHoldDifferenceQuotients(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	defined := map[string]int{}
	const tries = 20000
	for range tries {
		f := randomCircuit(random)
		width := math.Ldexp(1, 1-random.IntN(8))
		a := float64(random.IntN(17)-8)/4 - width*float64(random.IntN(3))/2
		share := float64(1+random.IntN(7)) / 8
		m, b := a+share*width, a+width
		ya, ym, yb := valueOn(f, a, a), valueOn(f, m, m), valueOn(f, b, b)
		left, right := ym.Sub(ya).Div(enclose.Point(m-a)), yb.Sub(ym).Div(enclose.Point(b-m))
		jet := f.At(enclose.Variable(enclose.Interval{Lo: a, Hi: b}))
		agree := func(name string, stated, seen enclose.Interval) {
			if !stated.Defined() {
				return
			}
			defined[name]++
			if stated.Hi < seen.Lo || seen.Hi < stated.Lo {
				t.Fatalf("on [%v, %v] the %s is in %v, but %v was seen, for %v", a, b, name, stated, seen, f.Gates)
			}
		}
		agree("value", jet.Value, ym)
		agree("slope", jet.Slope, left)
		agree("sag", jet.Sag(enclose.Point(width)), ym.Sub(ya).Sub(yb.Sub(ya).Mul(enclose.Point(share))))
		if jet.Slope.Defined() {
			agree("curvature", jet.Curvature, right.Sub(left).Div(enclose.Point(width/2)))
		}
	}
	for _, name := range []string{"value", "slope", "sag", "curvature"} {
		if defined[name] < tries/2 {
			t.Errorf("the %s was defined only %d times", name, defined[name])
		}
	}
}

func TestNoGateHidesAPole(t *testing.T) {
	x, pole, zero, five := linear.Variable(0), linear.Variable(1), linear.Form{}, linear.Constant(rat.Int(5))
	for _, g := range []circuit.Gate{
		{Op: circuit.Product, Args: []linear.Form{zero, pole}},
		{Op: circuit.Product, Args: []linear.Form{pole, zero}},
		{Op: circuit.Max, Args: []linear.Form{five, pole}},
		{Op: circuit.Min, Args: []linear.Form{pole, five, x}},
		{Op: circuit.Choice, Args: []linear.Form{pole, five, five}},
		{Op: circuit.Choice, Args: []linear.Form{x, five, pole}},
		{Op: circuit.Power, Args: []linear.Form{pole, zero}},
		{Op: circuit.Power, Args: []linear.Form{pole, linear.Constant(rat.New(1, 2))}},
		{Op: circuit.Exp, Args: []linear.Form{pole}},
		{Op: circuit.Sin, Args: []linear.Form{pole}},
		{Op: circuit.Cos, Args: []linear.Form{pole}},
		{Op: circuit.Atan, Args: []linear.Form{pole}},
		{Op: circuit.Tanh, Args: []linear.Form{pole}},
		{Op: circuit.Erf, Args: []linear.Form{pole}},
	} {
		c := gate(circuit.Power, rat.Int(-1)).WithOutputs(linear.Variable(2))
		c.Gates = append(c.Gates, g)
		jet := enclose.NewCircuit(c).At(enclose.Variable(enclose.Interval{Lo: -1, Hi: 1}))
		if jet.Value.Defined() || jet.Slope.Defined() {
			t.Errorf("the gate %v has the jet %v", g, jet)
		}
	}
}

func TestAChoiceJumpsAtAnEnd(t *testing.T) {
	c := circuit.New(1)
	c.Outputs = []linear.Form{c.Choose(linear.Variable(0), linear.Constant(rat.One), linear.Form{})}
	step := enclose.NewCircuit(c)
	if j := step.At(enclose.Variable(enclose.Interval{Lo: -1})); !holds(j.Value, rat.One) || j.Slope.Defined() {
		t.Errorf("the jet up to 0 is %v, but the step is taken at 0", j)
	}
	if j := step.At(enclose.Variable(enclose.Interval{Hi: 1})); j != (enclose.Jet{Value: enclose.Point(1)}) {
		t.Errorf("the jet from 0 on is %v, but the function is 1 there", j)
	}
}
