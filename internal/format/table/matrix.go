package table

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// matrix is a table whose first column is input 1 and whose first row is input 2, in the order of the file.
type matrix struct {
	down, across   []rat.Rat
	values         []rat.Rat    // row by row
	empty          map[int]bool // the positions in values of the cells that have none
	lines          []int        // of the rows
	numberInCorner bool
}

func checkNodes(rows, columns int) error {
	if columns > 0 && rows > fault.MaxRows/columns {
		return fault.Inputf("the matrix has %d x %d values, more than the limit of %d nodes; split it or thin it out",
			rows, columns, fault.MaxRows)
	}
	return nil
}

func (t *Table) readMatrix(r *records.Reader, count int, scattered bool) (*matrix, error) {
	m := &matrix{empty: map[int]bool{}}
	left, err := t.readAxis(r, m)
	if err != nil {
		return nil, err
	}
	rows, err := r.Remaining(count)
	if err == nil {
		err = checkNodes(rows, len(m.across))
	}
	if err != nil {
		return nil, err
	}
	m.values = make([]rat.Rat, 0, min(count*len(m.across), fault.MaxRows))
	for ; ; t.Rows++ {
		if err := r.Next(); errors.Is(err, io.EOF) {
			return m, nil
		} else if err != nil {
			return nil, err
		}
		if err := checkNodes(t.Rows+1, len(m.across)); err != nil {
			return nil, err
		}
		x1, err := r.Number(left)
		if err != nil {
			return nil, err
		}
		m.down = append(m.down, x1)
		m.lines = append(m.lines, r.Line())
		for j, x2 := range m.across {
			y, err := r.Number(left + 1 + j)
			switch missing := err != nil && r.Missing(left+1+j); {
			case missing && scattered:
				m.empty[len(m.values)] = true
			case missing:
				return nil, fault.Inputf("the value at %s: %w%s", t.describe([]rat.Rat{x1, x2}), err, orScattered(2))
			case err != nil:
				return nil, fault.Inputf("the value at %s: %w", t.describe([]rat.Rat{x1, x2}), err)
			}
			m.values = append(m.values, y)
		}
	}
}

// readAxis reads the first row of a matrix, and returns the column of the other axis.
func (t *Table) readAxis(r *records.Reader, m *matrix) (left int, err error) {
	if err := r.Next(); errors.Is(err, io.EOF) {
		return 0, fault.Inputf("the matrix has no rows; " +
			"write input 2 across the first row and input 1 down the first column")
	} else if err != nil {
		return 0, err
	}
	left, start := r.Corner()
	cells := r.Cells()
	corner := strings.Join(cells[left:start], " ")
	t.nameAxes(corner)
	m.numberInCorner = records.IsNumber(corner)
	for c := start; c < len(cells); c++ {
		v, err := r.Number(c)
		if err != nil {
			return 0, fault.Inputf("with --grid, the first row holds the values of input 2: %w", err)
		}
		m.across = append(m.across, v)
	}
	return left, nil
}

// nameAxes takes the names of the inputs from a corner such as rpm\load, which has those of the rows first.
// A slash is no such sign, since it also stands in km/h.
func (t *Table) nameAxes(corner string) {
	t.Inputs = []string{"x1", "x2"}
	t.Outputs = []string{"y"}
	names := strings.FieldsFunc(corner, func(c rune) bool { return c == '\\' })
	for i, name := range names {
		names[i] = records.CleanName(name)
	}
	if len(names) != 2 || names[0] == names[1] || slices.Contains(names, "") {
		return
	}
	t.Inputs = names
	for _, name := range []string{"y", "z", "f"} {
		if !slices.Contains(names, name) {
			t.Outputs[0] = name
			return
		}
	}
}

// group returns the distinct values of an axis, ascending, and for each the positions that hold it.
func group(axis []rat.Rat) (values []rat.Rat, positions [][]int) {
	order := make([]int, len(axis))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(axis[i].Cmp(axis[j]), i-j) })
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && axis[order[to]].Equal(axis[order[from]]) {
			to++
		}
		values = append(values, axis[order[from]])
		positions = append(positions, order[from:to])
	}
	return values, positions
}

func (m *matrix) build(t *Table, d *duplicates, _ bool) error {
	down, rows := group(m.down)
	across, columns := group(m.across)
	values := m.values
	if !slices.EqualFunc(down, m.down, rat.Rat.Equal) || !slices.EqualFunc(across, m.across, rat.Rat.Equal) {
		values = m.sorted(t, d, rows, columns)
	}
	if err := d.refusal(); err != nil {
		return err
	}
	if m.numberInCorner && min(len(down), len(across)) < 2 { // as when a list of points is read with --grid
		return fault.Inputf("a matrix with a number in its corner needs at least two different values of each input, "+
			"and this one has %d and %d; empty the corner, or leave out --grid if each row is a point", len(down), len(across))
	}
	t.Points = len(values)
	return t.setGrid([][]rat.Rat{down, across}, [][]rat.Rat{values})
}

// sorted returns one value for each group of rows and group of columns.
func (m *matrix) sorted(t *Table, d *duplicates, rowGroups, columnGroups [][]int) []rat.Rat {
	values := make([]rat.Rat, 0, len(rowGroups)*len(columnGroups))
	var given []rat.Rat
	for _, rows := range rowGroups {
		for _, columns := range columnGroups {
			given = slices.Grow(given[:0], len(rows)*len(columns))
			for _, i := range rows {
				for _, j := range columns {
					given = append(given, m.values[i*len(m.across)+j])
				}
			}
			if len(given) > 1 {
				x := []rat.Rat{m.down[rows[0]], m.across[columns[0]]}
				d.merge(t, x, [][]rat.Rat{given}, func(i int) int { return m.lines[rows[i/len(columns)]] })
			}
			values = append(values, given[0])
		}
	}
	return values
}
