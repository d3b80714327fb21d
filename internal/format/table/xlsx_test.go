package table

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workbook has a cover sheet, then the given sheets from B2 on, displayed without decimals.
func workbook(t testing.TB, sheets ...[][]any) []byte {
	book := excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "Cover"))
	style, err := book.NewStyle(&excelize.Style{NumFmt: 1})
	must(t, err)
	for i, rows := range sheets {
		name := string(rune('A' + i))
		_, err := book.NewSheet(name)
		must(t, err)
		for j, row := range rows {
			cell, _ := excelize.CoordinatesToCellName(2, j+2)
			must(t, book.SetSheetRow(name, cell, &row))
		}
		must(t, book.SetCellStyle(name, "A1", "E9", style))
	}
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.Bytes()
}

// edit replaces text in the parts of a workbook.
func edit(t testing.TB, data []byte, old, replacement string) []byte {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range archive.File {
		r, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(r)
		must(t, err)
		to, err := w.CreateHeader(&zip.FileHeader{Name: part.Name})
		must(t, err)
		_, err = io.WriteString(to, strings.ReplaceAll(string(text), old, replacement))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

var curveSheet = [][]any{{"Title"}, {"t\n\"s\"", "v"}, {-1, 0.5}, {}, {2, " 3 "}, {"4,5", -7}}

func TestXLSX(t *testing.T) {
	one := workbook(t, curveSheet)
	two := workbook(t, curveSheet, [][]any{{nil, 10, 20, 30}, {0, 1, 2, 3}, {1.5, 4, 5, 6}})
	for _, c := range []struct {
		data        []byte
		flags, want string
	}{
		{one, "", `t "s">v` + curve},
		{one, "header-row=3|x=2|y=3", `t "s">v` + curve},
		{edit(t, one, "<v>0.5</v>", "<v>1.1000000000000001</v>"), "", `t "s">v -1:1.1 2:3 4.5:-7`},
		{workbook(t, [][]any{{1.125, "1.250"}, {2, "2.000,5"}}), "", "x>y 1.125:1250 2:2000.5"},
		{workbook(t, [][]any{{1.125, "1.250"}, {2, 3}}), "", "x>y 1.125:1.25 2:3"},
		{workbook(t, [][]any{{1.125, "1.250"}, {2, 3}}), "decimal=,", "x>y 1.125:1250 2:3"},
		{two, "sheet=a", `t "s">v` + curve},
		{two, "sheet=3|grid", matrix},
	} {
		if table, err := ReadXLSX(c.data, flags(c.flags)); err != nil {
			t.Errorf("%s: %v", c.flags, err)
		} else if got := describe(table); got != c.want {
			t.Errorf("%s: got %s, want %s", c.flags, got, c.want)
		}
	}

	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 3 << 30})
	must(t, err)
	must(t, w.Close())
	for _, c := range []struct {
		data        []byte
		flags, want string
	}{
		{two, "", `--sheet|2 "A", 3 "B"`},
		{two, "sheet=C", `"C"|2 "A", 3 "B"`},
		{one, "delimiter=;", "--delimiter"},
		{edit(t, one, "<v>-1</v>", "<v>#N/A</v>"), "", `sheet "A"|row 4, column 2|finite`},
		{edit(t, one, "<v>-7</v>", "<f>1+1</f>"), "", "row 7|formulas without a stored value"},
		{edit(t, one, `<row r="7"`, `<<row r="7"`), "", "not a readable"},
		{one[:len(one)/2], "", "not a readable"},
		{huge.Bytes(), "", "limit of 2 GiB"},
	} {
		_, err := ReadXLSX(c.data, flags(c.flags))
		checkRefusal(t, c.flags, err, c.want)
	}
}

// FuzzXLSX edits the XML, since changes to the archive stop at its checksums.
func FuzzXLSX(f *testing.F) {
	data := workbook(f, curveSheet)
	f.Add(`r="7"`, `r="999999999"`)
	f.Add(`r="C7"`, `r="XFD7"`)
	f.Add(`<v>1</v>`, `<v>-1</v>`)
	f.Add(`sheetData`, `x`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		if len(old) < 3 {
			return
		}
		if table, err := ReadXLSX(edit(t, data, old, replacement), Options{}); err != nil {
			checkRefusal(t, old, err, " ")
		} else if table.Points < 2 {
			t.Errorf("a function of %d points", table.Points)
		}
	})
}
