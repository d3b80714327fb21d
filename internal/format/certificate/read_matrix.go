package certificate

// This file reads the parts that networks and regions have in files of their own too. Package exactjson
// reads those files as any toolbox may have written them; a certificate allows only the spelling that hinge writes.

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// matrix is a list of affine forms that were written in full, as a matrix and a vector.
type matrix struct {
	at        int
	columns   int
	forms     []linear.Form // without their constants
	constants []rat.Rat
}

// coefficients reads the rows of m, each times sign.
func (d *decoder) coefficients(m *matrix, sign rat.Rat) {
	m.at, _ = d.peek()
	d.open('[', "a list of rows")
	for d.more() {
		at := d.open('[', "a row of numbers")
		columns := 0
		for ; d.more(); columns++ {
			if coef := d.number(); !coef.IsZero() {
				d.terms = append(d.terms, linear.Term{Var: columns, Coef: coef.Mul(sign)})
			}
		}
		if len(m.forms) > 0 && columns != m.columns {
			d.fail(at, "this row has length %d, but the first has length %d", columns, m.columns)
		}
		m.columns = columns
		m.forms = append(m.forms, linear.Form{Terms: d.takeTerms()})
	}
}

// rows returns the forms of m, which must have a column for each input.
func (d *decoder) rows(m matrix, inputs int) []linear.Form {
	if len(m.forms) != len(m.constants) || len(m.forms) > 0 && m.columns != inputs {
		d.fail(m.at, "this matrix is %d x %d but must be %d x %d: a row for each constant, and a column for each input",
			len(m.forms), m.columns, len(m.constants), inputs)
	}
	for i, c := range m.constants {
		m.forms[i].Const = c
	}
	return m.forms
}

// shapeKey reads a key of A x <= b into the rows b - A x.
func (d *decoder) shapeKey(o *object, key string, m *matrix) {
	switch key {
	case "A":
		d.coefficients(m, rat.One.Neg())
	case "b":
		m.constants = d.numbers()
	default:
		o.unknown()
	}
}

func (d *decoder) domain() (m matrix) {
	o := d.object("a domain")
	for key := range o.keys() {
		d.shapeKey(o, key, &m)
	}
	o.need("A", "b")
	return m
}

type region struct{ rows, laws matrix }

func (d *decoder) region() (r region) {
	o := d.object("a region")
	for key := range o.keys() {
		switch key {
		case "F":
			d.coefficients(&r.laws, rat.One)
		case "g":
			r.laws.constants = d.numbers()
		default:
			d.shapeKey(o, key, &r.rows)
		}
	}
	o.need("A", "b", "F", "g")
	return r
}

// weight is a term of a unit.
type weight struct {
	at, unit int
	linear.Term
}

func (d *decoder) weight() (w weight) {
	const want = "a weight [unit, input, value]"
	w.at = d.open('[', want)
	w.unit = d.index()
	w.Term = linear.Term{Var: d.index(), Coef: d.number()}
	if d.more() {
		d.expected(w.at, want)
	}
	return w
}

func (d *decoder) layer() (units []linear.Form) {
	var weights []weight
	o := d.object("a layer")
	for key := range o.keys() {
		switch key {
		case "weights":
			weights = list(d, d.weight)
		case "bias":
			units = list(d, func() linear.Form { return linear.Constant(d.number()) })
		default:
			o.unknown()
		}
	}
	o.need("weights", "bias")
	d.connect(units, weights)
	return units
}

// connect gives the units their terms, from weights in any order.
func (d *decoder) connect(units []linear.Form, weights []weight) {
	slices.SortFunc(weights, func(a, b weight) int {
		return cmp.Or(cmp.Compare(a.unit, b.unit), cmp.Compare(a.Var, b.Var), cmp.Compare(a.at, b.at))
	})
	terms := make([]linear.Term, 0, len(weights)) // of all the units, one after the other
	for i, w := range weights {
		switch {
		case w.unit >= len(units):
			d.fail(w.at, "there is no unit %d: here there are %d, counted from 0", w.unit, len(units))
		case i > 0 && weights[i-1].unit == w.unit && weights[i-1].Var == w.Var:
			d.fail(w.at, "unit %d already has a weight on input %d; keep one", w.unit, w.Var)
		case !w.Coef.IsZero():
			terms = append(terms, w.Term)
			unit := &units[w.unit]
			unit.Terms = slices.Clip(terms[len(terms)-1-len(unit.Terms):])
		}
	}
}
