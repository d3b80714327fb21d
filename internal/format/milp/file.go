package milp

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// wrapAt is the length after which a row goes on in the next line. With one more term, a line still stays within the
// 255 characters that every reader accepts.
const wrapAt = 100

// term is a coefficient and a variable, as they are written.
type term struct {
	coef float64
	name string
}

// file writes the lines of the LP format, and leaves its errors to close.
type file struct {
	out *bufio.Writer
	err error
}

func newFile(w io.Writer) *file { return &file{out: bufio.NewWriterSize(w, 1<<16)} }

func (f *file) close() error { return cmp.Or(f.err, f.out.Flush()) }

func (f *file) line(words ...string) { _, _ = f.out.WriteString(strings.Join(words, " ") + "\n") }

func (f *file) comment(words ...string) { f.line(`\`, strings.Join(words, " ")) }

// finite returns x, the float64 for exact, unless that overflows.
func (f *file) finite(x float64, exact rat.Rat) float64 {
	if !math.IsInf(x, 0) {
		return x
	}
	if f.err == nil {
		f.err = fault.Inputf("the number %s overflows the float64 of an .lp model; rescale the data or narrow --domain",
			literal.Brief(exact))
	}
	return 0
}

func (f *file) nearest(x rat.Rat) float64 { return f.finite(x.Float64(), x) }
func (f *file) above(x rat.Rat) float64   { return f.finite(x.FloatAbove(), x) }
func (f *file) below(x rat.Rat) float64   { return f.finite(x.FloatBelow(), x) }

func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// constraint writes a row.
func (f *file) constraint(name string, terms []term, relation relation, right float64) {
	line := []byte(" " + name + ":")
	for i, t := range terms {
		if len(line) > wrapAt {
			_, _ = f.out.Write(append(line, '\n'))
			line = append(line[:0], "  "...)
		}
		if t.coef < 0 {
			line = append(line, " -"...)
		} else if i > 0 {
			line = append(line, " +"...)
		}
		if size := math.Abs(t.coef); size != 1 {
			line = strconv.AppendFloat(append(line, ' '), size, 'g', -1, 64)
		}
		line = append(append(line, ' '), t.name...)
	}
	f.line(string(line), string(relation), decimal(right))
}
