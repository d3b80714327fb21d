// Package delaunay triangulates points in two or three dimensions, with exact predicates.
//
// Each coordinate is first scaled by its range. Ties, where several points lie on one circle or sphere, are broken
// as predicates.go says, so there is one answer whatever the order in which the points are inserted.
package delaunay

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// ErrFlat says that the points lie in one line or plane, and so span no simplex.
var ErrFlat = errors.New("the points span no simplex")

// maxSimplices keeps a triangulation to a few gigabytes. In three dimensions, n points may have n^2 / 4 simplices.
const maxSimplices = 5_000_000

// Triangulate returns the simplices of distinct points, each as the ascending numbers of its corners.
// The largest simplex comes first.
func Triangulate(ctx context.Context, points [][]rat.Rat) ([][]int, error) {
	first := spanning(points)
	if first == nil {
		return nil, ErrFlat
	}
	t := newTriangulation(newGeometry(points), first)
	for _, q := range t.insertionOrder() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(t.cells) > maxSimplices {
			return nil, fault.TooLargef("the points make more than %d simplices; thin them out", maxSimplices)
		}
		if !slices.Contains(first, q) {
			t.insert(q)
		}
	}
	return t.simplices(), nil
}

// spanning returns the corners of some simplex that is not flat, or nil.
func spanning(points [][]rat.Rat) (corners []int) {
	var span linear.Echelon
	for i, p := range points {
		if span.Add(linearops.Homogeneous(p)) {
			corners = append(corners, i)
		}
		if len(corners) > len(p) {
			return corners
		}
	}
	return nil
}

// insertionOrder returns the points in random rounds of growing size, each along a Z-shaped curve. Chance keeps the
// triangulations on the way small, and the curve keeps the walk from one point to the next short.
func (g *geometry) insertionOrder() []int {
	const (
		bits   = 20 // of each coordinate, so that three fit in a word
		growth = 8  // from one round to the next
	)
	places := make([]uint64, len(g.points))
	for i, p := range g.scaled {
		for bit := bits; bit >= 0; bit-- {
			for _, x := range p[:g.dim] {
				places[i] = places[i]<<1 | uint64(x*(1<<bits))>>bit&1
			}
		}
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(places))
	for end := len(order); end > 0; end /= growth {
		slices.SortFunc(order[end/growth:end], func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	}
	return order
}

// simplices returns the cells that are finite, by falling volume.
func (t *triangulation) simplices() [][]int {
	type sized struct {
		corners []int
		volume  float64 // rounded once, so the order is the same on every machine
	}
	unit := rat.One
	for _, scale := range t.scales {
		unit = unit.Mul(scale)
	}
	var all []sized
	for _, c := range t.cells {
		if corners := c.corners[:t.dim+1]; !c.removed && !slices.Contains(corners, infinity) {
			all = append(all, sized{slices.Sorted(slices.Values(corners)), t.volume(corners).Mul(unit).Float64()})
		}
	}
	slices.SortFunc(all, func(a, b sized) int {
		return cmp.Or(cmp.Compare(b.volume, a.volume), slices.Compare(a.corners, b.corners))
	})
	simplices := make([][]int, len(all))
	for i, s := range all {
		simplices[i] = s.corners
	}
	return simplices
}
