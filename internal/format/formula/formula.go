// Package formula reads and writes the formula language of .pwl files, which
// docs/formulas.md describes.
//
// Parse makes one pass and builds no syntax tree: an expression is evaluated,
// as it is read, to an affine form over variables and gates. A name stands for
// the same variable throughout the text, which is how a let comes to share the
// parameters of the definitions below it. A call copies the gates of its
// function. Everything that is read or copied counts against fault.MaxNodes.
//
// Two things keep the cost down. A long sum that a later statement adds to is
// not copied (see total), and a formula that may be past the limit is counted
// before it is built (see counter).
package formula

import (
	"context"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// Setting is one option of a use statement, such as x="Resistance". A name
// without a value has the value "true".
type Setting struct{ Name, Value string }

// Loader returns the function in the file that a use statement names.
type Loader func(path string, with []Setting) (*circuit.Circuit, error)

// CallValue returns one output, at a constant point, of a function that the circuits of a Loader call.
type CallValue func(callee, output int, x []rat.Rat) (rat.Rat, error)

// Formula is a function with named inputs and outputs. Its circuit has a
// Choice gate for each comparison, and may jump there.
type Formula struct {
	Inputs, Outputs []string
	Circuit         *circuit.Circuit
	Bare            bool   // a bare expression; its output is named y, or f if y is a variable
	SmoothPart      string // the first part that is not piecewise linear, with its place, or empty
}

// Parse reads a formula. With a nil load, use statements are refused.
// Only a load that returns Call gates needs a value.
func Parse(ctx context.Context, text string, load Loader, value CallValue) (f *Formula, err error) {
	p := newParser(ctx, text, 0)
	p.load, p.value = load, value
	defer p.catch(&err)
	f = p.file()
	p.refuseUnbracketed()
	f.SmoothPart = p.smoothPart
	if f.Circuit.Conditional() {
		f.Circuit = circuitops.Fold(f.Circuit)
	}
	return f, nil
}

// newParser leaves room for so many variables besides those in the text.
func newParser(ctx context.Context, text string, variables int) *parser {
	return &parser{
		scanner: scanner{text: text},
		// The variables are not known until the end, but there are fewer than bytes.
		builder: builder{ctx: ctx, circuit: circuit.New(variables + len(text) + 1)},
		symbols: map[string]*symbol{},
	}
}

// catch is deferred, and turns a failure into an error with its place.
func (p *parser) catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		if r.at == here {
			r.at = p.last
		}
		*err = fmt.Errorf("%s: %w", p.place(r.at), r.err)
	default:
		panic(r)
	}
}

// failure is the panic that carries an error out to Parse.
type failure struct {
	at  int // an offset in the text, or here
	err error
}

// here is the place of the token that was read last.
const here = -1

func fail(at int, format string, args ...any) {
	panic(failure{at, fault.Inputf(format, args...)})
}

// place returns the line and column of an offset.
func (s *scanner) place(at int) string { return fault.Place(s.text, at) }
