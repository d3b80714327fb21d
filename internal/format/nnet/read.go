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

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// File is the contents of a .nnet file.
type File struct {
	Network  *network.Network // the bare layers
	Warnings []string

	Scaled          *circuit.Circuit // with the header's clamping and scaling; nil if the header does nothing
	Scales          bool             // whether some mean is not 0 or some range is not 1
	ScalingWarnings []string         // what was assumed for Scaled
	ScalingErr      error            // set if the header has no meaning, so that only the bare layers are of use
}

// Read parses the text of a .nnet file.
func Read(text string) (*File, error) {
	f, l := &File{}, newLines(text)
	sizes, err := f.readSizes(l)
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
	if extra, err := l.next("more text"); err == nil {
		return nil, extra.errorf("more text follows the last of the %d layers; remove it, or correct the header",
			len(layers))
	}
	f.Network = network.New(sizes[0], layers)
	s, err := h.scaling()
	if err != nil {
		f.ScalingErr = fmt.Errorf("%w. With --scaling ignore the layers are read without the header", err)
		return f, nil
	}
	f.Scales, f.ScalingWarnings = s.scales(), h.warnings
	if f.Scales || s.clamps() {
		f.Scaled = s.apply(f.Network)
	}
	return f, nil
}

// readSizes returns the number of inputs and the size of each layer.
func (f *File) readSizes(l *lines) ([]int, error) {
	_, counts, err := readCounts(l, "the number of layers")
	if err != nil {
		return nil, err
	}
	place, sizes, err := readCounts(l, "the layer sizes")
	if err != nil {
		return nil, err
	}
	// Some writers list one size too many, which the format's own reader skips.
	layers := counts[0]
	if len(sizes) != layers+1 && len(sizes) != layers+2 {
		return nil, place.errorf("%d layers need %d sizes, the first for the inputs, but there are %d",
			layers, layers+1, len(sizes))
	}
	sizes = sizes[:layers+1]
	// The rows of weights confirm the sizes, so those decide a disagreement.
	if len(counts) >= 3 && (counts[1] != sizes[0] || counts[2] != sizes[layers]) {
		f.Warnings = append(f.Warnings, fmt.Sprintf("the first line of the header says %s and %s, "+
			"but the layers, which were read, have %d and %d",
			phrase.Plural(counts[1], "input"), phrase.Plural(counts[2], "output"), sizes[0], sizes[layers]))
	}
	// Every input and unit has a number of its own further on.
	if largest := slices.Max(sizes); largest > len(l.rest) {
		return nil, place.errorf("the file is too short for a layer of size %d; "+
			"it is cut short, or the size is wrong", largest)
	}
	return sizes, nil
}

func readCounts(l *lines, what string) (line, []int, error) {
	place, err := l.next(what)
	if err != nil {
		return place, nil, err
	}
	row, err := place.numbers()
	if err != nil {
		return place, nil, err
	}
	counts := make([]int, len(row))
	for i, x := range row {
		n, ok := x.Int64()
		if !ok || n < 1 || n > 1<<30 {
			return place, nil, place.errorf("expected %s, but %s is not a whole number from 1 to 2^30", what,
				literal.Brief(x))
		}
		counts[i] = int(n)
	}
	return place, counts, nil
}

func readHeader(l *lines, inputs, outputs int) (h *header, err error) {
	if err = skipFlag(l); err != nil {
		return nil, err
	}
	h = &header{inputs: inputs, outputs: outputs}
	if h.minima, err = l.next("the minima of the inputs"); err != nil {
		return nil, err
	}
	if h.maxima, err = l.next("the maxima of the inputs"); err != nil {
		return nil, err
	}
	if h.means, err = l.next("the means of the inputs and the output"); err != nil {
		return nil, err
	}
	h.ranges, err = l.next("the ranges of the inputs and the output")
	return h, err
}

// skipFlag passes over the unused flag, for which writers put a number, words or nothing.
// A list of numbers in its place is already the minima.
func skipFlag(l *lines) error {
	before := *l
	flag, err := l.next("the unused flag after the layer sizes")
	if err != nil {
		return err
	}
	if limits, err := flag.limits(); err == nil && len(limits) > 1 {
		*l = before
	}
	return nil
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
