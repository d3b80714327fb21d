package polytope_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
)

func randomRow(rng *rand.Rand, dim int) linear.Form {
	a := make([]rat.Rat, dim)
	for k := range a {
		a[k] = rat.Int((rng.Int64N(5) - 2) * min(rng.Int64N(4), 1))
	}
	return polytope.AtMost(a, rat.New(rng.Int64N(5)-1, 2))
}

// randomPolyhedron is often empty, flat or unbounded, with repeated rows and many through one vertex.
func randomPolyhedron(rng *rand.Rand, dim int) polytope.Polyhedron {
	p := polytope.Polyhedron{Dim: dim}
	if rng.IntN(3) == 0 {
		p = polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, dim))
	}
	for range 1 + rng.IntN(2*dim+2) {
		row := randomRow(rng, dim)
		p = p.With(row)
		if rng.IntN(8) == 0 {
			p = p.With(row.Scale(rat.Int(rng.Int64N(5) - 2)))
		}
	}
	return p
}

func includes(outer, inner polytope.Polyhedron) bool {
	return !slices.ContainsFunc(outer.Rows, func(row linear.Form) bool { return !inner.Implies(row) })
}

func TestDescriptionsOfOneSet(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var empty, flat, unbounded int
	for trial := range 1500 {
		p := randomPolyhedron(rng, 1+trial%4)
		_, solid := p.Interior()
		tidy := p.Tidy()
		if !includes(p, tidy) || !includes(tidy, p) || solid && p.Empty() {
			t.Fatalf("%v was tidied to %v; solid %v", p, tidy, solid)
		}
		if p.Empty() {
			empty++
			continue
		}
		lean, box := p.Irredundant(), p.Bounds()
		if !includes(p, lean) || !includes(lean, p) || !includes(polytope.FromBox(box), p) {
			t.Fatalf("%v has the rows %v and the box %v", p, lean, box)
		}
		for i, row := range lean.Rows {
			if (polytope.Polyhedron{Dim: p.Dim, Rows: slices.Delete(slices.Clone(lean.Rows), i, i+1)}).Implies(row) {
				t.Fatalf("row %d of %v is redundant", i, lean)
			}
		}
		chart, equalities := p.Hull()
		x := p.Inside()
		back := linearops.EvalAll(chart.Point, linearops.EvalAll(chart.Coords, x))
		if !slices.EqualFunc(back, x, rat.Rat.Equal) ||
			len(chart.Coords) != p.Dim-subspace.RankAtLeast(equalities) || solid != (equalities == nil) ||
			!p.Overlaps(lean) {
			t.Fatalf("%v has the chart %v and the equalities %v", p, chart, equalities)
		}
		for _, row := range p.Rows {
			sign := row.Eval(x).Sign()
			if sign < 0 || (sign == 0) != p.Implies(row.Neg()) {
				t.Fatalf("%v is not in the relative interior of %v", x, p)
			}
		}
		if !solid {
			flat++
		} else if !intervalops.Bounded(box) {
			unbounded++
		}
	}
	if min(empty, flat, unbounded) < 100 {
		t.Errorf("only %d empty, %d flat and %d unbounded", empty, flat, unbounded)
	}
}

func sorted(points [][]rat.Rat) (texts []string) {
	for _, x := range points {
		texts = append(texts, literal.Point(x))
	}
	slices.Sort(texts)
	return texts
}

func TestTriangle(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	slant := x.Add(y).Neg().Shift(rat.One)
	p := polytope.Polyhedron{Dim: 2}.With(x, y, slant, x.Add(y), x.Neg().Shift(rat.One))
	corners := sorted(p.Corners())
	if !slices.Equal(corners, []string{"(0, 0)", "(0, 1)", "(1, 0)"}) {
		t.Errorf("the corners are %v", corners)
	}
	got := intervalops.Text(p.Range(x.Sub(y)))
	if got != "[-1, 1]" {
		t.Errorf("x - y ranges over %s", got)
	}
	beyond := polytope.Polyhedron{Dim: 2}.With(slant.Neg())
	if p.Overlaps(beyond) || !p.With(slant.Neg()).Overlaps(beyond) {
		t.Error("a shared edge is a share of the edge, and not of the triangle")
	}
	if _, ok := p.Strictly([]linear.Form{slant.Neg()}); ok {
		t.Error("found a point beyond an edge")
	}
	got = intervalops.Text(p.Preimage(1, []linear.Form{x, x}).Bounds()[0])
	if got != "[0, 0.5]" {
		t.Errorf("the diagonal is inside on %s", got)
	}
}

func TestAnyInteriorAgreesWithInterior(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	for _, width := range []rat.Rat{rat.One, rat.Pow2(-80), rat.Zero, rat.Pow2(-80).Neg()} {
		strip := x.Add(y).Shift(rat.New(-1, 3))
		p := polytope.Polyhedron{Dim: 2, Rows: []linear.Form{x, y, strip, strip.Neg().Shift(width)}}
		point, solid := p.AnyInterior()
		if solid != (width.Sign() > 0) {
			t.Errorf("a strip of width %s is solid: %v", width, solid)
		}
		for _, row := range p.Rows {
			if solid && row.Eval(point).Sign() <= 0 {
				t.Errorf("%v is not inside the strip of width %s", point, width)
			}
		}
	}
}
