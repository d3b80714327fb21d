package milp

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

type term struct {
	coef     rat.Rat
	variable string
}

// file writes the lines of the LP format, and leaves its errors to close.
type file struct {
	out *bufio.Writer
	err error
}

func newFile(w io.Writer) *file { return &file{out: bufio.NewWriterSize(w, 1<<16)} }

func (f *file) close() error { return cmp.Or(f.err, f.out.Flush()) }

func (f *file) line(words ...string) { _, _ = f.out.WriteString(strings.Join(words, " ") + "\n") }

// finite returns x, the float64 for exact, unless that overflows.
func (f *file) finite(x float64, exact rat.Rat) float64 {
	if !math.IsInf(x, 0) {
		return x
	}
	if f.err == nil {
		f.err = fault.Inputf("the number %s overflows the float64 of an .lp model; rescale the data or narrow --domain", exact.Brief())
	}
	return 0
}

func (f *file) number(x float64, exact rat.Rat) string {
	return strconv.FormatFloat(f.finite(x, exact), 'g', -1, 64)
}

// roundedUp returns the next float64 from x upward.
func (f *file) roundedUp(x rat.Rat) rat.Rat { return rat.FromFloat(f.finite(x.FloatAbove(), x)) }

// bound writes lo <= variable <= hi, rounded outwards.
func (f *file) bound(variable string, lo, hi rat.Rat) {
	f.line("", f.number(lo.FloatBelow(), lo), "<=", variable, "<=", f.number(hi.FloatAbove(), hi))
}

// row writes a constraint divided by divisor > 0, in lines that every reader accepts.
func (f *file) row(name string, terms []term, relation string, right, divisor rat.Rat) {
	words := []string{"", name + ":"}
	for i, t := range terms {
		if i > 0 && i%5 == 0 {
			f.line(words...)
			words = append(words[:0], "  ")
		}
		if t.coef.Sign() < 0 {
			words = append(words, "-")
		} else if i > 0 {
			words = append(words, "+")
		}
		if size := t.coef.Abs().Div(divisor); !size.IsOne() {
			words = append(words, f.number(size.Float64(), size))
		}
		words = append(words, t.variable)
	}
	right = right.Div(divisor)
	f.line(append(words, relation, f.number(right.Float64(), right))...)
}
