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

// crew shares a walk among threads. An idle thread asks for work, and a busy
// one hands over its shallowest unvisited subtree, as a path to replay.
type crew struct {
	Options
	stopped atomic.Bool
	hungry  atomic.Int32 // idle threads for which there is no task yet
	cells   atomic.Int64
	tasks   chan []int32
	open    atomic.Int32 // tasks not finished

	mu    sync.Mutex
	stats Stats
	err   error
}

func (w *walker) donate() {
	for depth := range w.path {
		b := &w.path[depth]
		if b.at+1 >= b.end {
			continue
		}
		if n := w.crew.hungry.Load(); n > 0 && w.crew.hungry.CompareAndSwap(n, n-1) {
			b.end--
			w.crew.open.Add(1)
			w.crew.tasks <- append(w.trail(depth), b.end)
		}
		return
	}
}

// count records finished cells.
func (w *walker) count(n int64) {
	const batch = 256
	before := w.stats.Cells / batch
	if w.stats.Cells += n; w.stats.Cells/batch != before && w.crew.Progress != nil {
		w.crew.Progress(w.crew.cells.Add(batch))
	}
}

func (c *crew) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped.Store(true); c.err == nil {
		c.err = err
	}
}

// run calls work with one walker for each thread, and adds up their counts.
func (x *Complex) run(ctx context.Context, c *crew, work func(w *walker)) (Stats, error) {
	if err := ctx.Err(); err != nil {
		return Stats{}, err
	}
	defer context.AfterFunc(ctx, func() { c.fail(ctx.Err()) })()
	var threads sync.WaitGroup
	for range max(c.Threads, 1) {
		threads.Go(func() {
			defer c.rescue()
			w := x.newWalker(c)
			work(w)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.stats = Stats{c.stats.Cells + w.stats.Cells, c.stats.Exact + w.stats.Exact, c.stats.Polished + w.stats.Polished, c.stats.Rebuilt + w.stats.Rebuilt}
		})
	}
	threads.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats, c.err
}

// rescue turns a panic into an error, since no caller can recover from another thread's.
func (c *crew) rescue() {
	if cause := recover(); cause != nil {
		c.fail(fault.Internalf("cutting into cells: %v", cause))
	}
}

// share walks the whole domain once, with a visitor for each thread.
func (x *Complex) share(ctx context.Context, o Options, visit func(w *walker) visitor) (Stats, error) {
	c := &crew{Options: o, tasks: make(chan []int32, max(o.Threads, 1)+1)}
	c.open.Store(1)
	c.hungry.Store(-1)
	c.tasks <- nil
	return x.run(ctx, c, func(w *walker) {
		w.visitor = visit(w)
		for c.hungry.Add(1); ; c.hungry.Add(1) {
			path, ok := c.next()
			if !ok {
				return
			}
			w.perform(path)
		}
	})
}

// next waits for a task, and reports false once the walk is over. It polls first,
// because a task mostly comes within microseconds, and waking a thread takes about 50.
func (c *crew) next() (path []int32, ok bool) {
	const patience = 200 * time.Microsecond
	for start := time.Now(); len(c.tasks) == 0 && c.open.Load() > 0 && time.Since(start) < patience; {
		runtime.Gosched()
	}
	path, ok = <-c.tasks
	return path, ok
}

func (w *walker) perform(path []int32) {
	defer func() {
		if w.crew.open.Add(-1) == 0 {
			close(w.crew.tasks)
		}
	}()
	defer w.crew.rescue()
	if !w.crew.stopped.Load() {
		w.walk(path)
	}
}
