package verify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// recompilation is a source that is compiled again, in the way that the file on the other side probably was.
type recompilation struct {
	side   int
	recipe compile.Recipe
	source *function.Func // or its pieces, on the recipe's domain
	box    interval.Box   // on which its network may have been rescaled
}

// byCompiling serves a file that hinge wrote. Such a network has far more cells
// than its function has pieces, so the other side is compiled again, which is
// proved, and the two networks are compared.
func (v *verifier) byCompiling() error {
	if v.Left.HasRegions() && v.Right.HasRegions() {
		return nil
	}
	var nearest *circuit.Circuit // the smallest difference from a new network that is exact
	for side, file := range []*function.Func{v.Left, v.Right} {
		source := v.matched[1-side]
		for _, recipe := range recipes(file, source, v.reaches[1-side]) {
			if slices.ContainsFunc(recipe.Domain.Rows, func(row linear.Form) bool { return !file.Domain.Implies(row) }) {
				continue
			}
			attempt := &recompilation{side: 1 - side, recipe: recipe, source: source}
			r, err := v.follow(attempt)
			if kind := fault.KindOf(err); kind == fault.Internal || kind == fault.Timeout {
				return err
			}
			if err != nil { // the source does not compile that way, so the guess was wrong
				continue
			}
			difference := v.against(r, file)
			if v.Verdict != Unknown {
				v.recompiled = attempt
				return nil
			}
			if difference != nil && (nearest == nil || len(difference.Gates) < len(nearest.Gates)) {
				nearest, v.recompiled = difference, attempt
			}
		}
	}
	if nearest == nil {
		return nil
	}
	if v.sample(v.sampler.Rounds); v.Verdict != Unknown {
		return nil
	}
	zeros := make([]linear.Form, len(nearest.Outputs))
	var zero function.Body = function.Circuit{Circuit: circuit.Affine(nearest.Inputs, zeros)}
	var union []partition.Region
	for _, f := range []*function.Func{v.Left, v.Right} {
		for i := 0; f.IsUnion() && i < len(f.Regions()); i++ {
			union = append(union, partition.Region{Shape: f.Regions()[i].Shape, Laws: zeros})
			zero = function.Regions{List: union}
		}
	}
	return v.search(v.Left.With(zero), v.Left.With(function.Circuit{Circuit: nearest}), Recompiling)
}

// maxRecompiledPieces bounds the pieces of a source that are worth compiling again.
const maxRecompiledPieces = 20_000

// follow compiles a source by a recipe. If that was for regions and the source is none, they were probably its pieces.
func (v *verifier) follow(again *recompilation) (*compile.Result, error) {
	recipe, source := &again.recipe, again.source
	recipe.Options.Options = v.Options
	if recipe.Regions && !source.HasRegions() {
		cut, err := pieces.New(v.ctx, source)
		if err != nil {
			return nil, err
		}
		var regions []partition.Region
		if err := cut.Each(v.ctx, v.Options, func(r partition.Region) error {
			if regions = append(regions, r); len(regions) > maxRecompiledPieces {
				return fault.TooLargef("too many pieces")
			}
			return nil
		}); err != nil {
			return nil, err
		}
		source = function.New(source.Inputs, source.Outputs, function.Regions{List: regions})
	}
	again.source = source.On(recipe.Domain)
	r, err := compile.Compile(v.ctx, again.source, recipe.Options)
	if err == nil {
		again.box = v.Left.Domain.With(r.Network().Domain.Rows...).Bounds()
	}
	return r, err
}

// fewNeurons is the size up to which a file's cells are walked without a guess at how it was made.
const fewNeurons = 6

// recipes guesses how a file was compiled from a source whose own domain is given.
func recipes(file, source *function.Func, own polytope.Polyhedron) []compile.Recipe {
	if file.Network() == nil && file.Expression() == nil || file.Bare {
		return nil
	}
	c := file.AsCircuit()
	depth := circuit.Level(c.Levels(), c.Outputs...)
	most := 32*len(c.Gates) + 2000 // the compiler refuses by estimates, which know nothing of sharing
	_, boxed := own.AsBox()
	if recipe, ok := compile.ParseRecipe(file.Hint, c.Inputs); ok {
		if recipe.MaxNeurons = most; !boxed { // a hint states only a box
			recipe.Domain = recipe.Domain.With(own.Rows...).Tidy()
		}
		return []compile.Recipe{recipe}
	}
	neuron := func(g circuit.Gate) bool { return len(g.Args) == 2 && (g.Args[0].IsZero() || g.Args[1].IsZero()) }
	trained := dense(file.Network())
	switch n := source.Network(); {
	case slices.ContainsFunc(c.Gates, func(g circuit.Gate) bool { return !neuron(g) }):
		return nil
	case n != nil && n.Skip == nil && len(n.Hidden()) <= depth: // it would have been kept as it is
		return nil
	case len(c.Gates) <= fewNeurons || trained && (source.Neural || source.Piecewise()): // compiling would take longer than its cells
		return nil
	}
	return guesses(c, depth, most, trained, likelyDomains(file, source, own))
}

func likelyDomains(file, source *function.Func, own polytope.Polyhedron) []polytope.Polyhedron {
	domains := []polytope.Polyhedron{own}
	if !slices.EqualFunc(own.Rows, file.Domain.Rows, linear.Form.Equal) {
		domains = append(domains, file.Domain)
	}
	if len(own.Rows) > 0 && !source.Neural {
		domains = append(domains, polytope.Polyhedron{Dim: own.Dim})
	}
	return domains
}

func guesses(c *circuit.Circuit, depth, most int, trained bool, domains []polytope.Polyhedron) (all []compile.Recipe) {
	skip := depth > 0 && slices.ContainsFunc(c.Outputs, func(f linear.Form) bool { return len(f.Terms) > 0 && f.Terms[0].Var < c.Inputs })
	options := []compile.Options{{Depth: compile.AnyDepth}, {Depth: depth}, {Depth: compile.AnyDepth, Accuracy: true}}
	if trained && depth > 1 {
		options = options[:1]
	}
	for _, o := range options {
		for _, domain := range domains {
			o.Skip, o.MaxNeurons = skip, most
			all = append(all, compile.Recipe{Options: o, Domain: domain})
		}
	}
	return all
}

// dense reports whether a network has nearly all the weights it could, as one does that was trained.
func dense(n *network.Network) bool {
	if n == nil {
		return false
	}
	weights, room := 0, 0
	for l, layer := range n.Layers {
		for _, unit := range layer {
			weights, room = weights+len(unit.Terms), room+n.FanIn(l)
		}
	}
	return 20*weights >= 19*room
}

// against compares a file with its source's new network, which may settle the matter.
// Failing that it returns their difference, if that is the sources' own and most neurons cancel in it.
func (v *verifier) against(r *compile.Result, file *function.Func) *circuit.Circuit {
	own := file.AsCircuit()
	difference := extremum.Difference(r.Network().Circuit(), own, 1)
	same := func() bool {
		return !slices.ContainsFunc(difference.Outputs, func(f linear.Form) bool { return !f.IsZero() })
	}
	if !same() && !v.Worst && file.Network() != nil && r.Deviation().Less(v.Tolerance) && v.withinByWeights(r, file.Network()) {
		v.Verdict, v.Method, v.Ceiling = Within, Recompiling, v.Tolerance.FloatAbove()
		return nil
	}
	if domain := file.Domain.With(r.Network().Domain.Rows...); !same() && len(domain.Rows) > 0 {
		box := domain.Bounds()
		// A change may lie in a neuron that is never on.
		if pruned := extremum.Difference(simplify.ByIntervals(r.Network().Circuit(), box).Circuit, simplify.ByIntervals(own, box).Circuit, 1); len(pruned.Gates) <= len(difference.Gates) {
			difference = pruned
		}
	}
	switch {
	case same() && r.Deviation().IsZero():
		v.decide(extremum.Peak{}, Recompiling)
	case same() && !v.Worst && !v.Tolerance.Less(r.Deviation()):
		v.Verdict, v.Method, v.Ceiling = Within, Recompiling, r.Deviation().FloatAbove()
	}
	if !r.Deviation().IsZero() || 2*len(difference.Gates) > len(own.Gates) {
		return nil
	}
	return difference
}

// withinByWeights bounds the distance to a file from the new network, scaled in each way that the file may have been.
func (v *verifier) withinByWeights(r *compile.Result, file *network.Network) bool {
	box := v.Left.Domain.With(r.Network().Domain.Rows...).Bounds()
	room := v.Tolerance.Sub(r.Deviation()).FloatBelow()
	within := func(n *network.Network) bool { return floaterror.Within(v.ctx, n, file, box, room, 64) }
	return slices.ContainsFunc(scalings(r.Network(), box), within)
}

// scalings returns n as a file of each float format would scale it, and as it is.
func scalings(n *network.Network, box interval.Box) []*network.Network {
	return slices.Compact([]*network.Network{floaterror.Rescale(n, network.Float32, box), floaterror.Rescale(n, network.Float64, box), n})
}
