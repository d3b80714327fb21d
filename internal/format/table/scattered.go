package table

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/delaunay"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/function/mesh"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Scattered is values at distinct points anywhere, which are sorted so that the order of the rows is forgotten.
type Scattered struct {
	Points [][]rat.Rat
	Values [][]rat.Rat // by output and point
}

func checkScatteredInputs(inputs int) error {
	switch {
	case inputs == 1:
		return fault.Inputf("--scattered is for points in 2 or 3 inputs, and this table has 1; " +
			"give --x for each input, or leave out --scattered for a curve")
	case inputs > 3:
		return fault.Inputf("--scattered is for points in 2 or 3 inputs, and --x names %d; "+
			"choose fewer, or fill a grid and leave out --scattered", inputs)
	}
	return nil
}

func (s *samples) scatter(t *Table, d *duplicates) error {
	if err := checkScatteredInputs(s.inputs); err != nil {
		return err
	}
	s.sort()
	s.merge(d, t)
	t.Points = len(s.lines)
	t.Scattered = &Scattered{Points: make([][]rat.Rat, t.Points), Values: s.columns[s.inputs:]}
	for i := range t.Scattered.Points {
		for _, column := range s.columns[:s.inputs] {
			t.Scattered.Points[i] = append(t.Scattered.Points[i], column[i])
		}
	}
	return d.refusal()
}

// scatter takes each cell that is not empty as a point.
func (m *matrix) scatter(t *Table, d *duplicates) error {
	s := newSamples(2, 1, len(m.values))
	for cell, y := range m.values {
		if m.empty[cell] {
			continue
		}
		row, column := cell/len(m.across), cell%len(m.across)
		for i, v := range []rat.Rat{m.down[row], m.across[column], y} {
			s.columns[i] = append(s.columns[i], v)
		}
		s.lines = append(s.lines, uint32(m.lines[row]))
	}
	if empty := len(m.values) - len(s.lines); empty > 0 {
		t.Notes = append(t.Notes, "left out "+phrase.Plural(empty, "cell")+" without a value")
	}
	return s.scatter(t, d)
}

// Triangulate returns the mesh of a table of scattered points.
func (t *Table) Triangulate(ctx context.Context) (*mesh.Mesh, error) {
	points, dim := t.Scattered.Points, len(t.Inputs)
	if len(points) <= dim {
		return nil, fault.Inputf("--scattered needs at least %d different points in %d inputs, not all in one %s, "+
			"and the table has %d; add rows", dim+1, dim, flat(dim), len(points))
	}
	m, err := mesh.Delaunay(ctx, points)
	if !errors.Is(err, delaunay.ErrFlat) {
		return m, err
	}
	for k, name := range t.Inputs {
		if !slices.ContainsFunc(points, func(p []rat.Rat) bool { return !p[k].Equal(points[0][k]) }) {
			return nil, fault.Inputf("all %d points lie in one %s, since %s is %s in every row; "+
				"leave that input out, or add points with another value of it",
				len(points), flat(dim), records.Quote(name), literal.Brief(points[0][k]))
		}
	}
	return nil, fault.Inputf("all %d points lie in one %s, so they say nothing of the function beside it; "+
		"leave out an input that follows from the others, or add a point off that %[2]s", len(points), flat(dim))
}

// flat names what has one dimension fewer than the inputs.
func flat(inputs int) string {
	if inputs == 2 {
		return "line"
	}
	return "plane"
}
