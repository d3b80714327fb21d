package table

import (
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/format/table/workbook"
)

const (
	previewRows    = 5   // enough to recognise a column by
	previewColumns = 200 // more than a person will look through
)

// Preview is the top of a table, split as Read would split it. It holds as much as could be made out,
// which may be nothing: saying what is wrong with a table is left to Read.
type Preview struct {
	Sheets  []string `json:"sheets"` // of a workbook
	Columns []Column `json:"columns"`
}

// Column is a column that is not empty.
type Column struct {
	Position int      `json:"position"` // counting from 1
	Name     string   `json:"name"`     // empty without a header
	Cells    []string `json:"cells"`    // of the first rows of data
}

// PreviewText returns the top of a table in text.
func PreviewText(text string, o Options) *Preview {
	return &Preview{Columns: topColumns(text, o.forRecords(false))}
}

// PreviewXLSX returns the sheets of a workbook, and the top of the one that ReadXLSX would take.
func PreviewXLSX(data []byte, o Options) *Preview {
	p := &Preview{Sheets: workbook.SheetNames(data)}
	sheet, err := workbook.Read(data, o.Sheet, o.Decimal != "")
	if err == nil {
		o.Delimiter = "tab"
		p.Columns = topColumns(sheet.Text, o.forRecords(true))
	}
	return p
}

// PreviewArray returns the top of an array. A number that is not finite shows as an empty cell.
func PreviewArray(a Array) *Preview {
	rows, columns := a.Shape()
	p := new(Preview)
	for c := range min(columns, previewColumns) {
		column := Column{Position: c + 1, Cells: make([]string, min(rows, previewRows))}
		for row := range column.Cells {
			if value, err := a.At(row, c); err == nil {
				column.Cells[row] = literal.Brief(value)
			}
		}
		p.Columns = append(p.Columns, column)
	}
	return p
}

func topColumns(text string, o records.Options) (columns []Column) {
	r, err := records.Open(text, o)
	if err != nil || len(r.Columns) == 0 {
		return nil
	}
	for _, c := range r.Columns[:min(len(r.Columns), previewColumns)] {
		columns = append(columns, Column{Position: c + 1, Name: r.Name(c)})
	}
	if o.Matrix {
		if r.Next() != nil {
			return columns
		}
		addRow(columns, r.Cells())
		r.Corner()
	} else {
		r.Use(r.Columns, true)
	}
	for len(columns[0].Cells) < previewRows && r.Next() == nil {
		addRow(columns, r.Cells())
	}
	return columns
}

func addRow(columns []Column, cells []string) {
	for i, column := range columns {
		cell := ""
		if column.Position <= len(cells) {
			cell = cells[column.Position-1]
		}
		columns[i].Cells = append(columns[i].Cells, cell)
	}
}
