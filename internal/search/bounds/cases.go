package bounds

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// ByCases is an exact search for a Problem. It walks the cells of a box as the checker does.
func ByCases(ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box) ([]rat.Rat, []proof.Case, error) {
	c, left := n.Remainder(terms, b)
	tree, found, err := evidence.Refute(ctx, check.NoneHolds(c, left, n.Inputs, n.Rows(terms, b)))
	return found, tree, err
}

// Within returns the point of a box that is nearest to one of floats, or nil if that is not finite.
func Within(point []float64, box interval.Box) []rat.Rat {
	x := make([]rat.Rat, len(point))
	for k, value := range point {
		if !rat.Finite(value) {
			return nil
		}
		x[k] = box[k].Clamp(rat.FromFloat(value))
	}
	return x
}

// Bound returns the rule which shows that no output of a difference passes a bound. It is not done if
// the bound is passed somewhere on the rows of the domain, or if boxes do not promise to show it.
func Bound(
	ctx context.Context, c *circuit.Circuit, rule proof.Refute, domain []linear.Form, o cells.Options,
) (_ proof.Refute, done bool, err error) {
	tested, terms := check.Beyond(c, rule.Bound)
	s := New(Problem{
		Net:     relax.NewNet(tested, rule.Twins),
		Terms:   terms,
		Domain:  domain,
		Record:  true,
		Confirm: func([]float64) []rat.Rat { return nil },
		Exact:   ByCases,
		Options: o,
	})
	for !s.Done() {
		witness, err := s.Run(ctx, s.Boxes+1)
		if witness != nil || err != nil || rule.Twins == nil && rule.Bound.IsZero() && !s.Promising() {
			return rule, false, err
		}
	}
	group := proof.Group{Tree: s.Tree()}
	for i := range terms {
		group.Terms = append(group.Terms, i)
	}
	rule.Groups = []proof.Group{group}
	return rule, true, nil
}

// ByCells is an exact search that keeps no record. With few inputs the enumerator of
// cells is far quicker than ByCases, which is left only with what holds by a hair or not at all.
func ByCells(ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box, threads int) ([]rat.Rat, error) {
	domain := polytope.Polyhedron{Dim: n.Inputs, Rows: n.Rows(terms, b)}.Tidy()
	if domain.Empty() {
		return nil, nil
	}
	c, left := n.Remainder(terms, b)
	margins, goal := c.WithOutputs(), cells.Goal{AnyPoint: true}
	for _, term := range left {
		values := []linear.Form{linear.Constant(rat.One)}
		for _, atom := range term {
			values = append(values, c.Outputs[atom.Output])
			if !atom.Strict {
				goal.Floor = rat.Pow2(-200).Neg() // any negative number would do
			}
		}
		margins.Outputs = append(margins.Outputs, margins.Min(values[min(1, len(term)):]...))
	}
	x, err := cells.New(margins, domain)
	if err != nil {
		return nil, err
	}
	peak, _, err := x.Maximize(ctx, cells.Options{Threads: threads}, goal)
	switch {
	case peak.Point == nil:
		return nil, err
	case peak.Ray != nil:
		return alongRay(margins, peak), nil
	case peak.Value.Sign() > 0:
		return peak.Point, nil
	}
	witness, _, err := ByCases(ctx, n, terms, b)
	return witness, err
}

// alongRay returns a point with a positive output, on a ray along which one grows without bound.
func alongRay(c *circuit.Circuit, peak cells.Peak) []rat.Rat {
	x := slices.Clone(peak.Point)
	for step := rat.One; slices.MaxFunc(circuitops.Eval(c, x), rat.Rat.Cmp).Sign() <= 0; step = step.Add(step) {
		for k := range x {
			x[k] = peak.Point[k].Add(step.Mul(peak.Ray[k]))
		}
	}
	return x
}

// MostCells returns about how many cells so many planes can make.
func MostCells(planes, dim int) float64 {
	count := 1.0
	for k := range min(dim, planes/2) {
		count *= float64(planes-k) / float64(k+1)
	}
	return count
}
