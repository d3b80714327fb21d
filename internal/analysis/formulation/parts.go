package formulation

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Regions that were computed in floats overlap their neighbours by rounding. Cutting such slivers away would multiply
// the cells, and change nothing that a solver can see.
const (
	sliverShare    = 0x1p-20 // of a region's width: the solvers' feasibility tolerance, 1e-6
	agreementShare = 0x1p-24 // of the range of an output: the precision of float32
)

// part is a bounded region that is not empty.
type part struct {
	partition.Region
	x, y interval.Box // the smallest boxes around its inputs and outputs
}

// newPart returns a region, given its shape as a body too.
func newPart(r partition.Region, body *cells.Body) *part {
	p := &part{Region: r, x: body.Bounds()}
	zero := cells.NewLaw(linear.Form{}, r.Shape.Dim)
	for _, form := range r.Laws {
		law := cells.NewLaw(form, r.Shape.Dim)
		highest, _ := body.Max(law, zero)
		negatedLowest, _ := body.Max(zero, law)
		p.y = append(p.y, interval.Between(negatedLowest.Neg(), highest))
	}
	return p
}

// candidate is a region within the domain, which earlier ones may hide.
type candidate struct {
	*part
	body   *cells.Body
	walls  []*cells.Law
	centre []float64 // a point of it
	frame  partition.Frame
}

// candidates returns the regions of f that meet its domain, cut down to it.
func candidates(ctx context.Context, f *function.Func) (all []*candidate, err error) {
	for _, r := range f.Regions() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		body := cells.NewBody(r.Shape.With(f.Domain.Rows...))
		if body == nil {
			continue
		}
		r.Shape = cells.Irredundant(body.Shape)
		c := &candidate{part: newPart(r, body), body: body, centre: make([]float64, r.Shape.Dim)}
		c.frame = partition.FrameOf(c.x)
		for _, row := range c.Shape.Rows {
			c.walls = append(c.walls, cells.NewLaw(row, r.Shape.Dim))
		}
		points, _ := body.Points()
		for _, point := range points {
			for k, v := range point {
				c.centre[k] += v / float64(len(points))
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// visibleParts returns the closures of what earlier regions leave of each region of f.
func visibleParts(ctx context.Context, f *function.Func) (parts []*part, err error) {
	all, err := candidates(ctx, f)
	if err != nil {
		return nil, err
	}
	tolerances, err := agreement(f, all)
	if err != nil {
		return nil, err
	}
	for i, c := range all {
		var hiders []partition.Region
		for _, earlier := range all[:i] {
			if c.frame.Meets(earlier.frame, 0) && !c.grazedBy(earlier) && c.disagrees(earlier, tolerances) {
				hiders = append(hiders, earlier.Region)
			}
		}
		if hiders == nil {
			parts = append(parts, c.part)
		} else {
			for shape := range partition.Visible(c.Shape, hiders) {
				visible := partition.Region{Shape: cells.Irredundant(shape), Laws: c.Laws}
				parts = append(parts, newPart(visible, cells.NewBody(shape)))
				if ctx.Err() != nil {
					break
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// agreement returns, by output, how far two laws may be apart by rounding. It goes by values that f takes,
// since a hidden law may be of any size.
func agreement(f *function.Func, all []*candidate) (tolerances []rat.Rat, err error) {
	var seen interval.Box
	for _, c := range all {
		_, exact := c.body.Points()
		y, err := f.Eval(exact(0))
		if err != nil {
			return nil, err
		}
		seen = hull(seen, pointBox(y))
	}
	for _, r := range seen {
		tolerances = append(tolerances, width(r).Mul(rat.FromFloat(agreementShare)))
	}
	return tolerances, nil
}

// grazedBy reports whether a wall of either region shows that the other covers at most a sliver of c.
func (c *candidate) grazedBy(other *candidate) bool {
	zero := cells.NewLaw(linear.Form{}, c.Shape.Dim)
	staysBehind := func(body *cells.Body, wall *cells.Law, depth float64) bool {
		return depth > 0 && rat.Finite(depth) && !body.Exceeds(wall, zero, rat.FromFloat(depth*sliverShare))
	}
	return slices.ContainsFunc(other.walls, func(wall *cells.Law) bool {
		_, atCentre := wall.Enclose(c.centre)
		return staysBehind(c.body, wall, -atCentre)
	}) || slices.ContainsFunc(c.walls, func(wall *cells.Law) bool {
		atCentre, _ := wall.Enclose(c.centre)
		return staysBehind(other.body, wall, atCentre)
	})
}

// disagrees reports whether two regions have a common point at which their laws differ by more than rounding.
func (c *candidate) disagrees(other *candidate, tolerances []rat.Rat) bool {
	common := c.Shape.With(other.Shape.Rows...)
	for o, law := range c.Laws {
		difference := law.Sub(other.Laws[o])
		if difference.IsZero() {
			continue
		}
		for _, signed := range []linear.Form{difference, difference.Neg()} {
			most := common.Maximize(signed)
			if most.Status == lp.Infeasible {
				return false
			}
			if tolerances[o].Less(most.Value) {
				return true
			}
		}
	}
	return false
}
