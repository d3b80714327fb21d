package cells

import (
	"context"
	"sync"

	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Count counts the cells.
func (x *Complex) Count(ctx context.Context, o Options) (Stats, error) {
	return x.CountShard(ctx, o, shard.Shard{})
}

// CountShard counts the cells that fall to a shard.
func (x *Complex) CountShard(ctx context.Context, o Options, s shard.Shard) (Stats, error) {
	return x.share(ctx, o, func(w *walker) visitor {
		w.shard = s
		return counter{w}
	})
}

type counter struct{ *walker }

func (c counter) leaf(shape) {
	if c.node.OwnsLeaf() {
		c.count(1)
	}
}

// descend saves the last split, whose two halves need not be built to be counted.
func (c counter) descend(_ shape, l int, pending []int32) bool {
	if len(pending) == 1 && l == len(c.levels)-2 && len(c.levels[l].choices) == 0 && !c.node.Shared() {
		c.count(2)
		return false
	}
	return true
}

// leaves is a visitor that wants every cell.
type leaves func(s shape)

func (visit leaves) leaf(s shape)               { visit(s) }
func (leaves) descend(shape, int, []int32) bool { return true }

// Visit calls visit for every cell, in any order and from all threads at once. An error stops the walk.
func (x *Complex) Visit(ctx context.Context, o Options, visit func(*Cell) error) (Stats, error) {
	return x.share(ctx, o, func(w *walker) visitor {
		cell := &Cell{}
		return leaves(func(s shape) {
			w.count(1)
			*cell = Cell{w: w, s: s}
			if err := visit(cell); err != nil {
				w.pool.fail(err)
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
	const run = 64 // cells; enough to make claiming cheap, and few enough to keep in memory
	pool := &workerPool{Options: o}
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
		_, err = x.run(ctx, pool, func(w *walker) {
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
				seen++
				if seen%run == 0 {
					done()
				}
			})
			w.walk(nil)
		})
	}()
	for results := range queue {
		for result := range results {
			if pool.stopped.Load() {
				break
			}
			if err := emit(result); err != nil {
				pool.fail(err)
			}
		}
	}
	if err != nil {
		return err
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	return pool.err
}
