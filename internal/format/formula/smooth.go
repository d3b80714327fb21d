package formula

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

type unary func(circuitops.Smooth, linear.Form) linear.Form

func primitive(op circuit.Op) unary {
	return func(c circuitops.Smooth, u linear.Form) linear.Form { return c.Apply(op, u) }
}

func logToBase(base int64) unary {
	return func(c circuitops.Smooth, u linear.Form) linear.Form {
		return c.Quotient(c.Log(u), c.Log(linear.Constant(rat.Int(base))))
	}
}

// smoothFunctions are not reserved: a parameter or a definition of the same name keeps its meaning.
var smoothFunctions = map[string]unary{
	"exp": circuitops.Smooth.Exp, "sqrt": circuitops.Smooth.Sqrt,
	"log": circuitops.Smooth.Log, "ln": circuitops.Smooth.Log, "log2": logToBase(2), "log10": logToBase(10),
	"sin": primitive(circuit.Sin), "cos": primitive(circuit.Cos), "tan": circuitops.Smooth.Tan,
	"asin": circuitops.Smooth.Asin, "acos": circuitops.Smooth.Acos, "atan": primitive(circuit.Atan),
	"sinh": circuitops.Smooth.Sinh, "cosh": circuitops.Smooth.Cosh, "tanh": primitive(circuit.Tanh),
	"erf": primitive(circuit.Erf), "sigmoid": circuitops.Smooth.Sigmoid, "gelu": circuitops.Smooth.Gelu,
	"softplus": circuitops.Smooth.Softplus, "silu": circuitops.Smooth.Silu,
}

func isPi(name token) bool { return !name.quoted && (name.text == "pi" || name.text == "π") }

// smooth returns the circuit, for a part of the formula that is not piecewise linear.
func (p *parser) smooth(at int, part string, operands ...linear.Form) circuitops.Smooth {
	const gates = 8 // the most that one function takes
	if p.given != nil {
		fail(at, "%s is not piecewise linear, and a condition on a function must be", part)
	}
	for _, u := range operands {
		p.spend(gates * size(u))
	}
	if p.smoothPart == "" {
		p.smoothPart = p.place(at) + ": " + part
	}
	return circuitops.Smooth{Circuit: p.circuit}
}

// noteUnbracketed remembers a free variable, which was just read, if it stands as in "sin x" or "sin^2(x)".
func (p *parser) noteUnbracketed(name token) {
	applied := p.tok.kind == tokName || p.tok.kind == tokNumber || p.tok.kind == '^'
	if applied && !name.quoted && smoothFunctions[name.text] != nil && p.unbracketed == nil {
		p.unbracketed = &name
	}
}

// refuseUnbracketed keeps "sin x" from being a product of two variables. In a formula that is piecewise linear
// the name can only be a variable.
func (p *parser) refuseUnbracketed() {
	if name := p.unbracketed; name != nil && p.smoothPart != "" {
		fail(name.at, "%s is a function and needs brackets, as in %s(x) or %[2]s(x)^2; "+
			"for a variable of that name use `backticks`", *name, name.text)
	}
}

// smoothCall reads the argument of a smooth function and applies it.
func (p *parser) smoothCall(name token) linear.Form {
	args := p.arguments()
	checkArity(name, args, 1)
	u := args[0]
	switch isLog := name.text[0] == 'l'; {
	case name.text == "sqrt":
		return p.smoothPower(name.at, name.text, u, linear.Constant(rat.New(1, 2)))
	case isLog && u.IsConstant() && u.Const.Sign() <= 0:
		fail(name.at, "%s has no value here, since its argument is not above 0", name.text)
	}
	return smoothFunctions[name.text](p.smooth(name.at, name.text, u), u)
}

// smoothPower returns any power but a whole one of a constant.
func (p *parser) smoothPower(at int, part string, base, exponent linear.Form) linear.Form {
	const mostExponent = 1 << 20 // beyond which floats hold only the powers of numbers very near 1
	switch {
	case exponent.IsConstant() && rat.Int(mostExponent).Less(exponent.Const.Abs()):
		fail(at, "the exponent passes the limit of %d", mostExponent)
	case base.IsConstant() && base.Const.Sign() < 0:
		fail(at, "a negative number has no root, and no power whose exponent is not an integer")
	case base.IsZero() && (!exponent.IsConstant() || exponent.Const.Sign() < 0):
		fail(at, "0 has no power whose exponent is negative or varies")
	case exponent.IsConstant() && (base.IsConstant() || ratops.IsInt(exponent.Const)):
		scratch := circuitops.Smooth{Circuit: circuit.New(p.circuit.Vars())}
		if y := scratch.Power(base, exponent.Const); len(scratch.Gates) == 0 {
			return y
		}
	}
	if e := p.symbols["e"]; e != nil && e.freeAt > 0 && e.parameter != p.statement && base.Equal(e.form) && !exponent.IsConstant() {
		fail(at, "e is a variable here, not Euler's number; write exp(...), or make e a parameter as in f(e, x) = e^x")
	}
	return p.smooth(at, part, base, exponent).Raise(base, exponent)
}
