package delaunay

import "slices"

// infinity is a corner beyond all points. Each facet of the hull makes a cell with it, so every cell has all its
// neighbours.
const infinity = -1

// cell is a simplex, with its corners in an order that gives it a positive volume. With infinity among them, the
// volume is positive if a point beyond the hull's facet takes its place.
type cell struct {
	corners    [4]int
	neighbours [4]int // across from each corner
	removed    bool
}

// facet is the side of a cell that lies across from one of its corners.
type facet struct{ cell, corner int }

// triangulation grows by Bowyer and Watson's method: a new point removes the cells whose spheres hold it,
// and is joined to the walls of the cavity.
type triangulation struct {
	*geometry
	cells     []cell
	free      []int            // removed cells, whose places may be used again
	latest    int              // a cell of the latest point
	unmatched map[[4]int]facet // by their sorted corners, the facets that still lack a neighbour
}

func newTriangulation(g *geometry, corners []int) *triangulation {
	var first cell
	copy(first.corners[:], corners)
	if g.orientation(corners) < 0 {
		first.corners[0], first.corners[1] = first.corners[1], first.corners[0]
	}
	t := &triangulation{geometry: g, unmatched: map[[4]int]facet{}}
	t.add(first, -1)
	for i := range corners {
		outer := first
		outer.corners[i] = infinity
		outer.corners[0], outer.corners[1] = outer.corners[1], outer.corners[0]
		t.add(outer, -1)
	}
	return t
}

// add stores a cell, and links it to the new cells beside it. Its neighbour across from one corner is known already.
func (t *triangulation) add(c cell, known int) {
	if last := len(t.free) - 1; last >= 0 {
		t.latest, t.free = t.free[last], t.free[:last]
		t.cells[t.latest] = c
	} else {
		t.latest = len(t.cells)
		t.cells = append(t.cells, c)
	}
	for i := range t.dim + 1 {
		if i == known {
			continue
		}
		key := c.corners
		key[i] = infinity - 1
		slices.Sort(key[:t.dim+1])
		other, found := t.unmatched[key]
		if !found {
			t.unmatched[key] = facet{t.latest, i}
			continue
		}
		delete(t.unmatched, key)
		t.cells[t.latest].neighbours[i] = other.cell
		t.cells[other.cell].neighbours[other.corner] = t.latest
	}
}

// infiniteCorner returns the position of infinity in a cell, or -1.
func (t *triangulation) infiniteCorner(c int) int {
	return slices.Index(t.cells[c].corners[:t.dim+1], infinity)
}

// side is positive if q lies on the same side of a facet as its cell, and negative if on the other.
func (t *triangulation) side(f facet, q int) int {
	corners := t.cells[f.cell].corners
	corners[f.corner] = q
	return t.orientation(corners[:t.dim+1])
}

// locate walks to a cell that holds q, or to one beyond the hull that faces it.
// In a Delaunay triangulation such a walk never runs in a circle.
func (t *triangulation) locate(q int) int {
	at := t.latest
	if corner := t.infiniteCorner(at); corner >= 0 {
		at = t.cells[at].neighbours[corner]
	}
	for previous := -1; at != previous && t.infiniteCorner(at) < 0; {
		from := previous
		previous = at
		for i, next := range t.cells[at].neighbours[:t.dim+1] {
			if next != from && t.side(facet{at, i}, q) < 0 {
				at = next
				break
			}
		}
	}
	return at
}

// conflicts reports whether the sphere of a cell holds q. That of a cell beyond the hull is an open half-space,
// and the disc in which the sphere of the cell within meets the border of that.
func (t *triangulation) conflicts(c, q int) bool {
	if corner := t.infiniteCorner(c); corner >= 0 {
		if side := t.side(facet{c, corner}, q); side != 0 {
			return side > 0
		}
		c = t.cells[c].neighbours[corner]
	}
	return t.inSphere(t.cells[c].corners[:t.dim+1], q)
}

func (t *triangulation) insert(q int) {
	cavity := []int{t.locate(q)}
	t.cells[cavity[0]].removed = true
	var walls []facet
	for n := 0; n < len(cavity); n++ { // the list grows
		for i, next := range t.cells[cavity[n]].neighbours[:t.dim+1] {
			switch {
			case t.cells[next].removed:
			case t.conflicts(next, q):
				t.cells[next].removed = true
				cavity = append(cavity, next)
			default:
				walls = append(walls, facet{cavity[n], i})
			}
		}
	}
	for _, wall := range walls {
		c := t.cells[wall.cell]
		c.corners[wall.corner] = q
		c.removed = false
		t.add(c, wall.corner)
		beyond := t.cells[c.neighbours[wall.corner]].neighbours[:t.dim+1]
		beyond[slices.Index(beyond, wall.cell)] = t.latest
	}
	t.free = append(t.free, cavity...)
}
