package verify

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// recompilation is a source that is compiled again, in the way that the file on the other side probably was.
type recompilation struct {
	side   int // of the source
	recipe compile.Recipe
	source *function.Func // or its pieces, on the recipe's domain
	box    interval.Box   // on which its network may have been rescaled
}

// byCompiling serves a file that hinge wrote. Such a network has far more cells than its function has pieces,
// so the other side is compiled again, which is proved, and the two networks are compared.
func (v *verifier) byCompiling() error {
	if v.Left.HasRegions() && v.Right.HasRegions() {
		return nil
	}
	var smallest *circuit.Circuit // of the differences that are worth a search
	for fileSide, file := range []*function.Func{v.Left, v.Right} {
		side := 1 - fileSide
		for _, recipe := range likelyRecipes(file, v.matched[side], v.reaches[side]) {
			if slices.ContainsFunc(recipe.Domain.Rows,
				func(row linear.Form) bool { return !file.Domain.Implies(row) }) {
				continue // its network would not cover the domain
			}
			attempt := &recompilation{side: side, recipe: recipe, source: v.matched[side]}
			result, err := v.compileAgain(attempt)
			kind := fault.KindOf(err)
			if kind == fault.Internal || kind == fault.Timeout {
				return err
			}
			if err != nil { // the source does not compile that way, so the guess was wrong
				continue
			}
			difference, worthSearch := v.compareWithFile(result, file, attempt.box)
			if v.Verdict != Unknown {
				v.recompiled = attempt
				return nil
			}
			if worthSearch && (smallest == nil || len(difference.Gates) < len(smallest.Gates)) {
				smallest = difference
				v.recompiled = attempt
			}
		}
	}
	if smallest == nil {
		return nil
	}
	return v.search(v.zero(), v.Left.With(function.Circuit{Circuit: smallest}), Recompiling)
}

// zero returns the function that is 0 wherever both sides are defined. At most one of them is a union of regions.
func (v *verifier) zero() *function.Func {
	c := circuit.Zero(len(v.Left.Inputs), len(v.Left.Outputs))
	for _, f := range []*function.Func{v.Left, v.Right} {
		if !f.IsUnion() {
			continue
		}
		var regions []partition.Region
		for _, r := range f.Regions() {
			regions = append(regions, partition.Region{Shape: r.Shape, Laws: c.Outputs})
		}
		return v.Left.With(function.Regions{List: regions})
	}
	return v.Left.With(function.Circuit{Circuit: c})
}

// compileAgain compiles a source by its recipe. If that was for regions and the source is none,
// they were probably its pieces.
func (v *verifier) compileAgain(attempt *recompilation) (result *compile.Result, err error) {
	recipe := &attempt.recipe
	recipe.Options.Options = v.Options
	if recipe.Regions && !attempt.source.HasRegions() {
		attempt.source, err = v.asRegions(attempt.source)
		if err != nil {
			return nil, err
		}
	}
	attempt.source = attempt.source.On(recipe.Domain)
	result, err = compile.Compile(v.ctx, attempt.source, recipe.Options)
	if err != nil {
		return nil, err
	}
	attempt.box = v.Left.Domain.With(result.Network().Domain.Rows...).Bounds()
	return result, nil
}

// asRegions returns the pieces of f as regions.
func (v *verifier) asRegions(f *function.Func) (*function.Func, error) {
	const mostPieces = 20_000 // compiling more would take longer than the search that it is to spare
	p, err := pieces.New(v.ctx, f)
	if err != nil {
		return nil, err
	}
	var regions []partition.Region
	err = p.Each(v.ctx, v.Options, func(r partition.Region) error {
		regions = append(regions, r)
		if len(regions) > mostPieces {
			return fault.TooLargef("too many pieces")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return function.New(f.Inputs, f.Outputs, function.Regions{List: regions}), nil
}

// compareWithFile compares a source's new network with a file, which may give a verdict. Failing that, their
// difference is worth a search if it is exactly that of the two sides, and most neurons cancel in it.
func (v *verifier) compareWithFile(
	result *compile.Result, file *function.Func, box interval.Box,
) (difference *circuit.Circuit, worthSearch bool) {
	rebuilt := result.Network()
	deviation := result.Deviation()
	own := file.AsCircuit()
	difference = extremum.Difference(rebuilt.Circuit(), own, 1)
	if !vanishes(difference) && v.withinByWeights(result, file, box) {
		v.decideWithin(v.Tolerance, Recompiling)
		return difference, false
	}
	if !vanishes(difference) && len(file.Domain.Rows)+len(rebuilt.Domain.Rows) > 0 {
		// The two may differ only in a neuron that is never on.
		onBox := extremum.Difference(pruned(rebuilt.Circuit(), box), pruned(own, box), 1)
		if len(onBox.Gates) <= len(difference.Gates) {
			difference = onBox
		}
	}
	switch {
	case !vanishes(difference):
	case deviation.IsZero():
		v.decideEqual(Recompiling)
	case !v.Worst && !v.Tolerance.Less(deviation):
		v.decideWithin(deviation, Recompiling)
	}
	return difference, deviation.IsZero() && 2*len(difference.Gates) <= len(own.Gates)
}

func vanishes(c *circuit.Circuit) bool {
	return !slices.ContainsFunc(c.Outputs, func(f linear.Form) bool { return !f.IsZero() })
}

// withinByWeights bounds the distance to a file from the new network, scaled in each way that the file may have been.
func (v *verifier) withinByWeights(result *compile.Result, file *function.Func, box interval.Box) bool {
	const splits = 64 // of the box; more than in byWeights, since these are likely to be the same but for rounding
	if v.Worst || file.Network() == nil || !result.Deviation().Less(v.Tolerance) {
		return false
	}
	room := v.Tolerance.Sub(result.Deviation()).FloatBelow()
	within := func(n *network.Network) bool { return floaterror.Within(v.ctx, n, file.Network(), box, room, splits) }
	return slices.ContainsFunc(scalings(result.Network(), box), within)
}

// scalings returns n as a file of each float format would scale it, and as it is.
func scalings(n *network.Network, box interval.Box) []*network.Network {
	single, double := floaterror.Rescale(n, network.Float32, box), floaterror.Rescale(n, network.Float64, box)
	return slices.Compact([]*network.Network{single, double, n})
}
