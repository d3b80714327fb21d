package program

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/compile/lookup"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// A rounded test may send a point near its plane to either side. So each piece of the function is sent down the
// tree as it is stored, with both sides of every test widened by that test's rounding. What arrives at a leaf
// holds every point of the piece for which the code may take that leaf. There the stored law is compared with the
// piece's own, exactly, and the rounding of the law's sum is added.

// These shares of the size of the laws only say how an error is looked into and reported.
const (
	jumpShare   = 1e-4 // more than floats, or data of six digits, account for
	coarseShare = 1e-9 // more than a solver's rounding accounts for,
	coarseUnits = 64   // and more than this many roundings of the code do
)

// descent sends pieces down a tree.
type descent struct {
	*builder
	tree   *Tree
	planes []*cell.Law   // as stored
	leaves [][]*cell.Law // as stored, by leaf and output
	zero   *cell.Law

	lawSizes []float64 // by output: the most that the magnitudes of a law's terms add up to, on the pieces so far

	own   []*cell.Law // the laws of the current piece
	sizes []float64   // of the inputs on it
}

// boundTree bounds the error of a tree. Regions are their own pieces, so the bound is against the source itself.
// Any other source is continuous on a convex domain, and its pieces are the leaves of the exact tree.
func (b *builder) boundTree(t *Tree, exact *lookup.Tree) error {
	d := &descent{builder: b, tree: t, zero: cell.NewLaw(linear.Form{}), lawSizes: make([]float64, len(b.errors))}
	for _, plane := range t.Planes {
		d.planes = append(d.planes, cell.NewLaw(plane.exact()))
	}
	for _, leaf := range t.Leaves {
		var laws []*cell.Law
		for _, law := range leaf {
			laws = append(laws, cell.NewLaw(law.exact()))
		}
		d.leaves = append(d.leaves, laws)
	}
	domain := cell.New(len(b.box), b.source.Domain)
	if b.source.Regions == nil {
		d.sendLeaves(exact, domain)
	} else {
		clear(b.deviation) // it will be in the bound
	}
	var earlier []partition.Region
	for _, region := range b.source.Regions {
		d.sendRegion(lookup.Cut(domain, region.Rows...), region.Laws, earlier)
		earlier = append(earlier, partition.Region{Shape: polytope.Polyhedron{Dim: len(b.box), Rows: region.Rows}})
	}
	for o, err := range b.errors {
		b.jumps = b.jumps || b.source.Regions != nil && rat.Finite(err) && err > jumpShare*d.lawSizes[o]
		b.coarse = b.coarse || err > max(coarseUnits*b.unit, coarseShare)*d.lawSizes[o]
	}
	return b.ctx.Err()
}

func (d *descent) sendLeaves(exact *lookup.Tree, c *cell.Cell) {
	switch {
	case c.Empty():
	case exact.IsLeaf():
		d.send(c, exact.Laws)
	default:
		d.sendLeaves(exact.Above, lookup.Cut(c, exact.Plane))
		d.sendLeaves(exact.Below, lookup.Cut(c, exact.Plane.Neg()))
	}
}

// sendRegion sends a region down whole. If that raises a bound by much more than rounding does, the cause may be a
// part that earlier regions hide, and it sends only what is visible instead.
func (d *descent) sendRegion(c *cell.Cell, laws []linear.Form, earlier []partition.Region) {
	if c.Empty() {
		return
	}
	before := slices.Clone(d.errors)
	d.send(c, laws)
	raised := false
	for o, err := range d.errors {
		raised = raised || err > float64(2*before[o])+float64(jumpShare*d.lawSizes[o])
	}
	if !raised {
		return
	}
	copy(d.errors, before)
	for part := range partition.Visible(polytope.Polyhedron{Dim: len(d.box), Rows: c.Rows}, earlier) {
		d.send(cell.New(part.Dim, part.Rows), laws)
	}
}

func (d *descent) send(c *cell.Cell, laws []linear.Form) {
	if d.ctx.Err() != nil {
		return
	}
	d.own = d.own[:0]
	for _, law := range laws {
		d.own = append(d.own, cell.NewLaw(law))
	}
	d.sizes = make([]float64, len(d.box))
	whole := d.builder.sizes()
	for _, corner := range cells.Corners(c) {
		for k, side := range corner {
			d.sizes[k] = min(max(d.sizes[k], side.Magnitude()), whole[k])
		}
	}
	for o, law := range laws {
		size := math.Abs(law.Const.Approx())
		for _, t := range law.Terms {
			size += float64(math.Abs(t.Coef.Approx()) * d.sizes[t.Var])
		}
		d.lawSizes[o] = max(d.lawSizes[o], size)
	}
	d.visit(0, c)
}

func (d *descent) visit(node int, c *cell.Cell) {
	if node >= len(d.tree.Tests) {
		d.compare(node-len(d.tree.Tests), c)
		return
	}
	test := d.tree.Tests[node]
	plane := d.planes[test.Plane]
	if stored := d.tree.Planes[test.Plane]; len(stored.Terms) == 1 {
		// Nothing is rounded, and no input lies between the threshold and the float before it.
		before := rat.FromFloat(max(d.next(-stored.Const, -1), -d.largest))
		d.enter(test.Above, c, plane.Form)
		d.enter(test.Below, c, plane.Linear().Neg().Shift(before))
		return
	}
	// The comparison itself is exact, so the constant takes no part in the rounding.
	err := d.sumError(Affine{Terms: d.tree.Planes[test.Plane].Terms}, d.sizes) * ownRounding
	if !rat.Finite(err) {
		d.visit(test.Above, c)
		d.visit(test.Below, c)
		return
	}
	margin := rat.FromFloat(shortAbove(max(err, d.tiny)))
	beyond := margin.Add(margin).Neg()
	switch {
	case c.AtMost(d.zero, plane, beyond):
		d.visit(test.Above, c)
	case c.AtMost(plane, d.zero, beyond):
		d.visit(test.Below, c)
	default:
		d.enter(test.Above, c, plane.Shift(margin))
		d.enter(test.Below, c, plane.Neg().Shift(margin))
	}
}

// enter sends the part of a cell where a row holds to a node.
func (d *descent) enter(node int, c *cell.Cell, row linear.Form) {
	if part := lookup.Cut(c, row); !part.Empty() {
		d.visit(node, part)
	}
}

// compare raises the error of each output to what it is on a cell that arrives at a leaf.
func (d *descent) compare(leaf int, c *cell.Cell) {
	for o, stored := range d.leaves[leaf] {
		rounding := d.sumError(d.tree.Leaves[leaf][o], d.sizes)
		d.raise(o, rounding)
		for _, pair := range [][2]*cell.Law{{stored, d.own[o]}, {d.own[o], stored}} {
			room := interval.Down(d.errors[o] - rounding)
			if !rat.Finite(room) || c.AtMost(pair[0], pair[1], rat.FromFloat(room)) {
				continue
			}
			switch most := lp.Maximize(len(d.box), c.Rows, pair[0].Sub(pair[1].Form)); most.Status {
			case lp.Optimal:
				d.raise(o, shortAbove(max(most.Value.FloatAbove(), 0)+rounding))
			case lp.Unbounded:
				d.raise(o, math.Inf(1))
			}
		}
	}
}

// shortAbove rounds a positive number up to a few bits, which keeps exact arithmetic with it quick.
func shortAbove(x float64) float64 {
	const steps = 64
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Ceil(fraction*steps)/steps, exponent)
}
