package table

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// Array is a table of numbers without names. Rows and columns count from 0.
type Array interface {
	Shape() (rows, columns int)
	At(row, column int) (rat.Rat, error)
	IsNaN(row, column int) bool
}

// ReadArray reads a table whose columns are chosen by position. Of the options, those for text do not apply.
func ReadArray(a Array, o Options) (*Table, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	rows, columns := a.Shape()
	switch {
	case rows == 0 || columns < 2:
		return nil, fault.Inputf("the array has %d x %d numbers, but a table needs a row for each point, with a column "+
			"for the input and one for the output; join them with numpy.column_stack", rows, columns)
	case rows > fault.MaxRows:
		return nil, fault.Inputf("the array has %d rows, more than the limit of %d; thin it out", rows, fault.MaxRows)
	case columns > records.MaxColumns:
		return nil, fault.Inputf("the array has %d columns, more than the limit of %d; "+
			"a table has one point in each row, so transpose it", columns, records.MaxColumns)
	}
	t := &Table{Rows: rows}
	var points layout
	var err error
	if o.Grid {
		points, err = t.arrayMatrix(a, o.Scattered)
	} else {
		points, err = t.arrayColumns(a, o)
	}
	if err != nil {
		return nil, err
	}
	return t.finish(points, o, "row")
}

func (t *Table) arrayColumns(a Array, o Options) (*samples, error) {
	rows, columns := a.Shape()
	r := records.Numbered(columns)
	o.numbered = true
	x, y, err := chooseColumns(r, o)
	if err != nil && rows == 2 && columns > 2 {
		return nil, fmt.Errorf("%w. If its two rows are x and y, transpose the array", err)
	} else if err != nil {
		return nil, err
	}
	t.Inputs, t.Outputs = columnNames(r, x, y)
	s := newSamples(len(x), len(y), rows)
	used := slices.Concat(x, y)
	for row := range rows {
		for i, column := range used {
			v, err := a.At(row, column)
			if err != nil {
				return nil, err
			}
			s.columns[i] = append(s.columns[i], v)
		}
		s.lines = append(s.lines, uint32(row+1))
	}
	return s, nil
}

// arrayMatrix leaves the corner unread, since an array has no empty cell and may hold NaN there.
func (t *Table) arrayMatrix(a Array, scattered bool) (*matrix, error) {
	rows, columns := a.Shape()
	if err := checkNodes(rows-1, columns-1); err != nil {
		return nil, err
	}
	t.nameAxes("")
	_, err := a.At(0, 0)
	m := &matrix{values: make([]rat.Rat, 0, (rows-1)*(columns-1)), numberInCorner: err == nil, empty: map[int]bool{}}
	for cell := 1; cell < rows*columns; cell++ {
		row, column := cell/columns, cell%columns
		v, err := a.At(row, column)
		switch missing := err != nil && row > 0 && column > 0 && a.IsNaN(row, column); {
		case missing && scattered:
			m.empty[len(m.values)] = true
			m.values = append(m.values, v)
		case missing:
			return nil, fmt.Errorf("%w%s", err, orScattered(2))
		case err != nil:
			return nil, err
		case row == 0:
			m.across = append(m.across, v)
		case column == 0:
			m.down = append(m.down, v)
			m.lines = append(m.lines, row+1)
		default:
			m.values = append(m.values, v)
		}
	}
	return m, nil
}
