package hinge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/points"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/source"
)

// Batch is a list of points, and where their values go.
type Batch struct {
	Points             [][]*big.Rat // the points, unless Path is set
	Path               string       // or a .csv or .npy file of them
	Reader             io.Reader    // if not nil, CSV to read in place of that file
	Delimiter, Decimal string       // resolve an ambiguous CSV file

	Float  bool   // evaluate in float64, not exactly
	Output string // if not empty, a .csv or .npy file for the values
	// Each, if not nil, gets the values of each point in turn: the exact ones, or with Float the others.
	// An error from it ends the batch, and is returned as it is.
	Each func(exact []*big.Rat, floats []float64) error
}

// batchRun is one call of EvalBatch.
type batchRun struct {
	Batch
	f      *Func
	in     points.Reader
	out    points.Writer // nil without an Output
	points int64
}

// EvalBatch evaluates f at many points, as a stream. It returns their number, and what it assumed about their file.
func EvalBatch(ctx context.Context, f *Func, b Batch) (count int64, notes []string, err error) {
	var stopped error // the caller's own
	if each := b.Each; each != nil {
		b.Each = func(exact []*big.Rat, floats []float64) error {
			stopped = each(exact, floats)
			return stopped
		}
	}
	count, notes, err = evalBatch(ctx, f, b)
	if err != nil && stopped != nil {
		err = stopped
	}
	return count, notes, err
}

func evalBatch(ctx context.Context, f *Func, b Batch) (count int64, notes []string, err error) {
	defer rescue(&err)
	if err := f.continuous(); err != nil {
		return 0, nil, err
	}
	if err := f.src.RefuseSmooth(function.AddFloat); err != nil && !b.Float {
		return 0, nil, f.blame(err)
	}
	run, sources := &batchRun{Batch: b, f: f, in: &listed{b.Points}}, f.src.Files
	if b.Path != "" || b.Reader != nil {
		done, err := run.open()
		if err != nil {
			return 0, nil, run.located(err)
		}
		defer done()
		sources = slices.Concat(sources, []string{b.Path}, source.FilesBehind(b.Reader))
	} else if i := slices.IndexFunc(b.Points, func(x []*big.Rat) bool { return len(x) != len(f.src.Inputs) }); i >= 0 {
		_, err := f.Eval(b.Points[i]...)
		return 0, nil, err
	}
	switch ext := source.Extension(b.Output); {
	case b.Output == "":
		err = run.stream(ctx)
	case ext != ".csv" && ext != ".npy":
		err = fault.Inputf("%s: values are written as .csv or .npy", b.Output)
	default:
		err = output.Write(ctx, []string{b.Output}, sources, func(_ int, file io.WriteSeeker) error {
			if run.out = points.NewCSVWriter(file, f.src.Outputs); ext == ".npy" {
				run.out = points.NewNPYWriter(file, len(f.src.Outputs))
			}
			if err := run.stream(ctx); err != nil {
				return err
			}
			return run.out.Close()
		})
	}
	return run.points, run.in.Notes(), err
}

func (r *batchRun) open() (done func(), err error) {
	if r.Reader != nil {
		return func() {}, r.openCSV(r.Reader)
	}
	file, err := os.Open(r.Path)
	if err != nil {
		return nil, source.Cause(err)
	}
	done = func() { _ = file.Close() } // it was only read
	if source.FormatExtension(r.Path) == ".npy" {
		err = r.openNPY(file)
	} else {
		err = r.openCSV(file)
	}
	if err != nil {
		done()
	}
	return done, err
}

func (r *batchRun) openCSV(stored io.Reader) error {
	text, err := source.Unzipped(r.Path, stored)
	if err == nil {
		r.in, err = points.NewCSVReader(source.Text(text), r.f.src.Inputs, r.Delimiter, r.Decimal)
	}
	return err
}

// openNPY unzips a gzipped array into memory, since its columns may follow one another.
func (r *batchRun) openNPY(file *os.File) error {
	inputs := len(r.f.src.Inputs)
	if source.Extension(r.Path) == ".gz" {
		data, err := source.Load(r.Path)
		if err == nil {
			r.in, err = points.NewNPYReader(bytes.NewReader(data), int64(len(data)), inputs)
		}
		return err
	}
	info, err := file.Stat()
	if err == nil {
		r.in, err = points.NewNPYReader(file, info.Size(), inputs)
	}
	return err
}

func (r *batchRun) located(err error) error {
	if r.Path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", source.Title(r.Path), err)
}

func (r *batchRun) stream(ctx context.Context) error {
	step := r.exactStep()
	if r.Float {
		e, err := r.f.Evaluator()
		if err != nil {
			return err
		}
		step = r.floatStep(e)
	}
	for ctx.Err() == nil {
		if err := step(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *batchRun) atPoint(err error) error {
	if r.Path == "" {
		return err
	}
	return r.located(fmt.Errorf("point %d: %w", r.points+1, err))
}

func (r *batchRun) exactStep() func() error {
	x := make([]rat.Rat, len(r.f.src.Inputs))
	return func() error {
		if err := r.in.Exact(x); err != nil {
			return r.located(err)
		}
		y, err := r.f.src.Eval(x)
		if err != nil {
			return r.atPoint(err)
		}
		if r.points++; r.out != nil {
			err = r.out.Exact(y)
		}
		if err == nil && r.Each != nil {
			err = r.Each(bigs(y), nil)
		}
		return err
	}
}

func (r *batchRun) floatStep(e *Evaluator) func() error {
	size := max(1, 1<<14/max(e.inputs, e.outputs))
	in, out, inside := make([]float64, size*e.inputs), make([]float64, size*e.outputs), floatDomain(r.f)
	return func() error {
		n, err := r.in.Float(in)
		if err != nil {
			return r.located(err)
		}
		e.own.Eval(in[:n*e.inputs], out[:n*e.outputs])
		for p := range n {
			x, y := in[p*e.inputs:][:e.inputs], out[p*e.outputs:][:e.outputs]
			if !inside(x) || r.f.src.HasRegions() && math.IsNaN(y[0]) {
				return r.atPoint(fault.Inputf("the point %s is outside the domain, %s", floatPoint(x), r.f.Domain()))
			}
			if slices.ContainsFunc(y, func(v float64) bool { return v-v != 0 }) {
				if r.f.Smooth() {
					return r.atPoint(fault.Inputf("there is no value at %s, or it overflows float64", floatPoint(x)))
				}
				return r.atPoint(fault.Inputf("the value at %s overflows float64; leave out --float", floatPoint(x)))
			}
			if r.points++; r.Each != nil {
				if err := r.Each(nil, y); err != nil {
					return err
				}
			}
		}
		if r.out == nil {
			return nil
		}
		return r.out.Float(out[:n*e.outputs])
	}
}

func floatPoint(x []float64) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(x), "[]"), " ", ", ") + ")"
}

// floatDomain returns a test for the domain that forgives the rounding of a point on its border.
func floatDomain(f *Func) func(x []float64) bool {
	var walls []*cells.Law
	for _, row := range f.src.Reach().Rows {
		walls = append(walls, cells.NewLaw(row, len(f.src.Inputs)))
	}
	return func(x []float64) bool {
		for _, wall := range walls {
			if _, hi := wall.Enclose(x); hi < 0 {
				return false
			}
		}
		return true
	}
}

// listed reads points from memory.
type listed struct{ points [][]*big.Rat }

func (*listed) Notes() []string { return nil }

func (l *listed) Exact(x []rat.Rat) error {
	if len(l.points) == 0 {
		return io.EOF
	}
	copy(x, numbers(l.points[0]))
	l.points = l.points[1:]
	return nil
}

func (l *listed) Float(batch []float64) (int, error) {
	if len(l.points) == 0 {
		return 0, io.EOF
	}
	for k, x := range l.points[0] {
		batch[k] = number(x).Float64()
	}
	l.points = l.points[1:]
	return 1, nil
}
