package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// callCost is what a scope with its maps costs, in entries of the budget.
const callCost = 16

// runIn runs nodes in a scope, and returns the values of the given names.
func (g *graph) runIn(inner *scope, nodes []*onnxpb.NodeProto, results []string) ([]*tensor, error) {
	defer func(outer *scope) { g.scope = outer }(g.scope)
	g.scope = inner
	if err := g.budget.reserve(callCost); err != nil {
		return nil, err
	}
	if err := g.runNodes(nodes); err != nil {
		return nil, err
	}
	return g.results(results...)
}

// runSubgraph runs the body of If or Loop, which may read the values around it.
func (g *graph) runSubgraph(body *onnxpb.GraphProto, args ...*tensor) ([]*tensor, error) {
	if body == nil || len(body.Input) != len(args) {
		return nil, fmt.Errorf("a subgraph with %d inputs is missing; export the model again", len(args))
	}
	inner := newScope(g.opset)
	inner.outer, inner.arguments = g.scope, g.arguments
	for i, input := range body.Input {
		inner.values[input.GetName()] = args[i]
	}
	if err := g.bindInitializers(inner, body); err != nil {
		return nil, err
	}
	var names []string
	for _, output := range body.Output {
		names = append(names, output.GetName())
	}
	return g.runIn(inner, body.Node, names)
}

// functionName tells apart the functions of a model.
type functionName struct{ domain, name, overload string }

func (g *graph) functionOf(n *onnxpb.NodeProto) *onnxpb.FunctionProto {
	return g.functions[functionName{n.GetDomain(), n.GetOpType(), n.GetOverload()}]
}

// call runs a function that the model defines, as PyTorch writes one for a module or an operator.
func call(n *node) (*tensor, error) {
	f := n.functionOf(n.source)
	if slices.Contains(n.calls, f) || len(n.calls) == fault.MaxNesting {
		return nil, errors.New("the function calls itself, or functions are nested too deeply; export the model again")
	}
	if len(n.source.Input) > len(f.Input) {
		return nil, fmt.Errorf("the function takes at most %d arguments; export the model again", len(f.Input))
	}
	inner := newScope(opsetOf(f.OpsetImport, n.opset))
	for i, name := range f.Input {
		inner.values[name] = nil
		if i < len(n.args) {
			inner.values[name] = n.args[i]
		}
	}
	inner.arguments = map[string]*onnxpb.AttributeProto{}
	for _, byDefault := range f.AttributeProto {
		inner.arguments[byDefault.GetName()] = byDefault
	}
	maps.Copy(inner.arguments, n.attributes)
	clear(n.attributes)
	n.calls = append(n.calls, f)
	defer func() { n.calls = n.calls[:len(n.calls)-1] }()
	return n.several(n.runIn(inner, f.Node, f.Output))
}

// decided returns a truth value that must not depend on the inputs.
func decided(t *tensor) (bool, error) {
	if t.size != 1 || !t.at(0).IsConstant() {
		return false, errors.New("the condition must be one truth value that does not depend on the inputs")
	}
	return !t.at(0).IsZero(), nil
}

func (n *node) subgraph(name string) *onnxpb.GraphProto {
	return n.take(name, onnxpb.AttributeProto_GRAPH).GetG()
}

// ifOperator runs one branch or, if the condition depends on the inputs, chooses between the results of both.
func ifOperator(n *node) (*tensor, error) {
	condition, then, otherwise := n.args[0], n.subgraph("then_branch"), n.subgraph("else_branch")
	if condition.size != 1 || condition.element != boolType() {
		return nil, errors.New("the condition must be one truth value")
	}
	p := condition.at(0)
	if p.IsZero() {
		then = otherwise
	}
	results, err := n.runSubgraph(then)
	if err != nil || p.IsConstant() {
		return n.several(results, err)
	}
	others, err := n.runSubgraph(otherwise)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(results, others, func(a, b *tensor) bool {
		return slices.Equal(a.shape, b.shape) && a.notFinite == nil && b.notFinite == nil && !a.isSequence &&
			!b.isSequence
	}) {
		return nil, errors.New("the condition depends on the inputs, " +
			"so both branches must give finite tensors of one shape")
	}
	for i, t := range results {
		results[i], err = n.zip(func(x []linear.Form) (linear.Form, error) {
			return n.asActivation(n.choose(p, x[0], x[1])), nil
		}, t, others[i])
		if err != nil {
			return nil, err
		}
		results[i].element, results[i].varies = t.element, true
	}
	return n.several(results, nil)
}

func scalar(value linear.Form, e *element) *tensor {
	return &tensor{size: 1, element: e, at: func(int) linear.Form { return value }}
}

// loop unrolls a loop whose number of turns does not depend on the inputs.
func loop(n *node) (*tensor, error) {
	body := n.subgraph("body")
	if len(n.args) < 2 || slices.Contains(n.args[2:], nil) || len(body.GetOutput()) < len(n.args)-1 {
		return nil, errors.New("the loop and its body do not carry the same values; export the model again")
	}
	turns, goesOn, carried := math.MaxInt, scalar(truth(true), boolType()), n.args[2:]
	if n.args[0] != nil {
		turns = n.single(n.args[0], "the number of turns")
	}
	if n.args[1] != nil {
		goesOn = n.args[1]
	}
	gathered := make([][]*tensor, len(body.Output)-1-len(carried))
	for turn := range turns {
		more, err := decided(goesOn)
		if err != nil {
			return nil, err
		}
		if !more {
			break
		}
		counter := scalar(linear.Constant(rat.Int(int64(turn))), int64Type())
		results, err := n.runSubgraph(body, slices.Concat([]*tensor{counter, goesOn}, carried)...)
		if err != nil {
			return nil, err
		}
		if n.args[1] != nil { // otherwise the body's condition is ignored
			goesOn = results[0]
		}
		carried = results[1 : 1+len(carried)]
		for i, t := range results[1+len(carried):] {
			gathered[i] = append(gathered[i], t)
		}
	}
	results := slices.Clone(carried)
	for _, parts := range gathered {
		stacked, err := n.stack(parts, 0)
		if err != nil {
			return nil, err
		}
		results = append(results, stacked)
	}
	return n.several(results, nil)
}
