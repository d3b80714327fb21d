package certificate

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
)

// decoder reads values in one pass. It allocates only for what it has read, never by a count that the file states.
// It does not check the syntax of JSON, such as its commas, since the pass that computes the digest does.
type decoder struct {
	text  string
	next  int           // the offset after the latest token
	depth int           // lists and objects that are open
	terms []linear.Term // scratch for the form that is being read

	numerator, denominator, shifted big.Int // scratch for the number that is being read
}

// failure is the panic that carries an error out to decode.
type failure struct{ error }

func (d *decoder) fail(at int, format string, args ...any) {
	panic(failure{fault.Inputf("%s: %s", fault.Place(d.text, at), fmt.Sprintf(format, args...))})
}

// peek returns the offset and the first byte of the next token, or 0 for that byte at the end of the text.
func (d *decoder) peek() (at int, first byte) {
	for at = d.next; at < len(d.text); at++ {
		if c := d.text[at]; c > ' ' && c != ',' && c != ':' {
			d.next = at
			return at, c
		}
	}
	return at, 0
}

// bare reads a token that has no quotes or brackets.
func (d *decoder) bare() (spelled string, at int) {
	at, _ = d.peek()
	end := at
	for end < len(d.text) && d.text[end] > ' ' && d.text[end] != ',' && d.text[end] != ']' && d.text[end] != '}' {
		end++
	}
	d.next = end
	return d.text[at:end], at
}

// skip passes over a value of any type.
func (d *decoder) skip() {
	at, _ := d.peek()
	tokens := jsontext.NewDecoder(strings.NewReader(d.text[at:]), jsontext.AllowDuplicateNames(true))
	if err := tokens.SkipValue(); err != nil {
		panic(failure{notJSON(d.text, at, err)})
	}
	d.next = at + int(tokens.InputOffset())
}

// notJSON words an error of package jsontext about the text from an offset on.
func notJSON(text string, at int, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at = min(at+int(syntax.ByteOffset), len(text))
		err = syntax.Err
	}
	return fault.Inputf("%s: not valid JSON: %w", fault.Place(text, at), err)
}

// expected fails at a value that is not what want describes.
func (d *decoder) expected(at int, want string) {
	const shown = 30 // enough to recognise the value
	found, _, _ := strings.Cut(d.text[at:min(at+shown, len(d.text))], "\n")
	printable := func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return -1
	}
	d.fail(at, "expected %s, found %s", want, strings.Map(printable, strings.ToValidUTF8(found, "")))
}

// open reads the bracket that starts a list or an object.
func (d *decoder) open(bracket byte, want string) (at int) {
	at, first := d.peek()
	if first != bracket {
		d.expected(at, want)
	}
	if d.depth == fault.MaxNesting {
		d.fail(at, "nesting passes the limit of %d levels", fault.MaxNesting)
	}
	d.depth++
	d.next = at + 1
	return at
}

// more reports whether the list or object that is open has another element. If not, it reads the closing bracket.
func (d *decoder) more() bool {
	at, first := d.peek()
	if first == ']' || first == '}' {
		d.depth--
		d.next = at + 1
		return false
	}
	return true
}

// list reads a list of what item reads. The result is never nil.
func list[T any](d *decoder, item func() T) []T {
	const chunkSize = 4096 // a long list is gathered in chunks, so that it is copied once and has no room to spare
	d.open('[', "a list")
	var full [][]T
	items := []T{}
	for d.more() {
		if len(items) == chunkSize {
			full = append(full, items)
			items = make([]T, 0, chunkSize)
		}
		items = append(items, item())
	}
	if full == nil {
		return items
	}
	return slices.Concat(append(full, items)...)
}

// nonEmpty is list for a list that needs at least one of the named things.
func nonEmpty[T any](d *decoder, things string, item func() T) []T {
	at, _ := d.peek()
	items := list(d, item)
	if len(items) == 0 {
		d.fail(at, "the list of %s is empty", things)
	}
	return items
}

// string returns the contents of a string, which may share memory with the whole text.
func (d *decoder) string(want string) (s string, at int) {
	at, first := d.peek()
	if first != '"' {
		d.expected(at, want)
	}
	end, escaped := at+1, false
	for ; end < len(d.text) && d.text[end] != '"'; end++ {
		if d.text[end] == '\\' {
			escaped = true
			end++
		}
	}
	if end >= len(d.text) {
		d.fail(at, "this string does not end")
	}
	d.next = end + 1
	if !escaped {
		return d.text[at+1 : end], at
	}
	unquoted, err := jsontext.AppendUnquote(nil, d.text[at:d.next])
	if err != nil {
		panic(failure{notJSON(d.text, at, err)})
	}
	return string(unquoted), at
}

func (d *decoder) name() string {
	s, _ := d.string("a name in quotes")
	return strings.Clone(s)
}

func (d *decoder) bool() bool {
	spelled, at := d.bare()
	if spelled != "true" && spelled != "false" {
		d.expected(at, "true or false")
	}
	return spelled == "true"
}
