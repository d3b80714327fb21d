// Package records finds the rows of numbers in a table as people save it.
//
// Open or Stream looks at the top of the text and decides the delimiter, the
// header and the first row of data. The caller picks columns with Use, then
// calls Next for each row and Number or Float for each cell.
//
// Blank lines, ruled lines and comments are skipped anywhere. Other text is
// skipped only above and below the data, and Notes says so. A row that looks
// like data is always handed to the caller, so a damaged one is an error.
package records

import (
	"fmt"
	"io"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// Options fix what detection would otherwise decide.
type Options struct {
	Delimiter, Decimal string   // as on the command line
	HeaderRow          int      // counting lines from 1; 0 to detect it
	Names              []string // the columns that will be asked for, which helps to find the header
	Points             bool     // a list of points, with one coordinate for each of Names
	Matrix             bool     // no header: the first row holds numbers too, and Next returns it
	Workbook           bool     // the text is a sheet, where numbers with a point may stand beside text with decimal commas
}

// Reader reads the rows of data in order. Columns count from 0.
type Reader struct {
	Header  []string // the names by column; nil without a header
	Columns []int    // those that are not empty

	options        Options
	scanner, start scanner // start stays above the first row of data
	row            record
	rows           int // of data, so far

	headerLine       int
	headerCells      []string // as written
	width, widthLine int      // the columns that a row may fill, and the line that shows it
	used             []int
	chosen           bool
	motor            bool // the text is a rocket motor's RASP file
	totals           bool // the first row is labelled like a summary, so others may be
	sidelined        bool // cells beyond width have been ignored
	mark             byte // decimal; 0 until a number shows it
	grouped          bool // thousands are known to be separated

	above, comments, repeats, below skipped
	belowRow                        record // the first row of below
	notes                           []string
}

// Open starts to read text.
func Open(text string, o Options) (*Reader, error) {
	r := &Reader{options: o, scanner: scanner{text: text}}
	return r, r.open()
}

// Stream starts to read UTF-8 text, of which it holds about a megabyte at a time.
func Stream(text io.Reader, o Options) (*Reader, error) {
	r := &Reader{options: o, scanner: streamScanner(text)}
	return r, r.open()
}

// Numbered returns a Reader without rows. It describes the unnamed columns of a table that is not text.
func Numbered(columns int) *Reader {
	r := &Reader{Columns: make([]int, columns)}
	for c := range r.Columns {
		r.Columns[c] = c
	}
	return r
}

// Use names the columns that will be read. If the user chose them, numbers
// beside the table are no cause for doubt.
func (r *Reader) Use(columns []int, chosen bool) { r.used, r.chosen = columns, chosen }

// Next moves to the next row of data. It returns io.EOF after the last.
func (r *Reader) Next() error {
	for r.scanner.next(&r.row) {
		switch row := &r.row; {
		case row.comment:
			if startsAsNumber(trim(row.text)) {
				r.comments.add(*row)
			}
		case r.options.Matrix && r.rows == 0:
			r.rows++
			return nil
		case !startsAsNumber(r.cell(r.used[0])) && r.skipText():
		case r.below.count > 0:
			r.row = r.belowRow
			return r.strayText()
		default:
			if r.rows++; r.rows > fault.MaxRows && !r.options.Points {
				return tooManyRows()
			}
			return r.checkRow()
		}
	}
	if r.scanner.err != nil {
		return r.scanner.err
	}
	return io.EOF
}

// Line returns the line on which the current row starts.
func (r *Reader) Line() int { return r.row.line }

// Cells returns the text of the current row up to its last cell that is not empty.
func (r *Reader) Cells() []string { return trimEmpty(r.row.cells) }

// Missing reports whether a cell of the current row says that it has no value: it is empty, a dash, NaN or the like.
func (r *Reader) Missing(column int) bool {
	switch strings.ToLower(r.cell(column)) {
	case "", "-", "--", "\u2013", "\u2014", "nan", "-nan", "na", "n/a", "#n/a", "#nv", "<na>", "null", "none", "missing":
		return true
	}
	return false
}

// Name returns the name of a column, or "".
func (r *Reader) Name(column int) string {
	if column < len(r.Header) {
		return r.Header[column]
	}
	return ""
}

// List describes the columns for a message.
func (r *Reader) List() string {
	const most = 30
	var parts []string
	for _, c := range r.Columns[:min(len(r.Columns), most)] {
		name := "(no name)"
		if r.Name(c) != "" {
			name = Quote(r.Name(c))
		}
		parts = append(parts, fmt.Sprintf("%d %s", c+1, name))
	}
	if len(r.Columns) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(r.Columns)-most))
	}
	return strings.Join(parts, ", ")
}

// Where returns "line 7", or "row 7" in a workbook.
func (r *Reader) Where(line int) string { return fmt.Sprintf("%s %d", r.Unit(), line) }

// Unit returns "line", or "row" in a workbook.
func (r *Reader) Unit() string {
	if r.options.Workbook {
		return "row"
	}
	return "line"
}

func (r *Reader) cell(column int) string {
	if column < len(r.row.cells) {
		return r.row.cells[column]
	}
	return ""
}
