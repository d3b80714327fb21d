package cells

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// visitor is what a walk is for.
type visitor interface {
	// descend is asked about each cell in which the gates of level l are being
	// decided: the pending hinges and the choices are still open. It returns
	// false to leave the cell whole.
	descend(s shape, l int, pending []int32) bool
	// leaf gets a cell on which every gate is decided.
	leaf(s shape)
}

// Stats counts the work of a walk.
type Stats struct {
	Cells   int64
	Exact   int64 // signs that the float filter left open
	Refined int64 // generators whose error bound was renewed in floats
	Rebuilt int64 // generators rebuilt from their walls
}

func (s *Stats) add(t Stats) {
	s.Cells += t.Cells
	s.Exact += t.Exact
	s.Refined += t.Refined
	s.Rebuilt += t.Rebuilt
}

// walker is the state of one thread.
type walker struct {
	*Complex
	visitor
	pool  *workerPool
	stats Stats

	skipFirstLevelCell func() bool // nil, or asked about each cell of the first level of gates

	table  table
	pick   []int32   // by variable: the row whose law it has on the current cell
	lo, hi []float64 // by row: what sweep found. The vector kernels need the ends apart
	epochs []uint64  // by level: how often its laws were computed
	cache  []cached
	unitW  bool // generators have w = 1

	pending []int32  // a stack of lists of undecided hinges
	path    []branch // from the root to the current cell
	forced  []int32  // the start of the path, where the task lies below the root

	// Every decision of the walk is exact, so its tree is the same on every machine, and shards can divide it.
	shard shard.Shard
	node  shard.Node // of the current cell

	inner, outer []interval.Float // see floatBoxes

	// The rest is scratch space.
	plane, edge, wall plane
	splitter          splitter
	spare             []*hull
	reads             []read
	sum, values       []float64
	exactSum          vectorSum
	reducer           reducer
	numerators        []big.Int
	product           big.Int
}

// branch is a fork in the walk, which is in child at, and will go on up to end-1.
type branch struct{ at, end int32 }

func (x *Complex) newWalker(pool *workerPool) *walker {
	stride := len(x.rows) + len(x.gates) // a spare row for each gate serves the relaxation
	newPlane := func() plane { return plane{coefs: make([]float64, x.dim)} }
	w := &walker{
		Complex: x,
		pool:    pool,
		unitW:   x.boxed,
		table:   table{make([]float64, (x.dim+2)*stride), stride, x.dim},
		pick:    make([]int32, x.dim+len(x.gates)),
		epochs:  make([]uint64, len(x.levels)),
		lo:      make([]float64, len(x.rows)),
		hi:      make([]float64, len(x.rows)),
		plane:   newPlane(),
		edge:    newPlane(),
		wall:    newPlane(),
		reads:   make([]read, x.dim+len(x.gates)+1),
		sum:     make([]float64, x.dim+1),
	}
	w.inner, w.outer = x.floatBoxes()
	for k := range x.dim {
		w.pick[k] = int32(k)
		w.table.cells[k*stride+k] = 1
	}
	finish(&w.table, 0, x.levels[0].width, x.rounding)
	w.compute(1)
	return w
}

// walk visits the subtree at the end of a path.
func (w *walker) walk(path []int32) {
	w.forced = path
	w.node = w.shard.Root()
	s := w.root()
	w.enter(s, firstGates)
	s.release(w)
}

// enter starts on level l, with the gates before it decided on s.
func (w *walker) enter(s shape, l int) {
	if l == firstGates+1 && w.skipFirstLevelCell != nil && w.skipFirstLevelCell() {
		return
	}
	if l == len(w.levels)-1 {
		w.leaf(s)
		return
	}
	lv := &w.levels[l]
	w.compute(l)
	s.sweep(w, lv)
	start, pick := len(w.pending), w.pick[w.dim:]
	for _, i := range lv.hinges {
		g := &w.gates[i]
		switch {
		case w.lo[g.test] > 0:
			pick[i] = g.above
		case w.hi[g.test] < 0:
			pick[i] = g.below
		default:
			w.pending = append(w.pending, i)
		}
	}
	w.divide(s, l, w.pending[start:])
	w.pending = w.pending[:start]
}

// divide decides the hinges that s lies on one side of, and splits by one of the others.
func (w *walker) divide(s shape, l int, hinges []int32) {
	start, pick := len(w.pending), w.pick[w.dim:]
	for _, i := range hinges {
		if w.pool.stopped.Load() {
			break
		}
		g := &w.gates[i]
		switch s.sides(w, w.table.load(&w.plane, wall{g.test, none})) {
		case both:
			w.pending = append(w.pending, i)
		case above:
			pick[i] = g.above
		default:
			pick[i] = g.below
		}
	}
	pending := w.pending[start:]
	switch {
	case w.pool.stopped.Load():
	case len(pending)+len(w.levels[l].choices) > 0 && !w.descend(s, l, pending):
	case len(pending) == 0:
		if len(w.levels[l].choices) > 0 {
			s.sweep(w, &w.levels[l])
		}
		w.choose(s, l, w.levels[l].choices)
	default:
		// The middle one halves a list of parallel creases.
		middle, last := len(pending)/2, len(pending)-1
		i := pending[middle]
		copy(pending[middle:], pending[middle+1:])
		g := &w.gates[i]
		up, down := s.split(w, w.table.load(&w.plane, wall{g.test, none}), both)
		parent := w.node
		for depth := w.fork(2); w.more(depth); w.path[depth].at++ {
			child := up
			pick[i] = g.above
			if w.path[depth].at == 1 {
				child, pick[i] = down, g.below
			}
			if w.takesChild(parent, w.path[depth].at, 2) {
				w.divide(child, l, pending[:last])
			}
		}
		up.release(w)
		down.release(w)
	}
	w.pending = w.pending[:start]
}

// choose decides gates of many arguments: each argument gets the part of s where it wins.
func (w *walker) choose(s shape, l int, choices []int32) {
	if len(choices) == 0 {
		w.enter(s, l+1)
		return
	}
	g := &w.gates[choices[0]]
	floor := math.Inf(-1) // some argument is above this throughout
	for r := g.first; r < g.end; r++ {
		least := w.signedRange(r, g.sense).Lo
		if least > floor { // unlike max, this skips a NaN
			floor = least
		}
	}
	beaten := func(r int32) bool { return w.unitW && w.signedRange(r, g.sense).Hi < floor }
	parent := w.node
	for depth := w.fork(g.end - g.first); w.more(depth); w.path[depth].at++ {
		winner := g.first + w.path[depth].at
		if beaten(winner) {
			continue
		}
		part := s
		for r := g.first; r < g.end && part != nil; r++ {
			if r != winner && !beaten(r) {
				part = w.cutByRival(s, part, winner, r, g.sense)
			}
		}
		if part == nil {
			continue
		}
		w.pick[w.dim+int(choices[0])] = winner
		if part == s || w.takesChild(parent, winner-g.first, g.end-g.first) { // a winner on all of s is the only one
			w.choose(part, l, choices[1:])
		}
		if part != s {
			part.release(w)
		}
	}
}

// signedRange returns the swept bounds on sense times row r.
func (w *walker) signedRange(r int32, sense float64) interval.Float {
	if sense < 0 {
		return interval.Float{Lo: -w.hi[r], Hi: -w.lo[r]}
	}
	return interval.Float{Lo: w.lo[r], Hi: w.hi[r]}
}

// cutByRival returns where, within a part of s, one row beats another. Of equal rows the first wins.
func (w *walker) cutByRival(s, part shape, winner, rival int32, sense float64) (rest shape) {
	lead := wall{winner, rival}
	if sense < 0 {
		lead = lead.flipped()
	}
	p := w.table.load(&w.plane, lead)
	side := part.sides(w, p)
	switch {
	case side == above || side == 0 && winner < rival:
		return part
	case side == both:
		rest, _ = part.split(w, p, above)
	}
	if part != s {
		part.release(w)
	}
	return rest
}

// fork opens a branch of n children and returns its depth.
func (w *walker) fork(n int32) (depth int) {
	depth = len(w.path)
	b := branch{0, n}
	if depth < len(w.forced) {
		b = branch{w.forced[depth], w.forced[depth] + 1}
	}
	w.path = append(w.path, b)
	if w.pool.idle.Load() > 0 {
		w.offerWork()
	}
	return depth
}

// takesChild moves to a child of a fork, and reports whether the walker's shard has a share in it.
func (w *walker) takesChild(parent shard.Node, child, children int32) (walks bool) {
	w.node, walks = parent.Child(child, children)
	return walks
}

// more reports whether the branch at depth has a child to visit, and closes it if not.
func (w *walker) more(depth int) bool {
	b := w.path[depth]
	if b.at < b.end && !w.pool.stopped.Load() {
		return true
	}
	w.path = w.path[:depth]
	return false
}

// pathTo returns the path to the current cell. Paths order cells the same way for any number of threads.
func (w *walker) pathTo(depth int) []int32 {
	path := make([]int32, depth, depth+1)
	for i := range path {
		path[i] = w.path[i].at
	}
	return path
}
