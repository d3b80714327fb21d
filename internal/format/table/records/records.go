// Package records finds the rows of numbers in a table as people save it.
//
// Open or Stream looks at the top of the text and settles the delimiter, the
// header and the first row of data. The caller picks columns with Use, then
// calls Next for each row and Number or Float for each cell.
//
// Blank lines, ruled lines and comments are skipped anywhere. Other text is
// skipped only above and below the data, and Notes says so. A row that looks
// like data is always handed to the caller, so a damaged one is an error.
package records

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// Options settle what detection would otherwise decide.
type Options struct {
	Delimiter, Decimal string   // as on the command line
	HeaderRow          int      // counting lines from 1; 0 to detect it
	Names              []string // the columns that will be asked for, which helps to find the header
	Points             bool     // a list of points, with one coordinate for each of Names
	Matrix             bool     // no header: the first row holds numbers too, and Next returns it
	Workbook           bool     // the text is a sheet, whose own numbers have a decimal point
}

// Reader reads the rows of data in order. Columns count from 0.
type Reader struct {
	Header  []string // the names by column; nil without a header
	Columns []int    // those that are not empty

	options        Options
	scanner, start scanner // start stays above the first row of data
	row            record

	headerLine       int
	headerCells      []string // as written
	width, widthLine int      // the columns that a row may fill, and the line that shows it
	used             []int
	chosen           bool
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
	r := &Reader{options: o, scanner: scanner{stream: bufio.NewReader(text)}}
	return r, r.open()
}

// Use names the columns that will be read. If the user chose them, numbers
// beside the table are no cause for doubt.
func (r *Reader) Use(columns []int, chosen bool) { r.used, r.chosen = columns, chosen }

// Estimate returns about how many rows of data are in memory, and never many more.
func (r *Reader) Estimate() (rows int) {
	for line, rest := "", r.scanner.text; rest != ""; {
		line, rest = cutLine(rest)
		if line = trim(line); line != "" && line[0] != '#' && line[0] != '%' && line[0] != '/' &&
			(isDigit(line[0]) || strings.ContainsAny(line, "0123456789")) {
			rows++
		}
	}
	return rows
}

// Next moves to the next row of data. It returns io.EOF after the last.
func (r *Reader) Next() error {
	for r.scanner.next(&r.row) {
		switch row := &r.row; {
		case row.comment:
			if startsAsNumber(trim(row.text)) {
				r.comments.add(*row)
			}
		case !startsAsNumber(r.cell(r.used[0])) && r.skipText():
		case r.below.count > 0:
			r.row = r.belowRow
			return r.strayText()
		case len(row.cells) == r.width || r.options.Matrix:
			return nil
		default:
			return r.checkWidth()
		}
	}
	if r.scanner.err != nil {
		return r.scanner.err
	}
	return io.EOF
}

// skipText skips the current row if it repeats the header or may be a footnote.
func (r *Reader) skipText() bool {
	cells := r.row.cells
	if r.headerCells != nil && slices.Equal(cells, r.headerCells) {
		r.repeats.add(r.row)
		return true
	}
	fillsColumns := filled(cells) == len(r.Columns) || r.scanner.delimiter != ' ' && filled(cells) >= max(len(r.used), 2)
	if fillsColumns || r.looksLikeData(survey(cells)) {
		return false
	}
	if r.below.add(r.row); r.below.count == 1 {
		r.belowRow = record{line: r.row.line, text: r.row.text}
	}
	return true
}

func (r *Reader) strayText() error {
	return fault.Inputf("%s: %s stands between rows of numbers; start it with # if it is a remark, and keep only one table in a file",
		r.Where(r.row.line), Quote(r.row.text))
}

// checkWidth refuses a row whose cells may have slipped out of their columns.
func (r *Reader) checkWidth() error {
	cells, delimiter := trimEmpty(r.row.cells), r.scanner.delimiter
	switch {
	case len(cells) == r.width:
		return nil
	case len(cells) < r.width:
		// An empty cell that is needed is reported by its column. Otherwise only
		// blanks, or commas without a header, leave open which cell is missing.
		if slices.Max(r.used) >= len(cells) || delimiter != ' ' && (delimiter != ',' || r.Header != nil || len(r.row.cells) >= r.width) {
			return nil
		}
	case delimiter == ' ':
	case survey(cells[r.width:]).values == 0,
		r.chosen && r.Header != nil && (delimiter != ',' || len(r.row.cells) <= len(r.Header)):
		if !r.sidelined {
			r.noteOnce(fmt.Sprintf("ignored the cells beyond column %d, first in %s", r.width, r.Where(r.row.line)))
		}
		r.sidelined = true
		return nil
	}
	remedy := "a table has one point in each row, so unfold one that runs on across the row, and fill in what is missing"
	switch {
	case delimiter == ',' && r.options.Points && r.least() == 1:
		remedy = "if the commas are decimal, give --decimal ,"
	case delimiter == ',':
		remedy = "quote numbers that hold a comma or save the file with semicolons, give every column a name, and start a title with #"
	case delimiter != ' ' && r.Header != nil:
		remedy = "give every column a name in the header"
	}
	return fault.Inputf("%s has %d cells where %s has %d; %s", r.Where(r.row.line), len(cells), r.Where(r.widthLine), r.width, remedy)
}

// Line returns the line on which the current row starts.
func (r *Reader) Line() int { return r.row.line }

// Cells returns the text of the current row up to its last cell that is not empty.
func (r *Reader) Cells() []string { return trimEmpty(r.row.cells) }

// AxisStart returns the column after the corner, when the current row is the first of a matrix.
func (r *Reader) AxisStart() int {
	if r.scanner.delimiter != ' ' {
		return r.Columns[0] + 1
	}
	// Between blanks, an empty corner leaves no cell and one of two words leaves two.
	var below record
	for s := r.scanner.ahead(); s.next(&below) && below.comment; {
	}
	start := len(r.row.cells) - len(below.cells) + 1
	if start == 0 && classify(r.row.cells[0]) == number || start > 1 && start < len(r.row.cells) && classify(r.row.cells[start-1]) == word {
		return start
	}
	return 1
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
func (r *Reader) Where(line int) string { return fmt.Sprintf("%s %d", r.unit(), line) }

func (r *Reader) unit() string {
	if r.options.Workbook {
		return "row"
	}
	return "line"
}

func (r *Reader) place(column int) string {
	place := fmt.Sprintf("%s, column %d", r.Where(r.row.line), column+1)
	if name := r.Name(column); name != "" {
		place += " (" + Quote(name) + ")"
	}
	return place
}

func (r *Reader) cell(column int) string {
	if column < len(r.row.cells) {
		return r.row.cells[column]
	}
	return ""
}
