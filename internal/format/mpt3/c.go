package mpt3

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
)

const (
	cFormat   = "toC"
	cSuffixes = "fFlLuU"
)

// ReadC reads the output of toC.
func ReadC(text string) (*Export, error) {
	r := newReader(text)
	r.declarations()
	if r.err == nil && len(r.tables) == 0 {
		return nil, notAnExport("C", cFormat)
	}
	need := func(name string) *table { return r.need("MPT_"+name, cFormat) }
	count, inputs, outputs := r.size(need("NR")), r.size(need("DOMAIN")), r.size(need("RANGE"))
	a, b, f, g, nc := need("A"), need("B"), need("F"), need("G"), need("NC")
	lengths, rows := r.integers(nc), 0
	for _, n := range lengths {
		rows += n
	}
	r.checkLength(nc, count, 1, "one for each of the MPT_NR regions")
	r.checkLength(a, rows, inputs, "MPT_DOMAIN for each row that MPT_NC counts")
	r.checkLength(b, rows, 1, "one for each row that MPT_NC counts")
	r.checkLength(g, count, outputs, "MPT_RANGE for each of the MPT_NR regions")
	r.checkLength(f, len(g.numbers), inputs, "MPT_DOMAIN for each number in MPT_G")
	costs := r.tieBreak("MPT_HTB", "MPT_FTB", "MPT_GTB", cFormat, count, inputs)
	if r.err != nil {
		return nil, r.err
	}
	regions := withLaws(f, g, inputs, outputs)
	row := 0
	for i, n := range lengths {
		shape := &regions[i].Shape
		for range n {
			shape.Rows = append(shape.Rows, polytope.AtMost(a.numbers[row*inputs:(row+1)*inputs], b.numbers[row]))
			row++
		}
	}
	return &Export{inputs, regions, costs}, nil
}

// declarations reads the macros and initialised variables that are tables, and skips everything else.
func (r *reader) declarations() {
	for previous := ""; ; {
		if r.cSpace(true); r.done() {
			return
		}
		at := r.pos
		word := r.take(inWord)
		switch {
		case word == "MPT_H":
			r.fail(at, "MPT_H marks a quadratic function or an export of MPT2; export the control law ('primal') with MPT3's toC")
		case word == "MPT_ST":
			r.fail(at, "MPT_ST marks a search tree, which does not hold the regions; export the partition itself with toC")
		case slices.Contains([]string{"MPT_NR", "MPT_DOMAIN", "MPT_RANGE"}, word):
			if r.cSpace(true); previous == "define" || r.acceptEquals() {
				r.constant(r.declare(word, at))
			}
		case slices.Contains([]string{"MPT_A", "MPT_B", "MPT_NC", "MPT_F", "MPT_G", "MPT_HTB", "MPT_FTB", "MPT_GTB"}, word):
			if r.initialised() {
				r.array(r.declare(word, at))
			}
		case word != "":
		case r.at(`"'`):
			r.pos++
			r.skipQuotation(rune(r.text[at]))
		default:
			r.pos++
		}
		previous = word
	}
}

func (r *reader) cSpace(newlines bool) {
	for {
		r.take(isBlank)
		switch {
		case r.accept("/*"):
			r.skipPast("*/")
		case r.accept("//"):
			r.take(inLine)
		case r.accept("\\\n"), newlines && r.accept("\n"):
		default:
			return
		}
	}
}

func (r *reader) acceptEquals() bool { return !r.accept("==") && r.accept("=") }

func (r *reader) constant(t *table) {
	r.cSpace(true)
	bracketed := r.accept("(")
	r.cSpace(false)
	r.number(t, cSuffixes)
	if r.cSpace(false); bracketed {
		r.accept(")")
	}
	if r.cSpace(false); !r.done() && !r.at(";,\n") {
		r.fail(r.pos, "%s must be a plain number", t.name)
	}
}

// initialised moves past the sizes and attributes after the name of an array,
// and reports whether "=" follows, rather than the rest of an expression.
func (r *reader) initialised() bool {
	for depth := 0; ; {
		switch r.cSpace(true); {
		case r.done() || r.at(";{}"):
			return false
		case r.at("[("):
			depth++
			r.pos++
		case depth > 0 && r.at("])"):
			depth--
			r.pos++
		case r.take(inWord) != "":
		case depth > 0:
			r.pos++
		default:
			return r.acceptEquals()
		}
	}
}

// array reads the numbers in braces, row by row if they are nested.
func (r *reader) array(t *table) {
	if r.cSpace(true); !r.accept("{") {
		r.fail(r.pos, "%s must be a list of plain numbers in braces", t.name)
	}
	for depth := 1; depth > 0 && r.err == nil; {
		if r.cSpace(true); r.accept("{") {
			depth++
			continue
		}
		if r.accept("}") {
			depth--
		} else {
			r.number(t, cSuffixes)
		}
		if r.cSpace(true); depth > 0 && !r.done() && !r.accept(",") && !r.at("}") {
			r.fail(r.pos, "expected a comma between the numbers of %s", t.name)
		}
	}
}
