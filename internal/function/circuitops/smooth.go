package circuitops

import (
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Smooth adds smooth functions to a circuit. The checker knows few of them, so the rest are written in those.
type Smooth struct{ *circuit.Circuit }

var half = rat.New(1, 2)

// Apply is that of the circuit, but it works out the powers of constants that are short rationals.
func (c Smooth) Apply(op circuit.Op, args ...linear.Form) linear.Form {
	if op == circuit.Power {
		return c.Power(args[0], args[1].Const)
	}
	return c.Circuit.Apply(op, args...)
}

// Product returns a b. A multiple of a square becomes a power, which intervals know not to be negative.
func (c Smooth) Product(a, b linear.Form) linear.Form {
	if !a.IsConstant() && !b.IsConstant() {
		ratio := b.Terms[0].Coef.Div(a.Terms[0].Coef)
		if a.Scale(ratio).Equal(b) {
			return c.Power(a, rat.Int(2)).Scale(ratio)
		}
	}
	return c.Apply(circuit.Product, a, b)
}

// Quotient returns a / b.
func (c Smooth) Quotient(a, b linear.Form) linear.Form { return c.Product(a, c.Power(b, rat.Int(-1))) }

// Power returns u^p.
func (c Smooth) Power(u linear.Form, p rat.Rat) linear.Form {
	switch {
	case p.IsZero():
		return linear.Constant(rat.One)
	case p.IsOne():
		return u
	case u.IsConstant():
		if y, ok := rationalPower(u.Const, p); ok {
			return linear.Constant(y)
		}
	}
	return c.Circuit.Apply(circuit.Power, u, linear.Constant(p))
}

// rationalPower returns x^p if p is whole or half of an integer, and the result is a rational of moderate length.
func rationalPower(x, p rat.Rat) (y rat.Rat, ok bool) {
	const mostBits = 1 << 12
	if !ratops.IsInt(p) && x.Sign() >= 0 {
		n, d := x.Fraction()
		root := rat.FromFraction(new(big.Int).Sqrt(n), new(big.Int).Sqrt(d))
		if root.Mul(root).Equal(x) {
			x, p = root, p.Add(p)
		}
	}
	k, whole := p.Int64()
	if !whole || max(k, -k) > mostBits/int64(max(x.Bits(), 1)) || x.IsZero() && k < 0 {
		return y, false
	}
	return ratops.Pow(x, int(k)), true
}

// Raise returns u^v. Unless v is a rational constant, u must be above 0.
func (c Smooth) Raise(u, v linear.Form) linear.Form {
	if v.IsConstant() {
		return c.Power(u, v.Const)
	}
	return c.Exp(c.Product(v, c.Log(u)))
}

// Exp returns e^u.
func (c Smooth) Exp(u linear.Form) linear.Form { return c.Apply(circuit.Exp, u) }

// Log returns the natural logarithm of u.
func (c Smooth) Log(u linear.Form) linear.Form { return c.Apply(circuit.Log, u) }

// Sqrt returns the square root of u.
func (c Smooth) Sqrt(u linear.Form) linear.Form { return c.Power(u, half) }

// Pi returns 4 atan(1).
func (c Smooth) Pi() linear.Form {
	return c.Apply(circuit.Atan, linear.Constant(rat.One)).Scale(rat.Int(4))
}

// Tan returns sin(u) / cos(u).
func (c Smooth) Tan(u linear.Form) linear.Form {
	return c.Quotient(c.Apply(circuit.Sin, u), c.Apply(circuit.Cos, u))
}

// Asin returns 2 atan(u / (1 + sqrt(1 - u^2))).
func (c Smooth) Asin(u linear.Form) linear.Form {
	cosine := c.Sqrt(c.Product(u, u).Neg().Shift(rat.One))
	return c.Apply(circuit.Atan, c.Quotient(u, cosine.Shift(rat.One))).Scale(rat.Int(2))
}

// Acos returns pi/2 - asin(u).
func (c Smooth) Acos(u linear.Form) linear.Form { return c.Pi().Scale(half).Sub(c.Asin(u)) }

// Sinh returns (e^u - e^-u) / 2.
func (c Smooth) Sinh(u linear.Form) linear.Form { return c.Exp(u).Sub(c.Exp(u.Neg())).Scale(half) }

// Cosh returns (e^u + e^-u) / 2.
func (c Smooth) Cosh(u linear.Form) linear.Form { return c.Exp(u).Add(c.Exp(u.Neg())).Scale(half) }

// Sigmoid returns 1 / (1 + e^-u).
func (c Smooth) Sigmoid(u linear.Form) linear.Form {
	return c.Power(c.Exp(u.Neg()).Shift(rat.One), rat.Int(-1))
}

// Softplus returns log(1 + e^u), as relu(u) + log(1 + e^-|u|), which does not overflow.
func (c Smooth) Softplus(u linear.Form) linear.Form {
	return c.Relu(u).Add(c.Log(c.Exp(c.Min(u, u.Neg())).Shift(rat.One)))
}

// Silu returns u sigmoid(u).
func (c Smooth) Silu(u linear.Form) linear.Form { return c.Product(u, c.Sigmoid(u)) }

// Gelu returns u (1 + erf(u / sqrt(2))) / 2.
func (c Smooth) Gelu(u linear.Form) linear.Form {
	erf := c.Apply(circuit.Erf, c.Product(u, c.Sqrt(linear.Constant(half))))
	return c.Product(u, erf.Shift(rat.One)).Scale(half)
}

// Elu returns u where that is positive, and alpha (e^(rate u) - 1) elsewhere.
func (c Smooth) Elu(u linear.Form, alpha, rate rat.Rat) linear.Form {
	below := c.Exp(c.Min(linear.Form{}, u).Scale(rate)).Shift(rat.Int(-1))
	return c.Relu(u).AddScaled(alpha, below)
}

// Fold returns a smooth circuit with the powers of constants worked out, which may leave it piecewise linear.
// A conditional that takes the larger or the smaller of its branches becomes a maximum or a minimum, since those stay
// continuous when their arguments are approximated.
func Fold(c *circuit.Circuit) *circuit.Circuit {
	if !c.Smooth() {
		return c
	}
	return c.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		if op, ok := g.AsExtremum(); ok {
			return out.Apply(op, g.Args[1:]...)
		}
		return Smooth{out}.Apply(g.Op, g.Args...)
	}).Prune()
}
