package workbook

import (
	"strconv"
	"strings"
	"time"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// maxCells bounds the empty cells that a sheet can claim by writing far to the right.
const maxCells = 5 * fault.MaxRows

// Sheet is a worksheet as tab-separated text, one line for each row.
type Sheet struct {
	Name, Text string

	numericRows int  // with two or more numbers
	commas      bool // some number is text with a comma
}

// spelling says how cells are written as text.
type spelling struct {
	from1904 bool // the workbook counts days from 1904
	pad      bool // in numbers that are stored as text, a point may separate thousands
}

func (b *book) readSheet(name string, pad bool) (Sheet, error) {
	s := Sheet{Name: name}
	kinds, err := b.kindsOf(name)
	if err != nil {
		return s, err
	}
	properties, err := b.GetWorkbookProps()
	if err != nil {
		return s, damaged(err)
	}
	spell := spelling{from1904: properties.Date1904 != nil && *properties.Date1904, pad: pad}
	rows, err := b.Rows(name)
	if err != nil {
		return s, damaged(err)
	}
	var lines strings.Builder
	for row, total := 1, 0; rows.Next(); row++ {
		cells, err := rows.Columns()
		if err != nil {
			return s, damaged(err)
		}
		if total += len(cells); total > maxCells || int64(lines.Len()) > fault.MaxFileBytes {
			return s, fault.Inputf("sheet %s spans more than the limit of %d cells or 2 GiB; save the table alone, as CSV",
				records.Quote(name), maxCells)
		}
		for i, cell := range cells {
			cells[i] = spell.cell(cell, kinds[position{row, i + 1}])
		}
		s.count(cells)
		lines.WriteString(strings.Join(cells, "\t"))
		lines.WriteByte('\n')
	}
	if err := rows.Close(); err != nil {
		return s, damaged(err)
	}
	s.Text = lines.String()
	return s, nil
}

// count takes note of the numbers in a row.
func (s *Sheet) count(cells []string) {
	numbers := 0
	for _, cell := range cells {
		if strings.IndexAny(strings.TrimLeft(cell, " +-−"), "0123456789") == 0 {
			numbers++
			s.commas = s.commas || strings.Contains(cell, ",")
		} else if cell == records.NoResult || cell == records.Placeholder {
			numbers++
		}
	}
	if numbers > 1 {
		s.numericRows++
	}
}

func (s spelling) cell(value string, k kind) string {
	switch {
	case k == noResult:
		return records.NoResult
	case k == placeholder:
		return records.Placeholder
	case value == "":
		return ""
	case k == truth && (value == "0" || strings.EqualFold(value, "false")):
		return records.False
	case k == truth:
		return records.True
	case k == number:
		if f, err := strconv.ParseFloat(value, 64); err == nil && rat.Finite(f) {
			return s.number(value, f)
		}
	case k == date:
		if days, ok := s.serial(value); ok {
			return s.padded(literal.Exact(days))
		}
	}
	value = records.CleanName(value)
	if strings.ContainsAny(value, `"#`) && value[0] != '#' {
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	}
	return value
}

// number returns the shortest decimal for a stored float,
// since Excel stores the 1.1 that was typed as 1.1000000000000001.
func (s spelling) number(stored string, f float64) string {
	const exactDigits = 15 // so many survive the way through a float64
	if len(stored) > exactDigits && f != 0 {
		stored = strconv.FormatFloat(f, 'g', -1, 64)
	}
	return s.padded(stored)
}

// padded adds a zero that keeps the number 1.250 apart from text in which the point separates thousands.
func (s spelling) padded(number string) string {
	_, decimals, _ := strings.Cut(number, ".")
	if s.pad && len(decimals) == 3 && !strings.ContainsAny(decimals, "eE") {
		return number + "0"
	}
	return number
}

// serial returns a date or time of day in ISO 8601 as the number that a spreadsheet has for it: a count of days.
func (s spelling) serial(iso string) (days rat.Rat, ok bool) {
	iso = strings.TrimSuffix(strings.TrimSpace(iso), "Z")
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, iso); err == nil {
			days = daysBetween(epoch, t)
			// Spreadsheets count a 29 February 1900 that never was, so the 60 days before it come out one lower.
			if !s.from1904 && !days.Less(rat.One) && days.Less(rat.Int(61)) {
				days = days.Sub(rat.One)
			}
			return days, true
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, strings.TrimPrefix(iso, "T")); err == nil {
			return daysBetween(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC), t), true
		}
	}
	return days, false
}

func daysBetween(midnight, t time.Time) rat.Rat {
	const secondsPerDay = 24 * 60 * 60
	seconds := rat.Int(t.Unix() - midnight.Unix()).Add(rat.New(int64(t.Nanosecond()), int64(time.Second)))
	return seconds.Div(rat.Int(secondsPerDay))
}
