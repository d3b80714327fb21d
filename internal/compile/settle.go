package compile

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Settle returns f without conditionals, once they are proved continuous on its domain, or a point where one jumps.
func Settle(ctx context.Context, f *function.Func) (*function.Func, error) {
	if !f.Conditional() {
		return f, nil
	}
	c := f.Expression().WithoutPlainChoices()
	if !c.Conditional() {
		return f.With(function.Circuit{Circuit: c}), nil
	}
	if sum, err := settleTerms(ctx, f, c); sum != nil || err != nil {
		return sum, err
	}
	branches, atlas, err := branchesOf(ctx, c, f.Domain)
	if err != nil {
		return nil, err
	}
	if len(f.Inputs) == 1 {
		if splines, _ := intervalSplines(atlas, rat.Zero); splines != nil {
			return f.With(function.Splines(splines)), nil
		}
	}
	if err := refuseJump(ctx, f, atlas, circuit.Zero(c.Inputs, len(f.Outputs))); err != nil {
		return nil, err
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
	return f.With(function.Regions{List: branches, Tiled: true}), nil
}

func branchesOf(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) ([]partition.Region, *check.Atlas, error) {
	branches, err := partition.FromCircuit(ctx, c, domain)
	if err != nil {
		return nil, nil, err
	}
	atlas, err := check.NewAtlas(ctx, branches, polytope.Polyhedron{})
	return branches, atlas, err
}

// refuseJump returns an error if f, which is the branches plus a continuous rest, jumps.
func refuseJump(ctx context.Context, f *function.Func, branches *check.Atlas, rest *circuit.Circuit) error {
	jump, err := branches.Jump(ctx, make([]rat.Rat, len(f.Outputs)), rat.Zero)
	if jump == nil {
		return err
	}
	value := func(i int) string {
		law := branches.Laws[jump.Output][slices.Index(branches.Numbers, i)]
		return law.Eval(jump.Point).Add(rest.Eval(jump.Point)[jump.Output]).Brief()
	}
	return fault.Inputf("the conditional is not continuous: at %s = %s, %s jumps by %s, between %s and %s. A ReLU network cannot jump; make the branches meet",
		phrase.Tuple(f.Inputs), briefPoint(jump.Point), f.Outputs[jump.Output], jump.Size.Brief(), value(jump.B), value(jump.A))
}

// settleTerms settles the gates that the outputs of c add up one by one, since together they
// would multiply each other's branches. It returns nil if some jump, but make up for each other.
func settleTerms(ctx context.Context, f *function.Func, c *circuit.Circuit) (*function.Func, error) {
	read := make([]bool, c.Vars())
	var plain, conditional []int
	for _, output := range c.Outputs {
		for _, t := range output.Terms {
			read[t.Var] = true
		}
	}
	chooses := make([]bool, c.Vars())
	for v := c.Inputs; v < c.Vars(); v++ {
		chooses[v] = c.Gate(v).Op == circuit.Choice || slices.ContainsFunc(c.Gate(v).Args, func(a linear.Form) bool {
			return slices.ContainsFunc(a.Terms, func(t linear.Term) bool { return chooses[t.Var] })
		})
		if read[v] && chooses[v] {
			conditional = append(conditional, v)
		} else if read[v] {
			plain = append(plain, v)
		}
	}
	if len(plain)+len(conditional) < 2 {
		return nil, nil
	}
	out, inputs, values := circuit.New(c.Inputs), linear.Variables(c.Inputs), linear.Variables(c.Vars())
	jumping, continuous := make([]linear.Form, c.Vars()), true
	for _, v := range conditional {
		term := function.New(f.Inputs, f.Outputs[:1], function.Circuit{Circuit: c.WithOutputs(values[v]).Prune()})
		settled, err := Settle(ctx, term.On(f.Domain))
		if err != nil {
			jumping[v], values[v], continuous = values[v], linear.Form{}, false
			continue
		}
		own, deviation, _, err := Continuous(ctx, settled)
		if err != nil || !deviation.IsZero() {
			return nil, ctx.Err()
		}
		values[v] = out.Inline(own, inputs)[0]
	}
	others := make([]linear.Form, len(plain))
	for i, v := range plain {
		others[i] = values[v]
	}
	for i, value := range out.Inline(c.WithOutputs(others...).Prune(), inputs) {
		values[plain[i]] = value
	}
	out.Outputs = linear.SubstituteAll(c.Outputs, values)
	if continuous {
		return f.With(function.Circuit{Circuit: out.Prune()}), nil
	}
	parts := linear.SubstituteAll(c.Outputs, jumping)
	for o := range parts {
		parts[o] = parts[o].Linear()
	}
	_, atlas, err := branchesOf(ctx, c.WithOutputs(parts...).Prune(), f.Domain)
	if err != nil {
		return nil, err
	}
	return nil, refuseJump(ctx, f, atlas, out)
}

func briefPoint(x []rat.Rat) string { return phrase.Tuple(literal.Briefs(x)) }

// intervalSplines returns the splines through the ends of regions of one input, if they
// are exactly the law of each on its interval, and whether those leave no gap.
// They are not made to climb steeply across a gap as narrow as rounding.
func intervalSplines(a *check.Atlas, rounding rat.Rat) (splines []*spline.Spline, whole bool) {
	type end struct {
		x      rat.Rat
		region int
	}
	var ends []end
	spans := make([]interval.Exact, len(a.Bodies))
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
		splines = append(splines, splineops.FromPoints(x, y))
		for i, law := range laws {
			gap := check.Band(splines[len(splines)-1:], []*spline.Spline{spline.Line(law.Const, law.Coef(0))}, spans[i])
			if gap.Ray != nil || !gap.Value.IsZero() {
				return nil, false
			}
		}
	}
	slices.SortFunc(spans, func(a, b interval.Exact) int {
		if a.HasLo && b.HasLo {
			return a.Lo.Cmp(b.Lo)
		}
		return slices.Index([]bool{false, true}, a.HasLo) - slices.Index([]bool{false, true}, b.HasLo)
	})
	all, whole := spans[0], true
	for _, on := range spans {
		if all.Intersect(on).Empty() {
			if !rounding.Less(on.Lo.Sub(all.Hi)) {
				return nil, false
			}
			whole = false
		}
		all = all.Hull(on)
	}
	return splines, whole
}

// Straighten returns regions of one input as splines, if they are exactly continuous on one interval, and otherwise f.
func Straighten(ctx context.Context, f *function.Func) (*function.Func, error) {
	f, err := Settle(ctx, f)
	if err != nil || !f.HasRegions() || len(f.Inputs) != 1 {
		return f, err
	}
	atlas, err := check.NewAtlas(ctx, f.Regions(), f.Domain)
	if err != nil {
		return nil, err
	}
	if splines, whole := intervalSplines(atlas, rat.Zero); whole {
		return f.With(function.Splines(splines)).On(polytope.FromBox(atlas.Bounds())), nil
	}
	return f, nil
}

// Continuous returns a circuit for f, how far it is from f, and a polyhedron close around the domain of f.
// Only regions need the work: they become their lattice.
func Continuous(ctx context.Context, f *function.Func) (c *circuit.Circuit, deviation rat.Rat, hull func() polytope.Polyhedron, err error) {
	if !f.HasRegions() {
		return f.AsCircuit(), rat.Zero, func() polytope.Polyhedron { return f.Domain }, nil
	}
	j := &job{ctx: ctx, f: f}
	r, err := j.regions()
	if err != nil {
		return nil, rat.Zero, nil, err
	}
	if r.splines != nil {
		return function.New(f.Inputs, f.Outputs, function.Splines(r.splines)).AsCircuit(), rat.Zero, r.hull, nil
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
