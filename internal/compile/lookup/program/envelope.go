package program

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/compile/lookup"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

const (
	// maxEnvelopeInputs is the most inputs for which taking regions away from a polytope leaves few parts.
	maxEnvelopeInputs = 3
	// partsPerRegion bounds that work, several times above what controllers of three inputs need.
	partsPerRegion = 16
)

// cover shows that regions, each widened by a margin, cover a cell.
type cover struct {
	regions [][]linear.Form
	floats  [][][]float64 // by region and row
	margin  float64
	parts   int // that may still be looked at
}

// envelope returns those rows of the regions that all regions satisfy, to within a grain, and whether it has
// proved that the regions, widened as much, fill all that these rows allow. A controller's regions usually do.
func (b *builder) envelope(regions [][]linear.Form, m *Membership, grain float64) (rows []linear.Form, filled bool) {
	dim := len(b.box)
	if dim > maxEnvelopeInputs || !intervalops.Bounded(b.box) {
		return nil, false
	}
	c := &cover{margin: grain, parts: partsPerRegion * len(regions)}
	var cells []*cell.Cell
	for _, region := range regions {
		var scaled []linear.Form
		var floats [][]float64
		for _, row := range region {
			row = m.scaled(row)
			scaled = append(scaled, row)
			floats = append(floats, ratops.Approxes(append(row.Dense(dim), row.Const)))
		}
		if own := cell.New(dim, region); !own.Empty() {
			cells = append(cells, own)
			c.regions = append(c.regions, scaled)
			c.floats = append(c.floats, floats)
		}
	}
	zero, margin := cell.NewLaw(linear.Form{}), rat.FromFloat(grain)
	whole := cell.New(dim, polytope.FromBox(b.box).Rows)
	for _, row := range slices.Concat(c.regions...) {
		law := cell.NewLaw(row)
		breaks := func(part *cell.Cell) bool { return !part.AtMost(zero, law, margin) }
		if breaks(whole) && !slices.ContainsFunc(cells, breaks) {
			rows = append(rows, row)
			whole = lookup.Cut(whole, row)
		}
		if b.ctx.Err() != nil {
			return nil, false
		}
	}
	return rows, c.covers(whole)
}

// covers takes away the region that holds the middle of a cell, and goes on with each part that is left.
// Floats only choose the region; the parts are exact.
func (c *cover) covers(part *cell.Cell) bool {
	if part.Empty() {
		return true
	}
	c.parts--
	if c.parts < 0 || !part.Exact() {
		return false
	}
	region := c.regionAt(middle(lookup.Vertices(part)))
	if region < 0 {
		return false
	}
	// A cut lies halfway into the margin, so that a neighbour with nearly the same plane need not cut again.
	for _, row := range c.regions[region] {
		if part.Shows(row.Shift(rat.FromFloat(c.margin))) {
			continue
		}
		widened := row.Shift(rat.FromFloat(c.margin / 2))
		if !c.covers(lookup.Cut(part, widened.Neg())) {
			return false
		}
		part = lookup.Cut(part, widened)
	}
	return true
}

func middle(vertices [][]float64) []float64 {
	x := make([]float64, len(vertices[0]))
	for _, vertex := range vertices {
		for k, coordinate := range vertex {
			x[k] += coordinate / float64(len(vertices))
		}
	}
	return x
}

// regionAt returns the region that x seems to lie deepest in, or -1.
func (c *cover) regionAt(x []float64) int {
	best, deepest := -1, -c.margin/4
	for i, rows := range c.floats {
		depth := math.Inf(1)
		for _, row := range rows {
			value := row[len(x)]
			for k, coordinate := range x {
				value += float64(row[k] * coordinate)
			}
			depth = min(depth, value)
			if depth <= deepest {
				break
			}
		}
		if depth > deepest {
			best, deepest = i, depth
		}
	}
	return best
}
