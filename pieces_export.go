package hinge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/source"
)

// Dtype is the type of the numbers in lookup code.
type Dtype string

// The types of numbers.
const (
	Float32 Dtype = "float32"
	Float64 Dtype = "float64"
	Int32   Dtype = "int32" // for tables and grids
)

// PiecesOptions says how pieces are written.
type PiecesOptions struct {
	Work
	Name  string // of the function in C; the default is the stem of the .c file
	Dtype Dtype  // of the numbers in C; the default is Float32
	// InSteps and OutSteps say, for Int32, what one count of each input and output is worth.
	// A single step serves them all, and the default is 1.
	InSteps, OutSteps []*big.Rat
	Prefix            string // starts every name in a mixed-integer model
	// MaxError, if not nil, asks for the pieces of a small function within it of the source, which may then be
	// smooth. It holds for lookup code as that is run, unless the code needs more than half of it.
	MaxError *big.Rat
	Fit
}

// PiecesFile is what is known about a file of pieces.
type PiecesFile struct {
	Path  string
	Bytes int64 // the size of the file
	// MaxError is, for C, a proved bound on the distance between the code as it is run and the source,
	// over the domain and in the units of the outputs. It is +Inf where there is none, and for other formats.
	MaxError  float64
	DataBytes int // for C, the size of the constants
	// Comparisons and Multiplications are, for C, the most that one call takes.
	Comparisons, Multiplications int
	Warnings                     []string

	notes []string // further lines of its description
}

// String describes the file in a few lines for a person.
func (f PiecesFile) String() string { return report.PiecesFile(f.Path, f.Bytes, f.notes) }

// piecesFormat is one way to write pieces.
type piecesFormat struct {
	extension string
	// vet, unless it is nil, refuses a function or options before any work is done.
	vet func(*piecesExport) error
	// write writes a file, and adds to its description what is particular to the format.
	write func(*piecesExport, io.Writer, *PiecesFile) error
}

// piecesFormats lists every format that pieces are written in.
var piecesFormats = []piecesFormat{
	{".json", nil, (*piecesExport).writeRegions},
	{".csv", (*piecesExport).vetTable, (*piecesExport).writeTable},
	{".c", (*piecesExport).vetCode, (*piecesExport).writeCode},
	{".h", (*piecesExport).vetCode, (*piecesExport).writeHeader},
	{".lp", (*piecesExport).vetModel, (*piecesExport).writeModel},
}

func piecesFormatOf(path string) (piecesFormat, error) {
	var known []string
	for _, format := range piecesFormats {
		if format.extension == source.Extension(path) {
			return format, nil
		}
		known = append(known, format.extension)
	}
	last := len(known) - 1
	return piecesFormat{}, fault.Inputf("the extension says how to write pieces, and must be %s or %s",
		strings.Join(known[:last], ", "), known[last])
}

// piecesExport is the state of one call of ExportPieces.
type piecesExport struct {
	PiecesOptions
	ctx    context.Context
	from   *Func
	paths  []string
	pieces *pieces.Pieces // nil while formats are vetted
	census Census
	code   lookupCode
}

// SavePieces is ExportPieces with the default options.
func SavePieces(ctx context.Context, f *Func, w Work, paths ...string) (Census, error) {
	census, _, err := ExportPieces(ctx, f, PiecesOptions{Work: w}, paths...)
	return census, err
}

// ExportPieces finds the cells and laws of f, and writes them to each path: as regions to .json, for one input
// as a table to .csv, as code that finds the piece to .c, with its header to .h, and as a mixed-integer model to .lp.
// It replaces the files only once all are complete. Without a path it only reports the pieces.
func ExportPieces(
	ctx context.Context, f *Func, o PiecesOptions, paths ...string,
) (census Census, files []PiecesFile, err error) {
	defer rescue(&err)
	e := &piecesExport{PiecesOptions: o, ctx: ctx, from: f, paths: paths}
	if err := e.approximate(); err != nil {
		return census, nil, err
	}
	formats, err := e.vet()
	if err != nil {
		return census, nil, err
	}
	e.pieces, err = pieces.New(ctx, e.from.src.Func)
	if err != nil {
		return census, nil, f.blame(err)
	}
	switch {
	case len(paths) == 0:
		e.census, err = takeCensus(ctx, e.pieces, o.Work, true, func(partition.Region) error { return nil })
	case e.pathWith(".json") == "": // which takes the census as it is written
		e.census, err = countLaws(ctx, e.pieces, o.Work)
	}
	if err != nil {
		return e.census, nil, err
	}
	files = make([]PiecesFile, len(paths))
	err = output.Write(ctx, paths, f.src.Files, func(i int, to io.WriteSeeker) error {
		files[i] = PiecesFile{Path: paths[i], MaxError: math.Inf(1)}
		return e.write(formats[i], to, &files[i])
	})
	if err != nil {
		return e.census, nil, err
	}
	return e.census.of(e.from), files, nil
}

// approximate replaces the function by one near it, if the options ask for that.
func (e *piecesExport) approximate() error {
	source := e.from
	goal, err := e.goal(e.MaxError)
	switch {
	case err != nil:
		return err
	case e.MaxError == nil && e.Fit == Fit{}:
		return source.blame(source.src.RefuseSmooth(compile.AddMaxError))
	}
	*e, err = approximate.WithRoom(goal, func(goal approximate.Goal) (piecesExport, approximate.Run, error) {
		near := *e
		var run approximate.Run
		var err error
		near.from, err = source.approximated(e.ctx, goal, e.Work)
		if err == nil && goal.NeedsRoom() && e.pathWith(".c") != "" {
			run, err = near.runOfCode()
		}
		return near, run, err
	})
	return err
}

// vet returns the format of each path, unless one cannot be written.
func (e *piecesExport) vet() (formats []piecesFormat, err error) {
	for _, path := range e.paths {
		format, err := piecesFormatOf(path)
		if err == nil && format.vet != nil {
			err = format.vet(e)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		formats = append(formats, format)
	}
	wantsIntegers := e.Dtype == Int32 || len(e.InSteps)+len(e.OutSteps) > 0
	if wantsIntegers && e.pathWith(".c") == "" && e.pathWith(".h") == "" {
		return nil, fault.Inputf("--dtype int32 and its steps are for lookup code; add -o FILE.c")
	}
	return formats, output.Vet(e.paths, e.from.src.Files)
}

// pathWith returns the first path that has an extension, or "".
func (e *piecesExport) pathWith(extension string) string {
	i := slices.IndexFunc(e.paths, func(path string) bool { return source.Extension(path) == extension })
	if i < 0 {
		return ""
	}
	return e.paths[i]
}

func (e *piecesExport) write(format piecesFormat, to io.Writer, file *PiecesFile) error {
	counted := &output.Counter{To: to}
	out := bufio.NewWriterSize(counted, 1<<16)
	if err := format.write(e, out, file); err != nil {
		return err
	}
	err := out.Flush()
	file.Bytes = counted.Bytes
	return err
}

func (e *piecesExport) writeRegions(w io.Writer, _ *PiecesFile) (err error) {
	regions := exactjson.NewRegionsWriter(w, e.pieces.Inputs, e.pieces.Outputs)
	e.census, err = takeCensus(e.ctx, e.pieces, e.Work, false, regions.Add)
	if err != nil {
		return err
	}
	return regions.Close()
}

func (e *piecesExport) vetTable() error {
	inputs := e.from.src.Inputs
	if len(inputs) == 1 {
		return nil
	}
	return fault.Inputf("a table has one input, but this function has %s; write .json, or use --fix or --along",
		phrase.Count(inputs, "input"))
}

func (e *piecesExport) writeTable(w io.Writer, _ *PiecesFile) error {
	p := e.pieces
	if p.HasRegions() {
		return fault.Inputf("these regions have gaps or jumps, which a table cannot show; " +
			"write .json, or compile them first")
	}
	return table.Write(w, p.Inputs[0], p.Outputs, p.Curves, p.Domain.Bounds()[0])
}
