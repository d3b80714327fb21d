package records

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/fault"
)

// findAxis returns the index in h.rows of the first row of a matrix. A damaged
// one must not pass for a title, or the row below would take its place.
func (r *Reader) findAxis(h head) int {
	axis := len(h.rows) - 1
	below := h.rows[axis].before
	below.next(new(record))
	width := max(filled(h.rows[axis].cells), filled(below.peek()))
	for ; axis > 0; axis-- {
		row, above := h.rows[axis], h.rows[axis-1]
		numberInCorner := row.first >= suspect && filled(row.cells) == width
		full := filled(above.cells) >= max(width-1, 2) &&
			(r.scanner.delimiter != ' ' || len(above.cells) <= width || above.count[number] >= width-1)
		numeric := above.count[number] >= 2 && r.looksLikeData(above.census)
		if axis > 1 && isBareRow(above, h.rows[axis-2]) {
			continue
		}
		if width == 2 && numberInCorner && r.isOneValueAxis(above, row) {
			return axis - 1
		}
		if !numeric && (!numberInCorner || !full) {
			break
		}
	}
	return axis
}

// isBareRow reports whether a row has only its value of the first axis, as one without values does, and stands right
// below a row of numbers.
func isBareRow(row, above headRow) bool {
	return row.count[number] == 1 && filled(row.cells) == 1 && above.count[number] >= 2
}

// isOneValueAxis reports whether a row holds one number, which stands above the last cell of the row below.
func (r *Reader) isOneValueAxis(row, below headRow) bool {
	cells := trimEmpty(row.cells)
	if row.count[number] != 1 || classify(cells[len(cells)-1]) != number {
		return false
	}
	return len(cells) == len(trimEmpty(below.cells)) || r.scanner.delimiter == ' ' && len(cells) == 1
}

// peek returns the cells of the next record that is not a comment.
func (s *scanner) peek() []string {
	var r record
	for s = s.ahead(); s.next(&r); {
		if !r.comment {
			return r.cells
		}
	}
	return nil
}

func firstFilled(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}

// Corner is for the first row of a matrix, and takes the place of Use. It returns
// the column of the first axis in the rows below, and that in which the second starts in this row.
func (r *Reader) Corner() (left, start int) {
	cells, below := r.Cells(), r.scanner.peek()
	if start = 1; r.scanner.delimiter != ' ' {
		left = firstFilled(cells)
		if left > 0 && classify(cells[left]) != word && (firstFilled(below) < left || r.hasNumberBelow(left-1)) {
			left--
		}
		start = left + 1
	} else if n := len(cells) - len(below) + 1; n == 0 && classify(cells[0]) == number || n > 1 && n < len(cells) && classify(cells[n-1]) == word {
		start = n // between blanks, an empty corner leaves no cell, and one of two words leaves two
	}
	r.Columns = nil
	for c := left; c <= left+len(cells)-start; c++ {
		r.Columns = append(r.Columns, c)
	}
	r.used, r.widthLine = r.Columns, r.row.line
	return left, start
}

// hasNumberBelow reports whether one of the next rows has a number in a column.
func (r *Reader) hasNumberBelow(column int) bool {
	var row record
	for s, n := r.scanner.ahead(), 0; n < sampleRows && s.next(&row); n++ {
		if column < len(row.cells) && classify(row.cells[column]) == number {
			return true
		}
	}
	return false
}

// checkMatrixRow refuses a row that does not line up with the first. Labels may stand to its left.
// Cells that are missing at its end are reported as empty, unless blanks leave open which are missing.
func (r *Reader) checkMatrixRow() error {
	cells, left := r.Cells(), r.Columns[0]
	width := left + len(r.Columns)
	fits := len(cells) == width || left < len(cells) && len(cells) < width && r.scanner.delimiter != ' '
	if fits && survey(cells[:left]).values == 0 {
		return nil
	}
	return fault.Inputf("%s has %d cells, which do not line up with the %d values of the axis in %s; "+
		"fill every cell of the matrix%s", r.Where(r.row.line), filled(cells), len(r.Columns)-1, r.Where(r.widthLine),
		unlessGiven(r.options.HeaderRow > 0, ", or give --header-row if the axis is elsewhere"))
}

// IsNumber reports whether text is a number, with either decimal mark.
func IsNumber(text string) bool { return classify(text) == number }
