package oneinput

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// anchor is the knot that all other hinges face away from, with the hinges that it has itself.
type anchor struct {
	knot        int
	left, right bool
}

// hinges returns one hidden layer for K >= 1 knots, and its condition number. With fewest, it saves a neuron
// wherever it can, and otherwise it aims at accuracy in floats alone.
//
// Hinges face away from an anchor knot r, which has one each way:
//
//	f(x) = f(t_r) + s_{r+1} relu(x - t_r) - s_r relu(t_r - x) + sum c_j relu(±(x - t_j)),
//
// K+1 neurons. A flat piece beside the anchor or a skip connection saves one. So
// does any set of hinges whose slope changes cancel the leftmost slope, facing left.
func (a aligned) hinges(on interval.Exact, skip, fewest bool) (built Built, condition float64) {
	saveOne := fewest && !skip
	conditions := a.anchorConditions(on)
	r, saved := a.bestAnchor(conditions, saveOne)
	if saveOne && !saved {
		if left, ok := a.cancellingSet(); ok {
			return Built{Network: a.directed(left), Kind: Hinges}, math.Inf(1)
		}
	}
	at := anchor{knot: r, left: !skip && !a.flat(r), right: skip || !a.flat(r+1)}
	hidden := make(network.Layer, 0, len(a.knots)+1)
	for j, x := range a.knots {
		if j < r || j == r && at.left {
			hidden = append(hidden, facing(x, true))
		}
		if j > r || j == r && at.right {
			hidden = append(hidden, facing(x, false))
		}
	}
	n := network.New(1, []network.Layer{hidden, make(network.Layer, len(a.splines))})
	for o, s := range a.splines {
		n.Last()[o] = at.output(s, skip)
		if skip {
			n.Skip = append(n.Skip, rightward.Scale(s.Slopes[r]))
		}
	}
	return Built{Network: n, Kind: Hinges, Anchor: &a.knots[r]}, conditions[r]
}

// bestAnchor returns the knot with the least condition number. With preferFlat, those beside a flat piece go first.
func (a aligned) bestAnchor(conditions []float64, preferFlat bool) (best int, besideFlat bool) {
	for j, condition := range conditions {
		flat := preferFlat && (a.flat(j) || a.flat(j+1))
		if flat && !besideFlat || flat == besideFlat && condition < conditions[best] {
			best, besideFlat = j, flat
		}
	}
	return best, besideFlat
}

// output returns the weights and the bias that give s from the hinges.
func (at anchor) output(s *spline.Spline, skip bool) linear.Form {
	r := at.knot
	out := linear.Form{Terms: make([]linear.Term, 0, len(s.Knots)+1), Const: s.Values[r]}
	unit := 0
	add := func(weight rat.Rat) {
		if !weight.IsZero() {
			out.Terms = append(out.Terms, linear.Term{Var: unit, Coef: weight})
		}
		unit++
	}
	for j := range s.Knots {
		if j != r || skip {
			add(s.Change(j))
			continue
		}
		if at.left {
			add(s.Slopes[r].Neg())
		}
		if at.right {
			add(s.Slopes[r+1])
		}
	}
	if skip {
		return out.Shift(s.Slopes[r].Mul(s.Knots[r]).Neg())
	}
	return out
}
