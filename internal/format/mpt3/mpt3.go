// Package mpt3 reads the explicit control laws that the Multi-Parametric
// Toolbox 3 exports by toMatlab, toPython and toC.
//
// Nothing is executed. The readers find the literal tables, refuse a file that
// sets one twice or computes it, and skip the code around them.
package mpt3

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// table is a named literal: a number, a list or a matrix.
type table struct {
	name    string
	at      int
	numbers []rat.Rat // row by row
	columns int
}

// reader moves through a text and collects its tables. After the first error
// it is at the end of the text and its methods do nothing of consequence.
type reader struct {
	text   string
	pos    int
	tables map[string]*table
	err    error
}

func newReader(text string) *reader {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "−", "-").Replace(text)
	return &reader{text: text, tables: map[string]*table{}}
}

func (r *reader) place(at int) string { return fault.Place(r.text, at) }

func (r *reader) fail(at int, format string, args ...any) {
	if r.err == nil {
		r.err = fault.Inputf("%s: %s", r.place(at), fmt.Sprintf(format, args...))
	}
	r.pos = len(r.text)
}

func (r *reader) rest() string { return r.text[r.pos:] }
func (r *reader) done() bool   { return r.pos == len(r.text) }

// at reports whether the next character is one of chars.
func (r *reader) at(chars string) bool {
	return !r.done() && strings.IndexByte(chars, r.text[r.pos]) >= 0
}

func (r *reader) accept(s string) bool {
	found := strings.HasPrefix(r.rest(), s)
	if found {
		r.pos += len(s)
	}
	return found
}

// take moves past the characters that satisfy ok, and returns them.
func (r *reader) take(ok func(rune) bool) string {
	start := r.pos
	r.pos = len(r.text) - len(strings.TrimLeftFunc(r.rest(), ok))
	return r.text[start:r.pos]
}

// skipPast moves past the next s, or to the end.
func (r *reader) skipPast(s string) {
	_, after, _ := strings.Cut(r.rest(), s)
	r.pos = len(r.text) - len(after)
}

// skipQuotation moves past the rest of a quotation, which ends with its line at the latest.
func (r *reader) skipQuotation(quote rune) {
	r.take(func(c rune) bool { return c != quote && c != '\n' })
	r.accept(string(quote))
}

func inLine(c rune) bool { return c != '\n' }
func inWord(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// isBlank includes no-break and zero-width spaces, but not the line break.
func isBlank(c rune) bool {
	return c != '\n' && unicode.IsSpace(c) || c >= utf8.RuneSelf && unicode.Is(unicode.Cf, c)
}

// declare starts a table.
func (r *reader) declare(name string, at int) *table {
	if first := r.tables[name]; first != nil {
		r.fail(at, "%s is set again after %s; keep one export in a file, as MPT3 wrote it", name, r.place(first.at))
	}
	r.tables[name] = &table{name: name, at: at}
	return r.tables[name]
}

// number appends the next number to t. It may end in the given suffix letters.
func (r *reader) number(t *table, suffixes string) {
	at := r.pos
	word := r.take(func(c rune) bool { return inWord(c) || c == '.' || c == '-' || c == '+' })
	if before, _, continued := strings.Cut(word, "..."); continued {
		word, r.pos = before, at+len(before)
	}
	x, err := literal.Parse(strings.TrimRight(word, suffixes))
	switch {
	case at == len(r.text):
		r.fail(t.at, "the file ends within %s; was it cut short?", t.name)
	case errors.Is(err, literal.ErrSyntax):
		found, _, _ := strings.Cut(r.text[at:], "\n")
		r.fail(at, "%s must hold plain finite numbers, but here is %.24q", t.name, found)
	case err != nil:
		r.fail(at, "%s holds %v", t.name, err)
	}
	t.numbers = append(t.numbers, x)
}

// notAnExport is the error for code that has none of an export's tables, such as an array of measurements.
func notAnExport(language, format string) error {
	return fault.Inputf("hinge runs no code, and cannot tell what the numbers in this file mean. For a table, copy them "+
		"into a .csv file, with one point such as 0.5,12 on each line. For a network, use its .onnx or .json, and for "+
		"a formula, -e. The only %s that hinge reads is a control law from MPT3's %s", language, format)
}

// need returns a table that the format requires.
func (r *reader) need(name, format string) *table {
	t := r.tables[name]
	if t == nil && r.err == nil {
		r.err = fault.Inputf("found no %s, so this is not a whole export of MPT3's %s; for other toolboxes write the regions as .json", name, format)
	}
	if t == nil {
		return &table{name: name}
	}
	return t
}

// integers returns the numbers of t, which count things in the file and so cannot exceed its length.
func (r *reader) integers(t *table) []int {
	list := make([]int, len(t.numbers))
	for i, x := range t.numbers {
		n, ok := x.Int64()
		if !ok || n < 0 || n > int64(len(r.text)) {
			r.fail(t.at, "%s holds %s, which is not a count that fits this file", t.name, literal.Brief(x))
			return nil
		}
		list[i] = int(n)
	}
	return list
}

// size returns the one positive integer in t, or 1 after an error.
func (r *reader) size(t *table) int {
	list := r.integers(t)
	if len(list) != 1 || list[0] == 0 {
		r.fail(t.at, "%s must be one positive whole number", t.name)
		return 1
	}
	return list[0]
}

// checkLength refuses t unless it has rows x columns numbers, for the reason given.
func (r *reader) checkLength(t *table, rows, columns int, reason string) {
	if len(t.numbers)%columns != 0 || len(t.numbers)/columns != rows {
		r.fail(t.at, "%s has %d numbers but needs %d x %d: %s", t.name, len(t.numbers), rows, columns, reason)
	}
}

// withLaws returns regions without rows, whose laws are f x + g.
func withLaws(f, g *table, inputs, outputs int) []partition.Region {
	regions := make([]partition.Region, len(g.numbers)/outputs)
	for i, offset := range g.numbers {
		region := &regions[i/outputs]
		region.Shape.Dim = inputs
		region.Laws = append(region.Laws, linear.FromDense(f.numbers[i*inputs:(i+1)*inputs], offset))
	}
	return regions
}
