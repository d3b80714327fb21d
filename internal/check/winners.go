package check

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Winners returns c without the affine arguments that other affine arguments of
// the same gate beat throughout the domain: those that have no cell. It looks
// only where some are likely to, and only as far as that is cheap.
func Winners(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) (out *circuit.Circuit, err error) {
	budget := 1 << 23 >> (2 * min(max(c.Inputs-2, 0), 6))
	out = c.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		var affine, others []linear.Form
		for _, a := range g.Args {
			if _, gates := a.Split(c.Inputs); gates.IsConstant() {
				affine = append(affine, a)
			} else {
				others = append(others, a)
			}
		}
		if cost := len(affine)*len(affine) + 1000; len(affine) > c.Inputs+1 && cost <= budget && err == nil {
			budget -= cost
			affine, err = winning(ctx, g.Op, affine, domain)
		}
		return out.Apply(g.Op, slices.Concat(affine, others)...)
	})
	return out, err
}

func winning(ctx context.Context, op circuit.Op, laws []linear.Form, domain polytope.Polyhedron) ([]linear.Form, error) {
	c := circuit.New(domain.Dim)
	c.Outputs = []linear.Form{c.Apply(op, laws...)}
	x, err := cells.New(c, domain)
	if err != nil {
		return laws, err
	}
	var found []linear.Form
	if _, err = x.Visit(ctx, cells.Options{}, func(cell *cells.Cell) error {
		found = append(found, cell.Law(0))
		return nil
	}); err != nil {
		return laws, err
	}
	return found, nil
}
