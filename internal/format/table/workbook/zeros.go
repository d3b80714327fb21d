package workbook

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/format/formula"
)

// maxConfirmed is the most bytes of an unpacked workbook in which zeros are confirmed,
// for which excelize loads the whole sheet and searches it for each cell.
const maxConfirmed = 2 << 20

var (
	reference = regexp.MustCompile(`\$?\b[A-Z]{1,3}\$?[0-9]+\b`)
	// arithmetic matches the formulas that mean the same in hinge's language, once references are numbers.
	arithmetic = regexp.MustCompile(`^(MAX\(|MIN\(|ABS\(|` + reference.String() + `|[-+*/^(),. 0-9])+$`)
	// A spreadsheet takes -2^2 for 4, and 2^3^2 for 64.
	oddPower = regexp.MustCompile(`(^|[-+*/(,^]) *-.*\^|\^.*\^`)
)

// confirmZeros makes numbers of the placeholders whose formulas do give 0. A writer that does not calculate may
// still be handed the results, and some of those are truly 0. No value is ever taken from this calculation.
func (b *book) confirmZeros(sheet string, kinds map[position]kind) {
	if b.unpacked > maxConfirmed {
		return
	}
	inReadingOrder := func(p, q position) int { return cmp.Or(p.row-q.row, p.column-q.column) }
	for _, at := range slices.SortedFunc(maps.Keys(kinds), inReadingOrder) {
		if kinds[at] == placeholder && b.givesZero(sheet, at, kinds) {
			delete(kinds, at)
		}
	}
}

// givesZero reports whether a cell holds plain arithmetic on numbers of its sheet, whose exact result is 0.
func (b *book) givesZero(sheet string, at position, kinds map[position]kind) bool {
	written, err := b.GetCellFormula(sheet, at.name())
	if err != nil || !arithmetic.MatchString(written) || oddPower.MatchString(written) {
		return false
	}
	substituted := reference.ReplaceAllStringFunc(written, func(name string) string {
		from, err := parsePosition(name)
		if err != nil || kinds[from] != number {
			return "?"
		}
		value, _ := b.GetCellValue(sheet, from.name()) // without one, the brackets are empty and do not parse
		return "(" + value + ")"
	})
	f, err := formula.Parse(context.Background(), strings.ToLower(substituted), nil, nil)
	return err == nil && len(f.Inputs) == 0 && f.Circuit.Outputs[0].IsZero()
}
