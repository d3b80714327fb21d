package cells

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// frame is the coordinates z in which the walk happens. In them the domain has
// an interior, every direction matters, and each bounded coordinate lies in [-1, 1].
type frame struct {
	polytope.Chart
	domain  polytope.Polyhedron // in z
	box     interval.Box        // around domain
	boxed   bool                // box is bounded, and w is 1 at every vertex
	dropped []linear.Form       // the rows of the domain, in x, that z no longer shows
}

// newFrame takes a nonempty domain.
func newFrame(c *circuit.Circuit, domain polytope.Polyhedron) *frame {
	chart, equalities := domain.Hull()
	f := &frame{Chart: polytope.Identity(domain.Dim), domain: domain.Tidy(), dropped: equalities}
	read := inputParts(c)
	for _, step := range []func([]linear.Form) polytope.Chart{
		func([]linear.Form) polytope.Chart { return chart }, f.withoutUnread, f.withoutLines, f.centred,
	} {
		inner := step(read)
		read = linear.SubstituteAll(read, inner.Point)
		f.Chart = f.Then(inner)
		f.domain = f.domain.Preimage(len(inner.Coords), inner.Point).Tidy()
	}
	return f
}

// inputParts returns the distinct forms by which c reads its inputs.
func inputParts(c *circuit.Circuit) []linear.Form {
	var parts linear.Set
	add := func(forms []linear.Form) {
		for _, f := range forms {
			low, _ := f.Split(c.Inputs)
			if !low.IsConstant() {
				parts.Add(low.Linear())
			}
		}
	}
	for _, g := range c.Gates {
		add(g.Args)
	}
	add(c.Outputs)
	return parts.Forms
}

// withoutUnread fixes the coordinates that only their own bounds mention.
func (f *frame) withoutUnread(read []linear.Form) polytope.Chart {
	box, others := interval.SplitBounds(f.domain.Dim, f.domain.Rows)
	used := make([]bool, f.domain.Dim)
	read = slices.Clip(read)
	for _, i := range others {
		read = append(read, f.domain.Rows[i])
	}
	for _, form := range read {
		for _, t := range form.Terms {
			used[t.Var] = true
		}
	}
	var chart polytope.Chart
	for v, side := range box {
		if used[v] {
			chart.Point = append(chart.Point, linear.Variable(len(chart.Coords)))
			chart.Coords = append(chart.Coords, linear.Variable(v))
			continue
		}
		chart.Point = append(chart.Point, linear.Constant(side.Clamp(rat.Zero)))
		f.dropped = append(f.dropped, linear.SubstituteAll(polytope.FromBox(box[v:v+1]).Rows, f.Coords[v:v+1])...)
	}
	return chart
}

// withoutLines factors out the directions along which nothing changes.
func (f *frame) withoutLines(read []linear.Form) polytope.Chart {
	dim := f.domain.Dim
	forms := slices.Concat(f.domain.Rows, read)
	if subspace.RankAtLeast(forms) == dim {
		return polytope.Identity(dim)
	}
	var e linear.Echelon
	for _, form := range forms {
		v, _ := form.Linear().Integers(dim)
		e.Add(v)
	}
	chart := polytope.Chart{Point: make([]linear.Form, dim)}
	rows, pivots := e.Rows()
	for i, p := range pivots {
		chart.Point[p] = linear.Variable(i)
		chart.Coords = append(chart.Coords, linearops.Form(rows[i], &rows[i][p]))
	}
	return chart
}

// centred moves each bounded coordinate into [-1, 1], by short binary numbers.
func (f *frame) centred([]linear.Form) polytope.Chart {
	chart := polytope.Identity(f.domain.Dim)
	f.box = f.domain.Bounds()
	f.boxed = intervalops.Bounded(f.box)
	for v, side := range f.box {
		if !side.Bounded() {
			continue
		}
		scale := rat.Pow2(side.Hi.Sub(side.Lo).Log2() - 3) // a step that moves the centre by little
		centre := ratops.RoundTo(ratops.Mid(side.Lo, side.Hi), scale)
		for scale.Less(rat.Max(side.Hi.Sub(centre), centre.Sub(side.Lo))) {
			scale = scale.Add(scale)
		}
		chart.Point[v] = chart.Point[v].Scale(scale).Shift(centre)
		chart.Coords[v] = chart.Coords[v].Shift(centre.Neg()).Scale(scale.Inv())
		f.box[v] = interval.Between(side.Lo.Sub(centre), side.Hi.Sub(centre)).Scale(scale.Inv())
	}
	return chart
}
