package vnnlib

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/fault"
)

// expr is an S-expression: a word, or else a list. A word includes the index in square brackets that follows it.
type expr struct {
	word string
	list []expr
	at   int // its offset in the text
}

// placed is an error at an offset in the text.
type placed struct {
	at      int
	message string
}

func (p placed) Error() string { return p.message }

func (e expr) errorf(format string, args ...any) error {
	return placed{e.at, fmt.Sprintf(format, args...)}
}

// call splits a list into its first word and the rest. A word has no arguments.
func (e expr) call() (head string, args []expr) {
	if len(e.list) == 0 {
		return e.word, nil
	}
	return e.list[0].word, e.list[1:]
}

// indexed splits a word such as X[0, 1] into its name and its square brackets.
func (e expr) indexed() (name, index string) {
	at := strings.IndexByte(e.word, '[')
	if at < 0 {
		return e.word, ""
	}
	return strings.TrimSpace(e.word[:at]), e.word[at:]
}

// mentions reports whether some word in e satisfies is.
func (e expr) mentions(is func(word expr) bool) bool {
	return is(e) || slices.ContainsFunc(e.list, func(item expr) bool { return item.mentions(is) })
}

// parse returns the top-level expressions of text.
func parse(text string) ([]expr, error) {
	if len(text) > fault.MaxNodes && countNodes(text) > fault.MaxNodes {
		return nil, fault.Inputf("the file is past the limit of %d expression nodes", fault.MaxNodes)
	}
	var items []expr // of the file and of the lists that are not closed yet, each list before its own
	var open []int   // where those lists are among the items
	for at, end := nextToken(text, 0); at < end; at, end = nextToken(text, end) {
		here := expr{at: at}
		switch token := text[at:end]; {
		case token == "(" && len(open) == fault.MaxNesting:
			return nil, here.errorf("brackets are nested beyond the limit of %d", fault.MaxNesting)
		case token == "(":
			open = append(open, len(items))
			items = append(items, here)
		case token == ")" && len(open) == 0:
			return nil, here.errorf("this ) closes nothing; remove it")
		case token == ")":
			list := open[len(open)-1]
			open = open[:len(open)-1]
			items[list].list = slices.Clone(items[list+1:])
			items = items[:list+1]
		default:
			here.word = token
			items = append(items, here)
		}
	}
	if len(open) > 0 {
		return nil, items[open[0]].errorf("this ( is never closed; add the missing )")
	}
	return items, nil
}

// countNodes counts words and lists, up to one past the limit, without the memory that they would take.
func countNodes(text string) (nodes int) {
	for at, end := nextToken(text, 0); at < end && nodes <= fault.MaxNodes; at, end = nextToken(text, end) {
		if text[at] != ')' {
			nodes++
		}
	}
	return nodes
}

// nextToken returns the place of the first bracket, string or word from an offset on. It is empty at the end.
func nextToken(text string, from int) (at, end int) {
	at = skip(text, from, isBlank)
	for at < len(text) && text[at] == ';' {
		at = skip(text, at, func(r rune) bool { return r != '\n' && r != '\r' })
		at = skip(text, at, isBlank)
	}
	switch {
	case at == len(text):
		return at, at
	case text[at] == '(' || text[at] == ')':
		return at, at + 1
	case text[at] == '"':
		if length := strings.IndexByte(text[at+1:], '"'); length >= 0 {
			return at, at + length + 2
		}
	}
	end = skip(text, at, func(r rune) bool { return r != '[' && !endsWord(r) && !isBlank(r) })
	if next := skip(text, end, isBlank); next < len(text) && text[next] == '[' {
		end = skip(text, next, func(r rune) bool { return r != ']' && !endsWord(r) })
		if strings.HasPrefix(text[end:], "]") {
			end++
		}
	}
	return at, end
}

// skip returns the first offset, from one on, whose character does not satisfy ok.
func skip(text string, from int, ok func(rune) bool) int {
	for i, r := range text[from:] {
		if !ok(r) {
			return from + i
		}
	}
	return len(text)
}

func endsWord(r rune) bool { return r == '(' || r == ')' || r == ';' }

func isBlank(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || '\t' <= r && r <= '\r'
	}
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)
}
