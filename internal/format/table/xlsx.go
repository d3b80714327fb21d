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
	s, err := openSheet(data, o)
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

func openSheet(data []byte, o Options) (s sheet, err error) {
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
	if s, err = chooseSheet(book, o.Sheet); err != nil || !s.commas && o.Decimal == "" {
		return s, err
	}
	return readSheet(book, s.name, true)
}

func chooseSheet(book *excelize.File, want string) (s sheet, err error) {
	names := book.GetSheetList()
	if want != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
		if position, err := strconv.Atoi(want); err == nil && 1 <= position && position <= len(names) {
			i = position - 1
		}
		if i < 0 {
			return s, fault.Inputf("--sheet %s: there is no such sheet; the sheets are %s", records.Quote(want), listSheets(names))
		}
		return readSheet(book, names[i], false)
	}
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		next, err := readSheet(book, name, false)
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
