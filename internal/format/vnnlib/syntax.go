package vnnlib

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/fault"
)

// expr is an S-expression: a word, or else a list.
type expr struct {
	word         string
	list         []expr
	line, column int
}

func (e expr) errorf(format string, args ...any) error {
	return fault.Inputf("line %d, column %d: %s", e.line, e.column, fmt.Sprintf(format, args...))
}

// call splits a list into its first word and the rest. A word has no arguments.
func (e expr) call() (head string, args []expr) {
	if len(e.list) == 0 {
		return e.word, nil
	}
	return e.list[0].word, e.list[1:]
}

// mentions reports whether some word in e satisfies is.
func (e expr) mentions(is func(word string) bool) bool {
	return is(e.word) || slices.ContainsFunc(e.list, func(item expr) bool { return item.mentions(is) })
}

// parse returns the top-level expressions of text.
func parse(text string) ([]expr, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2212", "-").Replace(text)
	if len(text) > fault.MaxNodes && countNodes(text) > fault.MaxNodes {
		return nil, fault.Inputf("the file is past the limit of %d expression nodes", fault.MaxNodes)
	}
	open := []expr{{}} // the lists that are not closed yet, below them the file
	here := expr{line: 1, column: 1}
	for text != "" {
		token := nextToken(text)
		text = text[len(token):]
		var done *expr
		switch first, _ := utf8.DecodeRuneInString(token); {
		case first == '\n':
			here.line, here.column = here.line+1, 0
		case first == ';' || isBlank(first):
		case first == '(' && len(open) > fault.MaxNesting:
			return nil, here.errorf("brackets are nested beyond the limit of %d", fault.MaxNesting)
		case first == '(':
			open = append(open, here)
		case first == ')' && len(open) == 1:
			return nil, here.errorf("this ) closes nothing; remove it")
		case first == ')':
			done, open = &open[len(open)-1], open[:len(open)-1]
		default:
			done = &expr{word: token, line: here.line, column: here.column}
		}
		if done != nil {
			parent := &open[len(open)-1]
			parent.list = append(parent.list, *done)
		}
		here.column += utf8.RuneCountInString(token)
	}
	if len(open) > 1 {
		return nil, open[1].errorf("this ( is never closed; add the missing )")
	}
	return open[0].list, nil
}

// countNodes counts words and lists, up to one past the limit, without the memory that they would take.
func countNodes(text string) (nodes int) {
	for text != "" && nodes <= fault.MaxNodes {
		token := nextToken(text)
		text = text[len(token):]
		if first, _ := utf8.DecodeRuneInString(token); first != ';' && first != ')' && !isBlank(first) {
			nodes++
		}
	}
	return nodes
}

// nextToken returns the comment, bracket, blank or word with which text starts.
func nextToken(text string) string {
	ends := func(r rune) bool { return r == '(' || r == ')' || r == ';' || isBlank(r) }
	first, size := utf8.DecodeRuneInString(text)
	if first == ';' {
		comment, _, _ := strings.Cut(text, "\n")
		return comment
	}
	if ends(first) {
		return text[:size]
	}
	if end := strings.IndexFunc(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}
