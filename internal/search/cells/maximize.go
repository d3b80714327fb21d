package cells

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Peak is where the largest output of a circuit is high.
type Peak struct {
	Value rat.Rat
	Point []rat.Rat // nil if nothing was found
	Ray   []rat.Rat // not nil if the output grows without bound from Point along it
}

// Goal says what Maximize looks for.
type Goal struct {
	Floor    rat.Rat // only values above this count
	AnyPoint bool    // the first such value will do
}

// search is the state that the threads of Maximize share.
type search struct {
	Goal
	floor atomic.Uint64 // the bits of a float that is at most the best value
	ended atomic.Bool   // best cannot be beaten, except by an earlier cell

	mu      sync.Mutex
	best    Peak
	path    []int32
	ceiling float64
}

// Maximize finds the largest value that any output takes above the floor, by
// branch and bound. Of equal peaks it returns the first in the order of the walk.
// After an error it returns the best so far. ceiling is a proved upper bound, or +Inf.
func (x *Complex) Maximize(ctx context.Context, o Options, goal Goal) (peak Peak, ceiling float64, err error) {
	s := &search{Goal: goal, best: Peak{Value: goal.Floor}, ceiling: math.Inf(1)}
	s.floor.Store(math.Float64bits(goal.Floor.FloatBelow()))
	magnitudes := x.magnitudes()
	_, err = x.share(ctx, o, func(w *walker) visitor {
		return &maximizer{search: s, relaxation: newRelaxation(w, magnitudes), backoffs: make([]backoff, len(x.levels))}
	})
	return s.best, s.ceiling, err
}

// maximizer is one thread of a search.
type maximizer struct {
	*search
	*relaxation
	backoffs []backoff // by level
}

// backoff skips bounding on a level where bounds have lately pruned nothing.
type backoff struct {
	misses int // bounds in a row that did not prune
	wait   int // cells to skip before the next
}

func (b *backoff) miss() {
	const (
		missesPerSkip = 64 // a bound that prunes one cell in so many still pays
		maxWait       = 32 // by then bounding costs next to nothing
	)
	b.misses++
	b.wait = min(b.misses/missesPerSkip, maxWait)
}

func (m *maximizer) threshold() float64 { return math.Float64frombits(m.floor.Load()) }

// afterBest reports whether the current cell comes after the best one.
func (m *maximizer) afterBest() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.best.Point == nil || slices.Compare(m.w.pathTo(len(m.w.path)), m.path) > 0
}

func (m *maximizer) descend(s shape, l int, pending []int32) bool {
	if m.ended.Load() && m.afterBest() {
		return false
	}
	b := &m.backoffs[l]
	b.wait--
	if !m.w.boxed || b.wait >= 0 || len(m.w.path) < len(m.w.forced) {
		return true
	}
	if len(m.w.path) == 0 {
		bound := m.bound(s, l, pending, math.Inf(-1), true)
		m.mu.Lock()
		defer m.mu.Unlock()
		if bound < m.ceiling {
			m.ceiling = bound
		}
		return !(bound < m.threshold())
	}
	threshold := m.threshold()
	if m.bound(s, l, pending, threshold, false) < threshold {
		b.misses = 0
		return false
	}
	b.miss()
	return true
}

func (m *maximizer) leaf(s shape) {
	w := m.w
	w.count(1)
	if m.ended.Load() && m.afterBest() {
		return
	}
	w.compute(len(w.levels) - 1)
	for r := int32(w.outputs().first); r < int32(w.outputs().end); r++ {
		if s.upper(w, w.table.load(&w.plane, wall{r, none})) < m.threshold() {
			continue
		}
		law := w.form(r)
		if law.IsConstant() && !m.improves(Peak{Value: law.Const}) {
			continue
		}
		top := w.polyhedron(s).Maximize(law)
		peak := Peak{Value: top.Value, Point: linearops.EvalAll(w.Point, top.Point)}
		if top.Status == lp.Unbounded {
			peak.Value = law.Eval(top.Point)
			for _, f := range w.Point {
				peak.Ray = append(peak.Ray, f.Linear().Eval(top.Ray))
			}
		}
		m.offer(peak)
	}
}

func (m *maximizer) improves(p Peak) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.beats(p)
}

// beats reports whether p replaces the best peak. The caller holds the lock.
func (m *maximizer) beats(p Peak) bool {
	if p.Ray == nil && !m.Floor.Less(p.Value) {
		return false
	}
	order := p.Value.Cmp(m.best.Value)
	switch {
	case m.best.Point == nil:
		return true
	case m.AnyPoint || p.Ray != nil && m.best.Ray != nil:
	case p.Ray != nil || m.best.Ray != nil:
		return p.Ray != nil
	case order != 0:
		return order > 0
	}
	return slices.Compare(m.w.pathTo(len(m.w.path)), m.path) < 0
}

func (m *maximizer) offer(p Peak) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.beats(p) {
		return
	}
	m.best, m.path = p, m.w.pathTo(len(m.w.path))
	if m.AnyPoint || p.Ray != nil {
		m.ended.Store(true)
	} else {
		m.floor.Store(math.Float64bits(p.Value.FloatBelow()))
	}
}
