package cells

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hinge-relu/hinge/internal/fault"
)

// Options controls a walk.
type Options struct {
	Threads  int               // at least 1
	Progress func(cells int64) // nil, or called now and then, from any thread, with the cells so far
}

// workerPool shares a walk among threads. An idle thread asks for work, and a busy
// one hands over its shallowest unvisited subtree, as a path to replay.
type workerPool struct {
	Options
	stopped atomic.Bool
	idle    atomic.Int32 // idle threads for which there is no task yet
	cells   atomic.Int64
	tasks   chan []int32
	open    atomic.Int32 // tasks not finished

	mu    sync.Mutex
	stats Stats
	err   error
}

// offerWork hands the shallowest unvisited subtree to an idle thread.
func (w *walker) offerWork() {
	for depth := range w.path {
		b := &w.path[depth]
		if b.at+1 >= b.end {
			continue
		}
		n := w.pool.idle.Load()
		if n > 0 && w.pool.idle.CompareAndSwap(n, n-1) {
			b.end--
			w.pool.open.Add(1)
			w.pool.tasks <- append(w.pathTo(depth), b.end)
		}
		return
	}
}

// count records finished cells.
func (w *walker) count(n int64) {
	const batch = 256 // cells between two reports, so that threads seldom touch the shared counter
	before := w.stats.Cells / batch
	w.stats.Cells += n
	if w.stats.Cells/batch != before && w.pool.Progress != nil {
		w.pool.Progress(w.pool.cells.Add(batch))
	}
}

func (pool *workerPool) fail(err error) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.stopped.Store(true)
	if pool.err == nil {
		pool.err = err
	}
}

// run calls work with one walker for each thread, and adds up their counts.
func (x *Complex) run(ctx context.Context, pool *workerPool, work func(w *walker)) (Stats, error) {
	if err := ctx.Err(); err != nil {
		return Stats{}, err
	}
	defer context.AfterFunc(ctx, func() { pool.fail(ctx.Err()) })()
	var threads sync.WaitGroup
	for range max(pool.Threads, 1) {
		threads.Go(func() {
			defer pool.rescue()
			w := x.newWalker(pool)
			work(w)
			pool.mu.Lock()
			defer pool.mu.Unlock()
			pool.stats.add(w.stats)
		})
	}
	threads.Wait()
	pool.mu.Lock()
	defer pool.mu.Unlock()
	return pool.stats, pool.err
}

// rescue turns a panic into an error, since no caller can recover from another thread's.
func (pool *workerPool) rescue() {
	if cause := recover(); cause != nil {
		pool.fail(fault.Internalf("cutting into cells: %v", cause))
	}
}

// share walks the whole domain once, with a visitor for each thread.
func (x *Complex) share(ctx context.Context, o Options, visit func(w *walker) visitor) (Stats, error) {
	pool := &workerPool{Options: o, tasks: make(chan []int32, max(o.Threads, 1)+1)}
	pool.open.Store(1)
	pool.idle.Store(-1) // the root is a task that nobody has asked for yet
	pool.tasks <- nil
	return x.run(ctx, pool, func(w *walker) {
		w.visitor = visit(w)
		for pool.idle.Add(1); ; pool.idle.Add(1) {
			path, ok := pool.next()
			if !ok {
				return
			}
			w.perform(path)
		}
	})
}

// next waits for a task, and reports false once the walk is over. It polls first,
// because a task mostly comes within microseconds, and waking a thread takes about 50.
func (pool *workerPool) next() (path []int32, ok bool) {
	const patience = 200 * time.Microsecond
	for start := time.Now(); len(pool.tasks) == 0 && pool.open.Load() > 0 && time.Since(start) < patience; {
		runtime.Gosched()
	}
	path, ok = <-pool.tasks
	return path, ok
}

// perform does one task, and ends the walk if that was the last.
func (w *walker) perform(path []int32) {
	defer func() {
		if w.pool.open.Add(-1) == 0 {
			close(w.pool.tasks)
		}
	}()
	defer w.pool.rescue()
	if !w.pool.stopped.Load() {
		w.walk(path)
	}
}
