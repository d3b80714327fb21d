package formula

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// A formula that may be past the limit on nodes is counted before more of it is built. That is one with so much
// text, at two bytes for the shortest term, or whose calls have copied so many nodes.
const (
	countFromBytes  = 2 * fault.MaxNodes
	countFromCopies = fault.MaxNodes / 20
)

// counter counts the terms of a formula by its tokens alone. It never counts more for a term than building it does.
type counter struct {
	parser                // for its scanner, and to tell the kinds of statement apart
	terms  int            // in the text so far
	sizes  map[string]int // the terms of each function, with its calls written out

	built   int // the place in the text up to which the formula is built
	largest int // size of a statement that ends before that
}

// refuseIfTooLarge counts the whole text, unless that has been done.
func (p *parser) refuseIfTooLarge() {
	if p.counted {
		return
	}
	p.counted = true
	c := counter{parser: parser{scanner: scanner{text: p.text}, builder: builder{ctx: p.ctx}}, sizes: map[string]int{}}
	c.built = p.tok.at
	at, tooLarge := c.firstTooLarge()
	// Calls that share their gates cost less than their terms. If those built so far do, the count is no guide.
	if shares := c.largest > p.nodes; tooLarge && !shares {
		failTooManyNodes(at)
	}
}

// firstTooLarge returns the place of the first statement that passes the limit.
func (c *counter) firstTooLarge() (at int, found bool) {
	defer func() {
		// The parser reports a fault in the text, or a cancellation, once it gets there.
		if r := recover(); r != nil {
			if _, expected := r.(failure); !expected {
				panic(r)
			}
		}
	}()
	for c.next(); c.nextStatement(); {
		at = c.tok.at
		if c.startsWith("use") {
			c.skipUse()
			continue
		}
		function := c.skipHead()
		size := c.statementSize()
		if c.tok.at < c.built {
			c.largest = max(c.largest, size)
		}
		if max(size, c.terms) > fault.MaxNodes {
			return at, true
		}
		if function != "" {
			c.sizes[function] = size
		}
	}
	return 0, false
}

// skipUse moves past a use statement, whose settings are not made of tokens.
func (c *counter) skipUse() {
	inStatement := func(r rune) bool { return !isNewline(r) && r != ';' && r != '#' }
	for strings.HasSuffix(strings.TrimSpace(c.take(inStatement)), ",") {
		c.skipSpace(true)
	}
	c.next()
}

// skipHead moves past the "=" of a definition, and returns its name if it is a function.
func (c *counter) skipHead() (function string) {
	if c.startsWith("let") {
		c.next()
	}
	if !c.startsDefinition() {
		return ""
	}
	if name := c.next(); c.tok.kind == '(' {
		function = name.text
	}
	for !c.accept('=') {
		c.next()
	}
	return function
}

// statementSize reads to the end of a statement, or until it is past the limit.
func (c *counter) statementSize() (size int) {
	c.poll()
	for size <= fault.MaxNodes && c.tok.kind != tokEnd {
		t := c.next()
		if t.kind != tokName && t.kind != tokNumber && t.kind != ')' && t.kind != ']' {
			continue
		}
		switch c.tok.kind {
		case '(':
			size += c.sizes[t.text]
		case '*', '/', '^', '[', ']', tokName, tokNumber: // the term goes on
		default:
			size++
			c.terms++
		}
		if c.tok.kind == tokNewline || c.tok.kind == ';' {
			break
		}
	}
	return size
}
