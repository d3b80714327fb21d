package clookup

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
)

// productHelper multiplies by halves, since a small processor would call a library for a product of 64 bits.
const productHelper = `
static uint64_t %s_product(uint32_t a, uint32_t b)
{
    const uint32_t low = (a & 0xffffu) * (b & 0xffffu);
    const uint32_t first = (a >> 16) * (b & 0xffffu) + (low >> 16);
    const uint32_t second = (a & 0xffffu) * (b >> 16) + (first & 0xffffu);
    const uint32_t high = (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
    return (uint64_t)high << 32 | (second << 16 | (low & 0xffffu));
}
`

// product returns the expression for all 64 bits of a product of unsigned numbers.
func (s *writer) product(a, b string) string {
	if !s.hasProduct {
		fmt.Fprintf(&s.data, productHelper, s.name)
		s.hasProduct = true
	}
	return fmt.Sprintf("%s_product(%s, %s)", s.name, a, b)
}

// productsPerWide is the multiplications that the helper takes.
const productsPerWide = 4

func signed(n int64) string {
	if n == math.MinInt32 {
		return "INT32_MIN"
	}
	return strconv.FormatInt(n, 10)
}

// locate declares u, the clamped input less its lowest value, and p, which points at the start of its segment.
// The names end in a suffix. In the table, the starts are followed by the lines and then by the extra blocks.
func (s *writer) locate(c program.Counts, suffix string, extra ...block[uint32]) {
	blocks := []block[uint32]{{"where each segment starts", c.Starts}}
	for _, line := range c.Lines {
		blocks = append(blocks, halves("the value of a line at 0", line.Bases, c.Wide)...)
		blocks = append(blocks, halves("its slope", line.Slopes, c.Wide)...)
	}
	u, p := "u"+suffix, "p"+suffix
	s.line("const uint32_t *%s = %s;", p, s.words("table"+suffix, append(blocks, extra...)...))
	if c.Input < 0 {
		s.line("const uint32_t %s = 0;", u)
		return
	}
	x := fmt.Sprintf("in[%d]", c.Input)
	s.line("uint32_t %s = (uint32_t)%s - %du;", u, x, uint32(c.Lo))
	if last := c.Hi - c.Lo; last < math.MaxUint32 { // an input below the domain has wrapped around, and is past it too
		low := "0u"
		if c.Hi < math.MaxInt32 {
			low = fmt.Sprintf("%s > %s ? %du : 0u", x, signed(c.Hi), last)
			s.cost.Comparisons++
		}
		s.when(fmt.Sprintf("%s > %du", u, last), "%s = %s;", u, low)
	}
	if c.First != nil {
		s.line("%s += %s[%s >> %d];", p, s.buckets("first"+suffix, c.Search), u, c.Shift)
	}
	s.strides(c.Search, u, p)
}

// halves returns the low words of some numbers and, if they are wide, then the high words.
func halves(comment string, values []uint64, wide bool) []block[uint32] {
	low, high := make([]uint32, len(values)), make([]uint32, len(values))
	for i, value := range values {
		low[i], high[i] = uint32(value), uint32(value>>32)
	}
	if !wide {
		return []block[uint32]{{comment, low}}
	}
	return []block[uint32]{{comment + ", low words", low}, {"high words", high}}
}

// column returns the expression for a segment's entry in a block of the table, counted from the starts.
func column(c program.Counts, suffix string, number int) string {
	return fmt.Sprintf("p%s[%d]", suffix, number*len(c.Starts))
}

func columnsPerLine(c program.Counts) int {
	if c.Wide {
		return 4
	}
	return 2
}

// lineValue returns the expression for line j without its offset, as a uint32_t.
func (s *writer) lineValue(c program.Counts, j int, suffix string) string {
	at := func(i int) string { return column(c, suffix, 1+j*columnsPerLine(c)+i) }
	u := "u" + suffix
	s.cost.Multiplications++
	if !c.Wide {
		return fmt.Sprintf("(%s + %s * %s) >> %d", at(0), at(1), u, c.Lines[j].Shift)
	}
	s.cost.Multiplications += productsPerWide
	return fmt.Sprintf("%s + %s * %s + (uint32_t)((%s + %s) >> 32)", at(1), at(3), u, at(0), s.product(at(2), u))
}

// output writes an unsigned value plus an offset. The sum fits, though the value alone may not.
func (s *writer) output(o int, value string, offset int64) {
	if offset == 0 {
		s.line("out[%d] = (int32_t)(%s);", o, value)
		return
	}
	s.line("out[%d] = (int32_t)(%s + (int64_t)(%s));", o, signed(offset), value)
}

func (s *writer) intTable(t *program.IntTable) (method string) {
	s.locate(t.Counts, "")
	for o, line := range t.Lines {
		s.output(o, s.lineValue(t.Counts, o, ""), line.Offset)
	}
	return tableText(len(t.Starts), t.Search)
}

func (s *writer) intGrid(g *program.IntGrid) (method string) {
	var blocks []block[uint32]
	for o, output := range g.Outputs {
		blocks = append(blocks, block[uint32]{valuesComment(o), output.Values})
	}
	s.line("const uint32_t *v = %s;", s.words("values", blocks...))
	var strides []int
	var sizes []string
	nodes := len(g.Outputs[0].Values)
	outer := nodes
	for k, axis := range g.Axes {
		suffix := strconv.Itoa(k)
		s.locate(axis.Counts, suffix, block[uint32]{"the first node of its cell", axis.Nodes})
		s.line("v += %s;", column(axis.Counts, suffix, 1+columnsPerLine(axis.Counts)))
		s.line("uint32_t f%d = %s;", k, s.lineValue(axis.Counts, 0, suffix))
		if offset := axis.Lines[0].Offset; offset != 0 {
			s.line("f%d += %du;", k, offset)
		}
		strides = append(strides, axis.Stride)
		sizes = append(sizes, strconv.Itoa(outer/axis.Stride))
		outer = axis.Stride
	}
	s.simplex(strides, "uint32_t", func(fractions, offsets []string) {
		for o, output := range g.Outputs {
			s.output(o, s.weightedSum(g, o, fractions, offsets), output.Offset)
		}
	})
	if g.Wide {
		s.cost.Multiplications += productsPerWide * (len(g.Axes) + 1) * len(g.Outputs)
	} else {
		s.cost.Multiplications += len(g.Axes) * len(g.Outputs)
	}
	return "a grid of " + strings.Join(sizes, " x ") + " nodes"
}

// weightedSum returns the expression for an output without its offset, rounded to the nearest count.
func (s *writer) weightedSum(g *program.IntGrid, o int, fractions, offsets []string) string {
	at := func(i int) string { return node(o*len(g.Outputs[0].Values), offsets[i]) }
	shift := g.FractionBits + g.Outputs[o].Bits
	half := uint64(1) << (shift - 1)
	if !g.Wide { // the same sum by steps, which saves a product. A step down wraps around, and the total comes back
		sum := fmt.Sprintf("%du + (%s << %d)", half, at(0), g.FractionBits)
		for i, fraction := range fractions {
			sum += fmt.Sprintf(" + %s * (%s - %s)", fraction, at(i+1), at(i))
		}
		return fmt.Sprintf("(%s) >> %d", sum, shift)
	}
	sum := fmt.Sprintf("%du", half)
	before := fmt.Sprintf("%du", uint32(1)<<g.FractionBits)
	for i, fraction := range fractions {
		sum += " + " + s.product(before+" - "+fraction, at(i))
		before = fraction
	}
	return fmt.Sprintf("(%s + %s) >> %d", sum, s.product(before, at(len(fractions))), shift)
}
