package clookup

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
)

// writer holds a C file in the making.
type writer struct {
	*program.Program
	name, number string
	numberBytes  int

	data, code bytes.Buffer // the tables, and the functions that follow them
	indent     int
	dataBytes  int
	cost       Cost
	hasProduct bool // the helper for wide products has been written
}

func newWriter(p *program.Program, name string) *writer {
	s := &writer{Program: p, name: name, number: numberType(p.Type), numberBytes: 4}
	if p.Type == program.Float64 {
		s.numberBytes = 8
	}
	return s
}

func (s *writer) line(format string, args ...any) {
	s.code.WriteString(strings.Repeat("    ", s.indent) + fmt.Sprintf(format, args...) + "\n")
}

// open begins a block.
func (s *writer) open(format string, args ...any) {
	if s.indent == 0 {
		s.code.WriteString("\n")
	} else {
		format += " "
	}
	s.line(format+"{", args...)
	s.indent++
}

// otherwise ends a block, and begins the one that follows "else".
func (s *writer) otherwise(format string, args ...any) {
	s.indent--
	s.open("} else"+format, args...)
}

func (s *writer) close() {
	s.indent--
	s.line("}")
}

// when writes one statement under a comparison.
func (s *writer) when(condition, format string, args ...any) {
	s.cost.Comparisons++
	s.line("if (%s) { %s }", condition, fmt.Sprintf(format, args...))
}

// text returns the shortest literal that reads back as a float.
func (s *writer) text(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 8*s.numberBytes)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if s.Type == program.Float32 {
		text += "f"
	}
	return text
}

// literal is text for a constant that stands in the code, and counts as data.
func (s *writer) literal(x float64) string {
	s.dataBytes += s.numberBytes
	return s.text(x)
}

// minus returns x less a constant.
func (s *writer) minus(x string, constant float64) string {
	switch {
	case constant == 0:
		return x
	case constant < 0:
		return "(" + x + " + " + s.literal(-constant) + ")"
	}
	return "(" + x + " - " + s.literal(constant) + ")"
}

// sum returns the expression for an affine form of the variables x0, x1 and so on.
func (s *writer) sum(a program.Affine) string {
	var text strings.Builder
	if a.Const != 0 || len(a.Terms) == 0 {
		text.WriteString(s.literal(a.Const))
	}
	for _, t := range a.Terms {
		switch {
		case text.Len() > 0 && t.Coef < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		case t.Coef < 0:
			text.WriteString("-")
		}
		if math.Abs(t.Coef) != 1 {
			s.cost.Multiplications++
			text.WriteString(s.literal(math.Abs(t.Coef)) + " * ")
		}
		text.WriteString("x" + strconv.Itoa(t.Var))
	}
	return text.String()
}

// dot returns the expression for the form whose coefficients, and then constant, are at a pointer.
func (s *writer) dot(pointer string) string {
	return fmt.Sprintf("%s[%d]", pointer, len(s.Inputs)) + " + " + s.products(pointer)
}

func (s *writer) products(pointer string) string {
	terms := make([]string, len(s.Inputs))
	for k := range terms {
		terms[k] = fmt.Sprintf("%s[%d] * x%[2]d", pointer, k)
	}
	return strings.Join(terms, " + ")
}

// readInputs copies the inputs that some forms read, before any output is written.
func (s *writer) readInputs(forms []program.Affine) {
	read := make([]bool, len(s.Inputs))
	for _, form := range forms {
		for _, t := range form.Terms {
			if t.Var < len(read) {
				read[t.Var] = true
			}
		}
	}
	for k := range read {
		if read[k] {
			s.line("const %s x%d = in[%[2]d];", s.number, k)
		}
	}
	if !slices.Contains(read, true) {
		s.line("(void)in;")
	}
}

func (s *writer) readAllInputs() {
	for k := range s.Inputs {
		s.line("const %s x%d = in[%[2]d];", s.number, k)
	}
	if len(s.Inputs) == 0 {
		s.line("(void)in;")
	}
}

// block is a part of a table, under a comment.
type block[T any] struct {
	comment string
	values  []T
}

// array writes a constant table, and returns its name.
func array[T any](s *writer, element, suffix string, text func(T) string, blocks ...block[T]) (name string, count int) {
	const width = 100 // columns, after which a line ends
	name = s.name + "_" + suffix
	fmt.Fprintf(&s.data, "\nstatic const %s %s[] = {\n", element, name)
	for _, b := range blocks {
		s.data.WriteString("    // " + b.comment + "\n")
		count += len(b.values)
		line := ""
		for i, value := range b.values {
			line += " " + text(value) + ","
			if len(line) > width || i == len(b.values)-1 {
				s.data.WriteString("   " + line + "\n")
				line = ""
			}
		}
	}
	s.data.WriteString("};\n")
	return name, count
}

func (s *writer) floats(suffix string, blocks ...block[float64]) string {
	name, count := array(s, s.number, suffix, s.text, blocks...)
	s.dataBytes += count * s.numberBytes
	return name
}

// forms writes a table of affine forms, each as its coefficients and then its constant.
func (s *writer) forms(suffix, comment string, forms []program.Affine) string {
	var values []float64
	for _, form := range forms {
		values = append(values, form.Dense(len(s.Inputs))...)
	}
	return s.floats(suffix, block[float64]{comment + ": a coefficient for each input, and then the constant", values})
}

func (s *writer) words(suffix string, blocks ...block[uint32]) string {
	name, count := array(s, "uint32_t", suffix, func(x uint32) string { return fmt.Sprintf("%du", x) }, blocks...)
	s.dataBytes += 4 * count
	return name
}

// indices writes a table in the shortest type that holds them on every C compiler.
func (s *writer) indices(suffix, comment string, values []int) string {
	element, size := "unsigned long", 4 // as on processors of up to 32 bits
	switch largest := slices.Max(values); {
	case largest <= math.MaxUint8:
		element, size = "unsigned char", 1
	case largest <= math.MaxUint16:
		element, size = "unsigned short", 2
	}
	name, count := array(s, element, suffix, strconv.Itoa, block[int]{comment, values})
	s.dataBytes += size * count
	return name
}

// strides writes the steps of a search, which move a pointer along the starts.
func (s *writer) strides(search program.Search, x, pointer string) {
	for _, stride := range search.Strides {
		s.when(fmt.Sprintf("%s >= %s[%d]", x, pointer, stride), "%s += %d;", pointer, stride)
	}
}

func (s *writer) buckets(suffix string, search program.Search) string {
	return s.indices(suffix, "by bucket, the segment at which the search begins", search.First)
}

// searchText names a search for a person.
func searchText(search program.Search) string {
	if search.First == nil {
		return "binary search"
	}
	return "index"
}
