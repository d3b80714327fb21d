package exactjson

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func readNetwork(top object) *network.Network {
	refuseSlips(top, "skip", "domain")
	n := &network.Network{Inputs: top.need("inputs").strings()}
	layers := top.need("layers")
	for v := range layers.items() {
		n.Layers = append(n.Layers, readLayer(v, n.FanIn(len(n.Layers))))
	}
	if len(n.Layers) == 0 || len(n.Last()) == 0 {
		layers.fail("the network has no outputs: it needs a last layer with one bias for each")
	}
	n.Outputs = names(top, "outputs", "y", len(n.Last()))
	if v, ok := top.get("skip"); ok {
		skip := make(network.Layer, len(n.Outputs))
		if readWeights(v, skip, len(n.Inputs)) > 0 {
			n.Skip = skip
		}
	}
	n.Domain = polytope.Polyhedron{Dim: len(n.Inputs)}
	if v, ok := top.get("domain"); ok {
		n.Domain = readShape(v.object(`a domain {"A": ..., "b": ...}`), "the domain", len(n.Inputs))
	}
	return n
}

func readLayer(v value, columns int) network.Layer {
	o := v.object(`a layer {"weights": ..., "bias": ...}`)
	weights, biases := o.need("weights"), o.need("bias")
	for _, m := range o.members {
		if m.key != "weights" && m.key != "bias" {
			m.fail(`unknown key %q: a layer has only "weights" and "bias", and ReLU follows every layer but the last`, m.key)
		}
	}
	layer := make(network.Layer, countItems(biases))
	i := 0
	for bias := range biases.items() {
		layer[i].Const = bias.number()
		i++
	}
	readWeights(weights, layer, columns)
	return layer
}

func countItems(v value) (n int) {
	for range v.items() {
		n++
	}
	return n
}

// readWeights sets the terms of layer from triples in any order, and returns their number.
func readWeights(v value, layer network.Layer, columns int) int {
	type weight struct {
		unit, at int
		linear.Term
	}
	var weights []weight
	for triple := range v.items() {
		var parts [3]value
		n := 0
		for part := range triple.items() {
			parts[min(n, 2)] = part
			n++
		}
		if n != 3 {
			triple.fail("expected a weight [unit, input, value], found %s; weights are a list of such triples, not a matrix", triple)
		}
		term := linear.Term{Var: parts[1].index("input", columns), Coef: parts[2].number()}
		weights = append(weights, weight{parts[0].index("unit", len(layer)), triple.start, term})
	}
	slices.SortFunc(weights, func(a, b weight) int {
		return cmp.Or(cmp.Compare(a.unit, b.unit), cmp.Compare(a.Var, b.Var), cmp.Compare(a.at, b.at))
	})
	terms := make([]linear.Term, 0, len(weights))
	for i, w := range weights {
		if i > 0 && weights[i-1].unit == w.unit && weights[i-1].Var == w.Var {
			value{v.file, w.at, w.at}.fail("unit %d already has a weight on input %d; keep one", w.unit, w.Var)
		}
		if !w.Coef.IsZero() {
			terms = append(terms, w.Term)
			unit := &layer[w.unit]
			unit.Terms = slices.Clip(terms[len(terms)-1-len(unit.Terms):])
		}
	}
	return len(terms)
}

// index reads a position among n things of the given kind.
func (v value) index(kind string, n int) int {
	i, ok := v.number().Int64()
	if !ok || i < 0 || i >= int64(n) {
		v.fail("there is no %s %s: here there are %d, counted from 0; a weight is [unit, input, value], and a layer has one unit for each bias", kind, v, n)
	}
	return int(i)
}
