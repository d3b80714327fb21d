package certificate

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
)

// encoder writes the values of a certificate. It leaves out spaces, except in what package exactjson writes.
type encoder struct {
	*exactjson.Encoder
	err error // why the text does not stand for the certificate
}

func (e *encoder) unwritable(what string) {
	e.err = fault.Internalf("a certificate cannot hold %s", what)
}

// word writes a string that needs no escapes.
func (e *encoder) word(s string) {
	e.Text(`"`)
	e.Text(s)
	e.Text(`"`)
}

// string writes any text. Bytes that are not UTF-8 become the replacement character.
func (e *encoder) string(s string) {
	quoted, _ := jsontext.AppendQuote(nil, s)
	e.Text(string(quoted))
}

// open starts an object and its first key.
func (e *encoder) open(key string) {
	e.Text("{")
	e.word(key)
	e.Text(":")
}

// key starts any key but the first.
func (e *encoder) key(key string) {
	e.Text(",")
	e.word(key)
	e.Text(":")
}

// flag writes a key whose default is false.
func (e *encoder) flag(key string, set bool) {
	if set {
		e.key(key)
		e.Text("true")
	}
}

func (e *encoder) side(side int) {
	if side != 0 {
		e.key("side")
		e.Int(side)
	}
}

// each writes a list.
func each[T any](e *encoder, items []T, write func(T)) {
	e.Text("[")
	for i, item := range items {
		if i > 0 {
			e.Text(",")
		}
		write(item)
	}
	e.Text("]")
}

// optional writes a key with a list, unless that is empty.
func optional[T any](e *encoder, key string, items []T, write func(T)) {
	if len(items) > 0 {
		e.key(key)
		each(e, items, write)
	}
}

// onLines returns write with a line break before each item.
func onLines[T any](e *encoder, write func(T)) func(T) {
	return func(item T) {
		e.Text("\n")
		write(item)
	}
}

func (e *encoder) indices(indices []int) { each(e, indices, e.Int) }

func (e *encoder) numbers(numbers []rat.Rat) {
	const perLine = 16 // editors choke on the one line of a long table
	written := 0
	each(e, numbers, func(x rat.Rat) {
		if len(numbers) > perLine && written%perLine == 0 {
			e.Text("\n")
		}
		written++
		e.Number(x)
	})
}

func (e *encoder) form(f linear.Form) {
	e.Text("[")
	comma := ""
	for _, t := range f.Terms {
		e.Text(comma)
		e.Int(t.Var)
		e.Text(",")
		e.Number(t.Coef)
		comma = ","
	}
	if !f.Const.IsZero() {
		e.Text(comma)
		e.Number(f.Const)
	}
	e.Text("]")
}

func (e *encoder) forms(forms []linear.Form) { each(e, forms, e.form) }
