// Package table reads functions from tables of their values, in text or in a
// workbook, and writes splines as CSV.
//
// One input column gives a spline per output column. Several give a grid, as
// does a matrix whose first column and first row are the axes. With --scattered
// they give points anywhere. Rows may come in any order.
// Package records decides what is a row and what is a number.
package table

import (
	"errors"
	"io"
	"runtime"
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
	Scattered          bool   // the points need not fill a grid
	Duplicates         string // refuse (the default), first, last or mean

	numbered bool // the format has no names for columns
}

// Table is a function read from a table. It has Splines, a Grid or Scattered.
type Table struct {
	Inputs, Outputs []string
	Varying         []int            // the inputs that matter: all but those with one value in a grid
	Splines         []*spline.Spline // if that is one input: per output, with the end slopes extended
	Grid            *grid.Grid       // if those are several
	Scattered       *Scattered       // if that was asked for; then the fields about a domain or axes are not set
	Sizes           []int            // of a grid: the number of values of each input
	Domain          interval.Box
	Rows, Points    int      // rows of data, and distinct x or nodes
	Notes           []string // what was assumed, skipped or merged
}

// Read reads a table from text.
func Read(text string, o Options) (*Table, error) {
	if err := o.checkForText(); err != nil {
		return nil, err
	}
	return readText(text, o, false)
}

// ReadLarge is Read for a text that is not held in memory. Each call of open returns it from its start.
// Where a decimal mark is in doubt, only the rows near the doubtful one are searched for a number that decides it.
func ReadLarge(open func() (io.Reader, error), o Options) (*Table, error) {
	if err := o.checkForText(); err != nil {
		return nil, err
	}
	text, err := open()
	if err != nil {
		return nil, err
	}
	count, err := records.CountStream(text)
	if err != nil {
		return nil, err
	}
	if text, err = open(); err != nil {
		return nil, err
	}
	r, err := records.Stream(text, o.forRecords(false))
	if err != nil {
		return nil, err
	}
	return read(r, count, o)
}

func (o Options) checkForText() error {
	if o.Sheet != "" {
		return fault.Inputf("--sheet is for .xlsx workbooks, and this is text; leave it out")
	}
	return o.check()
}

func (o Options) check() error {
	switch {
	case !slices.Contains([]string{"", "refuse", "first", "last", "mean"}, o.Duplicates):
		return fault.Inputf("--duplicates %s is unknown; give refuse, first, last or mean", records.Quote(o.Duplicates))
	case o.Slopes && o.Scattered:
		return fault.Inputf("--slopes is for a table with one input, not for --scattered points; leave one of them out")
	case o.Slopes && (o.Grid || len(o.X) > 1):
		return fault.Inputf("--slopes is for a table with one input, not a grid; leave it out")
	case o.Grid && len(o.X)+len(o.Y) > 0:
		return fault.Inputf("--grid reads a matrix, which has no columns to choose; give either --grid or --x and --y")
	}
	return nil
}

func (o Options) forRecords(workbook bool) records.Options {
	return records.Options{
		Delimiter: o.Delimiter, Decimal: o.Decimal, HeaderRow: o.HeaderRow, Matrix: o.Grid, Workbook: workbook,
		Names: slices.DeleteFunc(slices.Concat(o.X, o.Y), isPosition),
	}
}

func readText(text string, o Options, workbook bool) (*Table, error) {
	count, err := records.Count(text)
	if err != nil {
		return nil, err
	}
	r, err := records.Open(text, o.forRecords(workbook))
	if err != nil {
		return nil, err
	}
	return read(r, count, o)
}

// read takes the count that package records made of the whole text.
func read(r *records.Reader, count int, o Options) (*Table, error) {
	if _, err := r.Remaining(count); err != nil {
		return nil, err
	}
	t := new(Table)
	var points layout
	var err error
	if o.Grid {
		points, err = t.readMatrix(r, count, o.Scattered)
	} else {
		points, err = t.readColumns(r, o, count)
	}
	if err != nil {
		return nil, err
	}
	t.Notes = append(r.Notes(), t.Notes...)
	return t.finish(points, o, r.Unit())
}

// layout is the numbers of a table as they were read: samples or a matrix.
type layout interface {
	// build gives t its function, and uses up the layout.
	build(t *Table, d *duplicates, slopes bool) error
	// scatter is build for points that need not fill a grid.
	scatter(t *Table, d *duplicates) error
}

// finish builds the function. The unit is what messages call a row.
func (t *Table) finish(points layout, o Options, unit string) (*Table, error) {
	d := &duplicates{rule: o.Duplicates, unit: unit}
	var err error
	if o.Scattered {
		err = points.scatter(t, d)
	} else {
		err = points.build(t, d, o.Slopes)
	}
	if err != nil {
		return nil, err
	}
	t.Notes = append(t.Notes, d.notes()...)
	return t, nil
}

// collectEvery is the number of rows after which the text that they came in is freed. Left to itself, the
// collector would wait until that is as large as the columns, which are most of what a machine has to spare.
const collectEvery = 2_000_000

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
	t.Notes = positionNotes(r, o)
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
		if len(s.lines)%collectEvery == 0 {
			runtime.GC()
		}
	}
}

// buildSplines takes sorted, distinct points of one input.
func (t *Table) buildSplines(s *samples, slopes bool) error {
	x := s.columns[0]
	switch {
	case slopes && len(x) > 0:
		t.Domain = interval.Box{{Lo: x[0], HasLo: true}}
	case len(x) < 2:
		return fault.Inputf("a function needs at least two different values of %s, and the table has %d; add rows",
			records.Quote(t.Inputs[0]), len(x))
	default:
		t.Domain = interval.Box{interval.Between(x[0], x[len(x)-1])}
	}
	t.Varying = []int{0}
	t.setSplines(x, s.columns[1:], slopes)
	return nil
}

// setSplines joins points with ascending x, and takes over their memory.
func (t *Table) setSplines(x []rat.Rat, outputs [][]rat.Rat, slopes bool) {
	for o, y := range outputs {
		own := x
		if o < len(outputs)-1 {
			own = slices.Clone(x)
		}
		if slopes {
			t.Splines = append(t.Splines, splineops.AdoptSlopes(own, y))
		} else {
			t.Splines = append(t.Splines, splineops.AdoptPoints(own, y))
		}
	}
}
