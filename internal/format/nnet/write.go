package nnet

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// lineBytes is the longest line, with its end, that fits the 10,240-byte buffer of the format's C++ reader.
const lineBytes = 10239

// Write writes n with a header that neither clamps nor scales. Every decimal is
// exactly the stored float. The format cannot spell a layer without units, so
// such a layer gets one that is always 0. The notes warn of lines that other readers cannot hold.
func Write(w io.Writer, n *network.Stored) (notes []string, err error) {
	// A typical float has about as many decimals as bits.
	if err := weights.CheckDenseChain(n, ".nnet", len("0,"), 8*weights.FormatOf(n.Dtype).Size()); err != nil {
		return nil, err
	}
	inputs := n.Layers[0].Columns
	sizes := []float64{float64(inputs)}
	for _, m := range n.Layers {
		sizes = append(sizes, float64(max(len(m.Bias), 1)))
	}
	out := &lineWriter{Writer: bufio.NewWriter(w)}
	_, _ = fmt.Fprintf(out, "// A ReLU network with %s weights, written by hinge\n", n.Dtype)
	out.line(float64(len(n.Layers)), sizes[0], sizes[len(n.Layers)], slices.Max(sizes))
	out.line(sizes...)
	out.line(0)
	out.line(slices.Repeat([]float64{-math.MaxFloat32}, inputs)...)
	out.line(slices.Repeat([]float64{math.MaxFloat32}, inputs)...)
	out.line(make([]float64, inputs+1)...)
	out.line(slices.Repeat([]float64{1}, inputs+1)...)
	for l, m := range n.Layers {
		out.layer(m, int(sizes[l]))
	}
	if out.longest > lineBytes {
		notes = append(notes, fmt.Sprintf("the .nnet file has a line of %d bytes, "+
			"but the usual C++ readers hold only 10,239 and misread longer ones; "+
			"write .onnx for such tools", out.longest))
	}
	return notes, out.Flush()
}

// lineWriter writes lines of numbers. It keeps its first error for Flush.
type lineWriter struct {
	*bufio.Writer
	longest int // in bytes
}

func (w *lineWriter) line(values ...float64) {
	length := len("\n")
	for _, x := range values {
		field := append(appendExact(w.AvailableBuffer(), x), ',')
		length += len(field)
		_, _ = w.Write(field)
	}
	_ = w.WriteByte('\n')
	w.longest = max(w.longest, length)
}

func (w *lineWriter) layer(m *network.Matrix, columns int) {
	if len(m.Bias) == 0 {
		m = &network.Matrix{Start: []int{0, 0}, Bias: []float64{0}}
	}
	row := make([]float64, columns)
	for i := range m.Bias {
		clear(row)
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			row[m.Column[k]] = m.Weight[k]
		}
		w.line(row...)
	}
	for _, bias := range m.Bias {
		w.line(bias)
	}
}

// appendExact appends all the digits of x. An odd multiple of 2^-k has k decimals.
func appendExact(dst []byte, x float64) []byte {
	if x == 0 {
		return append(dst, '0')
	}
	fraction, exp := math.Frexp(math.Abs(x))
	decimals := 53 - exp - bits.TrailingZeros64(uint64(fraction*(1<<53)))
	return strconv.AppendFloat(dst, x, 'f', max(decimals, 0), 64)
}
