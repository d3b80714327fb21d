package regrid

import (
	"context"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Comparable reports whether Compare takes two grids: the second is of triangles, both have the same coordinates,
// and their lines together make no more cells than a search would start from.
func Comparable(from, to *proof.Grid) bool {
	if to.Multilinear || len(from.Axes) > maxAxes || !linear.EqualAll(from.Through, to.Through) {
		return false
	}
	nodes := 1.0
	for k, axis := range from.Axes {
		nodes *= float64(len(union(axis, to.Axes[k])))
	}
	return nodes <= maxNodes
}

// Compare returns the step from one grid to another on a box of inputs, with the bounds that the checker finds.
func Compare(ctx context.Context, from, to *proof.Grid, domain interval.Box) (rule proof.Regrid, err error) {
	defer evidence.Recover(&err)
	for k, axis := range from.Axes {
		lines := union(axis, to.Axes[k])
		rule.Cuts = append(rule.Cuts, clamped(lines, reachOn(lines, domain.Range(from.Through[k]))))
	}
	for o := range from.Values {
		rule.Bounds = append(rule.Bounds, check.GridGap(ctx, from, to, o, rule.Cuts, domain))
	}
	return rule, nil
}
