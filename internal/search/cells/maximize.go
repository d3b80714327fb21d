package cells

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/linear"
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
		return &climber{search: s, relaxation: newRelaxation(w, magnitudes), odds: make([]odds, len(x.levels))}
	})
	return s.best, s.ceiling, err
}

// climber is one thread of a search.
type climber struct {
	*search
	*relaxation
	odds []odds // by level
}

// odds decides whether bounding has lately been worth its cost.
type odds struct{ misses, wait int }

func (c *climber) threshold() float64 { return math.Float64frombits(c.floor.Load()) }

// late reports whether the current cell comes after the best one.
func (c *climber) late() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.best.Point == nil || slices.Compare(c.w.trail(len(c.w.path)), c.path) > 0
}

func (c *climber) open(s shape, l int, pending []int32) bool {
	if c.ended.Load() && c.late() {
		return false
	}
	o := &c.odds[l]
	if o.wait--; !c.w.boxed || o.wait >= 0 || len(c.w.path) < len(c.w.forced) {
		return true
	}
	if len(c.w.path) == 0 {
		bound := c.bound(s, l, pending, math.Inf(-1), true)
		c.mu.Lock()
		defer c.mu.Unlock()
		if bound < c.ceiling {
			c.ceiling = bound
		}
		return !(bound < c.threshold())
	}
	if threshold := c.threshold(); c.bound(s, l, pending, threshold, false) < threshold {
		o.misses = 0
		return false
	}
	o.misses++
	o.wait = min(o.misses/64, 32)
	return true
}

func (c *climber) leaf(s shape) {
	w := c.w
	w.count(1)
	if c.ended.Load() && c.late() {
		return
	}
	w.compute(len(w.levels) - 1)
	for r := int32(w.outputs().first); r < int32(w.outputs().end); r++ {
		if s.upper(w, w.table.load(&w.plane, wall{r, none})) < c.threshold() {
			continue
		}
		law := w.form(r)
		if law.IsConstant() && !c.improves(Peak{Value: law.Const}) {
			continue
		}
		cell, _ := w.polyhedron(s)
		top := cell.Maximize(law)
		peak := Peak{Value: top.Value, Point: linear.EvalAll(w.Point, top.Point)}
		if top.Status == lp.Unbounded {
			peak.Value = law.Eval(top.Point)
			for _, f := range w.Point {
				peak.Ray = append(peak.Ray, f.Linear().Eval(top.Ray))
			}
		}
		c.offer(peak)
	}
}

func (c *climber) improves(p Peak) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.beats(p)
}

func (c *climber) beats(p Peak) bool {
	if p.Ray == nil && !c.Floor.Less(p.Value) {
		return false
	}
	order := p.Value.Cmp(c.best.Value)
	switch {
	case c.best.Point == nil:
		return true
	case c.AnyPoint || p.Ray != nil && c.best.Ray != nil:
	case p.Ray != nil || c.best.Ray != nil:
		return p.Ray != nil
	case order != 0:
		return order > 0
	}
	return slices.Compare(c.w.trail(len(c.w.path)), c.path) < 0
}

func (c *climber) offer(p Peak) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.beats(p) {
		return
	}
	c.best, c.path = p, c.w.trail(len(c.w.path))
	if c.AnyPoint || p.Ray != nil {
		c.ended.Store(true)
	} else {
		c.floor.Store(math.Float64bits(p.Value.FloatBelow()))
	}
}
