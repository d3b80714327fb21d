package prove

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/circuit"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/drift"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/network"
	"github.com/hinge-relu/hinge/internal/partition"
	"github.com/hinge-relu/hinge/internal/polytope"
	"github.com/hinge-relu/hinge/internal/rat"
)

// byCompiling serves a file that hinge wrote. Such a network has far more cells
// than its function has pieces, so the other side is compiled again, which is
// proved, and the two networks are compared.
func (v *verifier) byCompiling() error {
	if v.Left.Regions != nil && v.Right.Regions != nil {
		return nil
	}
	for side, file := range []*function.Func{v.Left, v.Right} {
		source := v.unsettled[1-side]
		for _, recipe := range recipes(file, source) {
			if slices.ContainsFunc(recipe.Domain.Rows, func(row linear.Form) bool { return !file.Domain.Implies(row) }) {
				continue
			}
			recipe.Options.Options = v.Options
			r, err := compile.Compile(v.ctx, source.On(recipe.Domain), recipe.Options)
			if err != nil { // a wrong guess
				continue
			}
			if done, err := v.against(r, file, [2]*function.Func{v.Right, v.Left}[side]); done || err != nil {
				return err
			}
		}
	}
	return nil
}

// recipes guesses how a file was compiled from a source.
func recipes(file, source *function.Func) (guesses []compile.Recipe) {
	if file.Piecewise() || file.Splines != nil || file.Bare {
		return nil
	}
	c := file.AsCircuit()
	most := len(c.Gates) + 1
	if recipe, ok := compile.ParseRecipe(file.Hint, c.Inputs); ok {
		recipe.MaxNeurons = most
		return []compile.Recipe{recipe}
	}
	if source.Neural || slices.ContainsFunc(c.Gates, func(g circuit.Gate) bool { return len(g.Args) != 2 || !g.Args[0].IsZero() }) {
		return nil
	}
	domains := []polytope.Polyhedron{{Dim: c.Inputs}}
	if len(file.Domain.Rows) > 0 {
		domains = append(domains, file.Domain)
	}
	for _, depth := range []int{compile.AnyDepth, circuit.Level(c.Levels(), c.Outputs...)} {
		for _, domain := range domains {
			guesses = append(guesses, compile.Recipe{Options: compile.Options{Depth: depth, MaxNeurons: most}, Domain: domain})
		}
	}
	return guesses
}

// against compares a file with its source's new network, and reports whether that settled the matter.
func (v *verifier) against(r *compile.Result, file, source *function.Func) (done bool, err error) {
	const method = "compiling the source again, which is proved, and comparing the two networks"
	own := file.AsCircuit()
	difference := check.Difference(r.Network.Circuit(), own, 1)
	same := !slices.ContainsFunc(difference.Outputs, func(f linear.Form) bool { return !f.IsZero() })
	switch {
	case same && r.Deviation.IsZero():
		v.decide(check.Peak{}, method)
		return true, nil
	case v.Worst:
	case same && !v.Tolerance.Less(r.Deviation):
		v.Verdict, v.Method, v.Ceiling = Within, method, r.Deviation.FloatAbove()
		return true, nil
	case file.Network != nil && r.Deviation.Less(v.Tolerance):
		if v.withinByWeights(r, file.Network) {
			v.Verdict, v.Method = Within, method
			return true, nil
		}
	}
	if !r.Deviation.IsZero() || 2*len(difference.Gates) > len(own.Gates) {
		return false, nil
	}
	// The two networks have most neurons in common, which cancel.
	zero := function.Body{Circuit: circuit.Affine(own.Inputs, make([]linear.Form, len(own.Outputs)))}
	if source.Regions != nil && !source.Tiled {
		zero = function.Body{}
		for _, region := range source.Regions {
			zero.Regions = append(zero.Regions, partition.Region{Shape: region.Shape, Laws: make([]linear.Form, len(own.Outputs))})
		}
	}
	return true, v.search(source.With(zero), file.With(function.Body{Circuit: difference}), method)
}

func (v *verifier) withinByWeights(r *compile.Result, file *network.Network) bool {
	box := v.Left.Domain.With(r.Network.Domain.Rows...).Bounds()
	room := v.Tolerance.Sub(r.Deviation).FloatBelow()
	var tried []*network.Network
	for _, n := range []*network.Network{r.Network, drift.Rescale(r.Network, network.Float32, box), drift.Rescale(r.Network, network.Float64, box)} {
		if slices.Contains(tried, n) {
			continue
		}
		if bounds, ok := drift.Between(n, file, box); ok && slices.Max(bounds) <= room {
			v.Ceiling = rat.FromFloat(slices.Max(bounds)).Add(r.Deviation).FloatAbove()
			return true
		} else if ok && drift.Within(v.ctx, n, file, box, room, 64) {
			v.Ceiling = v.Tolerance.FloatAbove()
			return true
		}
		tried = append(tried, n)
	}
	return false
}
