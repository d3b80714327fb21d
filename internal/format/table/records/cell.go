package records

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge/internal/exact/literal"
)

// kind is what a cell looks like.
type kind int

const (
	empty   kind = iota
	word         // a name, a unit, a remark
	suspect      // stands where a number would: a typo, NaN, a number with a unit
	number       // with one decimal mark or the other
)

func classify(cell string) kind {
	switch {
	case cell == "":
		return empty
	case isNumber(cell, '.') || isNumber(cell, ','):
		return number
	case isNonFinite(cell):
		return suspect
	}
	digits, letters := 0, 0
	for _, c := range cell {
		if unicode.IsDigit(c) {
			digits++
		} else if unicode.IsLetter(c) {
			letters++
		}
	}
	// O.5 is a typo, but x1, x_1 and x[1] are names.
	name := letters > 0 && !strings.ContainsFunc(cell, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_[]() ", c)
	})
	if startsAsNumber(cell) && letters <= max(digits, 3) || digits > 0 && letters <= 1 && !name && cell[0] != '\'' {
		return suspect
	}
	return word
}

func isNumber(cell string, mark byte) bool {
	s, ok := respell(cell, mark)
	if ok {
		_, err := literal.Parse(s.plain)
		ok = !errors.Is(err, literal.ErrSyntax)
	}
	return ok
}

func startsAsNumber(s string) bool {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
	}
	if s != "" && s[0] == '.' {
		s = s[1:]
	}
	return s != "" && isDigit(s[0])
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isNonFinite(cell string) bool {
	switch strings.ToLower(strings.TrimLeft(cell, "+-−")) {
	case "nan", "inf", "infinity", "∞", "na", "n/a", "<na>", "null", "none", "missing":
		return true
	}
	return startsAsSheetError(cell)
}

// startsAsSheetError recognises #N/A, #DIV/0! and their kin in any language.
func startsAsSheetError(s string) bool {
	s, ok := strings.CutPrefix(s, "#")
	if !ok {
		return false
	}
	rest := strings.TrimLeftFunc(s, func(c rune) bool { return unicode.IsUpper(c) || c == '/' || c == '0' || c == '¡' })
	code := s[:len(s)-len(rest)]
	return code == "N/A" || code == "NV" || code == "N/D" || len(code) > 2 && rest != "" && (rest[0] == '!' || rest[0] == '?')
}

// isBlank counts the invisible characters that copying and concatenating leave behind.
func isBlank(c rune) bool {
	if c > ' ' && c < 0x80 {
		return false
	}
	return unicode.IsSpace(c) || c == '\ufeff' || c == '\u200b' || c == '\u200e' || c == '\u200f' || c == '\x1a'
}

func trim(s string) string {
	if s == "" || s[0]-'!' < 0x5f && s[len(s)-1]-'!' < 0x5f {
		return s
	}
	return strings.TrimFunc(s, isBlank)
}

// census counts the cells of a row by kind.
type census struct {
	count  [number + 1]int
	first  kind // of the first cell that is not empty
	values int  // cells up to the last number or suspect
}

func survey(cells []string) (c census) {
	for i, cell := range cells {
		k := classify(cell)
		c.count[k]++
		if c.first == empty {
			c.first = k
		}
		if k >= suspect {
			c.values = i + 1
		}
	}
	return c
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// isUnit reports whether cell can stand in a row of units.
func isUnit(cell string) bool {
	const common = "- s ms us ns sec min h hr m mm cm km um nm in ft g kg mg lb N kN Nm lbf Pa hPa kPa MPa bar mbar psi " +
		"V mV kV A mA uA Ah mAh W mW kW MW Wh kWh J kJ Hz kHz MHz rpm K C F degC degF deg rad ohm ohms kohm " +
		"dB l ml ppm pu mph volt volts amps seconds celsius kelvin counts unit units"
	bracketed := cell != "" && strings.ContainsAny(cell[:1], "([{") && strings.ContainsAny(cell[len(cell)-1:], ")]}")
	return cell == "" || bracketed || len(cell) <= 10 && strings.ContainsAny(cell, "/%°^²³µμΩ") && !strings.ContainsAny(cell, " ([") ||
		slices.ContainsFunc(strings.Fields(common), func(unit string) bool { return strings.EqualFold(unit, cell) })
}

// Quote returns a user's text for a message: quoted, escaped and short.
func Quote(text string) string {
	if len(text) > 60 {
		return fmt.Sprintf("%.50q...", text)
	}
	return fmt.Sprintf("%q", text)
}

// CleanName reduces every run of blanks and control characters to one space.
func CleanName(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(c rune) bool { return isBlank(c) || unicode.IsControl(c) }), " ")
}

// HeaderLine returns the first line of a CSV file. A name that a spreadsheet
// would run, or that would not read back as a name, gets a leading apostrophe.
func HeaderLine(names []string) string {
	cells := make([]string, len(names))
	for i, name := range names {
		name = CleanName(name)
		if strings.IndexFunc(name, unicode.IsLetter) != 0 || classify(name) != word || strings.HasPrefix(strings.ToLower(name), "sep=") {
			name = "'" + name
		}
		if strings.ContainsAny(name, `,;|"`) || strings.Contains(name, " ") && strings.ContainsAny(name, "0123456789=+-@") {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		cells[i] = name
	}
	return strings.Join(cells, ",") + "\n"
}

// headerName undoes the apostrophe of HeaderLine, and single quotes.
func headerName(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok {
		cell = strings.TrimSuffix(rest, "'")
	}
	return CleanName(cell)
}
