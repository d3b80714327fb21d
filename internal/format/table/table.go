// Package table reads functions from tables of their values, in text or in a
// workbook, and writes splines as CSV.
//
// One input column gives a spline per output column. Several give a grid, as
// does a matrix whose first column and first row are the axes. Rows may come in
// any order. Package records decides what is a row and what is a number.
package table

import (
	"errors"
	"io"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Options are the command line's flags for a table. The zero value detects everything.
type Options struct {
	Delimiter, Decimal string
	HeaderRow          int      // counting lines from 1; 0 to detect it
	Sheet              string   // a name, or a position from 1
	X, Y               []string // names, or positions from 1
	Grid, Slopes       bool
	Duplicates         string // refuse (the default), first, last or mean
}

// Table is a function read from a table. It has either Splines or a Grid.
type Table struct {
	Inputs, Outputs []string
	Splines         []*spline.Spline // for one input: per output, with the end slopes extended
	Grid            *grid.Grid       // for several inputs
	Domain          interval.Box
	Rows, Points    int      // rows of data, and distinct x or nodes
	Notes           []string // what was assumed, skipped or merged
}

// Read reads a table from text.
func Read(text string, o Options) (*Table, error) {
	if o.Sheet != "" {
		return nil, fault.Inputf("--sheet is for .xlsx workbooks, and this is text; leave it out")
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	return read(text, o, false)
}

func (o Options) check() error {
	switch {
	case !slices.Contains([]string{"", "refuse", "first", "last", "mean"}, o.Duplicates):
		return fault.Inputf("--duplicates %s is unknown; give refuse, first, last or mean", records.Quote(o.Duplicates))
	case o.Slopes && (o.Grid || len(o.X) > 1):
		return fault.Inputf("--slopes is for a table with one input, not a grid; leave it out")
	case o.Grid && len(o.X)+len(o.Y) > 0:
		return fault.Inputf("--grid reads a matrix, which has no columns to choose; give either --grid or --x and --y")
	}
	return nil
}

func read(text string, o Options, workbook bool) (*Table, error) {
	r, err := records.Open(text, records.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, HeaderRow: o.HeaderRow, Matrix: o.Grid, Workbook: workbook,
		Names: slices.DeleteFunc(slices.Concat(o.X, o.Y), isPosition),
	})
	if err != nil {
		return nil, err
	}
	rows := r.Estimate()
	if rows > fault.MaxRows {
		return nil, records.TooManyRows()
	}
	t := new(Table)
	var s *samples
	if o.Grid {
		s, err = t.readMatrix(r)
	} else {
		s, err = t.readColumns(r, o, rows)
	}
	if err != nil {
		return nil, err
	}
	s.sort()
	notes, err := s.merge(o.Duplicates, t, r.Where)
	if err != nil {
		return nil, err
	}
	t.Points, t.Notes = len(s.lines), append(r.Notes(), notes...)
	if len(t.Inputs) > 1 {
		err = t.buildGrid(s)
	} else {
		err = t.buildSplines(s, o.Slopes)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// readColumns reads a table with one point in each row.
func (t *Table) readColumns(r *records.Reader, o Options, rows int) (*samples, error) {
	x, y, err := chooseColumns(r, o)
	if err != nil {
		// A ragged or folded table is the deeper cause, and no choice of columns mends it.
		for range 10 {
			if ragged := r.Next(); ragged != nil && !errors.Is(ragged, io.EOF) {
				return nil, ragged
			}
		}
		return nil, err
	}
	t.Inputs, t.Outputs = columnNames(r, x, y)
	used := slices.Concat(x, y)
	r.Use(used, len(o.Y) > 0)
	s := newSamples(len(x), len(y), rows)
	for ; ; t.Rows++ {
		if err := r.Next(); errors.Is(err, io.EOF) {
			return s, nil
		} else if err != nil {
			return nil, err
		}
		for i, c := range used {
			v, err := r.Number(c)
			if err != nil {
				return nil, err
			}
			s.columns[i] = append(s.columns[i], v)
		}
		s.lines = append(s.lines, uint32(r.Line()))
	}
}

func (t *Table) buildSplines(s *samples, slopes bool) error {
	x := s.columns[0]
	build := func(y []rat.Rat) *spline.Spline { return splineops.FromPoints(x, y) }
	switch {
	case slopes && len(x) > 0:
		build = func(y []rat.Rat) *spline.Spline { return splineops.FromSlopes(x, y) }
		t.Domain = interval.Box{{Lo: x[0], HasLo: true}}
	case len(x) < 2:
		return fault.Inputf("a function needs at least two different values of %s, and the table has %d; add rows",
			records.Quote(t.Inputs[0]), len(x))
	default:
		t.Domain = interval.Box{interval.Between(x[0], x[len(x)-1])}
	}
	for _, y := range s.columns[1:] {
		t.Splines = append(t.Splines, build(y))
	}
	return nil
}
