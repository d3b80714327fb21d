package table

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// buildGrid takes sorted, distinct points, which are in the grid's own order if none is missing.
func (t *Table) buildGrid(s *samples) error {
	axes := make([][]rat.Rat, s.inputs)
	nodes := big.NewInt(1)
	for i := range axes {
		axes[i] = distinct(s.columns[i])
		nodes.Mul(nodes, big.NewInt(int64(len(axes[i]))))
	}
	if missing := new(big.Int).Sub(nodes, big.NewInt(int64(len(s.lines)))); missing.Sign() > 0 {
		return fault.Inputf("the grid lacks %v of its %v nodes: (%s) = %s; add a row for every combination of "+
			"the inputs' values, each spelled as the same number throughout%s",
			missing, nodes, strings.Join(t.Inputs, ", "), missingNodes(s, axes), orScattered(s.inputs))
	}
	return t.setGrid(axes, s.columns[s.inputs:])
}

// orScattered ends the refusal of an incomplete grid.
func orScattered(inputs int) string {
	if checkScatteredInputs(inputs) != nil {
		return " (--scattered takes points that fill no grid, but only in 2 or 3 inputs)"
	}
	return ", or give --scattered to interpolate between the points as they are"
}

// setGrid takes ascending axes and the values at their nodes. The function is constant along an axis of one value.
func (t *Table) setGrid(axes, values [][]rat.Rat) error {
	if len(values[0]) < 2 {
		return fault.Inputf("a grid needs at least two different values of some input, and this one has %s; add rows",
			phrase.Plural(len(values[0]), "node"))
	}
	g := &grid.Grid{Values: values}
	for i, axis := range axes {
		t.Sizes = append(t.Sizes, len(axis))
		t.Domain = append(t.Domain, interval.Between(axis[0], axis[len(axis)-1]))
		if len(axis) == 1 {
			t.Notes = append(t.Notes, fmt.Sprintf("%s has the one value %s, so the function does not depend on it",
				records.Quote(t.Inputs[i]), literal.Brief(axis[0])))
			continue
		}
		t.Varying = append(t.Varying, i)
		g.Axes = append(g.Axes, axis)
	}
	if len(g.Axes) == 1 {
		t.setSplines(g.Axes[0], values, false)
	} else {
		t.Grid = g
	}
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
