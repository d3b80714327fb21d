package certificate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// maxDigits bounds the length of an exact number. Reading takes time quadratic in that, and seconds at this limit.
const maxDigits = 1_000_000

// decoder reads values in one pass. It allocates only for what it has read, never by a count that the file states.
type decoder struct {
	text   string
	tokens *jsontext.Decoder
	terms  []linear.Term // scratch for the form that is being read
}

func newDecoder(text string) *decoder {
	// Type object finds repeated keys itself, and words the message.
	tokens := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	return &decoder{text: text, tokens: tokens}
}

// failure is the panic that carries an error out to decode.
type failure struct{ error }

func (d *decoder) fail(at int, format string, args ...any) {
	panic(failure{fault.Inputf("%s: %s", fault.Place(d.text, at), fmt.Sprintf(format, args...))})
}

// peek returns the offset and the first byte of the next token, or 0 for that byte at the end of the text.
func (d *decoder) peek() (at int, first byte) {
	for at = int(d.tokens.InputOffset()); at < len(d.text); at++ {
		if c := d.text[at]; c > ' ' && c != ',' && c != ':' {
			return at, c
		}
	}
	return at, 0
}

func (d *decoder) nextIs(first byte) bool {
	_, next := d.peek()
	return next == first
}

// token reads the token that starts at the given offset, and returns it as it is spelled.
func (d *decoder) token(at int) string {
	if _, err := d.tokens.ReadToken(); err != nil {
		d.invalid(at, err)
	}
	return d.text[at:d.tokens.InputOffset()]
}

func (d *decoder) invalid(at int, err error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	d.fail(at, "not valid JSON: %v", err)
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
	if d.tokens.StackDepth() == fault.MaxNesting {
		d.fail(at, "nesting passes the limit of %d levels", fault.MaxNesting)
	}
	d.token(at)
	return at
}

// more reports whether the list or object that is open has another element. If not, it reads the closing bracket.
func (d *decoder) more() bool {
	at, first := d.peek()
	if first == ']' || first == '}' {
		d.token(at)
		return false
	}
	return true
}

// list reads a list of what item reads. The result is never nil.
func list[T any](d *decoder, item func() T) []T {
	d.open('[', "a list")
	items := []T{}
	for d.more() {
		if len(items) == cap(items) {
			items = slices.Grow(items, max(len(items), 2)) // append would copy a long list five times over
		}
		items = append(items, item())
	}
	return items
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
	quoted := d.token(at)
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], at
	}
	unquoted, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		d.invalid(at, err)
	}
	return string(unquoted), at
}

func (d *decoder) name() string {
	s, _ := d.string("a name in quotes")
	return strings.Clone(s)
}

func (d *decoder) bool() bool {
	at, first := d.peek()
	if first != 't' && first != 'f' {
		d.expected(at, "true or false")
	}
	return d.token(at) == "true"
}

// between reads a whole number from lo to hi.
func (d *decoder) between(lo, hi int) int {
	at, _ := d.peek()
	spelled := d.token(at)
	n, err := strconv.Atoi(spelled)
	if err != nil || n < lo || n > hi || spelled == "-0" {
		d.expected(at, fmt.Sprintf("a whole number from %d to %d without quotes", lo, hi))
	}
	return n
}

// index reads a count, or a position in a list. No list in a file within the limit on size is longer.
func (d *decoder) index() int { return d.between(0, math.MaxInt32) }

func (d *decoder) indices() []int { return list(d, d.index) }

// number reads an integer or a fraction. There are no exponents, so a short text cannot stand for a long number.
func (d *decoder) number() rat.Rat {
	const want = `an integer or a fraction in quotes, such as "-2/3"`
	s, at := d.string(want)
	if len(s) > maxDigits {
		d.fail(at, "a number with more than the limit of %d digits", maxDigits)
	}
	numerator, denominator, divides := strings.Cut(strings.TrimPrefix(s, "-"), "/")
	if !isDigits(numerator) || divides && !isDigits(denominator) {
		d.expected(at, want)
	}
	x, err := literal.ParseLong(s)
	if err != nil {
		d.fail(at, "%v", err)
	}
	return x
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func (d *decoder) numbers() []rat.Rat { return list(d, d.number) }

// form reads pairs of a variable and its coefficient, and then perhaps a constant.
func (d *decoder) form() (f linear.Form) {
	d.open('[', `a form, such as [0, "2", "-1"] for 2 x - 1`)
	for d.more() {
		at, first := d.peek()
		if first == '"' {
			f.Const = d.number()
			if d.more() {
				d.fail(at, "the constant of a form must come last")
			}
			break
		}
		term := linear.Term{Var: d.index(), Coef: d.number()}
		if n := len(d.terms); n > 0 && d.terms[n-1].Var >= term.Var {
			d.fail(at, "the variables of a form must ascend, but %d follows %d", term.Var, d.terms[n-1].Var)
		}
		if term.Coef.IsZero() {
			d.fail(at, "variable %d has the coefficient 0; leave it out", term.Var)
		}
		d.terms = append(d.terms, term)
	}
	f.Terms = d.takeTerms()
	return f
}

// takeTerms returns the terms that were gathered in the scratch list, and empties it.
func (d *decoder) takeTerms() []linear.Term {
	terms := slices.Clip(append([]linear.Term(nil), d.terms...))
	d.terms = d.terms[:0]
	return terms
}

func (d *decoder) forms() []linear.Form { return list(d, d.form) }
