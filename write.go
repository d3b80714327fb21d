package hinge

import (
	"context"
	"io"

	"github.com/hinge-relu/hinge/internal/explain"
	"github.com/hinge-relu/hinge/internal/export"
	formats "github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/report"
)

// Format is a way to write a network, named by its extension.
type Format string

// The formats. hinge reads the first five back.
const (
	ONNX        Format = ".onnx"
	JSON        Format = ".json" // exact
	NNet        Format = ".nnet"
	Safetensors Format = ".safetensors"
	Formula     Format = ".pwl" // exact
	C           Format = ".c"
	Header      Format = ".h"    // for the C file
	LP          Format = ".lp"   // a mixed-integer model
	SMT         Format = ".smt2" // exact
	TeX         Format = ".tex"  // the derivation
)

// FormatOf returns the format that the extension of a path names.
func FormatOf(path string) (Format, error) {
	f, err := formats.ForWriting(path)
	if err != nil {
		return "", classify(err)
	}
	return Format(f.Extension), nil
}

// WriteOptions says how a network is written.
type WriteOptions struct {
	Float64 bool   // for float formats; the default is float32
	Name    string // of the function in C and SMT; the default is the file's stem, or "network"
	Prefix  string // starts every name in LP
	// Sparse makes an ONNX file leave out the zeros of layers that are mostly zeros. It keeps to
	// standard operators, but is no longer the plain chain of Gemm and Relu.
	Sparse bool
	// Certificate, if not empty, is a further file for Save: the network's certificate.
	Certificate string
}

// Written is what is known about a written network.
type Written struct {
	// FloatError is a proved bound on the distance, over the domain, between the
	// source and the file, run in its dtype with sums in any order. It is +Inf
	// where there is none: on an unbounded domain, if a value may overflow, and for Header, LP and TeX.
	FloatError float64
	// Observed is the largest such distance that was seen in a simulated run. It is a
	// measurement, not a bound, and is never above FloatError.
	Observed        float64
	Bytes           int64 // the size of the file
	Multiplications int   // in one call of the function, for C; otherwise 0
	ExactWeights    bool  // no weight was rounded
	Warnings        []string

	text string
}

// String describes the file in a line or two for a person.
func (w Written) String() string { return w.text }

func newWritten(file export.File) Written {
	return Written{
		FloatError: file.Bound, Observed: file.Observed, ExactWeights: file.ExactWeights,
		Bytes: file.Bytes, Multiplications: file.Multiplications,
		Warnings: report.FileWarnings(file), text: report.File(file),
	}
}

func (n *Network) subject() export.Subject {
	return export.Subject{Result: n.result, Source: n.from.Func, Recipe: n.recipe, Rounded: n.rounded}
}

func (n *Network) writer(o WriteOptions) *export.Writer {
	dtype := network.Float32
	if o.Float64 {
		dtype = network.Float64
	}
	return export.NewWriter(n.subject(), export.Options{
		Dtype: dtype, Name: o.Name, Sparse: o.Sparse, Prefix: o.Prefix, Certificate: o.Certificate,
	})
}

// Write writes the network in a format.
func (n *Network) Write(ctx context.Context, w io.Writer, format Format, o WriteOptions) (written Written, err error) {
	defer rescue(&err)
	f, err := formats.ForWriting(string(format))
	if err != nil {
		return Written{}, err
	}
	file, err := n.writer(o).Write(ctx, w, f, "network")
	if err != nil {
		return Written{}, err
	}
	return newWritten(file), nil
}

// Save writes the network to files, in the formats of their extensions. It replaces
// them only once all are complete, and never one that the function was read from.
func (n *Network) Save(ctx context.Context, o WriteOptions, paths ...string) (written []Written, err error) {
	defer rescue(&err)
	files, err := n.writer(o).Save(ctx, paths, n.from.Files)
	if err != nil {
		return nil, err
	}
	written = make([]Written, len(files))
	for i, file := range files {
		written[i] = newWritten(file)
	}
	return written, nil
}

// Explain writes the derivation of the network as plain text.
func (n *Network) Explain(ctx context.Context, w io.Writer) (err error) {
	defer rescue(&err)
	derivation, err := n.subject().Derivation(ctx)
	if err != nil {
		return err
	}
	return explain.Text(w, derivation)
}
