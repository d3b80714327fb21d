// Package nnet reads and writes the .nnet text format of the ACAS Xu networks.
//
// After comments, a file has seven header lines: the number of layers (and
// optionally of inputs, outputs and the widest layer), the layer sizes, an unused
// flag, the inputs' minima, their maxima, and the means and the ranges of the
// inputs and then the output. Each layer follows, as one line of weights per unit
// and then one line per bias. The file computes
//
//	range * layers((clamp(x, minimum, maximum) - mean) / range) + mean.
package nnet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// File is the contents of a .nnet file.
type File struct {
	Network *network.Network // the bare layers
	Scaled  *circuit.Circuit // with the header's clamping and scaling; nil if the header does nothing
	Scales  bool             // whether some mean is not 0 or some range is not 1
}

// header is what surrounds the layers.
type header struct {
	limits        interval.Box
	means, ranges []rat.Rat // per input, then per output
}

// Read parses the text of a .nnet file.
func Read(text string) (*File, error) {
	l := newLines(text)
	sizes, err := readSizes(l)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(l, sizes[0], sizes[len(sizes)-1])
	if err != nil {
		return nil, err
	}
	layers := make([]network.Layer, len(sizes)-1)
	for i := range layers {
		if layers[i], err = readLayer(l, i+1, sizes[i], sizes[i+1]); err != nil {
			return nil, err
		}
	}
	if l.next() != nil {
		return nil, l.errorf("more text follows the last of the %d layers; remove it, or correct the header", len(layers))
	}
	f := &File{Network: network.New(sizes[0], layers)}
	f.Scales = slices.ContainsFunc(h.means, func(x rat.Rat) bool { return !x.IsZero() }) ||
		slices.ContainsFunc(h.ranges, func(x rat.Rat) bool { return !x.IsOne() })
	if f.Scales || slices.ContainsFunc(h.limits, func(a interval.Exact) bool { return a.HasLo || a.HasHi }) {
		f.Scaled = h.apply(f.Network)
	}
	return f, nil
}

// readSizes returns the number of inputs and the size of each layer.
func readSizes(l *lines) ([]int, error) {
	counts, err := readCounts(l, "the number of layers")
	if err != nil {
		return nil, err
	}
	sizes, err := readCounts(l, "the layer sizes")
	if err != nil {
		return nil, err
	}
	// Some writers list one size too many, which the format's own reader skips.
	layers := counts[0]
	if len(sizes) != layers+1 && len(sizes) != layers+2 {
		return nil, l.errorf("%d layers need %d sizes, the first for the inputs, but there are %d", layers, layers+1, len(sizes))
	}
	sizes = sizes[:layers+1]
	if len(counts) >= 3 && (counts[1] != sizes[0] || counts[2] != sizes[layers]) {
		return nil, l.errorf("the sizes give %d inputs and %d outputs, but the line before says %d and %d; correct one of them",
			sizes[0], sizes[layers], counts[1], counts[2])
	}
	// Every input and unit has a number of its own further on.
	if largest := slices.Max(sizes); largest > len(l.rest) {
		return nil, l.errorf("the file is too short for a layer of size %d; it is cut short, or the size is wrong", largest)
	}
	return sizes, nil
}

func readCounts(l *lines, what string) ([]int, error) {
	row, err := l.numbers(what)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(row))
	for i, x := range row {
		n, ok := x.Int64()
		if !ok || n < 1 || n > 1<<30 {
			return nil, l.errorf("expected %s, but %s is not a whole number from 1 to 2^30", what, x.Brief())
		}
		counts[i] = int(n)
	}
	return counts, nil
}

func readHeader(l *lines, inputs, outputs int) (h header, err error) {
	if _, err = l.row(1, "the unused flag after the layer sizes"); err != nil {
		return h, err
	}
	minima, err := readLimits(l, inputs, "the minima of the inputs")
	if err != nil {
		return h, err
	}
	maxima, err := readLimits(l, inputs, "the maxima of the inputs")
	if err != nil {
		return h, err
	}
	// With one input a lone 0 is a true limit, unless both lines are one.
	h.limits = make(interval.Box, inputs)
	if inputs > 1 || !minima[0].zero() || !maxima[0].zero() {
		for i := range h.limits {
			lo, hi := minima[i], maxima[i]
			h.limits[i] = interval.Exact{Lo: lo.value, Hi: hi.value, HasLo: lo.beyond == 0, HasHi: hi.beyond == 0}
			if h.limits[i].Empty() || lo.beyond == above || hi.beyond == below {
				return h, l.errorf("the maximum of input %d is below its minimum; the line of minima comes first", i+1)
			}
		}
	}
	if h.means, err = readScaling(l, inputs, outputs, rat.Zero, "the means of the inputs and the output"); err != nil {
		return h, err
	}
	if h.ranges, err = readScaling(l, inputs, outputs, rat.One, "the ranges of the inputs and the output"); err != nil {
		return h, err
	}
	if i := slices.IndexFunc(h.ranges, rat.Rat.IsZero); i >= 0 {
		return h, l.errorf("range %d is 0; write 1 for a value that is not scaled", i+1)
	}
	return h, nil
}

// limit is a minimum or maximum: a value, or a way of saying that there is none.
type limit struct {
	value  rat.Rat
	beyond int // 0 for a value
}

const (
	below  = -1
	above  = 1
	absent = 2
)

func (x limit) zero() bool { return x.beyond == 0 && x.value.IsZero() }

func readLimits(l *lines, inputs int, what string) ([]limit, error) {
	fields, err := l.need(what)
	if err != nil {
		return nil, err
	}
	// The largest float32 stands for infinity, to however many digits it was printed.
	huge := literal.MustParse("3.4e38")
	limits := make([]limit, len(fields))
	for i, field := range fields {
		switch strings.ToLower(strings.TrimPrefix(field, "+")) {
		case "inf", "infinity":
			limits[i].beyond = above
		case "-inf", "-infinity":
			limits[i].beyond = below
		default:
			if limits[i].value, err = l.parse(fields, i, what); err != nil {
				return nil, err
			}
			if !limits[i].value.Abs().Less(huge) {
				limits[i].beyond = limits[i].value.Sign()
			}
		}
	}
	switch {
	case len(limits) == inputs:
		return limits, nil
	case len(limits) == 1 && limits[0].zero():
		return slices.Repeat([]limit{{beyond: absent}}, inputs), nil
	}
	return nil, l.countError(len(limits), inputs, what)
}

// readScaling returns one number per input and per output.
func readScaling(l *lines, inputs, outputs int, neutral rat.Rat, what string) ([]rat.Rat, error) {
	row, err := l.numbers(what)
	switch {
	case err != nil:
		return nil, err
	case len(row) == 1 && row[0].IsZero():
		return slices.Repeat([]rat.Rat{neutral}, inputs+outputs), nil
	case len(row) == inputs+1:
		return append(row, slices.Repeat(row[inputs:], outputs-1)...), nil
	case len(row) == inputs+outputs:
		return row, nil
	}
	return nil, l.countError(len(row), inputs+1, what)
}

func readLayer(l *lines, number, columns, units int) (layer network.Layer, err error) {
	what := fmt.Sprintf("a row of weights of layer %d", number)
	for range units {
		row, err := l.row(columns, what)
		if err != nil {
			return nil, err
		}
		unit := linear.FromDense(row, rat.Zero)
		layer = append(layer, linear.FromTerms(unit.Terms, rat.Zero)) // gives back the room of zeros
	}
	what = fmt.Sprintf("a bias of layer %d", number)
	for i := range layer {
		row, err := l.row(1, what)
		if err != nil {
			return nil, err
		}
		layer[i].Const = row[0]
	}
	return layer, nil
}

// apply returns n between the clamping and scaling of h, with one gate per neuron.
func (h header) apply(n *network.Network) *circuit.Circuit {
	c := circuit.New(len(n.Inputs))
	values := linear.Variables(c.Inputs)
	for i, x := range values {
		if h.limits[i].HasLo {
			x = c.Max(x, linear.Constant(h.limits[i].Lo))
		}
		if h.limits[i].HasHi {
			x = c.Min(x, linear.Constant(h.limits[i].Hi))
		}
		values[i] = x.Shift(h.means[i].Neg()).Scale(h.ranges[i].Inv())
	}
	for _, layer := range n.Hidden() {
		values = linear.SubstituteAll(layer, values)
		for i, u := range values {
			values[i] = c.Neuron(u)
		}
	}
	for i, y := range linear.SubstituteAll(n.Last(), values) {
		c.Outputs = append(c.Outputs, y.Scale(h.ranges[c.Inputs+i]).Shift(h.means[c.Inputs+i]))
	}
	return c
}
