package bounds

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

const (
	boxesPerTask  = 16      // their favoured points then fill a batch
	frontierBytes = 1 << 28 // beyond this the search goes depth first
)

// outcome is what a task made of its box.
type outcome struct {
	left    []*box
	boxes   int64
	byExact float64
	best    candidate
	witness []rat.Rat
	err     error
}

// round takes some boxes, each as a task, and merges the outcomes in order. A task that finds a witness ends the later ones.
func (s *Search) round(ctx context.Context) (witness []rat.Rat, err error) {
	s.rounds++
	if witness = s.seek(); witness != nil {
		return witness, nil
	}
	crowded := len(s.frontier.boxes)*16*len(s.Net.Args) > frontierBytes
	tasks := s.frontier.take(max(min(s.rounds, 64), len(s.frontier.boxes)/32), crowded)
	cutoff := math.Inf(-1)
	if s.Level && !crowded {
		cutoff = tasks[len(tasks)-1].high * 0.9
	}
	outcomes := make([]outcome, len(tasks))
	var next, first atomic.Int64
	first.Store(int64(len(tasks)))
	var group sync.WaitGroup
	for thread := range min(max(s.Threads, 1), len(tasks)) {
		w := s.worker(thread)
		group.Go(func() {
			for i := next.Add(1) - 1; i < first.Load(); i = next.Add(1) - 1 {
				outcomes[i] = w.explore(ctx, tasks[i], cutoff)
				for known := first.Load(); outcomes[i].witness != nil && i < known; known = first.Load() {
					first.CompareAndSwap(known, i)
				}
			}
		})
	}
	group.Wait()
	for i, o := range outcomes {
		if witness != nil {
			s.frontier.add(tasks[i]) // as it was, whether or not a thread had begun it
			continue
		}
		s.frontier.add(o.left...)
		s.Boxes += o.boxes
		s.byExact += o.byExact
		s.best, witness = s.best.or(o.best), o.witness
		if err == nil {
			err = o.err
		}
	}
	return witness, err
}

// seek looks for a witness by sampling, with about a tenth of the effort that the boxes take.
func (s *Search) seek() []rat.Rat {
	if !s.bounded() {
		return nil
	}
	const climbSteps = 12
	w, random := s.worker(0), rand.New(rand.NewPCG(uint64(s.rounds), 1))
	found := w.sample(s.region, 2+min(s.rounds, 64)*4, random)
	if s.best.margin > s.climbed {
		found = found.or(s.best)
	}
	found = w.climb(found, s.region, climbSteps)
	s.best = s.best.or(found)
	s.climbed = s.best.margin
	return w.confirm(found)
}

func (s *Search) bounded() bool {
	unbounded := func(side interval.Float) bool { return math.IsInf(side.Hi-side.Lo, 0) }
	return s.region != nil && !slices.ContainsFunc(s.region, unbounded)
}

// confirm returns the exact witness that a candidate stands for, or nil. It climbs first, as a wide margin survives rounding.
func (w *worker) confirm(c candidate) []rat.Rat {
	const climbSteps = 30
	if !(c.margin > 0) || !w.bounded() {
		return nil
	}
	return w.Confirm(w.climb(c, w.region, climbSteps).x)
}

// explore goes depth first into a copy of a box. It leaves the parts whose bounds are below the cutoff.
func (w *worker) explore(ctx context.Context, start *box, cutoff float64) (o outcome) {
	own := *start
	own.Ranges, own.Live = slices.Clone(own.Ranges), slices.Clone(own.Live)
	stack := []*box{&own}
	w.points = w.points[:0]
	for len(stack) > 0 && o.boxes < boxesPerTask && o.witness == nil && o.err == nil {
		if o.err = ctx.Err(); o.err != nil {
			break
		}
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		o.boxes++
		if w.bound(b); len(b.Live) == 0 {
			continue
		}
		v := w.choose(b)
		if v < 0 {
			w.finish(ctx, b, &o)
			continue
		}
		upper, lower := w.split(b, v, w.middle(b, v))
		if len(w.points) > 0 && v < w.Net.Inputs && w.points[len(w.points)-1][v] < upper.Ranges[v].Lo {
			upper, lower = lower, upper
		}
		if b.high < cutoff {
			o.left = append(o.left, lower, upper)
		} else {
			stack = append(stack, lower, upper)
		}
	}
	o.left, o.best = append(o.left, stack...), w.best(w.points)
	if o.witness == nil {
		o.witness = w.confirm(o.best)
	}
	return o
}

// finish gives a box to the exact search, unless one of the points so far is a witness. The box stays open if a term holds on it.
func (w *worker) finish(ctx context.Context, b *box, o *outcome) {
	var cases []proof.Case
	if o.witness = w.confirm(w.best(w.points)); o.witness == nil {
		o.witness, cases, o.err = w.Exact(ctx, w.Net, w.terms, b.Box)
	}
	if o.witness != nil || o.err != nil {
		o.left = append(o.left, b)
		return
	}
	o.byExact += b.share
	if b.node != nil {
		b.node.Kind, b.node.Cases = proof.ByCases, cases
	}
}
