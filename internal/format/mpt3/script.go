package mpt3

import (
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

const scriptFormat = "toMatlab or toPython"

var scriptTables = []string{"nx", "nz", "H", "ni", "He", "ne", "fH", "fF", "fg", "tH", "tF", "tg"}

// ReadScript reads the output of toMatlab or toPython.
func ReadScript(text string) (*Export, error) {
	r := newReader(text)
	r.statements()
	// Any script may set nx or H, but the other names are MPT3's own.
	damaged := r.err != nil && r.tables["H"] != nil
	if !damaged && r.tables["ni"] == nil && r.tables["nz"] == nil && !strings.Contains(text, "fF") {
		return nil, notAnExport("MATLAB or Python", scriptFormat)
	}
	inputs, outputs := r.size(r.need("nx", scriptFormat)), r.size(r.need("nz", scriptFormat))
	f, g := r.need("fF", scriptFormat), r.need("fg", scriptFormat)
	count := max(len(g.numbers)/outputs, 1)
	r.checkLength(g, count, outputs, "nz for each region")
	if g.columns > 1 && g.columns < len(g.numbers) {
		r.fail(g.at, "fg must be one column")
	}
	r.checkColumns(f, inputs, "nx")
	r.checkLength(f, len(g.numbers), inputs, "a row for each number in fg")
	costs := r.tieBreak("tH", "tF", "tg", scriptFormat, count, inputs)
	if r.err != nil {
		return nil, r.err
	}
	regions := withLaws(f, g, inputs, outputs)
	// MPT3 leaves out an empty table, as it does H for one region that is the whole space.
	equalities := r.tables["He"] != nil || r.tables["ne"] != nil
	if r.tables["H"] != nil || r.tables["ni"] != nil || count > 1 && !equalities {
		r.cut(regions, "H", "ni")
	}
	if equalities {
		r.cut(regions, "He", "ne")
	}
	if r.err != nil {
		return nil, r.err
	}
	return &Export{inputs, regions, costs}, nil
}

func (r *reader) checkColumns(t *table, columns int, reason string) {
	if t.columns != columns {
		r.fail(t.at, "%s has %d columns, but %s is %d", t.name, t.columns, reason, columns)
	}
}

// cut gives each region its rows [A b] of the table H, or as equalities those of He.
func (r *reader) cut(regions []partition.Region, rowsName, startsName string) {
	h, index := r.need(rowsName, scriptFormat), r.need(startsName, scriptFormat)
	starts, width := r.integers(index), regions[0].Shape.Dim+1
	r.checkColumns(h, width, "nx + 1")
	switch rows := len(h.numbers) / width; {
	case len(starts) != len(regions)+1:
		r.fail(index.at, "%s has %d entries but needs %d: the first row of each region in fg, and an end", index.name, len(starts), len(regions)+1)
	case starts[0] != 1 || !slices.IsSorted(starts) || starts[len(regions)] != rows+1:
		r.fail(index.at, "%s must ascend from 1 to %d, one past the last row of %s", index.name, rows+1, h.name)
	}
	if r.err != nil {
		return
	}
	for i := range regions {
		shape := &regions[i].Shape
		for ab := range slices.Chunk(h.numbers[(starts[i]-1)*width:(starts[i+1]-1)*width], width) {
			row := polytope.AtMost(ab[:width-1], ab[width-1])
			if shape.Rows = append(shape.Rows, row); rowsName == "He" {
				shape.Rows = append(shape.Rows, row.Neg())
			}
		}
	}
}

// statements reads the assignments to the tables and skips everything else.
func (r *reader) statements() {
	for previous := byte('\n'); ; previous = r.text[r.pos-1] {
		if r.scriptSpace(false); r.done() {
			return
		}
		at := r.pos
		switch word := r.take(inWord); {
		case word != "":
			if previous != '.' && slices.Contains(scriptTables, word) {
				r.assignment(word, at)
			}
		case r.accept(`"""`), r.accept("'''"):
			r.skipPast(r.text[at:r.pos])
		case r.accept(`"`):
			r.skipQuotation('"')
		case strings.IndexByte("(,=[;\n", previous) >= 0 && r.accept("'"): // elsewhere it transposes
			r.skipQuotation('\'')
		default:
			r.pos++
		}
	}
}

// scriptSpace skips blanks, comments and continued line ends in either language.
func (r *reader) scriptSpace(newlines bool) {
	for {
		r.take(isBlank)
		switch {
		case r.at("%#"):
			if strings.TrimSpace(r.take(inLine)) == "%{" {
				r.skipPast("%}")
			}
		case r.accept("..."):
			r.skipPast("\n")
		case r.accept("\\\n"), newlines && r.accept("\n"):
		default:
			return
		}
	}
}

// assignment reads what follows the name of a table, if that assigns to it.
func (r *reader) assignment(name string, at int) {
	r.scriptSpace(false)
	if r.changes() {
		r.fail(at, "this statement changes %s, and hinge runs no code; export the changed law again", name)
	}
	if strings.HasPrefix(r.rest(), "==") || !r.accept("=") {
		return
	}
	if name == "fH" {
		r.fail(at, "fH marks a quadratic function, which is not piecewise linear; export the control law ('primal') rather than the cost")
	}
	t := r.declare(name, at)
	r.scriptSpace(false)
	r.literal(t)
	if r.scriptSpace(false); !r.done() && !r.at(";,\n") {
		r.fail(r.pos, "%s must be plain numbers, with nothing computed from them; export the law again", name)
	}
}

// changes reports whether an index and "=", or an operator such as "*=", comes next.
func (r *reader) changes() bool {
	ahead := r.rest()[:min(len(r.rest()), 100)]
	depth := 0
	for i, c := range ahead {
		switch {
		case c == '(' || c == '[':
			depth++
		case depth > 0 && (c == ')' || c == ']'):
			depth--
		case depth > 0 || strings.ContainsRune(" +-*/", c):
		default:
			return i > 0 && c == '=' && !strings.HasPrefix(ahead[i:], "==")
		}
	}
	return false
}

// literal reads 2, [1 2; 3 4] or matrix([[1, 2], [3, 4]]).
func (r *reader) literal(t *table) {
	start := r.pos
	call := r.take(func(c rune) bool { return inWord(c) || c == '.' })
	call = call[strings.LastIndex(call, ".")+1:]
	wrapped := slices.Contains([]string{"matrix", "array", "mat", "asmatrix"}, call) && r.accept("(")
	if wrapped {
		r.scriptSpace(true)
	} else {
		r.pos = start
	}
	if r.at("[") {
		r.matrix(t, wrapped)
	} else {
		r.number(t, "")
		t.columns = 1
	}
	if wrapped {
		if r.scriptSpace(true); !r.accept(")") {
			r.fail(r.pos, `expected ")" after the numbers of %s`, t.name)
		}
	}
}

// matrix reads from a square bracket to its partner. Only in MATLAB does a line break end a row.
func (r *reader) matrix(t *table, python bool) {
	rowStart, depth := 0, 0
	endRow := func() {
		if n := len(t.numbers) - rowStart; t.columns == 0 {
			t.columns = n
		} else if n > 0 && n != t.columns {
			r.fail(r.pos-1, "row %d of %s, which ends here, has %d numbers, but row 1 has %d", rowStart/t.columns+1, t.name, n, t.columns)
		}
		rowStart = len(t.numbers)
	}
	for r.err == nil {
		switch r.scriptSpace(python || depth > 1); {
		case r.accept("["):
			if depth++; depth > fault.MaxNesting {
				r.fail(r.pos-1, "nesting passes the limit of %d levels", fault.MaxNesting)
			}
		case r.accept("]"):
			endRow()
			if depth--; depth == 0 {
				return
			}
		case r.accept(";"), r.accept("\n"):
			endRow()
		case r.accept(","):
		default:
			r.number(t, "")
		}
	}
}
