package csource

import (
	"bytes"
	"math"
	"strconv"

	"github.com/hinge-relu/hinge/internal/function/network"
)

// tables writes the weights of m; index is the name for the table of their positions.
func (c *source) tables(prefix string, m *network.Matrix, index string) {
	c.array(unsigned(len(m.Weight)), prefix+"_start", len(m.Start), func(b []byte, i int) []byte {
		return strconv.AppendInt(b, int64(m.Start[i]), 10)
	})
	c.array(unsigned(m.Columns-1), prefix+"_"+index, len(m.Column), func(b []byte, i int) []byte {
		return strconv.AppendInt(b, int64(m.Column[i]), 10)
	})
	c.reals(prefix+"_weight", m.Weight)
}

// unsigned returns the shortest type that holds n on every C compiler.
func unsigned(n int) string {
	switch {
	case n <= math.MaxUint8:
		return "unsigned char"
	case n <= math.MaxUint16:
		return "unsigned short"
	}
	return "unsigned long"
}

// reals writes each value with the fewest digits that read back as it.
func (c *source) reals(name string, values []float64) {
	c.array(c.real, name, len(values), func(b []byte, i int) []byte {
		start := len(b)
		if b = strconv.AppendFloat(b, values[i], 'g', -1, c.bits); !bytes.ContainsAny(b[start:], ".e") {
			b = append(b, ".0"...)
		}
		if c.bits == 32 {
			b = append(b, 'f')
		}
		return b
	})
}

func (c *source) array(element, name string, n int, appendItem func([]byte, int) []byte) {
	c.printf("static const %s %s_%s[] = {\n", element, c.name, name)
	if n == 0 {
		c.printf("    0 // never read: C has no empty arrays\n")
	}
	var line []byte
	for i := range n {
		if line = append(appendItem(append(line, ' '), i), ','); len(line) > 80 || i == n-1 {
			c.printf("   %s\n", line)
			line = line[:0]
		}
	}
	c.printf("};\n")
}
