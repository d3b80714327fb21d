package verify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// likelyRecipes returns the ways in which a file may have been compiled from a source that is defined on a reach:
// the one that the file records, or else some guesses.
func likelyRecipes(file, source *function.Func, reach polytope.Polyhedron) []compile.Recipe {
	// The compiler refuses by estimates, which know nothing of sharing, so its limit is well above the file's size.
	const (
		neuronsPerGate = 32
		spareNeurons   = 2000
	)
	if file.Network() == nil && file.Expression() == nil || file.Bare {
		return nil
	}
	c := file.AsCircuit()
	recipes := recordedRecipe(file, reach)
	if recipes == nil && worthGuessing(file, source, c) {
		recipes = guessRecipes(c, isDense(file.Network()), likelyDomains(file, source, reach))
	}
	for i := range recipes {
		recipes[i].MaxNeurons = neuronsPerGate*len(c.Gates) + spareNeurons
	}
	return recipes
}

// recordedRecipe returns the recipe in a file's hint, or none.
func recordedRecipe(file *function.Func, reach polytope.Polyhedron) []compile.Recipe {
	recipe, ok := compile.ParseRecipe(file.Hint, len(file.Inputs))
	if !ok {
		return nil
	}
	if _, isBox := reach.AsBox(); !isBox { // a hint states only a box
		recipe.Domain = recipe.Domain.With(reach.Rows...).Tidy()
	}
	return []compile.Recipe{recipe}
}

// worthGuessing reports whether a file without a hint, whose circuit is c, looks as if it was compiled from the source.
func worthGuessing(file, source *function.Func, c *circuit.Circuit) bool {
	const fewNeurons = 6 // at most 64 cells, which are quicker to visit than a source is to compile
	general := func(g circuit.Gate) bool { return len(g.Args) != 2 || !g.Args[0].IsZero() && !g.Args[1].IsZero() }
	if len(c.Gates) <= fewNeurons || slices.ContainsFunc(c.Gates, general) {
		return false
	}
	n := source.Network()
	if n != nil && n.Skip == nil && len(n.Hidden()) <= depthOf(c) {
		return false // the compiler would have kept the source as it is
	}
	slowToCompile := source.Neural || source.Piecewise()
	return !slowToCompile || !isDense(file.Network())
}

func depthOf(c *circuit.Circuit) int { return circuit.Level(c.Levels(), c.Outputs...) }

// likelyDomains returns the source's own domain, that of the comparison, and the whole space, as far as they differ.
func likelyDomains(file, source *function.Func, reach polytope.Polyhedron) []polytope.Polyhedron {
	domains := []polytope.Polyhedron{reach}
	if !linear.EqualAll(reach.Rows, file.Domain.Rows) {
		domains = append(domains, file.Domain)
	}
	if len(reach.Rows) > 0 && !source.Neural {
		domains = append(domains, polytope.Polyhedron{Dim: reach.Dim})
	}
	return domains
}

// guessRecipes returns the options that may have given a circuit, each on each of the domains.
// A deep network that is dense was probably trained, and gets only the default options.
func guessRecipes(c *circuit.Circuit, dense bool, domains []polytope.Polyhedron) (recipes []compile.Recipe) {
	depth := depthOf(c)
	readsInput := func(f linear.Form) bool { return len(f.Terms) > 0 && f.Terms[0].Var < c.Inputs }
	options := []compile.Options{{Depth: compile.AnyDepth}, {Depth: depth}, {Depth: compile.AnyDepth, Accuracy: true}}
	if dense && depth > 1 {
		options = options[:1]
	}
	for _, o := range options {
		o.Skip = depth > 0 && slices.ContainsFunc(c.Outputs, readsInput)
		for _, domain := range domains {
			recipes = append(recipes, compile.Recipe{Options: o, Domain: domain})
		}
	}
	return recipes
}

// isDense reports whether a network has nearly all the weights it could, as one does that was trained.
func isDense(n *network.Network) bool {
	const percent = 95 // a trained weight is hardly ever exactly 0
	if n == nil {
		return false
	}
	var weights, possible int
	for l, layer := range n.Layers {
		for _, unit := range layer {
			weights += len(unit.Terms)
			possible += n.FanIn(l)
		}
	}
	return 100*weights >= percent*possible
}
