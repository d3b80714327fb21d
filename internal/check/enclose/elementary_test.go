package enclose_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// precision, in bits, outlasts the cancellation in the series below, whose terms stay under 2^100.
const precision = 320

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

func times(a, b *big.Float) *big.Float { return exact(0).Mul(a, b) }

// taylor sums a series from its first term, each further one being the last times x times a fraction.
// The arguments of these tests need fewer than 250 terms.
func taylor(first, x *big.Float, fraction func(k float64) (numerator, denominator float64)) *big.Float {
	sum, term := exact(0), exact(0).Set(first)
	for k := 1.0; k < 250; k++ {
		sum.Add(sum, term)
		n, d := fraction(k)
		term.Mul(term, x).Mul(term, big.NewFloat(n)).Quo(term, big.NewFloat(d))
	}
	return sum
}

func exp(x float64) *big.Float {
	y := taylor(exact(1), exact(x/1024), func(k float64) (float64, float64) { return 1, k })
	for range 10 {
		y.Mul(y, y)
	}
	return y
}

func square(x float64) *big.Float { return times(exact(x), exact(x)) }

func sin(x float64) *big.Float {
	return taylor(exact(x), square(x), func(k float64) (float64, float64) { return -1, 2 * k * (2*k + 1) })
}

func cos(x float64) *big.Float {
	return taylor(exact(1), square(x), func(k float64) (float64, float64) { return -1, 2 * k * (2*k - 1) })
}

func tan(x float64) *big.Float { return exact(0).Quo(sin(x), cos(x)) }

func tanh(x float64) *big.Float {
	e := exp(2 * x)
	return exact(0).Quo(exact(0).Sub(e, exact(1)), exact(0).Add(e, exact(1)))
}

func erf(x float64) *big.Float {
	pi, _ := exact(0).SetString("3.14159265358979323846264338327950288419716939937510582097494459")
	sum := taylor(exact(2*x), square(x), func(k float64) (float64, float64) { return 1 - 2*k, k * (2*k + 1) })
	return sum.Quo(sum, pi.Sqrt(pi))
}

// gate returns the function of one gate. Only a power has an exponent.
func gate(op circuit.Op, exponent ...rat.Rat) *enclose.Circuit {
	c, args := circuit.New(1), linear.Variables(1)
	for _, p := range exponent {
		args = append(args, linear.Constant(p))
	}
	c.Outputs = []linear.Form{c.Apply(op, args...)}
	return enclose.NewCircuit(c)
}

func valueOn(f *enclose.Circuit, lo, hi float64) enclose.Interval {
	return f.At(enclose.Jet{Value: enclose.Interval{Lo: lo, Hi: hi}}).Value
}

func between(lo, y, hi *big.Float) bool { return lo.Cmp(y) <= 0 && y.Cmp(hi) <= 0 }

func isTight(a enclose.Interval, share float64) bool { return a.Hi-a.Lo <= share*max(1, a.Magnitude()) }

// arguments returns numbers up to a size: random ones, and those where the enclosures change their method.
func arguments(size float64) (list []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, x := range []float64{0x1p-40, math.Ln2 / 2, 0.42, 0.7, 1, 1.4, math.Pi / 2, 2.4, math.Pi, 6} {
		list = append(list, x, -x, math.Nextafter(x, 0), math.Nextafter(x, 7))
	}
	for range 60 {
		list = append(list, size*(2*random.Float64()-1), math.Ldexp(random.Float64(), -random.IntN(20)))
	}
	return append(list, 0)
}

func TestValuesHoldTheirSeries(t *testing.T) {
	for op, truth := range map[circuit.Op]func(float64) *big.Float{
		circuit.Exp: exp, circuit.Sin: sin, circuit.Cos: cos, circuit.Tanh: tanh, circuit.Erf: erf,
	} {
		for _, x := range arguments(6.5) {
			y := valueOn(gate(op), x, x)
			if !between(exact(y.Lo), truth(x), exact(y.Hi)) || !isTight(y, 5e-13) {
				t.Errorf("%v(%v) is %.25g, and its enclosure is %v", op, x, truth(x), y)
			}
		}
	}
}

func TestInversesLeadBack(t *testing.T) {
	cube := func(x float64) *big.Float { return times(square(x), exact(x)) }
	for name, c := range map[string]struct {
		f       *enclose.Circuit
		inverse func(float64) *big.Float
	}{
		"log":         {gate(circuit.Log), exp},
		"atan":        {gate(circuit.Atan), tan},
		"square root": {gate(circuit.Power, rat.New(1, 2)), square},
		"cube root":   {gate(circuit.Power, rat.New(1, 3)), cube},
	} {
		for _, x := range arguments(1000) {
			if name != "atan" && x <= 0 {
				continue
			}
			y := valueOn(c.f, x, x)
			if !between(c.inverse(y.Lo), exact(x), c.inverse(y.Hi)) || !isTight(y, 1e-13) {
				t.Errorf("the enclosure of the %s of %v is %v", name, x, y)
			}
		}
	}
}

func TestValuesBeyondFloats(t *testing.T) {
	huge, tiny := math.MaxFloat64, math.SmallestNonzeroFloat64
	for _, x := range []float64{-1e4, -745.2, -700.1, -699.9, 708.9, 709.1, 709.9, 1e4} {
		if y := valueOn(gate(circuit.Exp), x, x); !between(exact(y.Lo), exp(x), exact(y.Hi)) {
			t.Errorf("the enclosure of exp(%v) is %v", x, y)
		}
	}
	for _, x := range []float64{tiny, 1e-310, 1e-300, 1e300, huge} {
		if y := valueOn(gate(circuit.Log), x, x); !between(exp(y.Lo), exact(x), exp(y.Hi)) {
			t.Errorf("the enclosure of log(%v) is %v", x, y)
		}
		if y := valueOn(gate(circuit.Power, rat.Int(2)), -x, -x); !between(exact(y.Lo), square(x), exact(y.Hi)) {
			t.Errorf("the enclosure of the square of %v is %v", -x, y)
		}
	}
	limits := map[circuit.Op]float64{circuit.Sin: 1, circuit.Atan: math.Pi / 2, circuit.Tanh: 1, circuit.Erf: 1}
	for op, limit := range limits {
		for _, end := range []float64{huge, math.Inf(1)} {
			if y := valueOn(gate(op), -end, end); !(y.Lo <= -limit && limit <= y.Hi && y.Magnitude() < 1.001*limit) {
				t.Errorf("the enclosure of %v within %v is %v", op, end, y)
			}
		}
	}
}

func TestPolesAreUndefined(t *testing.T) {
	for name, f := range map[string]*enclose.Circuit{
		"log":       gate(circuit.Log),
		"1/x":       gate(circuit.Power, rat.Int(-1)),
		"1/x^2":     gate(circuit.Power, rat.Int(-2)),
		"1/sqrt(x)": gate(circuit.Power, rat.New(-1, 2)),
	} {
		for _, on := range [][2]float64{{0, 0}, {0, 1}, {-1, 0}, {-1, 1}} {
			if y := valueOn(f, on[0], on[1]); y.Defined() {
				t.Errorf("the enclosure of %s on %v is %v", name, on, y)
			}
		}
	}
}
