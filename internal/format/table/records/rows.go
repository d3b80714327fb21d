package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// checkRow refuses a row whose numbers would be read without being a point.
func (r *Reader) checkRow() error {
	if r.options.Matrix {
		return r.checkMatrixRow()
	}
	if label := r.cell(r.Columns[0]); !startsAsNumber(label) && isSummary(label) {
		if r.totals = r.totals || r.rows == 1; !r.totals {
			return fault.Inputf("%s: %s marks a summary, not a point; remove the row, or change its label", r.Where(r.row.line), Quote(label))
		}
	}
	if len(r.row.cells) == r.width {
		return nil
	}
	if r.motor && describesMotor(r.row.text) {
		return fault.Inputf("%s: a second motor starts here; keep one motor in a file", r.Where(r.row.line))
	}
	return r.checkWidth()
}

func isSummary(label string) bool {
	switch strings.ToLower(strings.TrimSuffix(label, ":")) {
	case "total", "totals", "subtotal", "grand total", "sum", "average", "mean", "summe", "gesamt":
		return true
	}
	return false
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
	case delimiter == ',' && r.options.Points && r.least() == 1 && r.options.Decimal == "":
		remedy = "if the commas are decimal, give --decimal ,"
	case delimiter == ',':
		remedy = "quote numbers that hold a comma or save the file with semicolons, give every column a name, and start a title with #"
	case delimiter != ' ' && r.Header != nil:
		remedy = "give every column a name in the header"
	}
	return fault.Inputf("%s has %d cells where %s has %d; %s", r.Where(r.row.line), len(cells), r.Where(r.widthLine), r.width, remedy)
}
