package mpt3

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// maxPieces bounds the regions that cutting may add, since overlaps can multiply them. Compiling so many takes hours.
const maxPieces = 200_000

// exportTolerance is by how much an export lets a point miss a row: MPT3's default abs_tol.
var exportTolerance = rat.New(1, 100_000_000)

// Export is a control law as MPT3 wrote it. Of the regions that contain a point,
// the one with the least cost there gives the value, and of those the first.
type Export struct {
	Inputs  int
	Regions []partition.Region
	costs   []cost // by region; nil without a tie-break
}

// cost is the tie-break of one region.
type cost struct {
	affine    linear.Form
	quadratic []rat.Rat // a symmetric matrix, row by row; nil if the export has none
}

// tieBreak reads the costs x'Hx + Fx + g from the tables of the given names, unless the export has none.
func (r *reader) tieBreak(hName, fName, gName, format string, regions, inputs int) []cost {
	h := r.tables[hName]
	if h == nil && r.tables[fName] == nil && r.tables[gName] == nil {
		return nil
	}
	f, g := r.need(fName, format), r.need(gName, format)
	r.checkLength(g, regions, 1, "one for each region")
	r.checkLength(f, regions, inputs, "a row for each region")
	if h != nil {
		r.checkLength(h, regions*inputs, inputs, "a square for each region")
	}
	if r.err != nil {
		return nil
	}
	costs := make([]cost, regions)
	for i := range costs {
		costs[i].affine = linear.FromDense(f.numbers[i*inputs:][:inputs], g.numbers[i])
		for k := 0; h != nil && k < inputs*inputs; k++ {
			square := h.numbers[i*inputs*inputs:]
			costs[i].quadratic = append(costs[i].quadratic, ratops.Mid(square[k], square[k%inputs*inputs+k/inputs]))
		}
	}
	return costs
}

// cutter turns regions with costs into regions of which the first wins.
type cutter struct {
	*survey
	ctx       context.Context
	costs     []cost
	tolerance *rat.Rat

	pieces  []partition.Region
	ignored rat.Rat // the largest difference of two laws that a quadratic tie-break was not asked about
}

// FirstWins returns regions that give the export's values if, where they overlap, the first wins. Laws that differ
// only by rounding need no tie-break. For one that is not affine, neither do those within the tolerance, unless nil.
func (e *Export) FirstWins(ctx context.Context, tolerance *rat.Rat) (_ []partition.Region, warnings []string, _ error) {
	if e.costs == nil {
		return e.Regions, nil, nil
	}
	s, err := newSurvey(ctx, e.Regions)
	if err != nil {
		return nil, nil, err
	}
	c := &cutter{survey: s, ctx: ctx, costs: e.costs, tolerance: tolerance}
	for i, region := range e.Regions {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		// A point of an earlier region is decided by now, so only the later ones compete.
		rivals := s.laterNeighbours(i)
		if !slices.ContainsFunc(rivals, func(j int) bool { return c.contest(i, j) }) {
			c.pieces = append(c.pieces, region)
		} else if err := c.divide(share{shape: region.Shape, winner: i}, rivals); err != nil {
			return nil, nil, err
		}
	}
	if !c.ignored.IsZero() {
		warnings = []string{fmt.Sprintf("the quadratic tie-break is not applied: where regions meet, the first wins, "+
			"and their laws differ there by up to %s", literal.Brief(c.ignored))}
	}
	return c.pieces, warnings, nil
}

// affinePair reports whether the costs of two regions differ by an affine function.
func (c *cutter) affinePair(i, j int) bool {
	return slices.EqualFunc(c.costs[i].quadratic, c.costs[j].quadratic, rat.Rat.Equal)
}

// contest reports whether it matters which of two regions wins.
func (c *cutter) contest(i, j int) bool {
	if c.surelyAgree(i, j) {
		return false
	}
	_, matters := c.disagreement(i, j, c.regions[i].Shape.With(c.regions[j].Shape.Rows...))
	return matters
}

// disagreement returns a point of the overlap at which the laws of two regions differ enough to need the tie-break.
func (c *cutter) disagreement(i, j int, overlap polytope.Polyhedron) (at []rat.Rat, matters bool) {
	for o, magnitude := range c.magnitudes {
		gap, at := c.largestGap(overlap, c.regions[i].Laws[o].Sub(c.regions[j].Laws[o]))
		if !magnitude.Mul(rounding).Less(gap) {
			continue
		}
		tolerated := !magnitude.Mul(singleRounding).Less(gap) || c.tolerance != nil && !c.tolerance.Less(gap)
		if c.affinePair(i, j) || !tolerated {
			return at, true
		}
		c.ignored = rat.Max(c.ignored, gap)
	}
	return nil, false
}

// share is a convex part of a region, and the region that wins it so far.
type share struct {
	shape  polytope.Polyhedron
	open   []linear.Form // rows of the shape whose borders belong to pieces that come earlier
	winner int
}

// beyond returns the part of s where a row is negative.
func (s share) beyond(row linear.Form) share {
	return share{s.shape.With(row.Neg()), append(slices.Clip(s.open), row.Neg()), s.winner}
}

// divide adds pieces that cover a share, each with the law that wins it among the rivals.
// Of the two sides of every cut, the one that owns the border comes first.
func (c *cutter) divide(s share, rivals []int) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if _, exists := s.shape.Strictly(s.open); !exists {
		return nil
	}
	for k, j := range rivals {
		takes, err := c.takesPart(j, s)
		if err != nil {
			return err
		}
		if !takes {
			continue
		}
		for _, part := range c.split(s, j) {
			if err := c.divide(part, rivals[k+1:]); err != nil {
				return err
			}
		}
		return nil
	}
	if len(c.pieces) >= len(c.regions)+maxPieces {
		return fault.TooLargef("the tie-break cuts the regions into more than the limit of %d pieces; "+
			"remove the overlaps with MPT3's min before exporting", maxPieces)
	}
	c.pieces = append(c.pieces, partition.Region{Shape: s.shape.Irredundant(), Laws: c.regions[s.winner].Laws})
	return nil
}

// takesPart reports whether region j wins some of a share.
func (c *cutter) takesPart(j int, s share) (bool, error) {
	overlap := s.shape.With(c.regions[j].Shape.Rows...)
	inside, meets := overlap.Strictly(s.open)
	if !meets {
		return false, nil
	}
	at, matters := c.disagreement(s.winner, j, overlap)
	sliver := !matters && isSliver(overlap)
	if c.affinePair(s.winner, j) {
		lead := c.costs[s.winner].affine.Sub(c.costs[j].affine)
		if sliver { // neighbours in one partition meet with equal laws and, but for rounding, equal costs
			lead = lead.Shift(partition.Reach(c.costs[j].affine, c.radius).Mul(rounding).Neg())
		}
		_, cheaper := overlap.Strictly(append(slices.Clip(s.open), lead))
		return cheaper, nil
	}
	if sliver {
		return false, nil
	}
	if !matters {
		at = inside // j's cost would still decide against the other rivals
	}
	return false, fault.Inputf("regions %d and %d both contain %s, where a quadratic tie-break chooses between "+
		"different laws, so the borders may be curved; export one partition, or use the tie-break 'first-region'%s",
		s.winner+1, j+1, literal.Point(at), c.toleranceAdvice())
}

func (c *cutter) toleranceAdvice() string {
	if c.tolerance != nil {
		return ""
	}
	return ", or give --data-tol if the laws differ only by rounding"
}

// isSliver reports whether a shape is no wider than the export's tolerance.
func isSliver(shape polytope.Polyhedron) bool {
	core := polytope.Polyhedron{Dim: shape.Dim}
	for _, row := range shape.Rows {
		core.Rows = append(core.Rows, row.Shift(exportTolerance.Neg()))
	}
	return core.Empty()
}

// split cuts a share by the walls of region j, and within those by the two costs.
func (c *cutter) split(s share, j int) []share {
	var outside []share
	for _, wall := range c.regions[j].Shape.Rows {
		// As in the export, a wall that is missed only by rounding is met. Otherwise
		// a loser would show through the cracks between the regions that beat it.
		if s.shape.Implies(wall.Shift(exportTolerance)) {
			continue
		}
		outside = append(outside, s.beyond(wall))
		s.shape = s.shape.With(wall)
	}
	slices.Reverse(outside)
	excess := c.costs[j].affine.Sub(c.costs[s.winner].affine)
	kept, taken := share{s.shape.With(excess), s.open, s.winner}, s.beyond(excess)
	taken.winner = j
	return append([]share{kept, taken}, outside...)
}
