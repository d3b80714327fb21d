package compile

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/cells"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/circuit"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/partition"
	"github.com/hinge-relu/hinge/internal/polytope"
	"github.com/hinge-relu/hinge/internal/rat"
	"github.com/hinge-relu/hinge/internal/spline"
)

// Settle returns f without conditionals, once they are proved continuous on its domain, or a point where one jumps.
func Settle(ctx context.Context, f *function.Func) (*function.Func, error) {
	if f.Circuit == nil || !f.Circuit.Conditional() {
		return f, nil
	}
	c := f.Circuit.WithoutPlainChoices()
	if !c.Conditional() {
		return f.With(function.Body{Circuit: c}), nil
	}
	branches, err := partition.FromCircuit(ctx, c, f.Domain)
	if err != nil {
		return nil, err
	}
	atlas, err := check.NewAtlas(ctx, branches, polytope.Polyhedron{})
	if err != nil {
		return nil, err
	}
	if len(f.Inputs) == 1 {
		if splines, _ := intervalSplines(atlas); splines != nil {
			return f.With(function.Body{Splines: splines}), nil
		}
	}
	jump, err := atlas.Jump(ctx, make([]rat.Rat, len(f.Outputs)), rat.Zero)
	if err != nil {
		return nil, err
	}
	if jump != nil {
		value := func(i int) string { return branches[i].Laws[jump.Output].Eval(jump.Point).Brief() }
		return nil, fault.Inputf("the conditional is not continuous: at %s = %s, %s jumps by %s, between %s and %s. A ReLU network cannot jump; make the branches meet",
			tuple(f.Inputs), briefPoint(jump.Point), f.Outputs[jump.Output], jump.Size.Brief(), value(jump.B), value(jump.A))
	}
	if slices.ContainsFunc(atlas.Bodies, func(b *cells.Body) bool { return b.Solid }) {
		var solid []partition.Region
		for i, body := range atlas.Bodies {
			if body.Solid {
				solid = append(solid, partition.Region{Shape: body.Shape, Laws: branches[atlas.Numbers[i]].Laws})
			}
		}
		branches = solid
	}
	g := f.With(function.Body{Regions: branches})
	g.Tiled = true
	return g, nil
}

func tuple(names []string) string { return "(" + function.List(names) + ")" }

// intervalSplines returns the splines through the ends of regions of one input, if they
// are exactly the law of each on its interval, and whether those leave no gap.
func intervalSplines(a *check.Atlas) (splines []*spline.Spline, whole bool) {
	type end struct {
		x      rat.Rat
		region int
	}
	var ends []end
	spans := make([]linear.Interval, len(a.Bodies))
	for i, body := range a.Bodies {
		spans[i] = body.Shape.Bounds()[0]
		ends = append(ends, end{spans[i].Clamp(rat.Zero), i})
		if on := spans[i]; on.HasLo {
			ends = append(ends, end{on.Lo, i}, end{on.Clamp(on.Lo.Add(rat.One)), i})
		}
		if on := spans[i]; on.HasHi {
			ends = append(ends, end{on.Hi, i}, end{on.Clamp(on.Hi.Sub(rat.One)), i})
		} else if !on.HasLo {
			ends = append(ends, end{rat.One, i})
		}
	}
	slices.SortStableFunc(ends, func(a, b end) int { return a.x.Cmp(b.x) })
	ends = slices.CompactFunc(ends, func(a, b end) bool { return a.x.Equal(b.x) })
	for _, laws := range a.Laws {
		x, y := make([]rat.Rat, len(ends)), make([]rat.Rat, len(ends))
		for i, e := range ends {
			x[i], y[i] = e.x, laws[e.region].Eval([]rat.Rat{e.x})
		}
		splines = append(splines, spline.FromPoints(x, y))
		for i, law := range laws {
			gap := check.Band(splines[len(splines)-1:], []*spline.Spline{spline.Line(law.Const, law.Coef(0))}, spans[i])
			if gap.Ray != nil || !gap.Value.IsZero() {
				return nil, false
			}
		}
	}
	slices.SortFunc(spans, func(a, b linear.Interval) int {
		if a.HasLo && b.HasLo {
			return a.Lo.Cmp(b.Lo)
		}
		return slices.Index([]bool{false, true}, a.HasLo) - slices.Index([]bool{false, true}, b.HasLo)
	})
	all := spans[0]
	for _, on := range spans {
		if all.Intersect(on).Empty() {
			return splines, false
		}
		all = all.Hull(on)
	}
	return splines, true
}

// Straighten returns regions of one input as splines, if they are exactly continuous on one interval, and otherwise f.
func Straighten(ctx context.Context, f *function.Func) (*function.Func, error) {
	f, err := Settle(ctx, f)
	if err != nil || f.Regions == nil || len(f.Inputs) != 1 {
		return f, err
	}
	atlas, err := check.NewAtlas(ctx, f.Regions, f.Domain)
	if err != nil {
		return nil, err
	}
	if splines, whole := intervalSplines(atlas); whole {
		return f.With(function.Body{Splines: splines}).On(polytope.FromBox(atlas.Bounds())), nil
	}
	return f, nil
}

// Continuous returns a circuit for f, how far it is from f, and a polyhedron close around the domain of f.
// Only regions need the work: they become their lattice.
func Continuous(ctx context.Context, f *function.Func) (c *circuit.Circuit, deviation rat.Rat, hull func() polytope.Polyhedron, err error) {
	if f.Regions == nil {
		return f.AsCircuit(), rat.Zero, func() polytope.Polyhedron { return f.Domain }, nil
	}
	j := &job{ctx: ctx, f: f}
	r, err := j.regions()
	if err != nil {
		return nil, rat.Zero, nil, err
	}
	if r.splines != nil {
		return function.New(f.Inputs, f.Outputs, function.Body{Splines: r.splines}).AsCircuit(), rat.Zero, r.hull, nil
	}
	peeled, err := j.peelRegions(r)
	if err != nil || peeled.Circuit != nil {
		return peeled.Circuit, peeled.Deviation, r.hull, err
	}
	lattices, err := j.lattices(r)
	if err != nil {
		return nil, rat.Zero, nil, err
	}
	deviation, err = lattices[0].prove()
	return lattices[0].circuit, deviation, r.hull, err
}
