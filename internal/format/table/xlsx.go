package table

import (
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/format/table/workbook"
)

// ReadXLSX reads a table from a workbook: from o.Sheet, or else from the only
// visible sheet with rows of numbers. It reads stored values, however they are displayed.
func ReadXLSX(data []byte, o Options) (*Table, error) {
	if o.Delimiter != "" {
		return nil, fault.Inputf("--delimiter is for text, and this is a workbook; leave it out")
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	sheet, err := workbook.Read(data, o.Sheet, o.Decimal != "")
	if err != nil {
		return nil, err
	}
	o.Delimiter = "tab"
	t, err := readText(sheet.Text, o, true)
	if err != nil {
		return nil, fault.Inputf("sheet %s: %w", records.Quote(sheet.Name), err)
	}
	t.Notes = append([]string{"sheet " + records.Quote(sheet.Name)}, t.Notes...)
	return t, nil
}
