package cells

// sides says where a plane is strictly positive or negative on a cell. It is 0
// for a plane that vanishes everywhere.
type sides uint8

const (
	above sides = 1 << iota
	below
	both = above | below
)

// shape is a convex cell with an interior.
type shape interface {
	// sweep stores bounds on a level's rows in w.lo and w.hi. They bound the
	// values at generators, which in a boxed frame are the values on the cell.
	sweep(w *walker, lv *level)
	// sides decides exactly.
	sides(w *walker, p *plane) sides
	// split returns the wanted parts of a cell that has both sides of p.
	split(w *walker, p *plane, want sides) (up, down shape)
	// upper returns a proved upper bound of p on the cell, which may be +Inf or NaN.
	upper(w *walker, p *plane) float64
	// walls returns inequalities that define the cell, and whether none is redundant.
	walls(w *walker) (walls []wall, irredundant bool)
	release(w *walker)
}

// cut returns the part of s where p >= 0: s itself, a new shape, or nil if that has no interior.
func (w *walker) cut(s shape, p *plane) shape {
	switch s.sides(w, p) {
	case below:
		return nil
	case both:
		up, _ := s.split(w, p, above)
		return up
	}
	return s
}

// root returns the whole domain.
func (w *walker) root() shape {
	_, whole := w.domain.AsBox()
	if whole && w.boxed && w.dim-1 <= maxHullDim {
		return w.boxHull()
	}
	h := w.hullOf(w.domainWalls())
	if h != nil {
		return h
	}
	return w.systemOf(w.domainWalls())
}

func (x *Complex) domainWalls() (walls []wall) {
	for r := x.levels[1].first; r < x.levels[1].end; r++ {
		walls = append(walls, wall{int32(r), none})
	}
	return walls
}
