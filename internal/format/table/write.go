package table

import (
	"bufio"
	"io"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Write writes the splines on an interval as CSV, exactly: a row for each knot
// inside it and for each end. A row one beyond the outer knot stands for a missing end.
func Write(w io.Writer, input string, outputs []string, splines []*spline.Spline, on interval.Exact) error {
	if on.Bounded() && !on.Lo.Less(on.Hi) {
		return fault.Inputf("a table needs two different values of the input, and the domain is %s; widen it",
			intervalops.Text(on))
	}
	within := make([]*spline.Spline, len(splines))
	for i, s := range splines {
		within[i] = s.Within(on)
	}
	out := bufio.NewWriter(w)
	line := []byte(records.HeaderLine(append([]string{input}, outputs...)))
	pieces := make([]int, len(within))
	for _, x := range withEnds(splineops.Knots(within), on) {
		var err error
		if line, err = appendNumber(line, x); err != nil {
			return err
		}
		for i, s := range within {
			var y rat.Rat
			if j := pieces[i]; j < len(s.Knots) && s.Knots[j].Equal(x) {
				y, pieces[i] = s.Values[j], j+1
			} else {
				y = s.EvalPiece(j, x)
			}
			if line, err = appendNumber(append(line, ','), y); err != nil {
				return err
			}
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
		line = line[:0]
	}
	return out.Flush()
}

func withEnds(knots []rat.Rat, on interval.Exact) []rat.Rat {
	first, last := rat.One, rat.Zero // a line without ends is written at 0 and 1
	switch {
	case len(knots) > 0:
		first, last = knots[0], knots[len(knots)-1]
	case on.HasLo:
		last = on.Lo
	case on.HasHi:
		first = on.Hi
	}
	if !on.HasLo {
		on.Lo = first.Sub(rat.One)
	}
	if !on.HasHi {
		on.Hi = last.Add(rat.One)
	}
	return slices.Concat([]rat.Rat{on.Lo}, knots, []rat.Rat{on.Hi})
}

// appendNumber refuses a number that Read would.
func appendNumber(line []byte, v rat.Rat) ([]byte, error) {
	text := literal.Exact(v)
	if len(text) > fault.MaxDigits {
		if _, err := literal.Parse(text); err != nil {
			return nil, fault.Inputf("the table would hold %w, and could not be read back; write .json instead", err)
		}
	}
	return append(line, text...), nil
}
