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
		for _, recipe := range recipes(file, source, v.reaches[1-side]) {
			if slices.ContainsFunc(recipe.Domain.Rows, func(row linear.Form) bool { return !file.Domain.Implies(row) }) {
				continue
			}
			recipe.Options.Options = v.Options
			r, err := compile.Compile(v.ctx, source.On(recipe.Domain), recipe.Options)
			if v.ctx.Err() != nil {
				return v.ctx.Err()
			} else if err != nil { // a wrong guess
				continue
			}
			if done, err := v.against(r, file, [2]*function.Func{v.Right, v.Left}[side]); done || err != nil {
				return err
			}
		}
	}
	return nil
}

// recipes guesses how a file was compiled from a source whose own domain is given.
func recipes(file, source *function.Func, own polytope.Polyhedron) (guesses []compile.Recipe) {
	if file.Piecewise() || file.Splines != nil || file.Bare {
		return nil
	}
	c := file.AsCircuit()
	most, depth := len(c.Gates)+1, circuit.Level(c.Levels(), c.Outputs...)
	_, boxed := own.AsBox()
	if recipe, ok := compile.ParseRecipe(file.Hint, c.Inputs); ok {
		if recipe.MaxNeurons = most; !boxed { // a hint states only a box
			recipe.Domain = recipe.Domain.With(own.Rows...).Tidy()
		}
		return []compile.Recipe{recipe}
	}
	neuron := func(g circuit.Gate) bool { return len(g.Args) == 2 && (g.Args[0].IsZero() || g.Args[1].IsZero()) }
	switch n := source.Network; {
	case slices.ContainsFunc(c.Gates, func(g circuit.Gate) bool { return !neuron(g) }):
		return nil
	case n != nil && n.Skip == nil && len(n.Hidden()) <= depth: // it would have been kept as it is
		return nil
	case (source.Neural || union(source)) && dense(file.Network): // it has few cells to spare, and compiling may take long
		return nil
	}
	domains := []polytope.Polyhedron{own}
	if !slices.EqualFunc(own.Rows, file.Domain.Rows, linear.Form.Equal) {
		domains = append(domains, file.Domain)
	}
	if len(own.Rows) > 0 && !source.Neural {
		domains = append(domains, polytope.Polyhedron{Dim: c.Inputs})
	}
	skip := depth > 0 && slices.ContainsFunc(c.Outputs, func(f linear.Form) bool { return len(f.Terms) > 0 && f.Terms[0].Var < c.Inputs })
	for _, o := range []compile.Options{{Depth: compile.AnyDepth}, {Depth: depth}, {Depth: compile.AnyDepth, Accuracy: true}} {
		for _, domain := range domains {
			o.Skip, o.MaxNeurons = skip, most
			guesses = append(guesses, compile.Recipe{Options: o, Domain: domain})
		}
	}
	return guesses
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
