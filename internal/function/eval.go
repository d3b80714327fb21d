package function

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// unprepared is how many points a body evaluates directly, before preparing a quicker way is worth its cost.
const unprepared = 8

// evaluation returns the outputs at a point, or nil if no region has it.
type evaluation func(x []rat.Rat) []rat.Rat

// preparation is a quicker evaluation of one body, made once it has been asked often enough.
type preparation struct {
	calls atomic.Int64
	once  sync.Once
	eval  evaluation
}

// Eval returns the outputs at x. A point in a rounding gap between regions gets the nearest region's law.
func (f *Func) Eval(x []rat.Rat) ([]rat.Rat, error) {
	if len(x) != len(f.Inputs) {
		return nil, fault.Inputf("the point %s has %s, but the function has %s", literal.Point(x), phrase.Plural(len(x), "coordinate"), phrase.Count(f.Inputs, "input"))
	}
	if !f.Reach().Contains(x) {
		return nil, fault.Inputf("the point %s is outside the domain, %s", literal.Point(x), f.DomainText())
	}
	eval := f.direct
	if p := f.prepared; p.calls.Load() >= unprepared || p.calls.Add(1) >= unprepared {
		p.once.Do(func() { p.eval = f.prepare() })
		eval = p.eval
	}
	y := eval(x)
	if y == nil {
		return nil, fault.Inputf("the point %s is outside the domain: no region contains it", literal.Point(x))
	}
	return y, nil
}

func (f *Func) direct(x []rat.Rat) []rat.Rat {
	switch {
	case f.Splines != nil:
		y := make([]rat.Rat, len(f.Splines))
		for o, s := range f.Splines {
			y[o] = s.Eval(x[0])
		}
		return y
	case f.Grid != nil:
		return f.Grid.Eval(linear.EvalAll(f.through(), x))
	case f.Regions != nil:
		return f.lawsAt(partition.Nearest(f.Regions, x), x)
	case f.Network != nil:
		return f.Network.Eval(x)
	}
	return f.Circuit.Eval(x)
}

func (f *Func) lawsAt(region int, x []rat.Rat) []rat.Rat {
	if region < 0 {
		return nil
	}
	return linear.EvalAll(f.Regions[region].Laws, x)
}

// prepare does not depend on the domain, since functions on other domains share the result.
func (f *Func) prepare() evaluation {
	if len(f.Inputs) == 1 && (f.Network != nil || f.Circuit != nil && !f.Circuit.Conditional()) {
		if splines, err := New(f.Inputs, f.Outputs, f.Body).AsSplines(context.Background()); err == nil {
			return f.With(Body{Splines: splines}).direct
		}
	}
	switch {
	case f.Regions != nil:
		index := partition.NewIndex(f.Regions)
		return func(x []rat.Rat) []rat.Rat { return f.lawsAt(index.Nearest(x), x) }
	case f.Network != nil:
		return f.Network.Integral()
	}
	return f.direct
}
