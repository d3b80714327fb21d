package table

import (
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

// readMatrix reads a table whose first column is input 1 and whose first row is input 2.
func (t *Table) readMatrix(r *records.Reader) (*samples, error) {
	t.Inputs, t.Outputs = []string{"x1", "x2"}, []string{"y"}
	left, axis, err := readAxis(r)
	if err != nil {
		return nil, err
	}
	s := newSamples(2, 1, 0)
	for ; ; t.Rows++ {
		if err := r.Next(); errors.Is(err, io.EOF) {
			return s, nil
		} else if err != nil {
			return nil, err
		}
		if len(s.lines)+len(axis) > fault.MaxRows {
			return nil, fault.Inputf("the matrix has more than the limit of %d nodes; split it or thin it out", fault.MaxRows)
		}
		x1, err := r.Number(left)
		if err != nil {
			return nil, err
		}
		for j, x2 := range axis {
			y, err := r.Number(left + 1 + j)
			if err != nil {
				return nil, err
			}
			for c, v := range [...]rat.Rat{x1, x2, y} {
				s.columns[c] = append(s.columns[c], v)
			}
			s.lines = append(s.lines, uint32(r.Line()))
		}
	}
}

// readAxis reads the first row of a matrix, whatever is in its corner, and returns the column of the other axis.
func readAxis(r *records.Reader) (left int, axis []rat.Rat, err error) {
	if err := r.Next(); errors.Is(err, io.EOF) {
		return 0, nil, fault.Inputf("the matrix has no rows; write input 2 across the first row and input 1 down the first column")
	} else if err != nil {
		return 0, nil, err
	}
	left, start := r.Corner()
	for c := start; c < len(r.Cells()); c++ {
		v, err := r.Number(c)
		if err != nil {
			return 0, nil, fault.Inputf("with --grid, the first row holds the values of input 2: %w", err)
		}
		axis = append(axis, v)
	}
	return left, axis, nil
}

// buildGrid takes sorted, distinct points, which are in the grid's own order if none is missing.
func (t *Table) buildGrid(s *samples) error {
	g := &grid.Grid{Values: s.columns[s.inputs:]}
	nodes := big.NewInt(1)
	for i, x := range s.columns[:s.inputs] {
		axis := distinct(x)
		if len(axis) < 2 {
			return fault.Inputf("a grid needs at least two different values of each input, and %s has %d; add rows, or leave that input out",
				records.Quote(t.Inputs[i]), len(axis))
		}
		g.Axes, t.Domain = append(g.Axes, axis), append(t.Domain, interval.Between(axis[0], axis[len(axis)-1]))
		nodes.Mul(nodes, big.NewInt(int64(len(axis))))
	}
	if missing := new(big.Int).Sub(nodes, big.NewInt(int64(len(s.lines)))); missing.Sign() > 0 {
		return fault.Inputf("the grid lacks %v of its %v nodes: (%s) = %s; add a row for every combination of the inputs' values, each spelled as the same number throughout",
			missing, nodes, strings.Join(t.Inputs, ", "), missingNodes(s, g.Axes))
	}
	t.Grid = g
	return nil
}

// distinct returns the values of x, ascending. An axis is short, so it finds them by hash before it sorts.
func distinct(x []rat.Rat) (values []rat.Rat) {
	seen := map[uint64]int{}
	for _, v := range x {
		if i, ok := seen[v.Hash()]; !ok || !values[i].Equal(v) {
			seen[v.Hash()], values = len(values), append(values, v)
		}
	}
	slices.SortFunc(values, rat.Rat.Cmp)
	return slices.CompactFunc(values, rat.Rat.Equal)
}

// missingNodes lists the first few, by walking the nodes beside the sorted points.
func missingNodes(s *samples, axes [][]rat.Rat) string {
	const most = 20
	var names []string
	index, node := make([]int, len(axes)), make([]rat.Rat, len(axes))
	for row, carry := 0, 0; carry >= 0; {
		present := row < len(s.lines)
		for i, axis := range axes {
			node[i] = axis[index[i]]
			present = present && s.columns[i][row].Equal(node[i])
		}
		switch {
		case present:
			row++
		case len(names) == most:
			return strings.Join(names, ", ") + ", ..."
		default:
			names = append(names, literal.Point(node))
		}
		for carry = len(axes) - 1; carry >= 0; carry-- {
			if index[carry] = (index[carry] + 1) % len(axes[carry]); index[carry] > 0 {
				break
			}
		}
	}
	return strings.Join(names, ", ")
}
