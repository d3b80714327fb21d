package formula

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// condition holds where all its parts do or, if it has none, where atLeastZero
// is. Negation gives the rest: a < b is not a - b >= 0, and De Morgan gives "or".
type condition struct {
	negated     bool
	parts       []condition
	atLeastZero linear.Form
	at          int // where a comparison has its relation
}

func (c condition) negatedIf(yes bool) condition {
	c.negated = c.negated != yes
	return c
}

func (v value) truth() condition {
	if v.condition == nil {
		fail(v.at, "a number stands where a condition is needed; compare it with <, <=, ==, !=, >= or >")
	}
	return *v.condition
}

// conditional reads "if c then a else b". A chain of "else if" does not nest.
func (p *parser) conditional() linear.Form {
	type branch struct {
		when condition
		then linear.Form
	}
	var branches []branch
	p.enter(p.tok.at)
	for p.tok.kind == tokIf {
		at := p.next().at
		when := p.junction(tokOr)
		if !p.accept(tokThen) {
			p.unexpected(`"then" for the "if" at ` + p.place(at))
		}
		branches = append(branches, branch{when.truth(), p.expression()})
		if !p.accept(tokElse) {
			p.unexpected(`"else" for the "if" at ` + p.place(at))
		}
		p.skipNewlines()
	}
	result := p.sum().number()
	p.leave()
	for _, b := range slices.Backward(branches) {
		result = p.choose(b.when, b.then, result)
	}
	return result
}

func (b *builder) choose(c condition, then, otherwise linear.Form) linear.Form {
	if c.negated {
		then, otherwise = otherwise, then
	}
	if c.parts == nil {
		return b.gate(circuit.Choice, c.atLeastZero, then, otherwise)
	}
	for _, part := range slices.Backward(c.parts) {
		then = b.choose(part, then, otherwise)
	}
	return then
}

// junction reads operands joined by op, which is tokOr or the tighter tokAnd.
func (p *parser) junction(op kind) value {
	operand := func() value {
		if op == tokOr {
			return p.junction(tokAnd)
		}
		return p.negation()
	}
	v := operand()
	if p.tok.kind != op {
		return v
	}
	parts := []condition{v.truth().negatedIf(op == tokOr)}
	for p.accept(op) {
		parts = append(parts, operand().truth().negatedIf(op == tokOr))
	}
	return value{at: v.at, condition: &condition{negated: op == tokOr, parts: parts}}
}

func (p *parser) negation() value {
	nots := 0
	for p.accept(tokNot) {
		nots++
	}
	v := p.comparison()
	if nots > 0 {
		v.condition = new(v.truth().negatedIf(nots%2 == 1))
	}
	return v
}

// comparison reads a sum, or a chain such as 0 <= x < 1.
func (p *parser) comparison() value {
	first := p.sum()
	var parts []condition
	for left := first; isRelation(p.tok.kind); {
		relation := p.next()
		op := relation.kind
		right := p.sum()
		gap := p.combine(rat.One, left.number(), rat.One.Neg(), right.number())
		atLeast := condition{atLeastZero: gap, at: relation.at}
		atMost := condition{atLeastZero: gap.Neg(), at: relation.at}
		switch op {
		case tokAtLeast, '<':
			parts = append(parts, atLeast.negatedIf(op == '<'))
		case tokAtMost, '>':
			parts = append(parts, atMost.negatedIf(op == '>'))
		default:
			parts = append(parts, condition{negated: op == tokUnequal, parts: []condition{atLeast, atMost}})
		}
		left = right
	}
	if parts == nil {
		return first
	}
	return value{at: first.at, condition: &condition{parts: parts}}
}

func isRelation(k kind) bool {
	return k == '<' || k == '>' || k == '=' || tokAtMost <= k && k <= tokUnequal
}
