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
func newBook(t testing.TB, sheets ...[][]any) []byte {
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

// How XlsxWriter marks a workbook that it has not calculated, by default and in manual mode.
const (
	stale  = `fullCalcOnLoad="1"`
	manual = `calcMode="manual" calcOnSave="0"`
)

// formulas returns a table of two rows, with the given XML in C4 and C5, and the given attributes for calculation.
func formulas(t testing.TB, calculation, first, second string) []byte {
	data := newBook(t, [][]any{{}, {"t", "v"}, {0, 111}, {1, 222}})
	data = edit(t, edit(t, data, "<v>111</v>", first), "<v>222</v>", second)
	return edit(t, data, "<calcPr ", "<calcPr "+calculation+" ")
}

// dated returns a table whose last x is a cell of the type for dates.
func dated(t testing.TB, iso string) []byte {
	return edit(t, newBook(t, [][]any{{0, 0}, {111, 1}}), "><v>111</v>", ` t="d"><v>`+iso+"</v>")
}

var curveSheet = [][]any{{"Title"}, {"t\n\"s\"", "v"}, {-1, 0.5}, {}, {2, " 3 "}, {"4,5", -7}}

func TestXLSX(t *testing.T) {
	one := newBook(t, curveSheet)
	two := newBook(t, curveSheet, [][]any{{nil, 10, 20, 30}, {0, 1, 2, 3}, {1.5, 4, 5, 6}})
	for _, c := range []struct {
		data        []byte
		flags, want string
	}{
		{one, "", `t "s">v` + curve},
		{one, "header-row=3|x=2|y=3", `t "s">v` + curve},
		{edit(t, one, "<v>0.5</v>", "<v>1.1000000000000001</v>"), "", `t "s">v -1:1.1 2:3 4.5:-7`},
		{newBook(t, [][]any{{1.125, "1.250"}, {2, "2.000,5"}}), "", "x>y 1.125:1250 2:2000.5"},
		{newBook(t, [][]any{{1.125, "1.250"}, {2, 3}}), "", "x>y 1.125:1.25 2:3"},
		{newBook(t, [][]any{{1.125, "1.250"}, {2, 3}}), "decimal=,", "x>y 1.125:1250 2:3"},
		{edit(t, two, `name="B"`, `name="2"`), "sheet=2|grid", grid23},
		{newBook(t, [][]any{{0, "12345678901234567891"}, {1, "0.12345678901234567891"}}), "",
			"x>y 0:12345678901234567891 1:0.12345678901234567891"},
		{newBook(t, [][]any{{0, 1, true}, {1, 2, false}}), "x=2|y=3", "x>y 0:1 1:2"},
		{formulas(t, "", "<f>B4*9</f><v>0</v>", "<v>5</v>"), "", "t>v 0:0 1:5"},
		{formulas(t, stale, "<f>B4*5</f><v>0</v>", "<f>B5*5</f><v>5</v>"), "", "t>v 0:0 1:5"},
		{dated(t, "2024-01-02T12:00:00Z"), "", "x>y 0:0 45293.5:1"},
		{dated(t, "1900-01-05"), "", "x>y 0:0 5:1"},
		{dated(t, "08:00:00"), "", "x>y 0:0 1/3:1"},
		{edit(t, dated(t, "1904-01-03"), "<workbookPr ", `<workbookPr date1904="1" `), "", "x>y 0:0 2:1"},
		{two, "sheet=a", `t "s">v` + curve},
		{two, "sheet=3|grid", grid23},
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
		{edit(t, one, "<v>-7</v>", "<f>1+1</f>"), "", "cell C7|without a result"},
		{edit(t, edit(t, one, "<v>-1</v>", "<f>1</f><v/>"), "<v>0.5</v>", "<f>2</f><v/>"), "", "cell B4|without a result"},
		{formulas(t, stale, "<f>B4+9</f><v>0</v>", "<v>5</v>"), "", "cell C4|placeholder"},
		{formulas(t, manual, "<f>B4+9</f><v>0</v>", "<v>5</v>"), "", "cell C4|placeholder"},
		{formulas(t, stale, "<f>B4+9</f><v>0</v>", "<f>B5+4</f><v>5</v>"), "", "cell C4|placeholder"},
		{formulas(t, stale, `<f t="array" ref="C4:C5">B4:B5+9</f><v>9</v>`, "<v>0</v>"), "", "cell C5|placeholder"},
		{formulas(t, stale, "<f>-B5^2+1</f><v>0</v>", "<f>B5+4</f><v>5</v>"), "", "cell C4|placeholder"},
		{newBook(t, [][]any{{0, true}, {1, 2}, {2, 3}}), "", "cell C2|TRUE"},
		{newBook(t, [][]any{{"t", "v"}, {false, true}, {1, 2}, {2, 3}}), "", "cell B3|FALSE"},
		{dated(t, "soon"), "", "cell B3|soon"},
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
	data := newBook(f, curveSheet)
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
