package hinge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/explain"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/csource"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/format/milp"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/format/safetensors"
	"github.com/hinge-relu/hinge/internal/format/smt"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/source"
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
	LP          Format = ".lp"   // a mixed-integer model
	SMT         Format = ".smt2" // exact
	TeX         Format = ".tex"  // the derivation
)

// FormatOf returns the format that the extension of a path names.
func FormatOf(path string) (Format, error) {
	format := Format(source.Extension(path))
	if !slices.Contains([]Format{ONNX, JSON, NNet, Safetensors, Formula, C, LP, SMT, TeX}, format) {
		return "", fault.Inputf("%s: the extension says how to write a network, and must be .onnx, .json, .nnet, .safetensors, .pwl, .c, .lp, .smt2 or .tex", path)
	}
	return format, nil
}

// WriteOptions says how a network is written.
type WriteOptions struct {
	Float64 bool   // for float formats; the default is float32
	Name    string // of the function in C and SMT; the default is the file's stem, or "network"
}

// Written is what is known about a written network.
type Written struct {
	// FloatError is a proved bound on the distance, over the domain, between the
	// source and the file, run in its dtype with sums in any order. It is +Inf
	// where there is none: on an unbounded domain, if a value may overflow, and for LP and TeX.
	FloatError float64
	// Observed is the worst error of a simulated run. It is a measurement, not a bound.
	Observed     float64
	ExactWeights bool // no weight was rounded
	Warnings     []string

	path, summary string
}

// String describes the file in a line or two for a person.
func (w Written) String() string {
	var r report
	lines := strings.Split(w.summary, "\n")
	r.line("Wrote", "%s", strings.TrimPrefix(w.path+": "+lines[0], ": "))
	r.more(lines[1:]...)
	return r.text()
}

// writer writes one network in several formats, and rounds it at most once.
type writer struct {
	*Network
	WriteOptions
	ctx    context.Context
	box    interval.Box // where errors are bounded
	stored *network.Stored
	floats Written
}

func (n *Network) newWriter(ctx context.Context, o WriteOptions) *writer {
	return &writer{Network: n, WriteOptions: o, ctx: ctx, box: n.from.Domain.With(n.result.Network.Domain.Rows...).Bounds()}
}

// Write writes the network in a format.
func (n *Network) Write(ctx context.Context, w io.Writer, format Format, o WriteOptions) (written Written, err error) {
	defer rescue(&err)
	if format, err = FormatOf(string(format)); err != nil {
		return written, err
	}
	return n.newWriter(ctx, o).write(w, format, "network")
}

// Save writes the network to files, in the formats of their extensions. It replaces
// them only once all are complete, and never one that the function was read from.
func (n *Network) Save(ctx context.Context, o WriteOptions, paths ...string) (written []Written, err error) {
	defer rescue(&err)
	w, written := n.newWriter(ctx, o), make([]Written, len(paths))
	err = output.Write(ctx, paths, n.from.Files, func(i int, file io.WriteSeeker) error {
		format, err := FormatOf(paths[i])
		if err != nil {
			return err
		}
		if written[i], err = w.write(file, format, strings.TrimSuffix(filepath.Base(paths[i]), filepath.Ext(paths[i]))); err != nil {
			return fmt.Errorf("%s: %w", paths[i], err)
		}
		written[i].path = paths[i]
		return nil
	})
	if err != nil {
		return nil, err
	}
	return written, nil
}

func (w *writer) write(to io.Writer, format Format, stem string) (written Written, err error) {
	out, n, name := bufio.NewWriterSize(to, 1<<16), w.result.Network, w.Name
	if name == "" {
		name = identifier.From(stem)
	}
	written = Written{FloatError: math.Inf(1), ExactWeights: true, summary: "exact weights"}
	if w.box.Bounded() && format != LP && format != TeX {
		written.FloatError = w.deviation()
	}
	switch format {
	case JSON:
		err = exactjson.WriteNetwork(out, n, w.recipe.String())
	case Formula:
		err = formula.Write(out, n)
	case SMT:
		err, written.summary = smt.Write(out, n, name), "exact definitions, from "+name+"_1"
	case LP:
		err, written.summary, written.ExactWeights = w.writeLP(out), "a mixed-integer model that maximises y1", false
	case TeX:
		err, written.summary = explain.TeX(out, w.subject(w.ctx)), "the derivation"
	default:
		written, err = w.writeFloats(out, format, name)
	}
	if err != nil {
		return written, err
	}
	return written, out.Flush()
}

// domain returns what the network was compiled for.
func (w *writer) domain() polytope.Polyhedron {
	return w.result.Network.Domain.With(w.from.Domain.Rows...).Tidy()
}

func (w *writer) deviation() float64 {
	if w.result.Deviation.IsZero() {
		return 0
	}
	return w.result.Deviation.FloatAbove()
}

func (w *writer) writeLP(out io.Writer) error {
	if !w.box.Bounded() {
		return fault.Inputf("a mixed-integer model needs a bounded domain; give --domain")
	}
	n := *w.result.Network
	n.Domain = w.domain()
	return milp.Write(out, &n, floaterror.Ranges(&n, w.box))
}

func (w *writer) writeFloats(out io.Writer, format Format, name string) (written Written, err error) {
	if w.stored == nil {
		dtype := network.Float32
		if w.Float64 {
			dtype = network.Float64
		}
		if w.stored, err = floaterror.Rescale(w.result.Network, dtype, w.box).Store(dtype); err != nil {
			return written, err
		}
		w.floats = w.measure()
	}
	written = w.floats
	var notes []string
	switch format {
	case ONNX:
		notes, err = onnx.Write(out, w.stored, onnx.Options{Hint: w.recipe.String(), Domain: w.domain()})
	case NNet:
		notes, err = nnet.Write(out, w.stored)
	case Safetensors:
		err = safetensors.Write(out, w.stored, w.domain())
	default:
		err = csource.Write(out, w.stored, name)
		written.summary = "function " + name + ", " + written.summary
	}
	written.Warnings = slices.Concat(written.Warnings, notes)
	return written, err
}

// subject gathers what a derivation shows.
func (n *Network) subject(ctx context.Context) explain.Subject {
	const mostTerms = 2000 // more could not be read anyway
	s := explain.Subject{Result: n.result}
	if n.result.Splines == nil {
		s.Minima, _ = compile.WangSun(ctx, n.from.Func, mostTerms, n.recipe.Options.Options) // it is left out if it is too large
	}
	return s
}

// Explain writes the derivation of the network as plain text.
func (n *Network) Explain(ctx context.Context, w io.Writer) (err error) {
	defer rescue(&err)
	return explain.Text(w, n.subject(ctx))
}
