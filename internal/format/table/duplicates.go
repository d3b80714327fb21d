package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// duplicates merges the values that a table gives at one point, by the rule of --duplicates.
type duplicates struct {
	rule string
	unit string // "line" or "row"

	repeats, conflicts int
	example            string // the first conflict
}

// merge takes, for each output, the values at x in the order of the file, and puts the merged one first.
func (d *duplicates) merge(t *Table, x []rat.Rat, outputs [][]rat.Rat, line func(i int) int) {
	conflict := false
	for o, y := range outputs {
		other := slices.IndexFunc(y, func(v rat.Rat) bool { return !v.Equal(y[0]) })
		if other < 0 {
			continue
		}
		conflict = true
		if d.example == "" {
			d.example = fmt.Sprintf("%s has %s = %s in %s %d and %s in %s %d", t.describe(x), records.Quote(t.Outputs[o]),
				literal.Brief(y[0]), d.unit, line(0), literal.Brief(y[other]), d.unit, line(other))
		}
		switch d.rule {
		case "last":
			y[0] = y[len(y)-1]
		case "mean":
			y[0] = sum(y).Div(rat.Int(int64(len(y))))
		}
	}
	if conflict {
		d.conflicts++
	} else {
		d.repeats += len(outputs[0]) - 1
	}
}

// sum adds by halves, which keeps the terms short when their denominators differ.
func sum(terms []rat.Rat) rat.Rat {
	if len(terms) == 1 {
		return terms[0]
	}
	return sum(terms[:len(terms)/2]).Add(sum(terms[len(terms)/2:]))
}

func (d *duplicates) firstConflict() string {
	if d.conflicts > 1 {
		return fmt.Sprintf("%s (the first of %d such inputs)", d.example, d.conflicts)
	}
	return d.example
}

// refusal returns an error if there were conflicts, and no rule to resolve them.
func (d *duplicates) refusal() error {
	if d.conflicts == 0 || d.rule != "" && d.rule != "refuse" {
		return nil
	}
	remedy := "correct it"
	if d.rule == "" {
		remedy += ", or give --duplicates first, last or mean"
	}
	return fault.Inputf("%s, but a continuous function has one value at each input; %s", d.firstConflict(), remedy)
}

func (d *duplicates) notes() (notes []string) {
	if d.repeats > 0 {
		notes = append(notes, fmt.Sprintf("repeated rows read once: %d", d.repeats))
	}
	if d.conflicts > 0 {
		notes = append(notes, fmt.Sprintf("took the %s value where rows conflict: %s", d.rule, d.firstConflict()))
	}
	return notes
}

// describe names a point by its inputs.
func (t *Table) describe(x []rat.Rat) string {
	parts := make([]string, len(x))
	for i, name := range t.Inputs {
		parts[i] = records.Quote(name) + " = " + literal.Brief(x[i])
	}
	return strings.Join(parts, ", ")
}
