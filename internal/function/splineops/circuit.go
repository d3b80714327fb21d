package splineops

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// FromCircuit is spline.FromCircuit, except that it refuses too many knots early, and with advice.
func FromCircuit(ctx context.Context, c *circuit.Circuit, on interval.Exact) ([]*spline.Spline, error) {
	return expand(ctx, c, on, func([]rat.Rat) {})
}

// Cells is FromCircuit that also returns the points where some gate bends, ascending.
func Cells(ctx context.Context, c *circuit.Circuit, on interval.Exact) ([]*spline.Spline, []rat.Rat, error) {
	var borders []rat.Rat
	outputs, err := expand(ctx, c, on, func(added []rat.Rat) { borders = append(borders, added...) })
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(borders, rat.Rat.Cmp)
	return outputs, slices.CompactFunc(borders, rat.Rat.Equal), nil
}

func expand(
	ctx context.Context, c *circuit.Circuit, on interval.Exact, note func([]rat.Rat),
) ([]*spline.Spline, error) {
	levels := c.Levels()
	most := make([]int, slices.Max(levels)+1) // knots of one gate, by level
	room := spline.MaxKnots + 4*len(c.Gates)  // for distinct knots, which a caller may keep
	outputs, err := spline.Observe(c, on, func(gate, knots int, added []rat.Rat) error {
		level := levels[1+gate]
		most[level] = max(most[level], knots)
		room -= len(added)
		if room < 0 || explodes(most, level) {
			return spline.ErrTooManyKnots
		}
		note(added)
		return ctx.Err()
	})
	if errors.Is(err, spline.ErrTooManyKnots) {
		return nil, fault.TooLargef("%v; narrow it with --domain, or compile it with a large --depth", err)
	}
	return outputs, err
}

// explodes reports whether the knots, already many, are multiplying at a rate that ends far past the limit.
func explodes(most []int, level int) bool {
	const (
		window = 4       // levels over which the rate is measured
		many   = 1 << 16 // fewer knots cost so little that the work may as well go on
		sample = 1 << 8  // fewer knots at the start of the window say nothing about a rate
		margin = 64      // for a rate that will slow down
	)
	if level <= window || most[level] < many || most[level-window] <= sample {
		return false
	}
	rate := float64(most[level]) / float64(most[level-window]+1)
	windowsLeft := float64(len(most)-1-level) / window
	return rate > 2 && float64(most[level])*math.Pow(rate, windowsLeft) > margin*spline.MaxKnots
}

// IfCheap returns the splines of a circuit, or nil if finding them costs much more than reading it does.
// The cost is counted and not timed, so the answer is the same on every run.
func IfCheap(c *circuit.Circuit, on interval.Exact) []*spline.Spline {
	const (
		freeSteps    = 100_000 // some tens of milliseconds
		stepsPerTerm = 4       // the networks that hinge builds for tables need fewer
	)
	knotsOf := make([]int, c.Vars())
	steps := func(forms []linear.Form) (total int) {
		for _, f := range forms {
			for _, t := range f.Terms {
				total += knotsOf[t.Var] - stepsPerTerm
			}
		}
		return total
	}
	room := freeSteps
	outputs, _ := spline.Observe(c, on, func(gate, knots int, _ []rat.Rat) error {
		knotsOf[1+gate] = knots
		room -= steps(c.Gates[gate].Args)
		if room < 0 {
			return spline.ErrTooManyKnots
		}
		return nil
	})
	return outputs
}
