package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// maxCells bounds the empty cells that a sheet can claim by writing far to the right.
const maxCells = 5 * fault.MaxRows

// sheet is a worksheet as tab-separated text, one line for each row.
type sheet struct {
	name, text   string
	numericRows  int  // with two or more numbers
	commas       bool // some number is text with a comma
	emptyFormula int  // the first row that ends in a formula without a stored value, or 0
}

func (s sheet) formulaRemark(prefix string) string {
	if s.emptyFormula == 0 {
		return ""
	}
	return fmt.Sprintf("%sformulas without a stored value count as empty, first in row %d (a spreadsheet program stores the values when it saves)",
		prefix, s.emptyFormula)
}

// readSheet tells numbers from text if typed is set, which makes excelize load the whole sheet.
func readSheet(book *excelize.File, name string, typed bool) (sheet, error) {
	s := sheet{name: name}
	rows, err := book.Rows(name)
	if err != nil {
		return s, damaged(err)
	}
	var text strings.Builder
	for row, total := 1, 0; rows.Next(); row++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return s, damaged(err)
		}
		if total += len(cells); total > maxCells || int64(text.Len()) > fault.MaxFileBytes {
			return s, fault.Inputf("sheet %s spans more than the limit of %d cells or 2 GiB; save the table alone, as CSV", records.Quote(name), maxCells)
		}
		if len(cells) > 0 && cells[len(cells)-1] == "" && s.emptyFormula == 0 {
			s.emptyFormula = row
		}
		s.writeRow(&text, cells, func(column int) bool { return typed && holdsNumber(book, name, column, row) })
	}
	if err := rows.Close(); err != nil {
		return s, damaged(err)
	}
	s.text = text.String()
	return s, nil
}

func holdsNumber(book *excelize.File, sheet string, column, row int) bool {
	cell, _ := excelize.CoordinatesToCellName(column+1, row)
	kind, _ := book.GetCellType(sheet, cell)
	return kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber
}

// writeRow writes one line, and takes note of its numbers.
func (s *sheet) writeRow(text *strings.Builder, cells []string, isNumber func(column int) bool) {
	numbers := 0
	for i, cell := range cells {
		if i > 0 {
			text.WriteByte('\t')
		}
		if cell == "" {
			continue
		}
		if strings.IndexAny(strings.TrimLeft(cell, " +-−"), "0123456789") == 0 {
			numbers, s.commas = numbers+1, s.commas || strings.Contains(cell, ",")
		}
		if f, err := strconv.ParseFloat(cell, 64); err == nil && strings.Trim(cell, "0123456789+-.eE") == "" {
			// Excel stores the 1.1 that was typed as 1.1000000000000001.
			if len(cell) > 15 && f != 0 {
				cell = strconv.FormatFloat(f, 'g', -1, 64)
			}
			// A further zero keeps the number 1.250 apart from text in which the point separates thousands.
			if _, decimals, _ := strings.Cut(cell, "."); len(decimals) == 3 && !strings.ContainsAny(decimals, "eE") && isNumber(i) {
				cell += "0"
			}
		} else if cell = records.CleanName(cell); strings.ContainsAny(cell, `"#`) && cell[0] != '#' {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text.WriteString(cell)
	}
	text.WriteByte('\n')
	if numbers > 1 {
		s.numericRows++
	}
}
