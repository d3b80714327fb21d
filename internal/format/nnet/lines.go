package nnet

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// lines hands out the lines of a file that hold numbers.
type lines struct {
	rest   string
	number int // of the line last handed out
}

func newLines(text string) *lines {
	return &lines{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2212", "-").Replace(text)}
}

// next returns the fields of the next line that has any, or nil at the end.
func (l *lines) next() []string {
	for l.rest != "" {
		var line string
		line, l.rest, _ = strings.Cut(l.rest, "\n")
		l.number++
		line, _, _ = strings.Cut(line, "//")
		if fields := strings.FieldsFunc(line, isSeparator); len(fields) > 0 {
			return fields
		}
	}
	return nil
}

func isSeparator(r rune) bool {
	return r == ',' || r == ';' || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// need is next for a line that must be there. what names its contents.
func (l *lines) need(what string) ([]string, error) {
	fields := l.next()
	if fields == nil {
		return nil, fault.Inputf("the file ends after line %d, before %s; it is cut short, or its layer sizes are wrong", l.number, what)
	}
	return fields, nil
}

func (l *lines) errorf(format string, args ...any) error {
	return fault.Inputf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

// parse reads field i of the current line.
func (l *lines) parse(fields []string, i int, what string) (rat.Rat, error) {
	x, err := literal.Parse(fields[i])
	switch {
	case errors.Is(err, literal.ErrSyntax):
		return x, l.errorf("field %d, %.40q, is not a finite number; expected %s (a comment starts with //)", i+1, fields[i], what)
	case err != nil:
		return x, l.errorf("field %d is %v", i+1, err)
	}
	return x, nil
}

// numbers reads the next line, which must be there.
func (l *lines) numbers(what string) ([]rat.Rat, error) {
	fields, err := l.need(what)
	row := make([]rat.Rat, len(fields))
	for i := 0; i < len(row) && err == nil; i++ {
		row[i], err = l.parse(fields, i, what)
	}
	return row, err
}

// row reads the next line, which must hold count numbers.
func (l *lines) row(count int, what string) ([]rat.Rat, error) {
	row, err := l.numbers(what)
	if err == nil && len(row) != count {
		err = l.countError(len(row), count, what)
	}
	return row, err
}

func (l *lines) countError(found, want int, what string) error {
	return l.errorf("expected %d for %s, but found %d numbers; check the layer sizes in the header, and write decimals with a point", want, what, found)
}
