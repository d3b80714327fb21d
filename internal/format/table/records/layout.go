package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// open decides the delimiter and the header, and stops above the first row of data.
func (r *Reader) open() (err error) {
	s := &r.scanner
	if r.mark, err = parseMark(r.options.Decimal); err != nil {
		return err
	}
	if s.fill(); s.err != nil {
		return s.err
	}
	if strings.Contains(s.text[:min(len(s.text), lookAheadBytes)], "\x00") {
		return fault.Inputf("this is not text: it holds NUL bytes; save the table as CSV in UTF-8")
	}
	if r.options.HeaderRow < 0 {
		return fault.Inputf("--header-row %d is not a line; lines count from 1", r.options.HeaderRow)
	}
	if r.options.HeaderRow == 0 && !r.options.Matrix {
		r.skipMotor()
	}
	if err := r.chooseDelimiter(); err != nil {
		return err
	}
	var given record
	if r.options.HeaderRow > 0 && !r.options.Matrix {
		if !s.next(&given) || given.line != r.options.HeaderRow {
			return fault.Inputf("%s %d holds no names; check --header-row", r.Unit(), r.options.HeaderRow)
		}
		if given.comment {
			given.cells = s.split(nil, trim(given.text))
		}
	}
	h, err := r.readHead()
	if err != nil {
		return err
	}
	data := 0
	switch {
	case !r.options.Matrix:
		data = r.chooseHeader(h, given)
	case r.options.HeaderRow == 0:
		data = r.findAxis(h)
	}
	for _, row := range h.rows[:data] {
		if row.line != r.headerLine {
			r.above.add(row.record)
		}
	}
	s.text, s.line = h.rows[data].before.text, h.rows[data].before.line
	r.start = *s.ahead()
	r.chooseColumns(h.rows[len(h.rows)-1])
	return nil
}

// chooseDelimiter also moves to --header-row, since the lines above it are no evidence.
func (r *Reader) chooseDelimiter() error {
	s := &r.scanner
	given, err := parseDelimiter(r.options.Delimiter)
	if err != nil {
		return err
	}
	if declared := s.cutDeclaration(); given == 0 {
		given = declared
	}
	for s.line+1 < r.options.HeaderRow {
		if _, ok := s.nextLine(); !ok {
			return fault.Inputf("--header-row %d is past the last %s, which is %d", r.options.HeaderRow, r.Unit(), s.line)
		}
	}
	commasAreDecimal := r.mark == ',' && !strings.Contains(s.text, `"`)
	switch {
	case given == ',' && commasAreDecimal:
		return fault.Inputf("the comma cannot be both delimiter and decimal mark unless the numbers are quoted; change --delimiter or --decimal")
	case given != 0:
		s.delimiter = given
		return nil
	case r.motor:
		s.delimiter = ' '
	case commasAreDecimal:
		s.detectDelimiter("\t;| ")
	default:
		s.detectDelimiter("\t;|, ")
	}
	if s.delimiter == ',' && r.least() == 1 && r.mark == 0 && r.isOneColumn() {
		s.delimiter = '\t'
	}
	s.aligned = s.delimiter == '\t' && !r.options.Matrix && s.ahead().alignsWithTabs()
	return nil
}

// isOneColumn reports whether the one name wanted stands alone above the data,
// which makes the commas below it decimal.
func (r *Reader) isOneColumn() bool {
	h, err := r.readHead()
	return err == nil && len(h.rows) > 1 && len(h.rows[len(h.rows)-2].cells) == 1 && r.hasWanted(h.rows[len(h.rows)-2].cells)
}

// chooseHeader returns the index in h.rows of the first row of data.
func (r *Reader) chooseHeader(h head, given record) int {
	sample := h.rows[len(h.rows)-1]
	header, data := r.findHeader(h)
	switch {
	case given.line > 0:
		if r.Header, r.headerLine = r.names(given, sample), given.line; r.Header == nil && r.scanner.delimiter != ' ' {
			r.Header = headerNames(given.cells)
		} else if r.Header == nil {
			r.above.add(given)
		}
	case header >= 0:
		given = h.rows[header].record
		r.Header, r.headerLine = r.names(given, sample), given.line
	default:
		r.Header, r.headerLine = r.commentHeader(h, data)
	}
	r.headerCells = given.cells
	return data
}

// chooseColumns counts as columns those with a name, with a cell in sample, or with a number near it.
func (r *Reader) chooseColumns(sample headRow) {
	r.width, r.widthLine = len(trimEmpty(sample.cells)), sample.line
	if named := len(trimEmpty(r.Header)); r.Header != nil {
		// Under a header, a number in an unnamed column may be half of 1,5.
		if r.scanner.delimiter == ',' && len(trimEmpty(sample.cells)) > len(r.Header) || sample.values <= named {
			r.width = named
		}
		r.width, r.widthLine = max(r.width, named), r.headerLine
	}
	numeric := make([]bool, r.width)
	var row record
	for s, n := r.scanner.ahead(), 0; n < sampleRows && s.next(&row); n++ {
		for c := 0; !row.comment && c < min(r.width, len(row.cells)); c++ {
			numeric[c] = numeric[c] || startsAsNumber(row.cells[c])
		}
	}
	for c := range r.width {
		if r.Name(c) != "" || c < len(sample.cells) && sample.cells[c] != "" || numeric[c] {
			r.Columns = append(r.Columns, c)
		}
	}
	r.used = r.Columns
}

// skipped is a run of rows that are not data.
type skipped struct {
	count int
	first string // its line and text
}

func (s *skipped) add(row record) {
	if s.count++; s.count == 1 {
		s.first = fmt.Sprintf("%d (%s)", row.line, Quote(row.text))
	}
}

func (r *Reader) noteOnce(note string) {
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// Notes says what was assumed and what was left out in the rows read so far.
func (r *Reader) Notes() (notes []string) {
	if d := r.scanner.delimiter; d != ',' && r.options.Delimiter == "" && len(r.Columns) > 1 {
		notes = append(notes, "delimiter "+delimiterName(d))
	}
	if r.mark == ',' && r.options.Decimal == "" {
		notes = append(notes, "decimal comma")
	}
	for i, s := range []skipped{r.above, r.comments, r.repeats, r.below} {
		why := [...]string{"text above the data", "commented out", "a repeated header", "text below the data"}[i]
		if s.count == 1 {
			notes = append(notes, fmt.Sprintf("skipped %s %s: %s", r.Unit(), s.first, why))
		} else if s.count > 1 {
			notes = append(notes, fmt.Sprintf("skipped %s %s and %d more: %s", r.Unit(), s.first, s.count-1, why))
		}
	}
	return append(notes, r.notes...)
}
