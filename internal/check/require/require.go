// Package require ends a replay at the first thing that does not hold. It does so by
// a panic, which check.Replay turns into an error, so that no caller can overlook it.
package require

import (
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// That refuses the step, for the given reason, unless the condition holds.
func That(holds bool, reason string) {
	if !holds {
		panic(errors.New(reason))
	}
}

// Time ends the replay if its context has ended.
func Time(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		panic(err)
	}
}

// Forms requires each form to list variables below vars, in ascending order, with coefficients other than 0.
func Forms(vars int, forms ...linear.Form) {
	for _, f := range forms {
		previous := -1
		for _, t := range f.Terms {
			That(previous < t.Var && t.Var < vars && !t.Coef.IsZero(), "a form reads a variable that it cannot")
			previous = t.Var
		}
	}
}

// Combination returns a sum of multiples of forms, and requires that no multiplier is negative.
func Combination(multipliers linear.Form, forms []linear.Form) linear.Form {
	Forms(len(forms), multipliers)
	That(multipliers.Const.IsZero(), "multipliers have a constant")
	for _, t := range multipliers.Terms {
		That(t.Coef.Sign() > 0, "a multiplier is negative")
	}
	return multipliers.Substitute(forms)
}

// Average is Combination for weights that add up to 1.
func Average(weights linear.Form, forms []linear.Form) linear.Form {
	var total rat.Rat
	for _, t := range weights.Terms {
		total = total.Add(t.Coef)
	}
	That(total.IsOne(), "the weights of an average do not add up to 1")
	return Combination(weights, forms)
}

// Implied requires u to be a sum of multiples of rows, plus a form that is not negative on the box.
func Implied(u, multipliers linear.Form, rows []linear.Form, box interval.Box) {
	Forms(len(box), u)
	That(box.Range(u.Sub(Combination(multipliers, rows))).NotNegative(), "an inequality does not follow from its multipliers")
}

// MaxDepth bounds the levels of a tree of cases, and of a circuit that is read by recursion, so that the stack holds them.
const MaxDepth = 200_000

// Shallow requires c to have at most MaxDepth levels.
func Shallow(c *circuit.Circuit) {
	That(circuit.Level(c.Levels(), c.Outputs...) <= MaxDepth, "a circuit is nested past the limit of 200,000 levels")
}
