// Package natural orders names as people do: x2 before x10.
package natural

import (
	"cmp"
	"strings"
)

const digits = "0123456789"

// Compare compares runs of digits by value, and everything else by bytes.
func Compare(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		p, q := leadingRun(x), leadingRun(y)
		x, y = x[len(p):], y[len(q):]
		order := 0
		if strings.ContainsAny(p, digits) && strings.ContainsAny(q, digits) {
			p, q = strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
			order = cmp.Compare(len(p), len(q))
		}
		if order = cmp.Or(order, cmp.Compare(p, q), cmp.Compare(min(len(x), 1), min(len(y), 1))); order != 0 {
			return order
		}
	}
	return cmp.Compare(a, b)
}

// leadingRun returns the leading digits of the nonempty s, or else its first byte.
func leadingRun(s string) string { return s[:max(1, len(s)-len(strings.TrimLeft(s, digits)))] }
