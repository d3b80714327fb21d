package formulation

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

// steepestOnGrid returns, by output, the most that its slope along one axis would add up to across a box.
func steepestOnGrid(g *grid.Grid, box interval.Box) []rat.Rat {
	steepest := make([]rat.Rat, len(g.Values))
	stride := len(g.Values[0])
	for k, axis := range g.Axes {
		stride /= len(axis)
		for node := range g.Values[0] {
			i := node / stride % len(axis)
			if i == 0 {
				continue
			}
			steps := width(box[k]).Div(axis[i].Sub(axis[i-1]))
			for o, values := range g.Values {
				steepest[o] = rat.Max(steepest[o], values[node].Sub(values[node-stride]).Abs().Mul(steps))
			}
		}
	}
	return steepest
}

// steepestOnParts is steepestOnGrid for the laws of some parts.
func steepestOnParts(parts []*part, box interval.Box) []rat.Rat {
	steepest := make([]rat.Rat, len(parts[0].Laws))
	for _, p := range parts {
		for o, law := range p.Laws {
			for _, t := range law.Terms {
				steepest[o] = rat.Max(steepest[o], t.Coef.Abs().Mul(width(box[t.Var])))
			}
		}
	}
	return steepest
}
