package records

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hinge-relu/hinge/internal/fault"
)

// In the text of a workbook, these stand for cells that are neither numbers nor text. They are spelled like a
// spreadsheet's own errors, so that a row with one is never taken for a title or a remark.
const (
	NoResult    = "#UNCALCULATED!" // a formula that was saved without a result
	Placeholder = "#PLACEHOLDER!"  // a formula with a 0 that nothing calculated
	True        = "#TRUE!"
	False       = "#FALSE!"
)

const recalculate = "open the workbook in a spreadsheet program, recalculate it, and save it"

var standIns = map[string]string{
	NoResult: "the formula was saved without a result; " + recalculate,
	Placeholder: "the formula's saved result, 0, may be only a placeholder, since the program that wrote the " +
		"workbook left the calculation for later; " + recalculate,
	True:  "TRUE is a truth value, not a number; write 1 if that is meant",
	False: "FALSE is a truth value, not a number; write 0 if that is meant",
}

var datePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?:\d\d)([T :]|$)`)

// unlessGiven returns advice about a flag, or nothing if the user has given that flag.
func unlessGiven(given bool, advice string) string {
	if given {
		return ""
	}
	return advice
}

// place names a cell of the current row.
func (r *Reader) place(column int) string {
	place := fmt.Sprintf("%s, column %d", r.Where(r.row.line), column+1)
	if name := r.Name(column); name != "" {
		place += " (" + Quote(name) + ")"
	}
	if cell, err := excelize.CoordinatesToCellName(column+1, r.row.line); r.options.Workbook && err == nil {
		return "cell " + cell + ", in " + place
	}
	return place
}

func (r *Reader) ambiguous(column int) error {
	cell := r.cell(column)
	mark := cell[strings.IndexAny(cell, ".,")]
	return fault.Inputf("%s: %s is ambiguous; give --decimal %c if %q marks decimals, "+
		"or --decimal %c if it separates thousands", r.place(column), Quote(cell), mark, string(mark), otherMark(mark))
}

// notNumber says why a cell of the current row has no value.
func (r *Reader) notNumber(column int) error {
	cell, place := r.cell(column), r.place(column)
	uncut := filled(r.row.cells) == 1 && r.row.cells[0] != "" && classify(r.row.text) != number
	switch {
	case r.options.Workbook && standIns[cell] != "":
		return fault.Inputf("%s: %s", place, standIns[cell])
	case cell == "" && uncut && !r.options.Workbook:
		return fault.Inputf("%s is missing from %s, where the delimiter is %s; correct the line or start it with #%s",
			place, Quote(r.row.text), delimiterName(r.scanner.delimiter),
			unlessGiven(r.options.Delimiter != "", ", or give --delimiter"))
	case cell == "":
		return fault.Inputf("%s is empty; fill it in, or remove the row", place)
	case isNonFinite(cell):
		return fault.Inputf("%s: %s is not a finite number; correct it, or remove the row", place, Quote(cell))
	case classify(cell) == number:
		return fault.Inputf("%s: %s does not fit the decimal mark %q of this table; correct it%s",
			place, Quote(cell), string(r.mark),
			unlessGiven(r.options.Decimal != "", ", or give --decimal "+string(otherMark(r.mark))))
	case datePattern.MatchString(cell):
		return fault.Inputf("%s: %s is a date or time written as text, not a number; "+
			"write it as a count of days or seconds, or in a workbook as a date", place, Quote(cell))
	}
	mayBeHeader := classify(cell) == word && !r.options.Points && r.options.HeaderRow == 0
	return fault.Inputf("%s: %s is not a number; correct it, or start the line with # to leave it out%s",
		place, Quote(cell),
		unlessGiven(!mayBeHeader, fmt.Sprintf(", or give --header-row %d if it is the header", r.row.line)))
}
