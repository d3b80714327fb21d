package formula

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	tree "github.com/hinge-relu/hinge/internal/function/condition"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// ErrUnknownName marks the error for a name in a condition that is neither an input nor an output.
var ErrUnknownName = errors.New("unknown name")

// givenNames is the variables of a condition.
type givenNames struct {
	inputs, outputs []string
	uses            map[*symbol]int // how many of them a symbol names
}

// ParseCondition reads a condition over the named inputs and outputs, which let statements may precede.
// It adds the gates that it needs to values, a circuit that reads those inputs and then those outputs.
func ParseCondition(ctx context.Context, text string, inputs, outputs []string, values *circuit.Circuit,
) (c tree.Condition, err error) {
	p := newParser(ctx, text, values.Inputs)
	defer p.catch(&err)
	variables := p.give(inputs, outputs)
	c = p.export(p.soleCondition(), false)
	var compared []linear.Form
	c.Map(func(comparison tree.Condition) tree.Condition {
		compared = append(compared, comparison.Value)
		return comparison
	})
	compared = values.Inline(p.extract(variables, compared), linear.Variables(values.Inputs))
	return c.Map(func(comparison tree.Condition) tree.Condition {
		comparison.Value, compared = compared[0], compared[1:]
		return comparison
	}), nil
}

// give makes the names the first variables, and returns those.
func (p *parser) give(inputs, outputs []string) (variables []*symbol) {
	p.given = &givenNames{inputs: inputs, outputs: outputs, uses: map[*symbol]int{}}
	for _, name := range slices.Concat(inputs, outputs) {
		variable := p.asVariable(&symbol{})
		s := p.symbol(strings.ReplaceAll(escape(name), "``", "`"))
		s.form = variable.form
		p.given.uses[s]++
		variables = append(variables, variable)
	}
	return variables
}

// checkGiven refuses a variable of a condition unless it names just one input or output.
func (p *parser) checkGiven(name token, s *symbol) {
	given := p.given
	if given == nil || given.uses[s] == 1 {
		return
	}
	if given.uses[s] > 1 {
		fail(name.at, "%s names more than one input or output; rename one in the source", name)
	}
	remedy := ""
	names := slices.Concat(given.inputs, given.outputs)
	if guess, ok := nearest(name.text, names); ok && len(name.text) > 2 { // any two short names are alike
		remedy = "; did you mean " + show(guess) + "?"
	} else if slices.ContainsFunc(names, func(name string) bool { return !isPlain(name) }) {
		remedy = "; a name with spaces or signs goes in `backticks`"
	}
	fail(name.at, "%w %s: the source has %s and %s%s", ErrUnknownName, name,
		phrase.Count(given.inputs, "input"), phrase.Count(given.outputs, "output"), remedy)
}

func (p *parser) soleCondition() condition {
	if len(p.text) > countFromBytes {
		p.refuseIfTooLarge()
	}
	p.next()
	for p.statement++; p.nextStatement() && p.startsWith("let"); p.statement++ {
		p.next()
		p.define(false)
		p.endStatement()
		p.mentions, p.defining = p.mentions[:0], ""
	}
	if p.tok.kind == tokEnd {
		fail(p.tok.at, `expected a condition, such as "x <= 1"`)
	}
	c := p.junction(tokOr).truth()
	if p.tok.kind == ',' {
		fail(p.tok.at, `expected "and" or "or", found a comma; decimals take a point, as in 1.5`)
	}
	p.endStatement()
	if p.nextStatement() {
		fail(p.tok.at, `the condition has ended; to go on with it, end its line with "and" or "or"`)
	}
	return c
}

// export returns c, or its negation, with the negations pushed down to the comparisons.
func (p *parser) export(c condition, negated bool) tree.Condition {
	p.spend(size(c.atLeastZero)) // a condition that let has named is written out at each use
	negated = negated != c.negated
	if c.parts == nil {
		comparison := tree.Positive(c.atLeastZero, false)
		comparison.At = c.at
		if negated {
			return comparison.Not()
		}
		return comparison
	}
	p.depth++
	if p.depth > 4*fault.MaxNesting { // each bracket may hold an or, an and, a chain and an equality
		fail(here, "conditions that let has named nest past the limit of %d levels", fault.MaxNesting)
	}
	defer p.leave()
	parts := make([]tree.Condition, len(c.parts))
	for i, part := range c.parts {
		parts[i] = p.export(part, negated)
	}
	if negated {
		return tree.Any(parts...)
	}
	return tree.All(parts...)
}
