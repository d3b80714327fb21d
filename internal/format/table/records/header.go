package records

import (
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// headRow is a record near the top of the file.
type headRow struct {
	record
	census
	before scanner // about to read the record
}

// head is the top of a file, down to a row that is plainly data.
type head struct {
	rows     []headRow
	comments []record // the last few above the data
}

// readHead stops at the first row that starts with a number and has enough of
// them. Without one it makes do with a row with a label in front, then a damaged row.
func (r *Reader) readHead() (h head, err error) {
	labelled, damaged := 0, 0
	s := r.scanner.ahead()
	for len(h.rows) < headRows && (labelled == 0 || len(h.rows) < labelled+sampleRows) {
		row := headRow{before: *s}
		if !s.next(&row.record) {
			break
		}
		if row.comment {
			if labelled == 0 {
				h.comments = append(h.comments[max(len(h.comments)-15, 0):], row.record)
			}
			continue
		}
		row.census = survey(row.cells)
		h.rows = append(h.rows, row)
		switch enough := row.count[number] >= r.least(); {
		case !r.looksLikeData(row.census):
			// Sentences of one shape are rows with labels.
			if n := len(h.rows); enough && labelled == 0 && n > 1 && h.rows[n-2].census == row.census {
				labelled = n
			}
		case enough && row.first == number:
			return h, nil
		case enough && labelled == 0:
			labelled = len(h.rows)
		case damaged == 0 && filled(row.cells) >= r.least() && row.first != word:
			damaged = len(h.rows)
		}
	}
	switch {
	case s.err != nil:
		return h, s.err
	case labelled > 0:
		h.rows = h.rows[:labelled]
	case damaged > 0:
		h.rows = h.rows[:damaged]
	default:
		return h, r.noData(h)
	}
	return h, nil
}

// least is how many numbers make a row of data.
func (r *Reader) least() int {
	if r.options.Points && len(r.options.Names) == 1 {
		return 1
	}
	return 2
}

// looksLikeData is generous: such a row is read or refused, never skipped.
func (r *Reader) looksLikeData(c census) bool {
	if r.scanner.delimiter == ' ' && c.count[word] > 1 && c.count[word] >= c.count[number] && (c.first == word || c.count[number] < 2) {
		return false // a sentence
	}
	return c.count[number] > 0 || c.count[suspect] > 0 && c.count[word] == 0
}

func (r *Reader) noData(h head) error {
	switch {
	case len(h.rows) == 0 && r.options.HeaderRow > 0:
		return fault.Inputf("no rows follow %s %d; check --header-row", r.Unit(), r.options.HeaderRow)
	case len(h.rows) == 0:
		return fault.Inputf("there are no rows of numbers; write one point on each line")
	}
	last := h.rows[len(h.rows)-1]
	what, remedy := "two or more numbers", "write one point on each line"
	remedy += unlessGiven(r.options.Delimiter != "", ", or give --delimiter if the columns are there")
	if r.least() == 1 {
		what = "a number"
	}
	if r.options.Workbook {
		remedy = "put each variable in a column of its own"
	}
	return fault.Inputf("no row up to %s %d (%s) holds %s; %s", r.Unit(), last.line, Quote(last.text), what, remedy)
}

// findHeader returns the index of the header in h.rows, or -1, and of the first
// row of data. What looks like data below the header is data.
func (r *Reader) findHeader(h head) (header, data int) {
	data = len(h.rows) - 1
	sample := h.rows[data]
	for header = data - 1; header >= 0; header-- {
		row := h.rows[header]
		oneCellOff := row.count[number] > 0 && len(row.cells) == len(sample.cells) && row.count[word] <= sample.count[word]+1
		if oneCellOff || r.looksLikeData(row.census) {
			data = header
		} else if r.options.HeaderRow == 0 && r.names(row.record, sample) != nil {
			break
		}
	}
	if header < 0 {
		return header, data
	}
	// The row found may hold units or descriptions, with the names above it.
	for i := header; i >= 0 && !r.looksLikeData(h.rows[i].census); i-- {
		if r.hasWanted(r.names(h.rows[i].record, sample)) {
			if filled(sample.cells) == 1 && i < header && !isUnit(h.rows[i+1].text) {
				data = i + 1 // in a single column, no number beside it tells a typo from a description
			}
			return i, data
		}
	}
	for header > 0 && allUnits(h.rows[header].cells) {
		above := h.rows[header-1]
		if r.looksLikeData(above.census) || len(trimEmpty(r.names(above.record, sample))) < max(sample.values, 1) ||
			above.line+1 < h.rows[header].line {
			break
		}
		header--
	}
	return header, data
}

func allUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isUnit(cell) })
}

func (r *Reader) hasWanted(names []string) bool {
	return len(r.options.Names) > 0 &&
		!slices.ContainsFunc(r.options.Names, func(want string) bool { return !slices.Contains(names, CleanName(want)) })
}

// names returns the cells of row as names for the columns of sample, or nil if they cannot be.
func (r *Reader) names(row record, sample headRow) []string {
	cells, width := row.cells, len(trimEmpty(sample.cells))
	if r.scanner.delimiter == ' ' {
		if cells = regroupWords(row, width); len(cells) != width {
			return nil
		}
	} else if len(trimEmpty(cells)) > width {
		if joined := joinBrackets(cells, string(r.scanner.delimiter)+" "); len(trimEmpty(joined)) >= width {
			cells = joined
		}
	}
	unnamedIndex := len(cells) == 2 && width == 2 && cells[0] == ""
	if filled(cells) < min(2, filled(sample.cells)) && !unnamedIndex {
		return nil
	}
	return headerNames(cells)
}

func headerNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = headerName(cell)
	}
	return names
}

// commentHeader finds names in a comment above the data, as numpy.savetxt writes them.
func (r *Reader) commentHeader(h head, data int) (names []string, line int) {
	sample := h.rows[len(h.rows)-1]
	for _, row := range slices.Backward(h.comments) {
		alone := scanner{delimiter: r.scanner.delimiter, aligned: r.scanner.aligned}
		row.cells = alone.split(nil, trim(row.text))
		found := r.names(row, sample)
		if row.line > h.rows[data].line || len(trimEmpty(found)) != len(trimEmpty(sample.cells)) || survey(found).count[number] > 0 {
			continue
		}
		aboveUnits := row.line+1 == line && allUnits(names) && !r.hasWanted(names)
		if names == nil || r.hasWanted(found) || aboveUnits {
			names, line = found, row.line
		}
	}
	return names, line
}

// regroupWords tries to cut a line of words into the given number of names:
// at wide gaps, or with units in brackets joined to the word before.
func regroupWords(row record, width int) []string {
	if len(row.cells) > width && strings.Trim(row.cells[0], "*$>&@-") == "" { // some other program's comment mark
		row.text = trim(strings.TrimPrefix(row.text, row.cells[0]))
		row.cells = row.cells[1:]
	}
	var wide []string
	for part := range strings.SplitSeq(strings.ReplaceAll(row.text, "\t", "  "), "  ") {
		if part = trim(part); part != "" {
			wide = append(wide, strings.Trim(part, `"`))
		}
	}
	if len(wide) == width && len(row.cells) > width {
		return wide
	}
	var names []string
	for _, cell := range joinBrackets(row.cells, " ") {
		if n := len(names); n > 0 && strings.IndexAny(cell, "([") == 0 && len(row.cells) > width && len(names[n-1]) < 200 {
			names[n-1] += " " + cell
		} else {
			names = append(names, cell)
		}
	}
	return names
}

// joinBrackets mends names that a delimiter inside brackets has cut apart.
func joinBrackets(cells []string, glue string) (names []string) {
	depth, from := 0, 0
	for i, cell := range cells {
		depth += strings.Count(cell, "(") + strings.Count(cell, "[") - strings.Count(cell, ")") - strings.Count(cell, "]")
		if depth <= 0 {
			names, depth, from = append(names, strings.Join(cells[from:i+1], glue)), 0, i+1
		}
	}
	return append(names, cells[from:]...)
}
