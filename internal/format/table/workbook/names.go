package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io"
)

// SheetNames returns the names of the sheets, or nothing if the workbook is damaged. It unpacks none of them.
func SheetNames(data []byte) (names []string) {
	b := new(book)
	var err error
	b.archive, err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	var index struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
		} `xml:"sheets>sheet"`
	}
	if b.readPartEnding("workbook.xml", func(r io.Reader) error { return xml.NewDecoder(r).Decode(&index) }) != nil {
		return nil
	}
	for _, sheet := range index.Sheets {
		names = append(names, sheet.Name)
	}
	return names
}
