package workbook

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// kind is what a cell holds.
type kind uint8

const (
	number kind = iota // or nothing
	text
	truth
	date        // in the notation of ISO 8601
	noResult    // a formula that was saved without one
	placeholder // a formula with the result 0, in a workbook that was not calculated
)

// position is the place of a cell, counting from 1.
type position struct{ row, column int }

func (p position) name() string {
	name, _ := excelize.CoordinatesToCellName(p.column, p.row) // a wrong position has none
	return name
}

func parsePosition(name string) (p position, err error) {
	p.column, p.row, err = excelize.CellNameToCoordinates(name)
	return p, err
}

// storedCell is a cell as a sheet's XML has it.
type storedCell struct {
	Name    string  `xml:"r,attr"`
	Type    string  `xml:"t,attr"`
	Value   *string `xml:"v"`
	Formula *struct {
		Type  string `xml:"t,attr"`
		Range string `xml:"ref,attr"`
	} `xml:"f"`
}

// kindScan finds the cells of a sheet that are not plain numbers. excelize streams only the text of cells, and
// tells their kinds only once it has the whole sheet in memory. It also takes broken XML for the end of a sheet.
type kindScan struct {
	uncalculated bool // the workbook says that its formulas are yet to be calculated

	kinds      map[position]kind
	hasResults bool // some formula has a result other than 0
	at         position
	arrays     [][2]position // the corners of the array formulas that reach down to this row
}

func (k *kindScan) scan(r io.Reader) error {
	decoder := xml.NewDecoder(r)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "row":
			k.startRow(start)
		case "c":
			var cell storedCell
			if err := decoder.DecodeElement(&cell, &start); err != nil {
				return err
			}
			k.add(cell)
		}
	}
}

// startRow moves to the next row. Rows and cells need not state their positions.
func (k *kindScan) startRow(start xml.StartElement) {
	k.at = position{row: k.at.row + 1}
	for _, attribute := range start.Attr {
		if row, err := strconv.Atoi(attribute.Value); attribute.Name.Local == "r" && err == nil && row > 0 {
			k.at.row = row
		}
	}
	k.arrays = slices.DeleteFunc(k.arrays, func(corners [2]position) bool { return corners[1].row < k.at.row })
}

func (k *kindScan) add(cell storedCell) {
	k.at.column++
	if stated, err := parsePosition(cell.Name); err == nil {
		k.at.column = stated.column
	}
	if f := cell.Formula; f != nil && (f.Type == "array" || f.Type == "dataTable") {
		_, last, _ := strings.Cut(f.Range, ":")
		if end, err := parsePosition(last); err == nil {
			k.arrays = append(k.arrays, [2]position{k.at, end})
		}
	}
	if kind := k.kindOf(cell); kind != number {
		k.kinds[k.at] = kind
	}
}

// inArray reports whether the current cell gets its value from an array formula, which only its first cell holds.
func (k *kindScan) inArray() bool {
	return slices.ContainsFunc(k.arrays, func(corners [2]position) bool {
		return corners[0].column <= k.at.column && k.at.column <= corners[1].column
	})
}

func (k *kindScan) kindOf(cell storedCell) kind {
	if (cell.Formula != nil || k.inArray()) && cell.Type != "inlineStr" {
		switch {
		case cell.Value == nil:
			return noResult
		case *cell.Value == "" && (cell.Type != "str" || k.uncalculated): // otherwise the result is the empty text
			return noResult
		case k.uncalculated && (cell.Type == "" || cell.Type == "n") && isZero(*cell.Value):
			return placeholder
		}
		k.hasResults = true
	}
	switch cell.Type {
	case "", "n":
		return number
	case "b":
		return truth
	case "d":
		return date
	}
	return text
}

func isZero(value string) bool {
	f, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	return err == nil && f == 0
}

// kindsOf returns the kinds of those cells of a sheet that are not plain numbers.
func (b *book) kindsOf(sheet string) (map[position]kind, error) {
	properties, err := b.GetCalcProps()
	if err != nil {
		return nil, damaged(err)
	}
	onLoad, onSave := properties.FullCalcOnLoad, properties.CalcOnSave
	k := &kindScan{kinds: map[position]kind{}, uncalculated: onLoad != nil && *onLoad || onSave != nil && !*onSave}
	if err := b.readSheetPart(sheet, k.scan); err != nil {
		return nil, err
	}
	if k.uncalculated && k.hasResults {
		b.confirmZeros(sheet, k.kinds)
	}
	return k.kinds, nil
}
