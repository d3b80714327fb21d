// Package workbook turns a sheet of an .xlsx workbook into tab-separated text, which package records reads.
package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// book is an open workbook.
type book struct {
	*excelize.File
	archive  *zip.Reader
	unpacked uint64 // bytes
}

// Read returns the sheet that want names or numbers, or else the only visible one with rows of numbers.
// With decimalGiven, the user has said which mark the numbers that are stored as text have.
func Read(data []byte, want string, decimalGiven bool) (s Sheet, err error) {
	b := new(book)
	if err := b.openArchive(data); err != nil {
		return s, err
	}
	defer func() {
		// excelize trusts the indices in a workbook.
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	// With equal limits nothing is unpacked to temporary files.
	options := excelize.Options{UnzipSizeLimit: fault.MaxFileBytes, UnzipXMLSizeLimit: fault.MaxFileBytes}
	options.RawCellValue = true
	if b.File, err = excelize.OpenReader(bytes.NewReader(data), options); err != nil {
		return s, damaged(err)
	}
	defer func() { _ = b.Close() }()
	if want == "" {
		s, err = b.sheetWithNumbers()
	} else {
		s, err = b.sheetCalled(want)
	}
	if err != nil || !s.commas && !decimalGiven {
		return s, err
	}
	return b.readSheet(s.Name, true)
}

func damaged(cause error) error {
	return fault.Inputf("this is not a readable .xlsx workbook (%w); "+
		"save it again as .xlsx without a password, or as CSV", cause)
}

// openArchive unpacks every part once, because excelize allocates the size that a part claims.
func (b *book) openArchive(data []byte) (err error) {
	if b.archive, err = zip.NewReader(bytes.NewReader(data), int64(len(data))); err != nil {
		return damaged(err)
	}
	for _, part := range b.archive.File {
		if part.UncompressedSize64 > fault.MaxFileBytes-b.unpacked {
			return fault.Inputf("the workbook unpacks to more than the limit of 2 GiB; save the sheet alone, as CSV")
		}
		b.unpacked += part.UncompressedSize64
	}
	for _, part := range b.archive.File {
		err := readPart(part, func(r io.Reader) error {
			_, err := io.Copy(io.Discard, r)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func readPart(part *zip.File, read func(io.Reader) error) error {
	r, err := part.Open()
	if err == nil {
		err = errors.Join(read(r), r.Close())
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", records.Quote(part.Name), err))
	}
	return nil
}

// readPartEnding reads the part of the archive whose path ends in the given one.
func (b *book) readPartEnding(end string, read func(io.Reader) error) error {
	normal := func(name string) string { return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/"))) }
	for _, part := range b.archive.File {
		if strings.HasSuffix(normal(part.Name), normal(end)) {
			return readPart(part, read)
		}
	}
	return damaged(fmt.Errorf("it lacks %s", records.Quote(end)))
}

// readSheetPart reads the XML of a sheet.
func (b *book) readSheetPart(name string, read func(io.Reader) error) error {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	err := b.readPartEnding("workbook.xml.rels", func(r io.Reader) error { return xml.NewDecoder(r).Decode(&links) })
	if err != nil {
		return err
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name == name && sheet.ID == link.ID {
				return b.readPartEnding(link.Target, read)
			}
		}
	}
	return damaged(fmt.Errorf("it lacks the sheet %s", records.Quote(name)))
}

// sheetCalled prefers a name to a position: every sheet has a name, so none is then out of reach.
func (b *book) sheetCalled(want string) (Sheet, error) {
	names := b.GetSheetList()
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
	if position, err := strconv.Atoi(want); i < 0 && err == nil && position <= len(names) {
		i = position - 1
	}
	if i < 0 {
		return Sheet{}, fault.Inputf("--sheet %s: there is no such sheet; the sheets are %s",
			records.Quote(want), list(names))
	}
	return b.readSheet(names[i], false)
}

func (b *book) sheetWithNumbers() (s Sheet, err error) {
	names := b.GetSheetList()
	for _, name := range names {
		if visible, _ := b.GetSheetVisible(name); !visible {
			continue
		}
		next, err := b.readSheet(name, false)
		switch {
		case err != nil:
			return s, err
		case s.numericRows > 1 && next.numericRows > 1:
			return s, fault.Inputf("several sheets hold numbers, so choose one with --sheet; the sheets are %s", list(names))
		case s.Text == "" || next.numericRows > s.numericRows:
			s = next
		}
	}
	if s.Name == "" {
		return s, damaged(errors.New("it has no visible sheet"))
	}
	return s, nil
}

func list(names []string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%d %s", i+1, records.Quote(name))
	}
	return strings.Join(parts, ", ")
}
