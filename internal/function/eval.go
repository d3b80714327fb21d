package function

import (
	"sync"
	"sync/atomic"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// unprepared is how many points a body evaluates directly, before preparing a quicker way is worth its cost.
const unprepared = 8

// AddFloat is the advice for evaluating a smooth function.
const AddFloat = "its values are not exact, so add --float"

// evaluation returns the outputs at a point, or nil if no region has it.
type evaluation func(x []rat.Rat) []rat.Rat

// preparation is a quicker evaluation of one body, made once it has been asked often enough.
// It does not depend on the domain, since functions on other domains share it.
type preparation struct {
	calls atomic.Int64
	once  sync.Once
	eval  evaluation

	smoothOnce sync.Once
	smooth     bool
}

// isSmooth is f.Smooth, without a look at every gate for every point.
func (p *preparation) isSmooth(f *Func) bool {
	p.smoothOnce.Do(func() { p.smooth = f.Smooth() })
	return p.smooth
}

// Eval returns the outputs at x. A point in a rounding gap between regions gets the nearest region's law.
func (f *Func) Eval(x []rat.Rat) ([]rat.Rat, error) {
	if err := f.vetPoint(x); err != nil {
		return nil, err
	}
	if f.prepared.isSmooth(f) {
		return nil, f.RefuseSmooth(AddFloat)
	}
	eval := f.Body.eval
	if p := f.prepared; p.calls.Load() >= unprepared || p.calls.Add(1) >= unprepared {
		p.once.Do(func() { p.eval = f.Body.prepare() })
		eval = p.eval
	}
	y := eval(x)
	if y == nil {
		return nil, fault.Inputf("the point %s is outside the domain: no region contains it", literal.Point(x))
	}
	return y, nil
}

func (f *Func) vetPoint(x []rat.Rat) error {
	if len(x) != len(f.Inputs) {
		return fault.Inputf("the point %s has %s, but the function has %s", literal.Point(x), phrase.Plural(len(x), "coordinate"), phrase.Count(f.Inputs, "input"))
	}
	if !f.Reach().Contains(x) {
		return fault.Inputf("the point %s is outside the domain, %s", literal.Point(x), f.DomainText())
	}
	return nil
}
