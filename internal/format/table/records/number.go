package records

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// spelling is a cell rewritten in the grammar of literal.Parse.
type spelling struct {
	plain     string
	separator rune // between thousands, or 0
	percent   bool
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// respell reads cell as a number with the given decimal mark. It checks the
// marks and leaves the rest of the grammar to literal.Parse.
func respell(cell string, mark byte) (s spelling, ok bool) {
	if strings.Contains(cell, "\xe2") {
		cell = strings.ReplaceAll(strings.ReplaceAll(cell, "−", "-"), "–", "-")
	}
	if cell, s.percent = strings.CutSuffix(cell, "%"); s.percent {
		cell = trim(cell)
	}
	plain := make([]byte, 0, 32)
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		plain, cell = append(plain, cell[0]), cell[1:]
	}
	plain, cell, s.separator = appendWhole(plain, cell, mark)
	for i := range len(cell) {
		c, rest := cell[i], cell[i+1:]
		switch {
		case c == ',' && mark == ',' && countDigits(rest) > 0:
			c = '.'
		case c|0x20 == 'd' && rest != "" && (rest[0] == '+' || rest[0] == '-'): // Fortran's exponent
			c = 'e'
		case c == otherMark(mark), s.separator != 0 && c != mark && !isDigit(c):
			return s, false
		}
		plain = append(plain, c)
	}
	s.plain = string(plain)
	return s, true
}

// appendWhole appends the whole part of a number, without separators of thousands.
func appendWhole(plain []byte, cell string, mark byte) (_ []byte, rest string, separator rune) {
	lead := countDigits(cell)
	groupable := 1 <= lead && lead <= 3 && cell[0] != '0'
	plain, cell = append(plain, cell[:lead]...), cell[lead:]
	for groupable && cell != "" && cell[0] != mark {
		c, size := utf8.DecodeRuneInString(cell)
		if !strings.ContainsRune(".,'’ \u00a0\u2009\u202f", c) || separator != 0 && c != separator || countDigits(cell[size:]) != 3 {
			break
		}
		separator, plain, cell = c, append(plain, cell[size:size+3]...), cell[size+3:]
	}
	return plain, cell, separator
}

func countDigits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// Number returns the exact value in a column of the current row.
func (r *Reader) Number(column int) (rat.Rat, error) {
	cell := r.cell(column)
	if r.mark == '.' || r.options.Workbook && provenMark(cell) == '.' {
		if v, err := literal.Parse(cell); err == nil {
			return v, nil
		}
	}
	s, err := r.spell(column)
	if err != nil {
		return rat.Zero, err
	}
	v, err := literal.Parse(s.plain)
	switch {
	case errors.Is(err, literal.ErrSyntax):
		return v, r.notNumber(column)
	case err != nil:
		return v, fault.Inputf("%s: %s has %w", r.place(column), Quote(cell), err)
	case s.percent:
		r.noteOnce("read percentages as hundredths: 50% is 0.5")
		v = v.Mul(rat.New(1, 100))
	}
	return v, nil
}

// Float returns the float64 nearest to Number.
func (r *Reader) Float(column int) (float64, error) {
	// The guards keep out what only strconv accepts: words, hexadecimals and underscores.
	cell := r.cell(column)
	if (r.mark == '.' || countDigits(cell) == len(cell)) && len(cell) < fault.MaxDigits && startsAsNumber(cell) &&
		!strings.ContainsFunc(cell, func(c rune) bool { return c > '9' && c|0x20 != 'e' }) {
		if f, err := strconv.ParseFloat(cell, 64); err == nil && f != 0 {
			return f, nil
		}
	}
	v, err := r.Number(column)
	f := v.Float64()
	if math.IsInf(f, 0) {
		return 0, fault.Inputf("%s: %s is too large for float64; leave out --float", r.place(column), Quote(cell))
	}
	return f, err
}

// spell rewrites a cell by the file's conventions, which the first cell that depends on them decides.
func (r *Reader) spell(column int) (spelling, error) {
	cell := r.cell(column)
	if r.mark == 0 && strings.ContainsAny(cell, ".,") {
		if err := r.chooseMark(column); err != nil {
			return spelling{}, err
		}
	}
	mark := r.mark
	if mark == 0 {
		mark = '.'
	}
	s, ok := respell(cell, mark)
	if !ok {
		return s, r.notNumber(column)
	}
	if s.separator != 0 && !r.grouped {
		// A lone 1.234 among decimal commas may be a slip, or a column from elsewhere.
		r.grouped = r.options.Decimal != "" || !isNumber(cell, otherMark(mark)) || r.scanner.delimiter == ',' && mark == '.' ||
			s.separator != rune(otherMark(mark)) || r.anyCell(r.used, func(cell string) bool {
			other, _ := respell(cell, mark)
			return other.separator == s.separator && provenMark(cell) == mark
		})
		if !r.grouped {
			return s, r.ambiguous(column)
		}
		r.noteOnce("read " + Quote(string(s.separator)) + " as a separator of thousands")
	}
	return s, nil
}

// provenMark returns the only decimal mark that makes cell a number, or 0.
func provenMark(cell string) byte {
	if !strings.ContainsAny(cell, ".,") {
		return 0
	}
	switch point, comma := isNumber(cell, '.'), isNumber(cell, ','); {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// chooseMark looks for a cell that only one decimal mark explains.
func (r *Reader) chooseMark(column int) error {
	cell := r.cell(column)
	if classify(cell) != number {
		return r.notNumber(column)
	}
	proves := func(cell string) bool {
		if !r.options.Workbook || strings.Contains(cell, ",") {
			r.mark = provenMark(cell)
		}
		return r.mark != 0
	}
	if r.anyCell(r.used, proves) || len(r.used) < len(r.Columns) && r.anyCell(r.Columns, proves) {
		return nil
	}
	// Every mark has three digits after it. That is ordinary for a point, except
	// below numbers such as 950 in a file from where the point groups thousands.
	hundreds := func(cell string) bool { return len(cell) == 3 && countDigits(cell) == 3 }
	if strings.Contains(cell, ",") || r.scanner.delimiter == ';' && r.columnHas(column, hundreds) {
		return r.ambiguous(column)
	}
	if r.mark = '.'; r.scanner.delimiter == ';' {
		r.noteOnce("read the point in " + Quote(cell) + " as a decimal point; if it separates thousands, give --decimal ,")
	}
	return nil
}

// anyCell tests the given columns from the current row on, as far as they are in memory.
func (r *Reader) anyCell(columns []int, test func(cell string) bool) bool {
	var ahead record
	for s, cells := r.scanner.ahead(), r.row.cells; ; cells = ahead.cells {
		for _, c := range columns {
			if c < len(cells) && test(cells[c]) {
				return true
			}
		}
		if !s.next(&ahead) {
			return false
		}
	}
}

// columnHas tests one column from the first row on.
func (r *Reader) columnHas(column int, test func(cell string) bool) bool {
	first := Reader{scanner: r.start}
	return first.anyCell([]int{column}, test)
}
