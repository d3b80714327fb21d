// Package mesh provides triangulations of scattered points, on which values at the points are interpolated.
package mesh

import (
	"context"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/delaunay"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Mesh is simplices that fill the convex hull of some points. It is immutable.
type Mesh struct {
	Points    [][]rat.Rat
	Simplices [][]int // the ascending numbers of their corners; the largest simplex is first

	forms []func() []linear.Form // by simplex
	stars func() [][]int
	hull  func() polytope.Polyhedron
	index func() *Index
}

// Delaunay returns the mesh of distinct points in 2 or 3 dimensions. Their order breaks ties.
func Delaunay(ctx context.Context, points [][]rat.Rat) (*Mesh, error) {
	simplices, err := delaunay.Triangulate(ctx, points)
	if err != nil {
		return nil, err
	}
	return New(points, simplices), nil
}

// New returns the mesh of the given simplices.
func New(points [][]rat.Rat, simplices [][]int) *Mesh {
	m := &Mesh{Points: points, Simplices: simplices}
	plain := &proof.Mesh{Points: points}
	for _, corners := range simplices {
		m.forms = append(m.forms, sync.OnceValue(func() []linear.Form { return plain.Barycentric(corners) }))
	}
	m.stars = sync.OnceValue(m.findStars)
	m.hull = sync.OnceValue(m.findHull)
	m.index = sync.OnceValue(m.newIndex)
	return m
}

// Dim returns the number of coordinates of a point.
func (m *Mesh) Dim() int { return len(m.Points[0]) }

// Barycentric returns, for each corner of a simplex, the form that is 1 there and 0 at the others.
func (m *Mesh) Barycentric(simplex int) []linear.Form { return m.forms[simplex]() }

// Law returns the form that has the given values, by point, at the corners of a simplex.
func (m *Mesh) Law(simplex int, values []rat.Rat) linear.Form {
	corners := m.Simplices[simplex]
	law := linear.Constant(values[corners[0]])
	for i, form := range m.Barycentric(simplex)[1:] {
		law = law.AddScaled(values[corners[i+1]].Sub(values[corners[0]]), form)
	}
	return law
}

// Star returns the simplices that have a point as a corner, ascending.
func (m *Mesh) Star(point int) []int { return m.stars()[point] }

// Hull returns the convex hull of the points. Its first rows are the sides of the box around it.
func (m *Mesh) Hull() polytope.Polyhedron { return m.hull() }

// Index returns a search tree of the simplices.
func (m *Mesh) Index() *Index { return m.index() }

func (m *Mesh) findStars() [][]int {
	stars := make([][]int, len(m.Points))
	for s, corners := range m.Simplices {
		for _, v := range corners {
			stars[v] = append(stars[v], s)
		}
	}
	return stars
}

// Box returns the smallest box around the points.
func (m *Mesh) Box() interval.Box {
	box := make(interval.Box, m.Dim())
	for k := range box {
		box[k] = interval.Between(m.Points[0][k], m.Points[0][k])
		for _, p := range m.Points {
			box[k] = box[k].Hull(interval.Between(p[k], p[k]))
		}
	}
	return box
}

// findHull takes the facets that only one simplex has.
func (m *Mesh) findHull() polytope.Polyhedron {
	facet := func(corners []int, across int) (key [3]int) {
		copy(key[copy(key[:], corners[:across]):], corners[across+1:])
		return key
	}
	uses := map[[3]int]int{}
	for _, corners := range m.Simplices {
		for i := range corners {
			uses[facet(corners, i)]++
		}
	}
	hull := polytope.FromBox(m.Box())
	for s, corners := range m.Simplices {
		for i := range corners {
			if uses[facet(corners, i)] == 1 {
				hull.Rows = append(hull.Rows, linearops.Primitive(m.Barycentric(s)[i]))
			}
		}
	}
	return hull.Tidy()
}

// Eval interpolates values, given by output and point, at x. It returns nil outside the hull.
func (m *Mesh) Eval(values [][]rat.Rat, x []rat.Rat) []rat.Rat {
	box := make(interval.Box, len(x))
	for k, v := range x {
		box[k] = interval.Between(v, v)
	}
	for s := range m.Index().Meeting(box.Outward()) {
		weights := linearops.EvalAll(m.Barycentric(s), x)
		if slices.ContainsFunc(weights, func(w rat.Rat) bool { return w.Sign() < 0 }) {
			continue
		}
		y := make([]rat.Rat, len(values))
		for o := range y {
			for i, corner := range m.Simplices[s] {
				y[o] = y[o].Add(weights[i].Mul(values[o][corner]))
			}
		}
		return y
	}
	return nil
}
