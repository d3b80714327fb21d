// Package cell decides affine inequalities on convex cells, without solving a linear program.
//
// In a few dimensions a cell keeps its vertices and rays, and an inequality is tested at each.
// Otherwise the inequality must hold on the cell's box, or be one of its rows. A lemma adds such a row.
package cell

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Law is an affine form that is ready to be compared on cells.
type Law struct {
	linear.Form
	floats *plane      // once needed
	ints   linear.Ints // a positive multiple of its coefficients and constant, once needed
}

// NewLaw prepares a form.
func NewLaw(f linear.Form) *Law { return &Law{Form: f} }

// Cell is the set where some rows are at least 0, and the strict ones among them above 0.
// A part shares its list of rows with the cell that it was cut from, so only the latest part of a cell may be used.
type Cell struct {
	Rows   []linear.Form
	Strict []*Law
	Box    interval.Box // from the rows of one variable

	slanted bool  // some row has several variables
	cone    *cone // nil in many dimensions
	void    bool  // the rows are known to have no common point
	zero    *Law
}

// New returns the cell of the given rows.
func New(dim int, rows []linear.Form) *Cell {
	c := &Cell{Box: make(interval.Box, dim), zero: &Law{}}
	if 0 < dim && dim <= maxDim {
		c.cone = wholeSpace(dim)
	}
	return c.Cut(rows, 0)
}

// Cut returns the part of c where the rows hold. The first so many of them are strict.
func (c *Cell) Cut(rows []linear.Form, strict int) *Cell {
	part := *c
	part.Box = slices.Clone(c.Box)
	part.Strict = slices.DeleteFunc(slices.Clone(c.Strict), func(row *Law) bool { // these can never matter again
		return len(row.Terms) == 1 && c.Box.Range(row.Form).NotNegative() && !c.Box.Range(row.Form).Lo.IsZero()
	})
	require.Forms(len(c.Box), rows...)
	laws := make([]*Law, len(rows))
	for i, row := range rows {
		laws[i] = NewLaw(row)
		if part.cone != nil && part.cone.crossesSteeply(laws[i]) { // these first, as lines need integers
			part.cone = part.cone.cut(laws[i])
		}
	}
	part.Strict = append(part.Strict, laws[:strict]...)
	for _, law := range laws {
		part.add(law)
	}
	if part.cone != nil && part.cone.loose && len(c.Box) <= 3 { // a small part of a cell of many walls has few
		part.cone = wholeSpace(len(c.Box))
		for _, row := range slices.Backward(part.Rows) {
			part.cone = part.cone.cut(NewLaw(row))
		}
		part.void = part.void || !part.cone.hasVertex()
	}
	return &part
}

// Learn checks a lemma, and adds its row to the cell.
func (c *Cell) Learn(lemma proof.Lemma) {
	if !c.void {
		require.Implied(lemma.Row, lemma.Multipliers, c.Rows, c.Box)
	}
	c.add(NewLaw(lemma.Row))
}

func (c *Cell) add(row *Law) {
	c.Rows = append(c.Rows, row.Form)
	switch len(row.Terms) {
	case 0:
		c.void = c.void || row.Const.Sign() < 0
	case 1:
		v := row.Terms[0].Var
		c.Box[v] = c.Box[v].Intersect(interval.Where(row.Form))
		c.void = c.void || c.Box[v].Empty()
	default:
		c.slanted = true
	}
	if c.cone != nil && !c.void {
		c.cone = c.cone.cut(row)
		c.void = !c.cone.hasVertex()
	}
}

// Exact reports whether c answers without lemmas: what it does not show is false somewhere on its closure.
func (c *Cell) Exact() bool { return c.void || !c.slanted || c.cone != nil && !c.cone.loose }

// Empty reports whether c is shown to have no point. If its closure has one, that takes
// a strict row that is nowhere positive; otherwise an average of points would lie in c.
func (c *Cell) Empty() bool {
	return c.void || slices.ContainsFunc(c.Strict, func(row *Law) bool { return c.AtMost(row, c.zero, rat.Zero) })
}

// Shows reports whether u is shown to be at least 0 on c.
func (c *Cell) Shows(u linear.Form) bool {
	return len(u.Terms) == 1 && c.Box.Range(u).NotNegative() || c.AtMost(c.zero, NewLaw(u), rat.Zero)
}

// AtMost reports whether f is shown to be at most g + by on c.
func (c *Cell) AtMost(f, g *Law, by rat.Rat) bool {
	if c.void || f == g && by.Sign() >= 0 {
		return true
	}
	if c.cone != nil {
		holds := c.cone.atMost(f, g, by)
		if holds || !c.cone.loose {
			return holds
		}
	}
	u := g.Sub(f.Form).Shift(by)
	weaker := func(row linear.Form) bool { return row.Linear().Equal(u.Linear()) && !u.Const.Less(row.Const) }
	return c.Box.Range(u).NotNegative() || c.slanted && slices.ContainsFunc(c.Rows, weaker)
}

// Generators returns the vertices and rays of c in homogeneous coordinates, or nil if c has a line or they are not known.
// A vertex ends in 1 and a ray in 0. Each coordinate is within 2^-51 of itself plus 2^-60, and exact gives a multiple.
func (c *Cell) Generators() (floats [][]float64, exact func(i int) linear.Ints) {
	cone := c.cone
	if cone == nil || cone.loose || len(cone.lines) > 0 || c.void {
		return nil, nil
	}
	for _, r := range cone.rays {
		x := make([]float64, cone.dim+1)
		if !(r.radius < r.mid[cone.dim].Hi*0x1p-61) {
			cone.solve(r)
		}
		scale := r.mid[cone.dim].Hi
		if r.on&1 != 0 { // w is 0
			scale = 1
		}
		if !(r.radius < scale*0x1p-61) {
			return nil, nil
		}
		for k := range x {
			x[k] = r.mid[k].Hi / scale
		}
		floats = append(floats, x)
	}
	return floats, func(i int) linear.Ints {
		cone.solve(cone.rays[i])
		return cone.rays[i].exact
	}
}
