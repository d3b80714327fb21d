package bounds

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// boxesPerTask is such that the points which their bounds favour fill a batch.
const boxesPerTask = 16

// outcome is what a task made of its box.
type outcome struct {
	left    []*box
	boxes   int64
	byExact float64
	best    candidate
	witness []rat.Rat
	err     error
}

// round takes some boxes, each as a task, and merges the outcomes in order. A task that finds a witness
// ends the later ones. A round that fails changes nothing, so a search goes on the same way after a pause.
func (s *Search) round(ctx context.Context) ([]rat.Rat, error) {
	const (
		mostTasks = 64  // while the frontier is small; enough to keep many threads busy
		levelBand = 0.9 // of the lowest bound taken: the parts that fall below that wait
	)
	s.rounds++
	sampled := s.seek()
	if witness := s.worker(0).confirm(sampled); witness != nil {
		return witness, nil
	}
	crowded := s.frontier.crowded()
	tasks := s.frontier.take(max(min(s.rounds, mostTasks), min(len(s.frontier.boxes)/mostTasks, 8*mostTasks)), crowded)
	cutoff := math.Inf(-1)
	if s.Level && !crowded {
		cutoff = tasks[len(tasks)-1].high * levelBand
	}
	outcomes := s.exploreAll(ctx, tasks, cutoff)
	last := outcomes[len(outcomes)-1]
	if last.err != nil {
		s.rounds--
		s.frontier.putBack(tasks)
		return nil, last.err
	}
	s.frontier.putBack(tasks[len(outcomes):])
	s.best = s.best.or(sampled)
	s.climbed = s.best.margin
	for _, o := range outcomes {
		s.frontier.add(o.left...)
		s.Boxes += o.boxes
		s.byExact += o.byExact
		s.best = s.best.or(o.best)
	}
	return last.witness, nil
}

// exploreAll returns the outcomes of the tasks, up to the first that has a witness or an error.
func (s *Search) exploreAll(ctx context.Context, tasks []*box, cutoff float64) []outcome {
	outcomes := make([]outcome, len(tasks))
	ends := func(o outcome) bool { return o.witness != nil || o.err != nil }
	var next atomic.Int64
	work := func(w *worker) {
		for i := next.Add(1) - 1; i < int64(len(tasks)); i = next.Add(1) - 1 {
			outcomes[i] = w.explore(ctx, s.frontier.open(tasks[i]), cutoff)
			if ends(outcomes[i]) {
				next.Add(int64(len(tasks))) // the earlier tasks have all begun
			}
		}
	}
	var group sync.WaitGroup
	for thread := 1; thread < min(s.Threads, len(tasks)); thread++ {
		w := s.worker(thread)
		group.Go(func() { work(w) })
	}
	work(s.worker(0))
	group.Wait()
	if first := slices.IndexFunc(outcomes, ends); first >= 0 {
		return outcomes[:first+1]
	}
	return outcomes
}

// explore goes depth first into a box. It leaves the parts whose bounds are below the cutoff.
func (w *worker) explore(ctx context.Context, start *box, cutoff float64) (o outcome) {
	defer evidence.Recover(&o.err)
	stack := []*box{start}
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
	if o.witness == nil && o.err == nil {
		o.witness = w.confirm(o.best)
	}
	return o
}

// finish gives a box to the exact search, unless one of the points so far is a witness. The box stays open if a
// term holds on it.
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
