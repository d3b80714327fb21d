package onnx

import (
	"fmt"
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// The operators here and in statistics.go are not piecewise linear, but exporters apply them to weights and
// shapes. A result that is rational stays exact. Any other is computed in float64, with a warning.

// approximate returns a result that was computed in floats.
func (n *node) approximate(x float64) linear.Form {
	if n.element().integer {
		return fromFloat(math.Trunc(x))
	}
	n.warn(fmt.Sprintf("%s of constants was computed in float64, "+
		"and results are exact for the network with those weights",
		operatorName(n.source)))
	return fromFloat(x)
}

// inFloats returns the operator that applies f to each element.
func inFloats(f func(float64) float64) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		return n.each(func(x linear.Form) linear.Form { return n.approximate(f(toFloat(x))) })
	}
}

// rounding returns the operator that applies a step function to each element, as its type holds it.
func rounding(f func(rat.Rat) rat.Rat) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		return n.each(func(x linear.Form) linear.Form { return linear.Constant(f(n.element().round(x.Const))) })
	}
}

func sigmoid(x float64) float64  { return 1 / (1 + math.Exp(-x)) }
func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
func softsign(x float64) float64 { return x / (1 + math.Abs(x)) }
func mish(x float64) float64     { return x * math.Tanh(softplus(x)) }

func hardSwish(x float64) float64 { return x * min(max(x/6+0.5, 0), 1) }

func swish(n *node) (*tensor, error) {
	alpha := n.float("alpha", 1)
	return inFloats(func(x float64) float64 { return x * sigmoid(alpha*x) })(n)
}

// exponentialUnit is gain x above 0, and gain alpha (exp(x / width) - 1) below.
func (n *node) exponentialUnit(gain, alpha, width float64) (*tensor, error) {
	return inFloats(func(x float64) float64 {
		return gain * (max(x, 0) + float64(alpha*math.Expm1(min(x, 0)/width)))
	})(n)
}

func elu(n *node) (*tensor, error) { return n.exponentialUnit(1, n.float("alpha", 1), 1) }

func celu(n *node) (*tensor, error) {
	alpha := n.float("alpha", 1)
	return n.exponentialUnit(1, alpha, alpha)
}

// seluDefaults are the specification's, to which opset 6 added digits.
func seluDefaults(opset int64) (gamma, alpha float32) {
	if opset < 6 {
		return 1.0507, 1.6732
	}
	return 1.05070102, 1.67326319
}

func selu(n *node) (*tensor, error) {
	gamma, alpha := seluDefaults(n.opset)
	return n.exponentialUnit(n.float("gamma", gamma), n.float("alpha", alpha), 1)
}

func gelu(n *node) (*tensor, error) {
	const cubic = 0.044715 // of the specification's approximation
	step := func(x float64) float64 { return math.Erf(x / math.Sqrt2) }
	if n.oneOf("approximate", "none", "tanh") == "tanh" {
		step = func(x float64) float64 { return math.Tanh(math.Sqrt(2/math.Pi) * (x + float64(cubic*x*x*x))) }
	}
	return inFloats(func(x float64) float64 { return x * (1 + step(x)) / 2 })(n)
}

func reciprocal(n *node) (*tensor, error) {
	return n.zip(func(x []linear.Form) (linear.Form, error) { return n.divide(wholeNumber(1), x[0]) }, n.args...)
}

func sqrt(n *node) (*tensor, error) {
	return n.each(func(x linear.Form) linear.Form { return n.power(x.Const, rat.New(1, 2)) })
}

func pow(n *node) (*tensor, error) {
	e := n.args[0].element
	n.resultType = e
	return n.pairwise(func(x []linear.Form) (linear.Form, error) {
		base, exponent := x[0], x[1]
		switch {
		case exponent.Equal(wholeNumber(1)):
			return base, nil
		case exponent.IsZero():
			return wholeNumber(1), nil
		case (varies(base) || varies(exponent)) && e.integer:
			return base, errSmoothIntegers
		case varies(base) || varies(exponent):
			return n.gates().Raise(base, exponent), nil
		}
		result := n.power(base.Const, exponent.Const)
		if e.integer && isFinite(result) {
			result.Const = truncate(result.Const)
		}
		return result, nil
	})
}

// maxExactPowerBits keeps exact powers about as cheap as other constants. Any power within float64's range fits.
const maxExactPowerBits = 1 << 12

// power is exact for a whole exponent, and for half of one if the base is a square.
func (n *node) power(base, exponent rat.Rat) linear.Form {
	if !ratops.IsInt(exponent) && ratops.IsInt(exponent.Add(exponent)) && base.Sign() > 0 {
		if root, exact := inverseRoot(base.Inv()); exact {
			base, exponent = root, exponent.Add(exponent)
		}
	}
	k, whole := exponent.Int64()
	switch {
	case base.IsZero() && exponent.Sign() > 0:
		return linear.Form{}
	case whole && !base.IsZero() && exponent.Abs().Less(rat.New(maxExactPowerBits, int64(base.Bits()))):
		return linear.Constant(ratops.Pow(base, int(k)))
	}
	return n.approximate(math.Pow(base.Float64(), exponent.Float64()))
}

// mod gives the remainder the sign of the divisor or, with fmod, of the dividend.
func mod(n *node) (*tensor, error) {
	whole, e := rat.Rat.Floor, n.element()
	if n.flag("fmod") {
		whole = truncate
	}
	return n.pairwise(func(x []linear.Form) (linear.Form, error) {
		a, b := e.round(x[0].Const), e.round(x[1].Const)
		if b.IsZero() {
			return x[0], errZeroDivisor
		}
		return linear.Constant(a.Sub(whole(a.Div(b)).Mul(b))), nil
	})
}

// bitwise returns the operator that applies f to integers in two's complement, and keeps the bits of their type.
func bitwise(f func(z, x, y *big.Int) *big.Int) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		e := n.element()
		if !e.integer {
			return nil, fmt.Errorf("the arguments have type %s, but must be integers", e.name)
		}
		return n.zip(func(x []linear.Form) (linear.Form, error) {
			a, _ := x[0].Const.Fraction()
			b, _ := x[len(x)-1].Const.Fraction()
			return linear.Constant(e.wrap(rat.FromInt(f(new(big.Int), a, b)))), nil
		}, n.args...)
	}
}

func bitwiseNot(z, x, _ *big.Int) *big.Int { return z.Not(x) }

func bitShift(n *node) (*tensor, error) {
	const widest = 64 // a longer shift leaves nothing of any type
	shift := (*big.Int).Lsh
	if n.oneOf("direction", "LEFT", "RIGHT") == "RIGHT" {
		shift = (*big.Int).Rsh
	}
	return bitwise(func(z, x, y *big.Int) *big.Int { return shift(z, x, uint(min(y.Uint64(), widest))) })(n)
}
