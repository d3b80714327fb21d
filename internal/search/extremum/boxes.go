package extremum

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// boxSearch looks for values above a floor with package bounds, and raises the floor to each that it finds.
type boxSearch struct {
	*bounds.Search
	circuit *circuit.Circuit
	shape   polytope.Polyhedron
	box     interval.Box
	share   shard.Share // of the shape
	peak    Peak
}

// HasManyCells reports whether so many gates may cut a bounded domain into enough cells that it pays to bound
// boxes first.
func HasManyCells(gates int, domain polytope.Polyhedron) bool {
	const many = 1e6 // that the gates would make in general position; real networks have far fewer
	return bounds.MostCells(gates, domain.Dim) > many && intervalops.Bounded(domain.Bounds())
}

func (s *Search) suitsBoxes(c *circuit.Circuit, shape polytope.Polyhedron) bool {
	const mostGates = 10_000 // the cost of a box grows with the square
	// The search for a largest value splits no neurons, so it needs few inputs.
	fits := len(c.Gates) <= mostGates && (s.AnyPoint || c.Inputs <= bounds.FewInputs) && !c.Conditional()
	return fits && !s.CellsOnly && HasManyCells(len(c.Gates), shape)
}

func (s *Search) newBoxSearch(c *circuit.Circuit, shape polytope.Polyhedron) *boxSearch {
	b := &boxSearch{circuit: c, shape: shape, box: shape.Bounds(), share: shard.Whole(shape.Dim)}
	b.peak = Peak{Value: s.Best.Value}
	problem := bounds.Problem{Domain: shape.Rows, Confirm: b.confirm, Exact: b.byCells, Options: s.Options}
	problem.Level, problem.InputsOnly = !s.AnyPoint, !s.AnyPoint
	above := c.WithOutputs()
	for o, output := range c.Outputs {
		above.Outputs = append(above.Outputs, output.Shift(b.peak.Value.Neg()))
		problem.Terms = append(problem.Terms, []proof.Atom{{Output: o, Strict: true}})
	}
	if s.twins == nil {
		above = bounds.ByLevel(relax.Relus(above))
	}
	problem.Net = relax.NewNet(above, s.twins)
	b.Search = bounds.New(problem)
	return b
}

// byBoxes returns the best peak so far and a proved ceiling. It is not done if it sees that bounds
// are too coarse, as they are for a difference that cancels: only the cells can then show how small that is.
func (s *Search) byBoxes(ctx context.Context, b *boxSearch) (_ progress, err error) {
	s.paused = nil
	for err == nil && !b.Done() && (s.G == nil || s.twins != nil || b.Promising()) {
		var x []rat.Rat
		if x, err = b.Run(ctx, b.Boxes+1); x == nil {
			continue
		}
		value := b.valueAt(x)
		b.Lower(value.Sub(b.peak.Value))
		b.peak = Peak{Value: value, Point: x}
		if s.AnyPoint {
			return progress{b.peak, math.Inf(1), true}, nil
		}
	}
	if err != nil && s.isWhole() {
		s.paused = b
	}
	return progress{b.peak, interval.Up(b.peak.Value.FloatAbove() + b.Ceiling()), b.Done()}, err
}

func (b *boxSearch) valueAt(x []rat.Rat) rat.Rat {
	return slices.MaxFunc(circuitops.Eval(b.circuit, x), rat.Rat.Cmp)
}

func (b *boxSearch) confirm(point []float64) []rat.Rat {
	x := bounds.Within(point, b.box)
	if x == nil || !b.shape.Contains(x) || !b.share.Contains(x) || !b.peak.Value.Less(b.valueAt(x)) {
		return nil
	}
	return x
}

// byCells returns the highest point of a box, if that is above the floor.
func (b *boxSearch) byCells(
	ctx context.Context, n *relax.Net, terms *relax.Terms, box relax.Box,
) ([]rat.Rat, []proof.Case, error) {
	if len(box.Splits) > 0 {
		return bounds.ByCases(ctx, n, terms, box)
	}
	part := polytope.Polyhedron{Dim: n.Inputs, Rows: n.Rows(terms, box)}.Tidy()
	if part.Empty() {
		return nil, nil, nil
	}
	live := b.circuit.WithOutputs()
	for _, term := range box.Live {
		live.Outputs = append(live.Outputs, b.circuit.Outputs[term])
	}
	x, err := cells.New(live, part)
	if err != nil {
		return nil, nil, err
	}
	peak, _, err := x.Maximize(ctx, cells.Options{Threads: 1}, cells.Goal{Floor: b.peak.Value})
	return peak.Point, nil, err
}
