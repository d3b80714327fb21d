package formula

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// value is what an expression stands for. A bracket may hold either a number
// or a condition, and only its end tells which.
type value struct {
	at        int
	form      linear.Form
	total     *total     // if not nil, the number, in place of form
	condition *condition // nil for a number
}

func (v value) checkNumber() {
	if v.condition != nil {
		fail(v.at, `a condition stands where a number is needed; use it as in "if x < 0 then a else b", `+
			`or define an output as in "f(x) = 2x"`)
	}
}

func (v value) number() linear.Form {
	v.checkNumber()
	if v.total != nil {
		return v.total.form()
	}
	return v.form
}

// expression reads something that has a number for its value.
func (p *parser) expression() linear.Form { return p.junction(tokOr).number() }

// enter counts one level of nesting. Its caller ends by leave.
func (p *parser) enter(at int) {
	if p.depth++; p.depth > fault.MaxNesting {
		fail(at, "nesting passes the limit of %d levels; name inner parts with let", fault.MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// openBracket reads "(" and returns its place.
func (p *parser) openBracket() int {
	p.enter(p.tok.at)
	return p.next().at
}

func (p *parser) closeBracket(opened int) {
	if p.tok.kind == tokEnd {
		fail(opened, `this "(" is never closed`)
	}
	if !p.accept(')') {
		p.unexpected(`")" to close the "(" at ` + p.place(opened))
	}
	p.leave()
}

// sum reads products joined by + and -. Of the totals among them, it leaves the longest as it is.
func (p *parser) sum() value {
	var s sum
	var longest *total
	var scale rat.Rat // of the longest
	p.skipNewlines()
	at := p.tok.at
	for more := true; more; {
		c, v := p.product()
		more = p.tok.kind == '+' || p.tok.kind == '-'
		switch {
		case v.condition != nil && !more && v.at == at:
			return v
		case v.total == nil || longest != nil && v.total.length() <= longest.length():
			p.add(&s, c, v.number())
		default:
			if longest != nil {
				p.add(&s, scale, longest.form())
			}
			longest, scale = v.total, c
		}
	}
	if longest != nil {
		return value{at: at, total: longest.plus(scale, p.total(&s))}
	}
	return value{at: at, form: p.total(&s)}
}

// product reads signed factors joined by *, / or nothing. The product is c v.
func (p *parser) product() (c rat.Rat, v value) {
	c, v = p.signs(), p.power()
	for factors := 1; ; factors++ {
		op := p.tok
		switch op.kind {
		case '*', '/':
			p.next()
			c = c.Mul(p.signs())
		case tokNumber, tokName, '(':
		default:
			return c, v
		}
		v.checkNumber()
		right := p.power()
		right.checkNumber()
		switch {
		case op.kind == '/' && !right.number().IsConstant():
			a, b := v.number(), right.number()
			v = value{at: v.at, form: p.smooth(op.at, "a quotient by a variable", a, b).Quotient(a, b)}
		case op.kind == '/' && right.number().IsZero():
			fail(op.at, "division by zero")
		case op.kind == '/':
			c = c.Div(right.number().Const)
		case right.total == nil && right.form.IsConstant(): // tried first, since it writes out no total
			c = c.Mul(right.form.Const)
		case v.number().IsConstant():
			c = c.Mul(v.number().Const)
			v.form, v.total = right.form, right.total
		case right.number().IsConstant():
			c = c.Mul(right.number().Const)
		default:
			part := "a product of variables"
			if op.kind != '*' {
				part += " (side by side, unless an operator, a comma or `backticks` are missing)"
			}
			a, b := v.number(), right.number()
			v = value{at: v.at, form: p.smooth(op.at, part, a, b).Product(a, b)}
		}
		if p.checked(c); factors > 2 { // a term such as 2/3 x is one node
			p.spend(1)
		}
	}
}

// signs reads any number of + and -, and the line breaks that may follow an operator.
func (p *parser) signs() rat.Rat {
	for sign := rat.One; ; p.next() {
		switch p.tok.kind {
		case '-':
			sign = sign.Neg()
		case '+', tokNewline:
		default:
			return sign
		}
	}
}

func (p *parser) power() value {
	v := p.operand()
	if p.tok.kind != '^' {
		return v
	}
	at := p.next().at
	base := v.number()
	p.enter(at)
	sign := p.signs()
	exponent := p.power().number().Scale(sign)
	p.leave()
	var part string
	switch {
	case !base.IsConstant():
		part = "a power of a variable"
	case !exponent.IsConstant():
		part = "a power with a variable exponent"
	case !ratops.IsInt(exponent.Const):
		part = "a power whose exponent is not an integer"
	default:
		return value{at: v.at, form: linear.Constant(p.raise(at, base.Const, exponent.Const))}
	}
	return value{at: v.at, form: p.smoothPower(at, part, base, exponent)}
}

// raise returns base^exponent for an integer exponent.
func (p *parser) raise(at int, base, exponent rat.Rat) rat.Rat {
	switch {
	case exponent.IsZero():
		return rat.One
	case base.IsZero() && exponent.Sign() < 0:
		fail(at, "division by zero: 0 has no negative power")
	case base.Bits() <= 1 && ratops.IsInt(exponent.Div(rat.Int(2))):
		return base.Abs()
	case base.Bits() <= 1:
		return base
	case rat.Int(fault.MaxConstantBits).Less(exponent.Abs().Mul(rat.Int(int64(base.Bits() - 1)))):
		failLongConstant()
	}
	k, _ := exponent.Int64()
	result := p.checked(ratops.Pow(base, int(k)))
	p.spend(1 + result.Bits()/bitsPerNode)
	return result
}

func (p *parser) operand() value {
	var v value
	at := p.tok.at
	switch p.tok.kind {
	case tokNumber:
		v.form = linear.Constant(p.literal())
	case tokName:
		v = p.reference(p.next())
	case tokIf:
		v.form = p.conditional()
	case '(':
		p.openBracket()
		v = p.junction(tokOr)
		p.closeBracket(at)
	default:
		p.unexpected(`a number, a name or "("`)
	}
	v.at = at
	return v
}

func (p *parser) literal() rat.Rat {
	t := p.next()
	x, err := literal.Parse(strings.Map(func(r rune) rune {
		if isMinus(r) {
			return '-'
		}
		return r
	}, t.text))
	if err != nil {
		fail(t.at, "%w", err)
	}
	if p.tok.kind == tokNumber {
		fail(p.tok.at, "the number %s follows the number %s; put an operator or a comma between them, or write one number without separators", p.tok, t)
	}
	return x
}
