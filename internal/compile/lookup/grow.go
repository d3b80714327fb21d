package lookup

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

const (
	// A tree may have this many tests for each piece, and a few more. Plane partitions need two or three.
	// One that needs more is larger than the regions themselves.
	testsPerPiece = 5
	spareTests    = 256
	// The other form of a mesh visits every point at every call, so a far larger tree is worth having.
	testsPerSimplex = 100

	// A node tries as many planes as this number of evaluations at vertices pays for, but at least fewestTried.
	rankingWork = 100_000
	fewestTried = 24

	// axisBonus favours a test of one input, which needs no multiplication.
	axisBonus = 0.9
)

// grower builds a tree after Tondel, Johansen and Bemporad: each test shares the laws that are left
// as evenly as it can, and a node with one law is a leaf.
type grower struct {
	tolerance
	ctx    context.Context
	widths []float64 // of the domain, by input
	leaves []*Tree   // by class

	budget, tests float64 // for the whole tree, and made so far
	done          float64 // the share of the tree that is finished, as the fragments suggest

	seen  [2][]int // by side and class: the last count that met it
	count int
}

// grow returns a tree for pieces within a bounded box, with at most so many tests for each.
// Where they overlap, the first wins.
func grow(ctx context.Context, pieces []partition.Region, box interval.Box, t tolerance, tests int) (*Tree, error) {
	g := &grower{tolerance: t, ctx: ctx, budget: float64(tests * len(pieces))}
	for _, side := range box {
		g.widths = append(g.widths, cmp.Or(side.Hi.Sub(side.Lo).Approx(), 1))
	}
	fragments := make([]fragment, len(pieces))
	for i, piece := range pieces {
		f := &fragments[i]
		f.cell = cell.New(len(box), piece.Shape.Rows)
		f.vertices = Vertices(f.cell)
		for _, row := range piece.Shape.Rows {
			if !row.IsConstant() {
				f.walls = append(f.walls, g.newPlane(row))
			}
		}
		if !f.cell.Exact() {
			return nil, errNoTree
		}
	}
	g.classify(fragments, pieces)
	g.seen = [2][]int{make([]int, len(g.leaves)), make([]int, len(g.leaves))}
	return g.node(fragments, 1)
}

// node returns the subtree for some fragments, which is expected to be a given share of the whole.
func (g *grower) node(fragments []fragment, share float64) (*Tree, error) {
	if err := g.ctx.Err(); err != nil {
		return nil, err
	}
	first := fragments[0].class
	if !slices.ContainsFunc(fragments, func(f fragment) bool { return f.class != first }) {
		g.done += share
		return g.leaves[first], nil
	}
	// A tree that spends its budget at twice the pace that it can afford is given up early.
	g.tests++
	if g.tests > float64(g.budget*min(2*g.done, 1))+spareTests {
		return nil, errNoTree
	}
	for p := range g.candidates(fragments) {
		above, below := split(fragments, p)
		if above == nil || below == nil {
			continue
		}
		t := &Tree{Plane: p.exact.Form}
		var err error
		each := share / float64(len(above)+len(below))
		t.Above, err = g.node(above, each*float64(len(above)))
		if err != nil {
			return nil, err
		}
		t.Below, err = g.node(below, each*float64(len(below)))
		return t, err
	}
	g.done += share
	return g.leaves[first], nil // no wall parts the fragments, so they coincide
}

// split shares fragments out between the sides of a plane, and keeps their order.
func split(fragments []fragment, p *plane) (above, below []fragment) {
	zero := cell.NewLaw(linear.Form{})
	for _, f := range fragments {
		switch {
		case f.cell.AtMost(zero, p.exact, p.margin):
			above = append(above, f)
		case f.cell.AtMost(p.exact, zero, p.margin):
			below = append(below, f)
		default:
			above = append(above, f.cut(p.exact.Form))
			below = append(below, f.cut(p.exact.Neg()))
		}
	}
	return above, below
}

// candidates yields the plane that seems best, and then every wall, for pieces that are too thin for floats to see.
func (g *grower) candidates(fragments []fragment) iter.Seq[*plane] {
	return func(yield func(*plane) bool) {
		best := g.best(fragments)
		if best != nil && !yield(best) {
			return
		}
		for _, f := range fragments {
			for _, wall := range f.walls {
				if !yield(wall) {
					return
				}
			}
		}
	}
}

// best returns the plane that leaves the fewest laws on its two sides, or nil.
func (g *grower) best(fragments []fragment) (best *plane) {
	least := 0.0
	consider := func(p *plane, cost float64) {
		if best == nil || cost < least {
			best, least = p, cost
		}
	}
	for _, p := range creases(fragments) {
		above, below, _ := g.classesBeside(fragments, p)
		if above > 0 && below > 0 {
			consider(p, float64(above*above)+float64(below*below))
		}
	}
	for _, p := range g.axisPlanes(fragments) {
		// There is no end of these planes, so one counts only if it rids each side of a law.
		above, below, all := g.classesBeside(fragments, p)
		if above < all && below < all && above > 0 && below > 0 {
			consider(p, (float64(above*above)+float64(below*below))*axisBonus)
		}
	}
	return best
}

// classesBeside guesses how many classes reach above a plane, below it, and either way.
func (g *grower) classesBeside(fragments []fragment, p *plane) (above, below, all float64) {
	g.count++
	for _, f := range fragments {
		metAbove := g.seen[0][f.class] == g.count
		metBelow := g.seen[1][f.class] == g.count
		if metAbove && metBelow {
			continue
		}
		isAbove, isBelow := f.sides(p)
		if !metAbove && !metBelow && (isAbove || isBelow) {
			all++
		}
		if isAbove && !metAbove {
			g.seen[0][f.class] = g.count
			above++
		}
		if isBelow && !metBelow {
			g.seen[1][f.class] = g.count
			below++
		}
	}
	return above, below, all
}

// creases returns the walls on which fragments of different classes border or, if there are none, all that any
// borders on. Of too many, it returns a sample.
func creases(fragments []fragment) []*plane {
	type use struct {
		class  int
		crease bool
	}
	uses := map[uint64]use{}
	var walls, found []*plane
	vertices := 0
	for _, f := range fragments {
		vertices += len(f.vertices)
		for _, wall := range f.walls {
			if !f.borders(wall) {
				continue
			}
			switch before, known := uses[wall.key]; {
			case !known:
				uses[wall.key] = use{class: f.class}
				walls = append(walls, wall)
			case !before.crease && before.class != f.class:
				uses[wall.key] = use{crease: true}
				found = append(found, wall)
			}
		}
	}
	if found == nil {
		found = walls
	}
	sample := make([]*plane, min(len(found), max(rankingWork/vertices, fewestTried)))
	for i := range sample {
		sample[i] = found[i*len(found)/len(sample)]
	}
	return sample
}

// axisPlanes returns, for each input, planes across it at which about as many vertices lie on either side.
func (g *grower) axisPlanes(fragments []fragment) (planes []*plane) {
	const parts = 8 // the planes lie at the three middle borders between this many equal shares of the vertices
	var values []float64
	for k, width := range g.widths {
		values = values[:0]
		for _, f := range fragments {
			for _, x := range f.vertices {
				values = append(values, x[k])
			}
		}
		slices.Sort(values)
		for part := parts/2 - 1; part <= parts/2+1; part++ {
			value := values[part*len(values)/parts]
			near := intervalops.Around(value, width*onPlane/2)
			if rat.Finite(near.Lo) && rat.Finite(near.Hi) {
				short := literal.Shortest(rat.FromFloat(near.Lo), rat.FromFloat(near.Hi))
				planes = append(planes, g.newPlane(linear.Variable(k).Shift(short.Neg())))
			}
		}
	}
	return planes
}
