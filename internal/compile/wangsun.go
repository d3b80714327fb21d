package compile

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Limits on Wang and Sun's form, which keep it within minutes.
const (
	maxFlattenedCells = 10_000
	maxMinima         = 2_000_000
	maxLatticeLeaves  = 200_000
)

// effort says when to give up on Wang and Sun's form.
type effort struct {
	arity int // at once, if its terms would have more laws
	terms int
}

// WangSun returns Wang and Sun's form of each output. It gives up beyond most terms, or at 0 beyond what is practical.
func WangSun(ctx context.Context, f *function.Func, most int, o cells.Options) (sums [][]check.Minimum, err error) {
	if f, err = Settle(ctx, f); err != nil {
		return nil, err
	}
	if f.HasRegions() {
		c, _, hull, err := Continuous(ctx, f)
		if err != nil {
			return nil, err
		}
		f = f.With(function.Circuit{Circuit: c}).On(hull())
	}
	for output := range f.Outputs {
		part := f.Select([]int{output}).On(f.Domain)
		sum, err := sumOfMinima(ctx, part, effort{check.MaxArity, cmp.Or(most, maxMinima)}, o)
		if err != nil {
			return nil, err
		}
		sums = append(sums, sum)
	}
	return sums, nil
}

// sumOfMinima keeps the terms of an output that are small minima already, and rewrites the others.
func sumOfMinima(ctx context.Context, f *function.Func, e effort, o cells.Options) (sum []check.Minimum, err error) {
	if f.Piecewise() {
		return minimaOf(ctx, f, e, o)
	}
	c := f.AsCircuit().Prune().Settle(f.Domain.Bounds()).Flatten(true)
	direct, gates := c.Outputs[0].Split(c.Inputs)
	var groups []linear.Form
	var deep []linear.Term
	for _, t := range gates.Terms {
		if _, ok := latticeLaws(c.WithOutputs(linear.Variable(t.Var))); ok {
			groups = append(groups, linear.Form{Terms: []linear.Term{t}})
		} else {
			deep = append(deep, t)
		}
	}
	for _, group := range append(groups, byInputs(c, deep)...) {
		minima, err := minimaOf(ctx, f.With(function.Circuit{Circuit: c.WithOutputs(group).Prune()}), e, o)
		if err != nil {
			return nil, err
		}
		for _, m := range minima {
			if len(m.Laws) == 1 {
				direct = direct.AddScaled(rat.Int(m.Coef), m.Laws[0])
			} else if sum = append(sum, m); len(sum) > e.terms {
				return nil, fault.TooLargef("Wang and Sun's form has more than %d terms", e.terms)
			}
		}
	}
	if !direct.IsZero() || sum == nil {
		sum = append(sum, check.Minimum{Coef: 1, Laws: []linear.Form{direct}})
	}
	return sum, nil
}

// minimaOf returns Wang and Sun's form of a function of one output, other than regions, on its domain.
func minimaOf(ctx context.Context, f *function.Func, e effort, o cells.Options) ([]check.Minimum, error) {
	if c := f.Expression(); c != nil {
		if laws, ok := latticeLaws(c); ok {
			if rank := affineRank(laws); rank > min(e.arity, check.MaxArity) && len(laws) > 12 || rank == len(laws) && rank > e.arity {
				return nil, fault.TooLargef("its %d laws have %d independent gradients", len(laws), rank)
			}
			return check.Minima(ctx, c, c.Outputs[0], f.Domain, e.terms)
		}
	}
	regions, err := piecesOf(ctx, f, e.terms/4, o)
	if err != nil {
		return nil, err
	}
	atlas, err := check.NewAtlas(ctx, regions, polytope.Polyhedron{})
	if err != nil {
		return nil, err
	}
	if rank := affineRank(atlas.Laws[0]); rank > min(e.arity, check.MaxArity) && len(regions) > 64 {
		return nil, fault.TooLargef("its laws have %d independent gradients", rank)
	}
	terms, err := findTerms(ctx, atlas.Bodies, atlas.Laws[0], rat.Zero, rat.Zero, false)
	if err != nil {
		return nil, err
	}
	c := circuit.New(len(f.Inputs))
	value := terms.form(c, true)
	if _, err := check.Lattice(ctx, c, atlas.Bodies, check.Claim{Value: value, Laws: atlas.Laws[0], Covers: terms.covers}); err != nil {
		return nil, err
	}
	return check.Minima(ctx, c, value, f.Domain, e.terms)
}

func affineRank(laws []linear.Form) int {
	differences := make([]linear.Form, len(laws))
	for i, law := range laws {
		differences[i] = law.Sub(laws[0])
	}
	return subspace.RankAtLeast(differences) + 1
}

// latticeLaws returns the distinct affine leaves of an output that is nested maxima and minima, without sums.
func latticeLaws(c *circuit.Circuit) ([]linear.Form, bool) {
	var laws linear.Set
	budget := maxLatticeLeaves
	for stack := slices.Clone(c.Outputs); len(stack) > 0; budget-- {
		f := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch rest, gates := f.Split(c.Inputs); {
		case budget < 0 || len(gates.Terms) > 1:
			return nil, false
		case gates.IsConstant():
			laws.Add(f)
		default:
			for _, a := range c.Gate(gates.Terms[0].Var).Args {
				stack = append(stack, rest.AddScaled(gates.Terms[0].Coef, a))
			}
		}
	}
	return laws.Forms, true
}

// piecesOf lists the cells of f, unless they are too many.
func piecesOf(ctx context.Context, f *function.Func, limit int, o cells.Options) (regions []partition.Region, err error) {
	limit = min(limit, maxFlattenedCells>>min(max(0, bits.Len(uint(len(f.Inputs)))-2), 3))
	full := fault.TooLargef("it has more than %d pieces to flatten", limit)
	add := func(r partition.Region) error {
		if regions = append(regions, r); len(regions) > limit {
			return full
		}
		return ctx.Err()
	}
	if f.Piecewise() {
		for part := range f.Tiles() {
			if err := add(partition.Region{Shape: part.Shape, Laws: part.Circuit.Outputs}); err != nil {
				return nil, err
			}
		}
		return regions, nil
	}
	x, err := cells.New(f.AsCircuit(), f.Domain)
	if err != nil {
		return nil, err
	}
	count := 0
	if _, err = x.Visit(ctx, cells.Options{}, func(*cells.Cell) error {
		if count++; count > limit {
			return full
		}
		return nil
	}); err != nil {
		return nil, err
	}
	describe := func(c *cells.Cell) partition.Region { return partition.Region{Shape: c.Shape(), Laws: c.Laws()} }
	err = cells.Ordered(ctx, x, o, describe, add)
	return regions, err
}
