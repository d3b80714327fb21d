package approximate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Run is what it costs to run a result on a device. Each slice is by output.
type Run struct {
	Allowed    []rat.Rat // for the result as it is run
	Deviations []rat.Rat // of the exact result
	Errors     []float64 // that running adds, or +Inf
}

// WithRoom builds a result again with more of its error left for running it, until the two together are within
// what is allowed. An output whose running needs more than half of that gets no room.
func WithRoom[Result any](goal Goal, build func(Goal) (Result, Run, error)) (Result, error) {
	const attempts = 8 // each leaves more to spare than the last, so the second nearly always fits
	first, run, err := build(goal)
	result, hopeless := first, run.hopeless(goal)
	for attempt := 0; err == nil && !run.without(hopeless).fits(goal); attempt++ {
		room, ok := run.without(hopeless).roomFor(goal, rat.New(100+1<<attempt, 100))
		if !ok || attempt == attempts {
			return first, nil
		}
		goal.Room = room
		result, run, err = build(goal)
	}
	return result, err
}

// needs returns the room that an output needs, with a little for rounding the total up when it is printed.
func (r Run) needs(o int) rat.Rat { return rat.FromFloat(r.Errors[o]).Mul(rat.New(10001, 10000)) }

// mostRoom returns the room that an output may get at each end of its leeway that needs any.
func (r Run) mostRoom(goal Goal, o int) rat.Rat {
	if goal.roomOnBothSides() {
		return r.Allowed[o].Div(rat.Int(4))
	}
	return r.Allowed[o].Div(rat.Int(2))
}

// hopeless returns the outputs that need more room than they may get, as a constant does with a percentage.
func (r Run) hopeless(goal Goal) (outputs []int) {
	for o, e := range r.Errors {
		if r.Allowed != nil && rat.Finite(e) && r.mostRoom(goal, o).Less(r.needs(o)) {
			outputs = append(outputs, o)
		}
	}
	return outputs
}

// without returns r as if some outputs ran without error.
func (r Run) without(outputs []int) Run {
	r.Errors = slices.Clone(r.Errors)
	for _, o := range outputs {
		r.Errors[o] = 0
	}
	return r
}

// Exceeds reports whether the result as it is run may be further from its source than is allowed.
func (r Run) Exceeds() bool {
	for o, e := range r.Errors {
		if r.Allowed != nil && (!rat.Finite(e) || r.Allowed[o].Less(r.Deviations[o].Add(r.needs(o)))) {
			return true
		}
	}
	return false
}

func (r Run) fits(goal Goal) bool {
	if r.Exceeds() {
		return false
	}
	for o, e := range r.Errors {
		if goal.roomOnBothSides() && e > 0 && rat.Finite(e) && (goal.Room == nil || goal.Room[o].Less(r.needs(o))) {
			return false
		}
	}
	return true
}

func (r Run) roomFor(goal Goal, spare rat.Rat) (room []rat.Rat, ok bool) {
	const digits = 3
	if slices.ContainsFunc(r.Errors, func(e float64) bool { return !rat.Finite(e) }) {
		return nil, false
	}
	for o := range r.Errors {
		own := decimal.Round(r.needs(o).Mul(spare), digits, decimal.Up)
		if goal.Room != nil {
			own = rat.Max(own, goal.Room[o])
		}
		if r.Allowed == nil { // only the knots are limited
			room = append(room, own)
			continue
		}
		most := r.mostRoom(goal, o)
		if most.Less(r.needs(o)) {
			return nil, false
		}
		room = append(room, rat.Min(own, most))
	}
	return room, true
}

// NeedsRoom reports whether the goal makes a promise that running the result could break.
func (g Goal) NeedsRoom() bool { return g.MaxError != nil || g.roomOnBothSides() }

// roomOnBothSides reports whether running must not take a result to the wrong side either. A result that must
// touch its source can leave no room for that.
func (g Goal) roomOnBothSides() bool { return g.Side != 0 && g.Keep == Keep{} }
