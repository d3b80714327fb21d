package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// samples are the points of a table, stored by column.
type samples struct {
	inputs  int
	columns [][]rat.Rat // the inputs, then the outputs
	lines   []uint32
}

func newSamples(inputs, outputs, rows int) *samples {
	s := &samples{inputs, make([][]rat.Rat, inputs+outputs), make([]uint32, 0, rows)}
	// The rows are only counted so far, and may not have all these columns.
	rows = min(rows, 2*fault.MaxRows/len(s.columns))
	for i := range s.columns {
		s.columns[i] = make([]rat.Rat, 0, rows)
	}
	return s
}

// compare orders points by their inputs, the first input first.
func (s *samples) compare(i, j int) int {
	for _, x := range s.columns[:s.inputs] {
		if c := x[i].Cmp(x[j]); c != 0 {
			return c
		}
	}
	return 0
}

// sort orders the points, and keeps those with equal inputs in the order of the file.
func (s *samples) sort() {
	n, ascending, descending := len(s.lines), true, true
	for i := 1; i < n && (ascending || descending); i++ {
		c := s.compare(i-1, i)
		ascending, descending = ascending && c <= 0, descending && c > 0
	}
	if ascending {
		return
	}
	if descending {
		for _, column := range s.columns {
			slices.Reverse(column)
		}
		slices.Reverse(s.lines)
		return
	}
	// Floats spare most comparisons a look into the columns. They decide only
	// gaps far beyond the error of Approx; an infinite one decides nothing.
	type key struct {
		approx float64
		row    int
	}
	keys := make([]key, n)
	for i, x := range s.columns[0] {
		keys[i] = key{x.Approx(), i}
	}
	slices.SortFunc(keys, func(a, b key) int {
		margin := 0x1p-48*(math.Abs(a.approx)+math.Abs(b.approx)) + 0x1p-1000
		if gap := a.approx - b.approx; gap > margin {
			return 1
		} else if gap < -margin {
			return -1
		}
		return cmp.Or(s.compare(a.row, b.row), a.row-b.row)
	})
	spare, lines := make([]rat.Rat, n), make([]uint32, n)
	for c, column := range s.columns {
		for i, k := range keys {
			spare[i] = column[k.row]
		}
		s.columns[c], spare = spare, column
	}
	for i, k := range keys {
		lines[i] = s.lines[k.row]
	}
	s.lines = lines
}

// merge leaves one of each run of sorted points with equal inputs, by the rule of --duplicates.
func (s *samples) merge(rule string, t *Table, where func(line int) string) (notes []string, err error) {
	kept, repeats, conflicts, example := 0, 0, 0, ""
	for from, to := 0, 0; from < len(s.lines); from, kept = to, kept+1 {
		for to = from + 1; to < len(s.lines) && s.sameInputs(from, to); {
			to++
		}
		if row, column := s.conflict(from, to); row < 0 {
			repeats += to - from - 1
		} else {
			if conflicts++; conflicts == 1 {
				y := s.columns[column]
				example = fmt.Sprintf("%s has %s = %s in %s and %s in %s", s.describe(from, t.Inputs),
					records.Quote(t.Outputs[column-s.inputs]), y[from].Brief(), where(int(s.lines[from])), y[row].Brief(), where(int(s.lines[row])))
			}
			s.resolve(rule, from, to)
		}
		if kept < from {
			for _, column := range s.columns {
				column[kept] = column[from]
			}
		}
	}
	for c := range s.columns {
		s.columns[c] = s.columns[c][:kept]
	}
	s.lines = s.lines[:kept]
	if conflicts > 1 {
		example += fmt.Sprintf(" (the first of %d such inputs)", conflicts)
	}
	if repeats > 0 {
		notes = append(notes, fmt.Sprintf("repeated rows read once: %d", repeats))
	}
	switch {
	case conflicts == 0:
		return notes, nil
	case rule == "" || rule == "refuse":
		return nil, fault.Inputf("%s, but a continuous function has one value at each input; correct it, or give --duplicates first, last or mean", example)
	}
	return append(notes, fmt.Sprintf("took the %s value where rows conflict: %s", rule, example)), nil
}

func (s *samples) sameInputs(i, j int) bool {
	for _, x := range s.columns[:s.inputs] {
		if !x[i].Equal(x[j]) {
			return false
		}
	}
	return true
}

// conflict returns a row in [from, to) and a column in which it differs from the first, or -1.
func (s *samples) conflict(from, to int) (row, column int) {
	for row = from + 1; row < to; row++ {
		for column = s.inputs; column < len(s.columns); column++ {
			if !s.columns[column][row].Equal(s.columns[column][from]) {
				return row, column
			}
		}
	}
	return -1, -1
}

// resolve puts the outputs that the rule takes from [from, to) into the first of those rows.
func (s *samples) resolve(rule string, from, to int) {
	for _, y := range s.columns[s.inputs:] {
		switch rule {
		case "last":
			y[from] = y[to-1]
		case "mean":
			y[from] = sum(y[from:to]).Div(rat.Int(int64(to - from)))
		}
	}
}

// sum adds by halves, which keeps the terms short when their denominators differ.
func sum(terms []rat.Rat) rat.Rat {
	if len(terms) == 1 {
		return terms[0]
	}
	return sum(terms[:len(terms)/2]).Add(sum(terms[len(terms)/2:]))
}

func (s *samples) describe(row int, inputs []string) string {
	parts := make([]string, len(inputs))
	for i, name := range inputs {
		parts[i] = records.Quote(name) + " = " + s.columns[i][row].Brief()
	}
	return strings.Join(parts, ", ")
}
