// Package csource writes a network as one C99 function that needs no header,
// no allocation and no mutable state.
//
// Weights are constant tables of sparse rows, and each hidden layer has a
// function that computes one of its neurons. The last hidden layer is never
// stored: each neuron is added to the outputs as soon as it is computed.
package csource

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/cheader"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Write writes the function void name(const T *in, T *out), T being float or double.
func Write(w io.Writer, n *network.Stored, name string) error { return write(w, n, name, false) }

// WriteForHeader is Write for a function that has C linkage even if it is compiled as C++, as its header says.
func WriteForHeader(w io.Writer, n *network.Stored, name string) error {
	return write(w, n, name, true)
}

// WriteHeader writes the header for that function.
func WriteHeader(w io.Writer, n *network.Network, dtype network.Dtype, name string) error {
	if err := vetName(name); err != nil {
		return err
	}
	number := "double"
	if dtype == network.Float32 {
		number = "float"
	}
	comment := []string{"A ReLU network, written by hinge. The function is reentrant, and in and out may overlap.", ""}
	comment = append(comment, arguments(n)...)
	return cheader.Header{Name: name, Comment: comment, Prototypes: []string{prototype(name, number)}}.Write(w)
}

func vetName(name string) error {
	if !identifier.Valid(name) {
		return fault.Inputf("%q is reserved in C or is not an identifier; try --name %s", name, identifier.From(name))
	}
	return nil
}

func prototype(name, number string) string {
	return fmt.Sprintf("void %s(const %[2]s *in, %[2]s *out);", name, number)
}

// arguments says, in lines for a comment, what each input and output is.
func arguments(n *network.Network) (lines []string) {
	for i, name := range n.Inputs {
		lines = append(lines, fmt.Sprintf("in[%d] is %s", i, identifier.Quote(name)))
	}
	for i, name := range n.Outputs {
		lines = append(lines, fmt.Sprintf("out[%d] is %s", i, identifier.Quote(name)))
	}
	return lines
}

func write(w io.Writer, n *network.Stored, name string, cLinkage bool) error {
	if err := vetName(name); err != nil {
		return err
	}
	c := &source{out: bufio.NewWriterSize(w, 1<<16), name: name, cLinkage: cLinkage, real: "double", bits: 64}
	if n.Dtype == network.Float32 {
		c.real, c.bits = "float", 32
	}
	last := len(n.Layers) - 1
	hidden := n.Layers[:last]
	c.recompute = worthRecomputing(hidden)
	c.header(n.Exact, hidden)
	for l, m := range hidden {
		c.layer(l+1, m)
	}
	c.printf("\n// The output layer, by columns: what each value adds to which output.\n")
	c.tables("out", transpose(n.Layers[last]), "row")
	c.reals("out_bias", n.Layers[last].Bias)
	if n.Skip != nil {
		c.printf("\n// The skip connection, likewise.\n")
		c.tables("skip", transpose(n.Skip), "row")
	}
	c.function(n, hidden)
	return c.out.Flush()
}

type source struct {
	out        *bufio.Writer // keeps the first error for Flush
	name, real string
	bits       int
	cLinkage   bool // in C++ too
	recompute  bool // the neurons of layer 1 are computed wherever layer 2 reads them
}

func (c *source) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

// worthRecomputing reports whether the first of several hidden layers is too
// wide for a stack, and so sparsely read that doing without costs little.
func worthRecomputing(hidden []*network.Matrix) bool {
	const wide, slowdown = 1024, 4
	if len(hidden) < 2 || len(hidden[0].Bias) <= wide {
		return false
	}
	return recomputingWork(hidden) <= slowdown*len(hidden[0].Weight)
}

// recomputingWork counts the multiplications of layer 1 if a neuron is computed wherever layer 2 reads it.
func recomputingWork(hidden []*network.Matrix) (work int) {
	first := hidden[0]
	for _, i := range hidden[1].Column {
		work += first.Start[i+1] - first.Start[i]
	}
	return work
}

// Multiplications counts the products of floats in one call of the function that Write writes.
func Multiplications(n *network.Stored) (count int) {
	for _, m := range n.Layers {
		count += len(m.Weight)
	}
	if n.Skip != nil {
		count += len(n.Skip.Weight)
	}
	if hidden := n.Layers[:len(n.Layers)-1]; worthRecomputing(hidden) {
		count += recomputingWork(hidden) - len(hidden[0].Weight)
	}
	return count
}

// stored reports whether layer l, counted from 1, is kept on the stack.
func (c *source) stored(l, layers int) bool { return l < layers && (l > 1 || !c.recompute) }

func (c *source) header(n *network.Network, hidden []*network.Matrix) {
	stack := len(n.Outputs)
	for l, m := range hidden {
		if c.stored(l+1, len(hidden)) {
			stack += len(m.Bias)
		}
	}
	c.printf("// A ReLU network, written by hinge. Hidden layers: %v.\n", n.Widths())
	c.printf("// The function is reentrant, keeps %d bytes of arrays on the stack, and in and out may overlap.\n//\n", stack*c.bits/8)
	for _, line := range arguments(n) {
		c.printf("// %s\n", line)
	}
	if c.cLinkage {
		c.printf("\n#ifdef __cplusplus\nextern \"C\"\n#endif")
	}
	c.printf("\n%s\n", prototype(c.name, c.real))
}

// layer writes the tables and the neuron function of hidden layer l.
func (c *source) layer(l int, m *network.Matrix) {
	prefix := "layer" + strconv.Itoa(l)
	c.printf("\n// Layer %d. Neuron i has the weights from start[i] up to start[i + 1].\n", l)
	c.tables(prefix, m, "column")
	c.reals(prefix+"_bias", m.Bias)
	prefix = c.name + "_" + prefix
	value := "x[" + prefix + "_column[k]]"
	if l == 2 && c.recompute {
		value = c.name + "_layer1(x, (long)" + prefix + "_column[k])"
	}
	c.printf(`
static %[1]s %[2]s(const %[1]s *x, long i)
{
    %[1]s sum = %[2]s_bias[i];
    for (unsigned long k = %[2]s_start[i]; k < %[2]s_start[i + 1]; k++) {
        sum += %[2]s_weight[k] * %[3]s;
    }
    return sum < 0 ? 0 : sum;
}
`, c.real, prefix, value)
}

func (c *source) function(n *network.Stored, hidden []*network.Matrix) {
	outputs, previous := len(n.Exact.Outputs), "in"
	c.printf("\nvoid %s(const %[2]s *in, %[2]s *out)\n{\n", c.name, c.real)
	for l, m := range hidden {
		if !c.stored(l+1, len(hidden)) {
			continue
		}
		array := "h" + strconv.Itoa(l+1)
		if len(m.Bias) == 0 { // C has no empty arrays
			c.printf("    %s %s[1] = {0};\n", c.real, array)
		} else {
			c.printf("    %s %s[%d];\n", c.real, array, len(m.Bias))
		}
		c.loop(len(m.Bias), "%s[i] = %s_layer%d(%s, i);", array, c.name, l+1, previous)
		previous = array
	}
	c.printf("    %s y[%d];\n", c.real, outputs)
	c.loop(outputs, "y[i] = %s_out_bias[i];", c.name)
	value := "in[i]"
	if len(hidden) > 0 {
		value = fmt.Sprintf("%s_layer%d(%s, i)", c.name, len(hidden), previous)
	}
	c.scatter("out", n.Layers[len(hidden)].Columns, value)
	if n.Skip != nil {
		c.scatter("skip", n.Skip.Columns, "in[i]")
	}
	c.loop(outputs, "out[i] = y[i];")
	c.printf("}\n")
}

func (c *source) loop(n int, format string, args ...any) {
	c.printf("    for (long i = 0; i < %d; i++) {\n        %s\n    }\n", n, fmt.Sprintf(format, args...))
}

// scatter adds each of n values to the outputs, with the weights of a table.
func (c *source) scatter(table string, n int, value string) {
	c.loop(n, `const %[1]s v = %[2]s;
        for (unsigned long k = %[3]s_start[i]; k < %[3]s_start[i + 1]; k++) {
            y[%[3]s_row[k]] += %[3]s_weight[k] * v;
        }`, c.real, value, c.name+"_"+table)
}

// transpose returns the weights of m by columns.
func transpose(m *network.Matrix) *network.Matrix {
	t := &network.Matrix{Columns: len(m.Bias), Start: make([]int, m.Columns+1),
		Column: make([]int32, len(m.Column)), Weight: make([]float64, len(m.Weight))}
	for _, j := range m.Column {
		t.Start[j+1]++
	}
	for j := range m.Columns {
		t.Start[j+1] += t.Start[j]
	}
	next := slices.Clone(t.Start)
	for i := range m.Bias {
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			at := &next[m.Column[k]]
			t.Column[*at], t.Weight[*at] = int32(i), m.Weight[k]
			*at++
		}
	}
	return t
}
