package exactjson

import (
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// readRegions takes the numbers of inputs and outputs from the first law.
func readRegions(list value, top object) *Regions {
	var r Regions
	var inputs, outputs int
	for v := range list.items() {
		where := "region " + strconv.Itoa(len(r.Regions)+1)
		o := v.object(`a region {"A": ..., "b": ..., "F": ..., "g": ...}`)
		f, g := readMatrix(o.need("F"), where+": F"), readMatrix(o.need("g"), where+": g")
		offsets := g.vector()
		if len(r.Regions) == 0 {
			if outputs = len(offsets); outputs == 0 {
				g.fail("%s is empty; it needs one number for each output", g.name)
			}
			if inputs = f.columns; inputs < 0 {
				inputs = len(f.numbers) / outputs
			}
			if _, named := top.get("inputs"); len(f.numbers) == 0 && !named {
				f.fail("%s is empty; a constant law needs a zero for each input", f.name)
			}
		}
		if len(offsets) != outputs {
			g.fail("%s has length %d, but %d in region 1; all regions need the same outputs", g.name, len(offsets), outputs)
		}
		region := partition.Region{Laws: f.forms(offsets, "g", inputs)}
		region.Shape = readShape(o, where, inputs)
		r.Regions = append(r.Regions, region)
	}
	if len(r.Regions) == 0 {
		list.fail("the list of regions is empty")
	}
	r.Inputs, r.Outputs = names(top, "inputs", "x", inputs), names(top, "outputs", "y", outputs)
	return &r
}

// readShape reads A x <= b and, as MPT3 names them, any equalities Ae x = be.
func readShape(o object, where string, dim int) polytope.Polyhedron {
	rows := func(left, right string) []linear.Form {
		a, b := readMatrix(o.need(left), where+": "+left), readMatrix(o.need(right), where+": "+right)
		forms := a.forms(b.vector(), right, dim)
		for i, f := range forms {
			forms[i] = f.Linear().Neg().Shift(f.Const)
		}
		return forms
	}
	p := polytope.Polyhedron{Dim: dim, Rows: rows("A", "b")}
	if _, ok := o.get("Ae"); ok {
		for _, row := range rows("Ae", "be") {
			p.Rows = append(p.Rows, row, row.Neg())
		}
	}
	return p
}

// matrix is a list of rows, or a plain list or number that stands for one row or one column.
type matrix struct {
	value
	name          string
	numbers       []rat.Rat
	rows, columns int // columns is -1 unless it is a list of rows
}

func readMatrix(v value, name string) matrix {
	m := matrix{value: v, name: name, columns: -1}
	for row := range v.items() {
		before, columns := len(m.numbers), -1
		if row.is('[') {
			for x := range row.inner {
				m.numbers = append(m.numbers, x.number())
			}
			columns = len(m.numbers) - before
		} else {
			m.numbers = append(m.numbers, row.number())
		}
		if m.rows++; m.rows > 1 && columns != m.columns {
			row.fail("%s: row %d differs in length from row 1", name, m.rows)
		}
		m.columns = columns
	}
	return m
}

func (m matrix) vector() []rat.Rat {
	if m.rows > 1 && m.columns > 1 {
		m.fail("%s must be a list of numbers, not a %d x %d matrix", m.name, m.rows, m.columns)
	}
	return m.numbers
}

// forms returns m x + constants, where x has dim entries.
func (m matrix) forms(constants []rat.Rat, constantsName string, dim int) []linear.Form {
	rows := len(constants)
	switch empty := len(m.numbers) == 0 && rows*dim == 0; {
	case empty:
	case m.columns >= 0 && (m.rows != rows || m.columns != dim):
		m.fail("%s is %d x %d but must be %d x %d: a row for each number in %s, and a column for each input",
			m.name, m.rows, m.columns, rows, dim, constantsName)
	case len(m.numbers) != rows*dim:
		m.fail("%s has length %d but must be %d x %d: a row for each number in %s, and a column for each input",
			m.name, len(m.numbers), rows, dim, constantsName)
	case m.columns < 0 && rows > 1 && dim > 1:
		m.fail("%s is a flat list, which could run by rows or by columns; write it as %d lists of %d numbers", m.name, rows, dim)
	}
	var forms []linear.Form
	for i, c := range constants {
		forms = append(forms, linear.FromDense(m.numbers[i*dim:(i+1)*dim], c))
	}
	return forms
}
