package scene

import (
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

const (
	maxExactLength = 7 // 12.3456 and 22/7 can be read at a glance, but 4821/1984400 cannot
	roundedDigits  = 5
)

// formText writes an affine form to be read at a glance. As in reports, ~ marks a number that is rounded.
func formText(form linear.Form, name func(v int) string) string {
	text := linearops.Text(form, name, numberText)
	if rest, found := strings.CutPrefix(text, "-~"); found {
		return "~-" + rest
	}
	return text
}

func numberText(x rat.Rat) string {
	text := literal.Brief(x)
	if len(text) <= maxExactLength || x.Float64() == 0 { // a float would lose a tiny number altogether
		return text
	}
	rounded := strconv.FormatFloat(x.Float64(), 'g', roundedDigits, 64)
	value, err := literal.Parse(rounded)
	if err == nil && value.Equal(x) {
		return rounded
	}
	return "~" + rounded
}
