// Package phrase words counts and lists for messages and reports.
package phrase

import (
	"fmt"
	"slices"
	"strings"
)

// Plural returns "1 knot" or "2 knots".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins items with commas, and leaves out the middle of a long list.
func List(items []string) string {
	if len(items) > 10 {
		items = append(slices.Clone(items[:6]), "...", items[len(items)-1])
	}
	return strings.Join(items, ", ")
}

// Tuple returns a list in brackets.
func Tuple(items []string) string { return "(" + List(items) + ")" }

// Count returns "2 inputs (x, y)".
func Count(names []string, noun string) string {
	if len(names) == 0 {
		return "no " + noun + "s"
	}
	return Plural(len(names), noun) + " " + Tuple(names)
}
