package report

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/milp"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Model describes the mixed-integer model of some pieces, which are within a deviation of the source.
func Model(s milp.Summary, prefix string, deviation rat.Rat, regions bool) []string {
	lines := []string{fmt.Sprintf("a mixed-integer model that maximises %sy1: %s, %s (%d binary)",
		prefix, phrase.Plural(s.Rows, "row"), phrase.Plural(s.Variables, "variable"), s.Binaries)}
	if regions {
		lines = append(lines, "on a border between regions it allows the law of either")
	}
	if !deviation.IsZero() {
		lines = append(lines, "it models a continuous piecewise-linear function within "+
			decimal.AtMost(deviation)+" of the source")
	}
	return lines
}
