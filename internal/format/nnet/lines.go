package nnet

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// lines hands out the lines of a file that hold numbers.
type lines struct {
	rest   string
	number int // of the line last handed out
}

func newLines(text string) *lines {
	return &lines{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2212", "-").Replace(text)}
}

// line is a line that is neither empty nor a comment.
type line struct {
	number int
	fields []string
	what   string // what it should hold
}

// next returns the next line, or an error at the end of the file. what names its contents.
func (l *lines) next(what string) (line, error) {
	for l.rest != "" {
		var text string
		text, l.rest, _ = strings.Cut(l.rest, "\n")
		l.number++
		text, _, _ = strings.Cut(text, "//")
		if fields := strings.FieldsFunc(text, isSeparator); len(fields) > 0 {
			return line{l.number, fields, what}, nil
		}
	}
	return line{}, fault.Inputf("the file ends after line %d, before %s; it is cut short, or its layer sizes are wrong",
		l.number, what)
}

func isSeparator(r rune) bool {
	return r == ',' || r == ';' || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// row reads the next line, which must hold count numbers.
func (l *lines) row(count int, what string) ([]rat.Rat, error) {
	next, err := l.next(what)
	if err != nil {
		return nil, err
	}
	row, err := next.numbers()
	if err == nil && len(row) != count {
		err = next.countError(count)
	}
	return row, err
}

func (l line) errorf(format string, args ...any) error {
	return fault.Inputf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

// parse reads field i.
func (l line) parse(i int) (rat.Rat, error) {
	x, err := literal.Parse(l.fields[i])
	switch {
	case errors.Is(err, literal.ErrSyntax):
		return x, l.errorf("field %d, %.40q, is not a finite number; expected %s (a comment starts with //)",
			i+1, l.fields[i], l.what)
	case err != nil:
		return x, l.errorf("field %d is %v", i+1, err)
	}
	return x, nil
}

func (l line) numbers() (row []rat.Rat, err error) {
	row = make([]rat.Rat, len(l.fields))
	for i := 0; i < len(row) && err == nil; i++ {
		row[i], err = l.parse(i)
	}
	return row, err
}

func (l line) countError(want int) error {
	return l.errorf("expected %d for %s, but found %s; check the layer sizes in the header, "+
		"and write decimals with a point",
		want, l.what, phrase.Plural(len(l.fields), "number"))
}
