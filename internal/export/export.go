// Package export writes a compiled network to files, and measures what rounding it to floats costs.
package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/explain"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/format/cheader"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/output"
)

// Subject is a compiled network, and what it was compiled from.
type Subject struct {
	Result  *compile.Result
	Source  *function.Func
	Recipe  compile.Recipe
	Rounded *Rounded // nil, or what another writer has worked out
}

// network returns the network that is written. It comes out of a check.Proved, and in no other way.
func (s Subject) network() *network.Network { return s.Result.Network() }

// deviation returns the proved bound on the distance between the exact network and its source.
func (s Subject) deviation() rat.Rat { return s.Result.Deviation() }

// domain returns what the network was compiled for.
func (s Subject) domain() polytope.Polyhedron {
	return s.network().Domain.With(s.Source.Domain.Rows...).Tidy()
}

// Derivation gathers what a derivation shows. It leaves out Wang and Sun's form if that is too large.
func (s Subject) Derivation(ctx context.Context) (explain.Subject, error) {
	const mostTerms = 2000 // more could not be read anyway
	shown := explain.SubjectOf(s.Result, s.Source)
	if s.Result.Splines != nil || shown.Approximation != "" || s.Source.Smooth() {
		return shown, nil
	}
	var err error
	shown.Minima, err = compile.WangSun(ctx, s.Source, mostTerms, s.Recipe.Options.Options)
	if fault.KindOf(err) == fault.TooLarge {
		return shown, nil
	}
	return shown, err
}

// Options says how a network is written.
type Options struct {
	Dtype       network.Dtype // for float formats
	Name        string        // of the function in source code; by default it comes from the file's name
	Prefix      string        // of every name, in a mixed-integer model
	Sparse      bool          // leave out zeros, in a format that has such a layout
	Certificate string        // if not empty, Save writes the proof there, together with the other files
}

// File is what is known about a written file.
type File struct {
	Path      string // empty for a stream
	Extension string
	Name      string // of the function, in source code
	Prefix    string // of every name, in a mixed-integer model

	Bytes           int64
	Multiplications int // in one call, for source code

	// Bound is a proved bound on the distance between the source and the file as it is run, or +Inf.
	// Observed is the largest such distance that was seen.
	Bound, Observed float64

	Exceeds      bool      // the float error takes the file past the error that was allowed
	SparseSaves  bool      // the sparse layout was not asked for, and would be much smaller and quicker
	ExactWeights bool      // no weight was rounded
	Floats       *Rounding // nil unless the file is run in floats
	Warnings     []string  // from the format's writer
}

// Writer writes one network in several formats, and rounds it at most once.
type Writer struct {
	subject   Subject
	options   Options
	box       interval.Box // where errors are bounded
	stored    *network.Stored
	rounding  *Rounding
	hasHeader bool // among the files being saved

	distances map[bool]distance // by whether the file is run in floats
}

// NewWriter returns a writer for the network of s.
func NewWriter(s Subject, o Options) *Writer {
	return &Writer{subject: s, options: o, box: s.domain().Bounds(), distances: map[bool]distance{}}
}

// Save writes files in the formats of their extensions. It replaces them only once all are complete, and never
// one of the sources.
func (w *Writer) Save(ctx context.Context, paths, sources []string) ([]File, error) {
	files := make([]File, len(paths))
	w.hasHeader = slices.ContainsFunc(paths, cheader.IsHeader)
	if w.options.Certificate != "" {
		paths = append(slices.Clip(paths), w.options.Certificate)
	}
	err := output.Write(ctx, paths, sources, func(i int, to io.WriteSeeker) error {
		if i == len(files) {
			return Certificate(to, w.subject.Result.Proved)
		}
		path := paths[i]
		f, err := format.ForWriting(path)
		if err != nil {
			return err
		}
		files[i], err = w.Write(ctx, to, f, cheader.Stem(path, paths[:len(files)]))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		files[i].Path = path
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// Write writes the network in a format. The stem names its function, unless the options do.
func (w *Writer) Write(ctx context.Context, to io.Writer, f format.Format, stem string) (File, error) {
	file := File{Extension: f.Extension, Name: cmp.Or(w.options.Name, identifier.From(stem)), Bound: math.Inf(1)}
	file.Prefix = w.options.Prefix
	file.ExactWeights = f.Weights != format.Decimal
	if f.Weights == format.Floats {
		if err := w.round(ctx); err != nil {
			return File{}, err
		}
		file.Floats = w.rounding
		file.Exceeds = w.rounding.Bounded && w.run().Exceeds()
		file.ExactWeights = floaterror.StoredExactly(w.stored)
	}
	if f.Weights == format.Floats || f.Weights == format.Exact {
		d := w.distance(f.Weights == format.Floats)
		file.Bound, file.Observed = d.bound, d.observed
	}
	if f.Multiplications != nil {
		file.Multiplications = f.Multiplications(w.stored)
	}
	file.SparseSaves = !w.options.Sparse && f.SparseSaves != nil && f.SparseSaves(w.stored)
	counted := &output.Counter{To: to}
	out := bufio.NewWriterSize(counted, 1<<16)
	var err error
	file.Warnings, err = f.Write(out, w.output(ctx, file.Name))
	if err == nil {
		err = out.Flush()
	}
	file.Bytes = counted.Bytes
	return file, err
}

func (w *Writer) output(ctx context.Context, name string) format.Output {
	s := w.subject
	return format.Output{
		Network: s.network(), Stored: w.stored, Domain: s.domain(), Name: name, Hint: s.Recipe.String(),
		Dtype: w.options.Dtype, HasHeader: w.hasHeader, Sparse: w.options.Sparse, Prefix: w.options.Prefix,
		Union: func() (formulation.Cells, error) { return formulation.Union(ctx, s.Source) },
		Derivation: func(to io.Writer) error {
			shown, err := s.Derivation(ctx)
			if err != nil {
				return err
			}
			return explain.TeX(to, shown)
		},
	}
}
