package compile

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/cells"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/circuit"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/identity"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/partition"
	"github.com/hinge-relu/hinge/internal/polytope"
	"github.com/hinge-relu/hinge/internal/rat"
)

// Limits on Wang and Sun's form, which keep it within minutes.
const (
	maxFlattenedCells = 10_000
	maxMinima         = 2_000_000
	maxLatticeLeaves  = 200_000
)

// shallow offers constructions for an expression whose trees are too deep.
func (j *job) shallow(e expression) error {
	box := j.domainOf(e).Bounds()
	c := e.circuit.Prune().Settle(box)
	if !e.hats {
		c = c.Flatten(true)
	}
	direct := squeeze(c, j.Depth)
	flat, cause := j.flattenDeep(e, c)
	if cause != nil && fault.KindOf(cause) != fault.TooLarge {
		return cause
	}
	other := squeezed{neurons: math.Inf(1)}
	if cause == nil {
		other = squeeze(flat, j.Depth)
	}
	least := min(direct.neurons, other.neurons)
	if least > float64(j.MaxNeurons) {
		return j.tooLarge(c, flat, least, cause)
	}
	e.hats = false
	if direct.neurons <= 8*least { // the estimates know nothing of sharing
		identities := e
		identities.method += ", with two-layer identities for the maximum"
		if err := j.planned(identities, c, box, direct.plans()); err != nil {
			return err
		}
	}
	if other.neurons > 8*least {
		return nil
	}
	e.method = "Wang and Sun's signed sum of minima, from " + e.method
	return j.planned(e, flat, box, other.plans())
}

func (j *job) tooLarge(c, flat *circuit.Circuit, neurons float64, cause error) error {
	buildable := func(depth int) bool {
		limit := float64(j.MaxNeurons)
		return squeeze(c, depth).neurons <= limit || flat != nil && squeeze(flat, depth).neurons <= limit
	}
	deepest, depth := circuit.Level(treeDepths(c), c.Outputs...), j.Depth+1
	for depth < deepest && !buildable(depth) {
		depth++
	}
	size := fmt.Sprintf("about %.3g neurons, above the limit of %d", neurons, j.MaxNeurons)
	if math.IsInf(neurons, 1) {
		widest := c
		if flat != nil {
			widest = flat
		}
		values := 0
		for _, g := range widest.Gates {
			values = max(values, len(g.Args))
		}
		size = fmt.Sprintf("more than hinge can build (%v)", cause)
		if values > newBlueprints(identity.Most).reach(j.Depth) {
			// The identities for 7 and 8 values are sums over all orders of them, and so have about n! terms.
			digits, _ := math.Lgamma(float64(values)/math.Pow(4, float64(j.Depth-2)) + 1)
			size = fmt.Sprintf("an estimated 10^%.0f neurons: it holds an extremum of %d values, and the identities at hand reach %d",
				max(digits/math.Ln10, 6), values, newBlueprints(identity.Most).reach(j.Depth))
		}
	}
	return fault.TooLargef("a network with %s exists, but needs %s. The least depth that hinge can build is %d: use --depth %d",
		function.Plural(j.Depth, "hidden layer"), size, depth, depth)
}

// reach returns the most values that k >= 2 layers can take.
func (b *blueprints) reach(k int) int {
	if k > 16 {
		return math.MaxInt
	}
	return b.most << (2 * (k - 2))
}

// flattenDeep rewrites the terms of the outputs that are too deep, and keeps the others.
func (j *job) flattenDeep(e expression, c *circuit.Circuit) (*circuit.Circuit, error) {
	domain := j.domainOf(e)
	if e.hull != nil {
		domain = e.hull()
	}
	out, depths := circuit.New(c.Inputs), treeDepths(c)
	for o, f := range c.Outputs {
		var sum linear.Sum
		kept, deep := linear.Form{Const: f.Const}, []linear.Term{}
		for _, t := range f.Terms {
			if depths[t.Var] > j.Depth {
				deep = append(deep, t)
			} else {
				kept.Terms = append(kept.Terms, t)
			}
		}
		groups := byInputs(c, deep)
		if e.hats { // its simplices are quicker to find from the grid than from its hats
			kept, groups = linear.Form{}, []linear.Form{f}
		}
		for _, group := range groups {
			part := function.New(j.f.Inputs, j.f.Outputs[o:o+1], function.Body{Circuit: c.WithOutputs(group).Prune()})
			if e.hats {
				part = j.f.Select([]int{o})
			}
			minima, err := Minima(j.ctx, part.On(domain), newBlueprints(identity.Most).reach(j.Depth), j.Options.Options)
			if err != nil {
				return nil, err
			}
			for _, m := range minima {
				sum.Add(rat.Int(m.Coef), out.Min(m.Laws...))
			}
		}
		out.Outputs = append(out.Outputs, sum.Form().Add(out.Inline(c.WithOutputs(kept).Prune(), linear.Variables(c.Inputs))[0]))
	}
	return out.Prune(), nil
}

// byInputs adds up the terms that depend on common inputs. Sums of unrelated terms would multiply each other's cells.
func byInputs(c *circuit.Circuit, terms []linear.Term) (groups []linear.Form) {
	root := make([]int, c.Vars())
	for v := range root {
		root[v] = v
	}
	find := func(v int) int {
		for ; root[v] != v; v = root[v] {
			root[v] = root[root[v]]
		}
		return v
	}
	uses := c.WithOutputs(linear.Form{Terms: terms}).Uses()
	for v := c.Inputs; v < c.Vars(); v++ {
		for _, a := range c.Gate(v).Args {
			for i := 0; uses[v] > 0 && i < len(a.Terms); i++ {
				root[find(a.Terms[i].Var)] = find(v)
			}
		}
	}
	index := map[int]int{}
	for _, t := range terms {
		if _, ok := index[find(t.Var)]; !ok {
			index[find(t.Var)], groups = len(groups), append(groups, linear.Form{})
		}
		group := &groups[index[find(t.Var)]]
		group.Terms = append(group.Terms, t)
	}
	return groups
}

// Minima returns Wang and Sun's form of a function of one output, other than
// regions, on its domain. It gives up at once where the terms would have more than arity laws.
func Minima(ctx context.Context, f *function.Func, arity int, o cells.Options) ([]check.Minimum, error) {
	if c := f.Circuit; c != nil {
		if laws, ok := latticeLaws(c); ok {
			if rank := affineRank(laws); rank > min(arity, check.MaxArity) && len(laws) > 12 || rank == len(laws) && rank > arity {
				return nil, fault.TooLargef("its %d laws have %d independent gradients", len(laws), rank)
			}
			return check.Minima(ctx, c, c.Outputs[0], f.Domain, maxMinima)
		}
	}
	regions, err := piecesOf(ctx, f, o)
	if err != nil {
		return nil, err
	}
	atlas, err := check.NewAtlas(ctx, regions, polytope.Polyhedron{})
	if err != nil {
		return nil, err
	}
	if rank := affineRank(atlas.Laws[0]); rank > min(arity, check.MaxArity) && len(regions) > 64 {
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
	return check.Minima(ctx, c, value, f.Domain, maxMinima)
}

func affineRank(laws []linear.Form) int {
	differences := make([]linear.Form, len(laws))
	for i, law := range laws {
		differences[i] = law.Sub(laws[0])
	}
	return linear.RankAtLeast(differences) + 1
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
func piecesOf(ctx context.Context, f *function.Func, o cells.Options) (regions []partition.Region, err error) {
	limit := maxFlattenedCells >> max(0, bits.Len(uint(len(f.Inputs)))-2)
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
