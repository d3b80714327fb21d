package natural

import (
	"cmp"
	"testing"
)

func TestCompare(t *testing.T) {
	ordered := []string{"", "2.weight", "10.weight", "x", "x01", "x1", "x1a", "x2", "x10", "x10_2", "x10_11", "x99999999999999999999", "x100000000000000000000", "xa", "y"}
	for i, a := range ordered {
		for j, b := range ordered {
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%q, %q) = %d", a, b, got)
			}
		}
	}
}
