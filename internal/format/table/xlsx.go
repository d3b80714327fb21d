package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// maxCells bounds the empty cells that a sheet can claim by writing far to the right.
const maxCells = 5 * fault.MaxRows

// ReadXLSX reads a table from a workbook: from o.Sheet, or else from the only
// visible sheet with rows of numbers. It reads stored values, however they are displayed.
func ReadXLSX(data []byte, o Options) (*Table, error) {
	if o.Delimiter != "" {
		return nil, fault.Inputf("--delimiter is for text, and this is a workbook; leave it out")
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	if err := checkArchive(data); err != nil {
		return nil, err
	}
	s, err := chooseSheet(data, o.Sheet)
	if err != nil {
		return nil, err
	}
	o.Delimiter = "tab"
	t, err := read(s.text, o, true)
	if err != nil {
		return nil, fault.Inputf("sheet %s: %w%s", records.Quote(s.name), err, s.formulaRemark("; "))
	}
	t.Notes = append([]string{"sheet " + records.Quote(s.name) + s.formulaRemark(": ")}, t.Notes...)
	return t, nil
}

func damaged(cause error) error {
	return fault.Inputf("this is not a readable .xlsx workbook (%w); save it again as .xlsx without a password, or as CSV", cause)
}

// checkArchive unpacks every part once, because excelize allocates the size
// that a part claims and takes broken XML for the end of a sheet.
func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	room := uint64(fault.MaxFileBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return fault.Inputf("the workbook unpacks to more than the limit of 2 GiB; save the sheet alone, as CSV")
		}
		room -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if err := checkPart(part); err != nil {
			return damaged(fmt.Errorf("%s: %w", records.Quote(part.Name), err))
		}
	}
	return nil
}

func checkPart(part *zip.File) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	if strings.Contains(part.Name, "worksheets/") && strings.HasSuffix(part.Name, ".xml") {
		decoder := xml.NewDecoder(r)
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	_, err = io.Copy(io.Discard, r)
	return err
}

// sheet is a worksheet as tab-separated text, one line for each row.
type sheet struct {
	name, text   string
	numericRows  int // with two or more numbers
	emptyFormula int // the first row that ends in a formula without a stored value, or 0
}

func (s sheet) formulaRemark(prefix string) string {
	if s.emptyFormula == 0 {
		return ""
	}
	return fmt.Sprintf("%sformulas without a stored value count as empty, first in row %d (a spreadsheet program stores the values when it saves)",
		prefix, s.emptyFormula)
}

func chooseSheet(data []byte, want string) (s sheet, err error) {
	defer func() {
		// excelize trusts the indices in a workbook.
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	// With equal limits nothing is unpacked to temporary files.
	limit := int64(fault.MaxFileBytes)
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return s, damaged(err)
	}
	defer func() { _ = book.Close() }()
	names := book.GetSheetList()
	if want != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
		if position, err := strconv.Atoi(want); err == nil && 1 <= position && position <= len(names) {
			i = position - 1
		}
		if i < 0 {
			return s, fault.Inputf("--sheet %s: there is no such sheet; the sheets are %s", records.Quote(want), listSheets(names))
		}
		return readSheet(book, names[i])
	}
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		next, err := readSheet(book, name)
		switch {
		case err != nil:
			return s, err
		case s.numericRows > 1 && next.numericRows > 1:
			return s, fault.Inputf("several sheets hold numbers, so choose one with --sheet; the sheets are %s", listSheets(names))
		case s.text == "" || next.numericRows > s.numericRows:
			s = next
		}
	}
	if s.name == "" {
		return s, damaged(errors.New("it has no visible sheet"))
	}
	return s, nil
}

func listSheets(names []string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%d %s", i+1, records.Quote(name))
	}
	return strings.Join(parts, ", ")
}

func readSheet(book *excelize.File, name string) (sheet, error) {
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
		if writeRow(&text, cells) > 1 {
			s.numericRows++
		}
	}
	if err := rows.Close(); err != nil {
		return s, damaged(err)
	}
	s.text = text.String()
	return s, nil
}

// writeRow writes a line and returns how many of its cells start like numbers.
func writeRow(text *strings.Builder, cells []string) (numbers int) {
	for i, cell := range cells {
		if i > 0 {
			text.WriteByte('\t')
		}
		if cell == "" {
			continue
		}
		if strings.IndexAny(strings.TrimLeft(cell, " +-−"), "0123456789") == 0 {
			numbers++
		}
		if f, err := strconv.ParseFloat(cell, 64); err == nil && strings.Trim(cell, "0123456789+-.eE") == "" {
			// Excel stores the 1.1 that was typed as 1.1000000000000001.
			if len(cell) > 15 && f != 0 {
				cell = strconv.FormatFloat(f, 'g', -1, 64)
			}
		} else if cell = records.CleanName(cell); strings.ContainsAny(cell, `"#`) && cell[0] != '#' {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text.WriteString(cell)
	}
	text.WriteByte('\n')
	return numbers
}
