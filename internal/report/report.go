// Package report composes what people read about functions, networks, comparisons and files.
package report

import (
	"fmt"
	"strings"
	"unicode"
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
