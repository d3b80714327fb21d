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

// Write writes n with a header that neither clamps nor scales. Every decimal is
// exactly the stored float. The format cannot spell a layer without units, so
// such a layer gets one that is always 0.
func Write(w io.Writer, n *network.Stored) error {
	// A typical float has about as many decimals as bits.
	if err := weights.CheckDenseChain(n, ".nnet", len("0,"), 8*weights.FormatOf(n.Dtype).Size()); err != nil {
		return err
	}
	inputs := n.Layers[0].Columns
	sizes := []int{inputs}
	for _, m := range n.Layers {
		sizes = append(sizes, max(len(m.Bias), 1))
	}
	out := bufio.NewWriter(w) // keeps its first error for Flush
	line := func(values ...float64) {
		for _, x := range values {
			_, _ = out.Write(append(appendExact(out.AvailableBuffer(), x), ','))
		}
		_ = out.WriteByte('\n')
	}
	_, _ = fmt.Fprintf(out, "// A ReLU network with %s weights, written by hinge\n%d,%d,%d,%d,\n",
		n.Dtype, len(n.Layers), inputs, sizes[len(n.Layers)], slices.Max(sizes))
	for _, size := range sizes {
		_, _ = fmt.Fprintf(out, "%d,", size)
	}
	line()
	line(0)
	line(slices.Repeat([]float64{-math.MaxFloat32}, inputs)...)
	line(slices.Repeat([]float64{math.MaxFloat32}, inputs)...)
	line(make([]float64, inputs+1)...)
	line(slices.Repeat([]float64{1}, inputs+1)...)
	for l, m := range n.Layers {
		if len(m.Bias) == 0 {
			m = &network.Matrix{Start: []int{0, 0}, Bias: []float64{0}}
		}
		row := make([]float64, sizes[l])
		for i := range m.Bias {
			clear(row)
			for k := m.Start[i]; k < m.Start[i+1]; k++ {
				row[m.Column[k]] = m.Weight[k]
			}
			line(row...)
		}
		for _, bias := range m.Bias {
			line(bias)
		}
	}
	return out.Flush()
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
