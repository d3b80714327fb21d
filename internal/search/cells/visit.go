package cells

import (
	"context"
	"math"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
)

// Count counts the cells.
func (x *Complex) Count(ctx context.Context, o Options) (Stats, error) {
	return x.share(ctx, o, func(w *walker) visitor { return counter{w} })
}

type counter struct{ *walker }

func (c counter) leaf(shape) { c.count(1) }

// open saves the last split, whose two halves need not be built to be counted.
func (c counter) open(_ shape, l int, pending []int32) bool {
	if len(pending) == 1 && l == len(c.levels)-2 && len(c.levels[l].choices) == 0 {
		c.count(2)
		return false
	}
	return true
}

// Cell is a cell during a visit. It is not valid afterwards.
type Cell struct {
	w        *walker
	s        shape
	computed bool
}

type leaves func(s shape)

func (visit leaves) leaf(s shape)            { visit(s) }
func (leaves) open(shape, int, []int32) bool { return true }

// Visit calls visit for every cell, in any order and from all threads at once. An error stops the walk.
func (x *Complex) Visit(ctx context.Context, o Options, visit func(*Cell) error) (Stats, error) {
	return x.share(ctx, o, func(w *walker) visitor {
		cell := &Cell{}
		return leaves(func(s shape) {
			w.count(1)
			*cell = Cell{w: w, s: s}
			if err := visit(cell); err != nil {
				w.crew.fail(err)
			}
		})
	})
}

// Ordered calls describe for every cell, from all threads at once, and hands the
// results to emit, on the caller's thread, in an order that does not depend on the threads.
//
// Describing a cell exactly costs far more than finding it, so each thread walks
// the whole domain, and describes the runs of cells that it reaches first.
func Ordered[T any](ctx context.Context, x *Complex, o Options, describe func(*Cell) T, emit func(T) error) error {
	const run = 64
	c := &crew{Options: o}
	queue := make(chan chan T, 2*max(o.Threads, 1))
	var mu sync.Mutex
	claimed := 0
	claim := func(first int) chan T {
		mu.Lock()
		defer mu.Unlock()
		if first < claimed {
			return nil
		}
		claimed += run
		results := make(chan T, run)
		queue <- results
		return results
	}
	var err error
	go func() {
		defer close(queue)
		_, err = x.run(ctx, c, func(w *walker) {
			var results chan T
			done := func() {
				if results != nil {
					close(results)
				}
				results = nil
			}
			defer done()
			seen := 0
			w.visitor = leaves(func(s shape) {
				if seen%run == 0 {
					results = claim(seen)
				}
				if results != nil {
					w.count(1)
					results <- describe(&Cell{w: w, s: s})
				}
				if seen++; seen%run == 0 {
					done()
				}
			})
			w.walk(nil)
		})
	}()
	for results := range queue {
		for result := range results {
			if c.stopped.Load() {
				break
			}
			if err := emit(result); err != nil {
				c.fail(err)
			}
		}
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

func (c *Cell) output(i int) int32 {
	if !c.computed {
		c.w.compute(len(c.w.levels) - 1)
		c.computed = true
	}
	return int32(c.w.outputs().first + i)
}

// Law returns the law of output i. On a flat domain it reads only the inputs that are free.
func (c *Cell) Law(i int) linear.Form { return c.w.form(c.output(i)).Substitute(c.w.Coords) }

// Laws returns the laws of all outputs.
func (c *Cell) Laws() []linear.Form {
	laws := make([]linear.Form, c.w.outputs().end-c.w.outputs().first)
	for i := range laws {
		laws[i] = c.Law(i)
	}
	return laws
}

// Slopes stores the coefficients of Law(i) in slopes, and a bound on the error of each, perhaps NaN, in errs.
func (c *Cell) Slopes(i int, slopes, errs []float64) {
	p := c.w.table.load(&c.w.plane, wall{c.output(i), none})
	clear(slopes)
	clear(errs)
	for k, coord := range c.w.Coords {
		for _, t := range coord.Terms {
			factor := weight(t.Coef)
			slopes[t.Var] += p.coefs[k] * factor
			errs[t.Var] += p.err*math.Abs(factor)*inflation + interval.Tiny
		}
	}
}

func (w *walker) polyhedron(s shape) (p polytope.Polyhedron, tight bool) {
	walls, tight := s.walls(w)
	return polytope.Polyhedron{Dim: w.dim - 1, Rows: w.inequalities(walls)}, tight
}

// Shape returns the cell by inequalities, none of them redundant.
func (c *Cell) Shape() polytope.Polyhedron {
	p, tight := c.w.polyhedron(c.s)
	if !tight {
		p = p.Irredundant()
	}
	p = p.Preimage(len(c.w.Point), c.w.Coords).With(c.w.dropped...)
	for i, row := range p.Rows {
		p.Rows[i] = row.Primitive()
	}
	return p
}

// Order returns a key that sorts cells in the same way on every run.
func (c *Cell) Order() []int32 { return c.w.trail(len(c.w.path)) }

// Sketch returns the cell's vertices and the value of output i at each, in floats,
// for pictures. The domain must be a bounded polygon or less. The vertices come in
// no order, and an input that the circuit does not read has one value in all of them.
func (c *Cell) Sketch(i int) (vertices [][]float64, values []float64) {
	w := c.w
	p := w.table.load(&w.plane, wall{c.output(i), none})
	var points [][]float64
	if h, ok := c.s.(*hull); ok {
		for v := range h.n {
			z := make([]float64, w.dim)
			for k := range z {
				z[k] = h.coords[k*h.stride+v]
			}
			points = append(points, z)
		}
	} else {
		shape, _ := w.polyhedron(c.s)
		for _, z := range shape.Corners() {
			points = append(points, []float64{z[0].Approx(), z[1].Approx(), 1})
		}
	}
	for _, z := range points {
		x, value := make([]float64, len(w.Point)), 0.0
		for j, f := range w.Point {
			x[j] = f.Const.Approx()
			for _, t := range f.Terms {
				x[j] += t.Coef.Approx() * z[t.Var]
			}
		}
		for k, coef := range p.coefs {
			value += coef * z[k]
		}
		vertices, values = append(vertices, x), append(values, value)
	}
	return vertices, values
}
