package exactjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

type file struct {
	text string
	long bool // numbers may pass the limit on digits
}

// value is a stretch of valid JSON. Unlike a decoded value it keeps its place
// for messages, and a list of millions needs no memory beyond its text.
type value struct {
	file       *file
	start, end int
}

// failure is the panic that carries an error out to Read.
type failure struct{ error }

func (v value) fail(format string, args ...any) {
	panic(failure{fault.Inputf("%s: %s", fault.Place(v.file.text, v.start), fmt.Sprintf(format, args...))})
}

// parse checks the syntax and nesting of text.
func parse(text string) value {
	root := value{file: &file{text: text}}
	root.start = root.file.skip(0)
	if root.start == len(text) {
		root.fail("the file is empty")
	}
	root.end = root.file.valueEnd(root.start)
	if data := []byte(text); !json.Valid(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			root.start = max(int(syntax.Offset)-1, 0)
		}
		root.fail("not valid JSON: %s", syntaxCause(text, root.start, err))
	}
	return root
}

func syntaxCause(text string, at int, err error) string {
	rest := text[at:]
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.Contains(err.Error(), "unexpected end"):
		return "the file ends too early; was it cut short?"
	case strings.HasPrefix(rest, "NaN") || strings.HasPrefix(rest, "Inf") || strings.HasPrefix(rest, "inf"):
		return "NaN and infinity are not numbers; leave out a row whose bound is infinite"
	case (r == ']' || r == '}') && strings.HasSuffix(strings.TrimSpace(text[:at]), ","):
		return "remove the comma before this bracket"
	case r == '/' || r == '#':
		return `JSON has no comments, and a fraction goes in quotes, as in "2/3"`
	case r == '\'' || r == '“' || r == '”':
		return `text goes in plain double quotes`
	case r >= utf8.RuneSelf:
		return fmt.Sprintf("unexpected character %#U; retype it as plain ASCII", r)
	}
	return err.Error()
}

// skip returns the first offset from i that is neither space nor separator.
func (f *file) skip(i int) int {
	for i < len(f.text) && (f.text[i] <= ' ' || f.text[i] == ',' || f.text[i] == ':') {
		i++
	}
	return i
}

// valueEnd returns the end of the value that starts at i. It is safe on invalid JSON.
func (f *file) valueEnd(i int) int {
	text, depth := f.text, 0
	for ; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth++; depth > fault.MaxNesting {
				value{f, i, i}.fail("nesting passes the limit of %d levels", fault.MaxNesting)
			}
		case ']', '}':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func (v value) is(first byte) bool { return v.file.text[v.start] == first }

// String returns the start of v for a message.
func (v value) String() string {
	text := v.file.text[v.start:min(v.end, v.start+40)]
	if v.end > v.start+40 {
		text = strings.ToValidUTF8(text, "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// inner yields what lies between the brackets of v; for an object, keys and values in turn.
func (v value) inner(yield func(value) bool) {
	for i := v.file.skip(v.start + 1); i < v.end-1; {
		end := v.file.valueEnd(i)
		if !yield(value{v.file, i, end}) {
			return
		}
		i = v.file.skip(end)
	}
}

// items yields the elements of a list. Anything else is a list of one, which
// is how MATLAB writes that, and null is a list of none.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		if v.is('[') {
			v.inner(yield)
		} else if !v.is('n') {
			yield(v)
		}
	}
}

func (v value) string() string {
	text := v.file.text[v.start:v.end]
	if !v.is('"') {
		v.fail("expected a name in quotes, found %s", v)
	}
	if !strings.Contains(text, `\`) {
		return strings.Clone(text[1 : len(text)-1])
	}
	var s string
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		v.fail("%v", err)
	}
	return s
}

func (v value) strings() []string {
	list := []string{}
	for item := range v.items() {
		list = append(list, item.string())
	}
	return list
}

// number reads a JSON number, or a string that holds a decimal or a fraction.
func (v value) number() rat.Rat {
	read := literal.Parse
	if v.file.long {
		read = literal.ParseLong
	}
	x, err := read(strings.Trim(v.file.text[v.start:v.end], `"`))
	if errors.Is(err, literal.ErrSyntax) && v.is('"') {
		x, err = read(strings.ReplaceAll(strings.TrimSpace(v.string()), "−", "-"))
	}
	switch {
	case v.is('n'):
		v.fail("expected a number, found null, which MATLAB writes for NaN and Inf; leave out a row whose bound is infinite")
	case errors.Is(err, literal.ErrSyntax):
		v.fail(`expected a finite number such as -1.5 or "2/3", found %s`, v)
	case err != nil:
		v.fail("%v", err)
	}
	return x
}

type member struct {
	key string
	value
}

type object struct {
	value
	members []member
}

// object reads v as an object; want describes it for a message.
func (v value) object(want string) object {
	if !v.is('{') {
		v.fail("expected %s, found %s", want, v)
	}
	o := object{value: v}
	for pair := range slices.Chunk(slices.Collect(v.inner), 2) {
		o.members = append(o.members, member{pair[0].string(), pair[1]})
	}
	return o
}

// get returns the value under key. A null counts as missing.
func (o object) get(key string) (v value, ok bool) {
	v, ok = o.find(key)
	return v, ok && !v.is('n')
}

func (o object) find(key string) (v value, ok bool) {
	for _, m := range o.members {
		if m.key == key {
			if ok {
				m.fail("the key %q appears twice; keep one", key)
			}
			v, ok = m.value, true
		}
	}
	return v, ok
}

func (o object) need(key string) value {
	v, ok := o.find(key)
	if !ok {
		for _, m := range o.members {
			if strings.EqualFold(m.key, key) {
				m.fail("the key %q must be spelled %q", m.key, key)
			}
		}
		o.fail("this object lacks the key %q", key)
	}
	return v
}
