// Package clookup writes lookup code: a C99 function, also valid as C++, that finds the piece of a point and
// evaluates its law. The code allocates nothing, calls no library, and neither divides nor recurses.
//
// It must do the very operations that package program bounds the error of.
package clookup

import (
	"fmt"
	"io"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/cheader"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Cost is the most that one call of a function does.
type Cost struct{ Comparisons, Multiplications int }

func (c Cost) String() string {
	return phrase.Plural(c.Comparisons, "comparison") + " and " + phrase.Plural(c.Multiplications, "multiplication")
}

// Code is a program as C.
type Code struct {
	Name      string
	Method    string // how it finds the piece, as in "a tree of 12 tests"
	Cost      Cost
	Contains  *Cost // of NAME_contains, if there is one
	DataBytes int   // of the constants, in tables and in the code

	program *program.Program
	text    []byte
}

// New returns the code for a program, whose function has the given name.
func New(p *program.Program, name string) (*Code, error) {
	if err := cheader.VetName(name); err != nil {
		return nil, err
	}
	s := newWriter(p, name)
	code := &Code{Name: name, program: p}
	s.open("void %s(const %[2]s *in, %[2]s *out)\n", name, s.number)
	switch body := p.Body.(type) {
	case *program.Table:
		code.Method = s.table(body)
	case *program.Grid:
		code.Method = s.grid(body)
	case *program.Tree:
		code.Method = s.tree(body)
	case *program.Lattice:
		code.Method = s.lattice(body)
	case *program.Gates:
		code.Method = s.gates(body)
	case *program.IntTable:
		code.Method = s.intTable(body)
	case *program.IntGrid:
		code.Method = s.intGrid(body)
	}
	s.close()
	code.Cost = s.cost
	if p.Contains != nil {
		s.cost = Cost{}
		s.contains(p.Contains)
		code.Contains = &s.cost
	}
	code.DataBytes = s.dataBytes
	code.text = append(s.data.Bytes(), s.code.Bytes()...)
	return code, nil
}

// WriteSource writes the .c file, which does not need its header.
func (c *Code) WriteSource(w io.Writer) error {
	if err := c.header().WriteDeclarations(w); err != nil {
		return err
	}
	_, err := w.Write(c.text)
	return err
}

// WriteHeader writes the .h file.
func (c *Code) WriteHeader(w io.Writer) error { return c.header().Write(w) }

func (c *Code) header() cheader.Header {
	p := c.program
	number := numberType(p.Type)
	h := cheader.Header{Name: c.Name, NeedsStdint: p.Type == program.Int32}
	h.Comment = []string{
		"Lookup code, written by hinge: " + c.Method + ".",
		"A call takes at most " + c.Cost.String() + ". It is reentrant, and in and out may overlap.",
		"",
	}
	for k, name := range p.Inputs {
		line := fmt.Sprintf("in[%d] is %s%s", k, identifier.Quote(name), rangeText(p.Box[k]))
		h.Comment = append(h.Comment, line+stepText(p.InSteps, k))
	}
	for o, name := range p.Outputs {
		line := fmt.Sprintf("out[%d] is %s", o, identifier.Quote(name))
		if rat.Finite(p.Errors[o]) {
			const digits = 3
			line += ", proved within " + decimal.Text(rat.FromFloat(p.Errors[o]), digits, decimal.Up) + " on the domain"
		}
		h.Comment = append(h.Comment, line+stepText(p.OutSteps, o))
	}
	h.Prototypes = []string{fmt.Sprintf("void %s(const %[2]s *in, %[2]s *out);", c.Name, number)}
	if c.Contains != nil {
		h.Comment = append(h.Comment, "",
			c.Name+" returns numbers outside the regions too, where they mean nothing.",
			c.Name+"_contains returns 1 for a point in the domain, or within rounding of it, and otherwise 0.")
		h.Prototypes = append(h.Prototypes, fmt.Sprintf("int %s_contains(const %s *in);", c.Name, number))
	}
	return h
}

func rangeText(side interval.Exact) (text string) {
	if side.HasLo {
		text += " from " + decimal.Value(side.Lo)
	}
	if side.HasHi {
		text += " up to " + decimal.Value(side.Hi)
	}
	return text
}

func stepText(steps []rat.Rat, i int) string {
	if steps == nil {
		return ""
	}
	return "; one count is " + decimal.Value(steps[i])
}

func numberType(t program.Type) string {
	return map[program.Type]string{program.Float32: "float", program.Float64: "double", program.Int32: "int32_t"}[t]
}
