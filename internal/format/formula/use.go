package formula

import (
	"fmt"
	"strings"
	"unicode"
)

// use reads: use name = "path" with setting=value, ...
func (p *parser) use() {
	p.next()
	name, s := p.newName()
	p.equals(name)
	p.skipNewlines()
	if p.tok.kind != tokString {
		fail(p.tok.at, `expected a path in quotes, as in: use %s = "table.csv"`, name.text)
	}
	path := p.next()
	var with []Setting
	if p.startsWith("with") {
		for more := true; more; more = p.tok.kind == ',' {
			with = append(with, p.setting())
			p.next()
		}
	}
	if p.tok.kind == tokName {
		fail(p.tok.at, `unexpected %s; settings are written as in: with x="Time [s]", y=2`, p.tok)
	}
	p.endStatement()
	if p.load == nil {
		fail(path.at, "this formula is not allowed to use files")
	}
	body, err := p.load(path.text, with)
	if err != nil {
		panic(failure{path.at, fmt.Errorf("use %s: %w", name.text, err)})
	}
	s.definition = &definition{name: name, function: &function{arity: body.Inputs, body: body}}
}

// setting reads the characters after the current token as on a command line,
// where header-row is one word and -1:1 is one value.
func (s *scanner) setting() Setting {
	s.skipSpace(true)
	if r, _ := s.peek(); !isLetter(r) {
		fail(s.pos, `expected a setting such as x="Resistance"; a value that holds a comma needs quotes`)
	}
	name := s.take(func(r rune) bool { return inName(r) || r == '-' })
	s.skipSpace(false)
	if r, _ := s.peek(); r != '=' {
		return Setting{name, "true"}
	}
	s.pos++
	s.skipSpace(false)
	if r, _ := s.peek(); closers(r) != "" {
		return Setting{name, s.quotation()}
	}
	word := s.take(func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(",;#", r) })
	if word == "" {
		fail(s.pos, `the setting %s needs a value; put a comma, a semicolon or a space in quotes`, show(name))
	}
	return Setting{name, strings.ReplaceAll(word, "−", "-")}
}
