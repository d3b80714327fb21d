package formula

import (
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/natural"
)

type parser struct {
	scanner
	builder
	load      Loader
	symbols   map[string]*symbol
	variables int
	given     *givenNames // if not nil, the only variables there are
	depth     int
	outputs   []output
	copied    int  // the nodes that calls of defined functions have copied
	counted   bool // the whole text is known not to be plainly too large

	smoothPart  string // the first that is not piecewise linear, with its place
	unbracketed *token // the first variable that looks like a smooth function without its brackets

	// The statement being read.
	statement int // its number, from 1
	defining  string
	mentions  []mention

	// A search for unbound variables goes on while definitions have the same
	// parameters, so that a thousand outputs do not each walk the same network.
	search   int
	searched []*symbol // the parameters of the search; nil if it cannot go on
}

// output is a definition without let, which is an output unless it proves to be a helper.
type output struct {
	*definition
	inputs []*symbol
}

func (p *parser) file() *Formula {
	if len(p.text) > countFromBytes {
		p.refuseIfTooLarge()
	}
	for p.next(); p.nextStatement(); {
		p.statement++
		p.mentions, p.defining = p.mentions[:0], ""
		switch {
		case p.startsWith("use"):
			p.use()
		case p.startsWith("let"):
			p.next()
			p.define(false)
		case p.startsDefinition():
			p.define(true)
		default:
			return p.bare()
		}
		p.endStatement()
	}
	if len(p.outputs) == 0 {
		fail(p.tok.at, `the formula has no output; end it with an expression such as "max(x, y)" or a definition such as "f(x) = abs(x)"`)
	}
	return p.finish()
}

// nextStatement skips separators and reports whether anything follows.
func (p *parser) nextStatement() bool {
	for p.tok.kind == tokNewline || p.tok.kind == ';' {
		p.next()
	}
	return p.tok.kind != tokEnd
}

func (p *parser) endStatement() {
	switch p.tok.kind {
	case tokEnd, tokNewline, ';':
	case ')':
		fail(p.tok.at, `this ")" closes nothing`)
	default:
		p.unexpected("an operator or the end of the statement")
	}
}

func (p *parser) startsWith(word string) bool {
	return p.tok.kind == tokName && !p.tok.quoted && p.tok.text == word
}

// startsDefinition looks ahead for "name =" or "name(...) =".
func (p *parser) startsDefinition() bool {
	ahead := p.scanner
	if !ahead.accept(tokName) {
		return false
	}
	if ahead.accept('(') {
		for !ahead.accept(')') {
			if k := ahead.next().kind; k == '(' || k == tokEnd {
				return false
			}
		}
	}
	return ahead.tok.kind == '='
}

// newName reads the name that a statement defines.
func (p *parser) newName() (token, *symbol) {
	if p.tok.kind != tokName {
		p.unexpected("a name to define")
	}
	name := p.next()
	s := p.symbol(name.text)
	if s.definition != nil {
		fail(name.at, "%s is already defined at %s; choose another name", name, p.place(s.definition.name.at))
	}
	p.defining = name.text
	return name, s
}

func (p *parser) equals(name token) {
	if p.tok.kind != '=' {
		p.unexpected(`"=" after ` + name.String())
	}
	p.next()
}

// define reads "name = value" or "name(parameters) = value".
func (p *parser) define(isOutput bool) {
	name, s := p.newName()
	d := &definition{name: name}
	var inputs []*symbol
	if p.tok.kind == '(' {
		inputs = p.parameters()
		d.function = &function{arity: len(inputs)}
	}
	p.equals(name)
	d.value = p.named(p.junction(tokOr))
	switch {
	case d.function == nil && s.freeAt > 0:
		fail(name.at, "%s is defined here but is a variable at %s; define it above its first use, or choose another name", name, p.place(s.freeAt-1))
	case d.function != nil && isOutput:
		p.checkBound(name, inputs)
	case d.function != nil || isOutput:
		d.mentions, inputs = p.freeVariables(inputs)
	default:
		d.mentions = slices.Clone(p.mentions)
	}
	if s.definition = d; d.function != nil {
		d.function.inputs = inputs
	}
	if isOutput {
		p.outputs = append(p.outputs, output{d, inputs})
	}
}

func (p *parser) parameters() []*symbol {
	opened, list := p.openBracket(), []*symbol{}
	for p.tok.kind != ')' {
		if p.tok.kind != tokName {
			p.unexpected("the name of a parameter")
		}
		name := p.next()
		s := p.asVariable(p.symbol(name.text))
		if s.parameter == p.statement {
			fail(name.at, "the parameter %s is listed twice", name)
		}
		s.parameter, list = p.statement, append(list, s)
		if !p.accept(',') {
			break
		}
	}
	p.closeBracket(opened)
	return list
}

func (p *parser) newSearch(bound []*symbol) {
	p.search++
	p.searched = nil
	for _, s := range bound {
		s.visited = p.search
	}
}

// freeVariables returns a mention of each variable of the statement that is
// not a parameter, and the parameters followed by those in natural order.
func (p *parser) freeVariables(parameters []*symbol) (free []mention, inputs []*symbol) {
	p.newSearch(parameters)
	free, inputs = p.unbound(p.mentions), parameters
	slices.SortFunc(free, func(a, b mention) int { return natural.Compare(a.variable.name, b.variable.name) })
	for _, m := range free {
		inputs = append(inputs, m.variable)
	}
	return free, inputs
}

// checkBound refuses a statement with a variable that is not a parameter.
func (p *parser) checkBound(name token, parameters []*symbol) {
	if p.searched == nil || !slices.Equal(p.searched, parameters) {
		p.newSearch(parameters)
		p.searched = parameters
	}
	free := p.unbound(p.mentions)
	if len(free) == 0 {
		return
	}
	var known []string
	for _, s := range parameters {
		known = append(known, s.name)
	}
	stray, remedy := free[0].variable.name, "add it to the parameters, or define it above with let"
	if guess, ok := nearest(stray, append(known, p.definedNames(false)...)); ok {
		remedy = "did you mean " + show(guess) + "? If not, " + remedy
	}
	fail(free[0].at, "unknown name %s, which is not a parameter of %s; %s", show(stray), name, remedy)
}

// bare reads an expression that is the only output, and so the last statement.
func (p *parser) bare() *Formula {
	const remedy = `name each output, as in "f(x) = ...", and to continue a line, end it with an operator`
	at := p.tok.at
	value := p.expression()
	if p.endStatement(); p.nextStatement() {
		fail(p.tok.at, "a statement follows the bare expression at %s, which must be the last; %s", p.place(at), remedy)
	}
	for _, o := range p.outputs {
		if o.lastUser == 0 {
			fail(at, "a bare expression is the only output, but %s at %s is one too; %s", o.name, p.place(o.name.at), remedy)
		}
	}
	_, inputs := p.freeVariables(nil)
	f := &Formula{Inputs: labels(inputs), Circuit: p.extract(inputs, []linear.Form{value}), Bare: true}
	name := "y"
	for i := 1; slices.Contains(f.Inputs, name); i++ {
		if name = "f"; i > 1 {
			name += strconv.Itoa(i)
		}
	}
	f.Outputs = []string{name}
	return f
}

// finish joins the outputs. A definition that a later one uses is only a
// helper, unless it has the same inputs as the last.
func (p *parser) finish() *Formula {
	last := p.outputs[len(p.outputs)-1].inputs
	p.newSearch(last)
	p.outputs = slices.DeleteFunc(p.outputs, func(o output) bool {
		return o.lastUser != 0 && (len(o.inputs) != len(last) ||
			slices.ContainsFunc(o.inputs, func(s *symbol) bool { return s.visited != p.search }))
	})
	p.newSearch(nil)
	var f Formula
	var inputs []*symbol
	var values []linear.Form
	for _, o := range p.outputs {
		f.Outputs, values = append(f.Outputs, label(o.name.text)), append(values, o.value.number())
		for _, s := range o.inputs {
			if s.visited != p.search {
				s.visited, inputs = p.search, append(inputs, s)
			}
		}
	}
	if !slices.ContainsFunc(p.outputs, func(o output) bool { return o.function != nil }) {
		slices.SortFunc(inputs, func(a, b *symbol) int { return natural.Compare(a.name, b.name) })
	}
	f.Inputs, f.Circuit = labels(inputs), p.extract(inputs, values)
	return &f
}

func labels(symbols []*symbol) []string {
	names := make([]string, len(symbols))
	for i, s := range symbols {
		names[i] = label(s.name)
	}
	return names
}
