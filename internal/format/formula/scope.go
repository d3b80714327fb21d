package formula

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// symbol is all that one name means.
type symbol struct {
	name       string
	form       linear.Form // the variable of this name, once it is needed
	definition *definition
	parameter  int // the last statement that has it as a parameter
	mentioned  int // the last statement that mentions its variable
	freeAt     int // where a statement first mentioned its variable without binding it, plus 1
	visited    int // the last search that met its variable
}

func (s *symbol) variable() int { return s.form.Terms[0].Var }

// definition is a statement that gives a name to a value or a function.
type definition struct {
	name     token
	value    value
	function *function // nil for a plain value
	mentions []mention // of variables other than its parameters, and of earlier definitions
	lastUser int       // the last statement that mentions it
	visited  int       // the last search that met it
}

// mention is a variable or a definition in the text. Inputs are found by
// mentions rather than from forms, so that x is an input of 0x.
type mention struct {
	at         int
	variable   *symbol
	definition *definition
}

type function struct {
	arity  int
	inputs []*symbol        // the parameters, then the other variables; nil for a file
	body   *circuit.Circuit // extracted at the first call
	// The last call is kept, because f(x)[1] and f(x)[2] tend to follow each other.
	args, results []linear.Form
}

func (p *parser) symbol(name string) *symbol {
	s := p.symbols[name]
	if s == nil {
		s = &symbol{name: name}
		p.symbols[name] = s
	}
	return s
}

// asVariable gives s a variable, if it has none yet.
func (p *parser) asVariable(s *symbol) *symbol {
	if s.form.IsConstant() {
		s.form = linear.Variable(p.variables)
		p.variables++
	}
	return s
}

// reference returns the value of a name, reading the arguments of a call. A
// parameter hides a definition, and a definition hides a built-in function.
func (p *parser) reference(name token) value {
	s, called := p.symbol(name.text), p.tok.kind == '('
	d, isParameter := s.definition, s.parameter == p.statement
	if isParameter {
		d = nil
	}
	builtin := !name.quoted && isBuiltin(name.text)
	switch {
	case d != nil && d.function != nil:
		p.mentionDefinition(name, d)
		return p.call(name, d)
	case builtin && called:
		return value{form: p.builtin(name)}
	case d != nil:
		p.mentionDefinition(name, d)
		return d.value
	case !isParameter && called && !name.quoted && smoothFunctions[name.text] != nil && name.text != p.defining:
		return value{form: p.smoothCall(name)}
	case !isParameter && isPi(name):
		return value{form: p.smooth(name.at, "a formula with pi").Pi()}
	case !isParameter:
		p.checkFree(name, called, builtin)
		p.checkGiven(name, s)
		p.noteUnbracketed(name)
		if p.asVariable(s); s.mentioned != p.statement {
			s.mentioned, p.mentions = p.statement, append(p.mentions, mention{at: name.at, variable: s})
		}
		if s.freeAt == 0 {
			s.freeAt = name.at + 1
		}
	}
	return value{form: s.form}
}

// checkFree refuses an undefined name that is unlikely to be meant as a variable.
func (p *parser) checkFree(name token, called, builtin bool) {
	switch {
	case called && name.text == p.defining:
		fail(name.at, "%s calls itself; a definition can only call those above it", name)
	case called:
		fail(name.at, "unknown function %s: %s", name, functionHint(name.text, p.definedNames(true)))
	case builtin:
		fail(name.at, "%s is a function and needs brackets, as in %s(...); for a variable of that name use `backticks`", name, name.text)
	case !name.quoted && isNonNumber(name.text):
		fail(name.at, "%s is not an exact number; write a decimal, or use `backticks` for a variable of that name", name)
	}
}

func (p *parser) mentionDefinition(name token, d *definition) {
	if d.lastUser != p.statement {
		d.lastUser, p.mentions = p.statement, append(p.mentions, mention{at: name.at, definition: d})
	}
}

// definedNames lists the functions, or else the plain values.
func (p *parser) definedNames(functions bool) (names []string) {
	for name, s := range p.symbols {
		if s.definition != nil && (s.definition.function != nil) == functions {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// unbound returns a mention of each variable that the mentions lead to, except
// through what the current search has visited.
func (p *parser) unbound(mentions []mention) (found []mention) {
	p.poll()
	for queue := [][]mention{mentions}; len(queue) > 0; queue = queue[1:] {
		for _, m := range queue[0] {
			if s := m.variable; s != nil && s.visited != p.search {
				s.visited, found = p.search, append(found, m)
			} else if d := m.definition; d != nil && d.visited != p.search {
				d.visited, queue = p.search, append(queue, d.mentions)
			}
		}
	}
	p.spend(len(found))
	return found
}

// arguments reads a list of expressions in brackets.
func (p *parser) arguments() (args []linear.Form) {
	opened := p.openBracket()
	for p.tok.kind != ')' && p.tok.kind != tokEnd {
		if args = append(args, p.expression()); !p.accept(',') {
			break
		}
	}
	p.closeBracket(opened)
	return args
}

func checkArity(name token, args []linear.Form, want int) {
	if len(args) != want {
		fail(name.at, "%s takes %s, not %d", name, phrase.Plural(want, "argument"), len(args))
	}
}

// call reads the arguments of a defined function, and which output is meant.
func (p *parser) call(name token, d *definition) value {
	f := d.function
	if p.tok.kind != '(' {
		fail(name.at, "%s is a function and needs %s in brackets", name, phrase.Plural(f.arity, "argument"))
	}
	args := p.arguments()
	checkArity(name, args, f.arity)
	if f.takesOwnParameters(args) {
		p.index(name, 1)
		return d.value
	}
	if f.body == nil {
		f.body = p.extract(f.inputs, []linear.Form{d.value.number()})
	}
	output := p.index(name, len(f.body.Outputs))
	for i := f.arity; i < len(f.inputs); i++ {
		args = append(args, f.inputs[i].form)
	}
	if f.results == nil || !slices.EqualFunc(args, f.args, linear.Form.Equal) {
		before := p.nodes
		f.args, f.results = args, p.inline(f.body, args)
		if f.inputs != nil {
			p.copied += p.nodes - before
		}
		if p.copied > countFromCopies {
			p.refuseIfTooLarge()
		}
	}
	return value{form: f.results[output]}
}

// takesOwnParameters reports whether a call is such as f(x, y) for "f(x, y) = ...", and so needs no copy.
func (f *function) takesOwnParameters(args []linear.Form) bool {
	isParameter := func(arg linear.Form, s *symbol) bool { return arg.Equal(s.form) }
	return f.inputs != nil && slices.EqualFunc(args, f.inputs[:f.arity], isParameter)
}

// index reads the [k] after a call, and returns k - 1.
func (p *parser) index(name token, outputs int) int {
	if p.tok.kind != '[' {
		if outputs != 1 {
			fail(name.at, "%s has %d outputs; pick one, as in %s(...)[1]", name, outputs, name.text)
		}
		return 0
	}
	at, k := p.next().at, rat.Zero
	if p.tok.kind == tokNumber {
		k = p.literal()
	}
	i, ok := k.Int64()
	if !ok || i < 1 || i > int64(outputs) || !p.accept(']') {
		fail(at, "%s has %s; pick one by its position, counting from 1, as in [1]", name, phrase.Plural(outputs, "output"))
	}
	return int(i - 1)
}
