// Package report composes what people read about functions, networks, comparisons and files.
package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// page is text for a person: a label on the left, and facts on the right.
type page struct{ strings.Builder }

func (r *page) line(label, format string, args ...any) {
	printable := func(c rune) rune { // names come from files, and must not steer the terminal
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}
	r.WriteString(strings.Map(printable, fmt.Sprintf("%-10s %s", label, fmt.Sprintf(format, args...))) + "\n")
}

func (r *page) more(lines ...string) {
	for _, line := range lines {
		r.line("", "%s", line)
	}
}

func (r *page) text() string { return strings.TrimSuffix(r.String(), "\n") }

// roundedUp writes an upper bound in a few significant digits, so that it is still one.
func roundedUp(bound float64, digits int) string {
	text := strconv.FormatFloat(bound, 'g', digits, 64)
	if shown, _ := strconv.ParseFloat(text, 64); shown < bound {
		unit := math.Pow(10, math.Floor(math.Log10(bound))+1-float64(digits))
		text = strconv.FormatFloat(shown+unit, 'g', digits, 64)
	}
	return text
}

// pointText writes x as "x = 1, y = 2".
func pointText(names []string, x []rat.Rat) string {
	items := make([]string, len(x))
	for k, v := range x {
		items[k] = names[k] + " = " + v.Exact()
	}
	if len(items) == 0 {
		return "the only point"
	}
	return strings.Join(items, ", ")
}

func briefs(x []rat.Rat) string {
	if len(x) == 1 {
		return x[0].Brief()
	}
	return phrase.Tuple(literal.Briefs(x))
}
