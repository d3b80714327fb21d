package onnx

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// node is one application of an operator. Reading an attribute takes it out of
// attributes, so those that remain afterwards are the unknown ones. A bad
// attribute reads as its default and sets err.
type node struct {
	*graph
	source     *onnxpb.NodeProto
	args       []*tensor // as many as the operator allows; nil where left out
	attributes map[string]*onnxpb.AttributeProto
	err        error

	resultType *element  // set by an operator whose result is not of its arguments' type
	later      []*tensor // the results after the first
}

func (g *graph) newNode(source *onnxpb.NodeProto, op operator) (*node, error) {
	n := &node{graph: g, source: source, attributes: map[string]*onnxpb.AttributeProto{}}
	for _, a := range source.Attribute {
		if n.attributes[a.GetName()] != nil {
			return nil, fmt.Errorf("the attribute %q is given twice; export the model again", a.GetName())
		}
		n.attributes[a.GetName()] = a
		if a.RefAttrName != nil { // within a function it stands for an attribute of the call, which may be missing
			n.attributes[a.GetName()] = g.arguments[a.GetRefAttrName()]
		}
	}
	maps.DeleteFunc(n.attributes, func(_ string, a *onnxpb.AttributeProto) bool { return a == nil })
	if g.opset < 6 {
		delete(n.attributes, "consumed_inputs") // advice on reusing memory
	}
	required, allowed := op.required, op.allowed
	if allowed == variadic {
		allowed = max(len(source.Input), required)
		required *= allowed
	}
	if len(source.Input) > allowed {
		return nil, fmt.Errorf("there are %d arguments, but the operator takes at most %d; export the model again",
			len(source.Input), allowed)
	}
	n.args = make([]*tensor, allowed)
	for i, name := range source.Input {
		if name == "" {
			continue
		}
		if err := n.bindArgument(i, op.traits); err != nil {
			return nil, err
		}
	}
	if i := slices.Index(n.args[:required], nil); i >= 0 {
		return nil, fmt.Errorf("argument %d is missing; export the model again", i+1)
	}
	return n, g.budget.reserve(1 + len(n.args) + len(source.Attribute))
}

// bindArgument looks up argument i, and refuses what an operator of such traits cannot take.
func (n *node) bindArgument(i int, traits trait) error {
	name := n.source.Input[i]
	t, err := n.value(name)
	if t == nil {
		return err
	}
	n.args[i] = t
	if t.notFinite != nil && traits&takesInfinity == 0 {
		return fmt.Errorf("tensor %q: %w", name, t.notFinite)
	}
	if t.isSequence != (i == 0 && traits&needsSequence != 0) && traits&takesSequence == 0 {
		return fmt.Errorf("%q is a sequence in place of a tensor, or the reverse; export the model again", name)
	}
	for k := 0; traits&onlyConstants != 0 && t.varies && k < t.size; k++ {
		if varies(t.at(k)) {
			return errForeign(n.source)
		}
	}
	return nil
}

// several returns the first of an operator's results, and keeps the others. Each must have its type.
func (n *node) several(results []*tensor, err error) (*tensor, error) {
	if err != nil {
		return nil, err
	}
	if len(results) < max(len(n.source.Output), 1) {
		return nil, fmt.Errorf("there are only %d results; export the model again", len(results))
	}
	n.later = results[1:]
	return results[0], nil
}

// varies reports whether some argument is computed from the graph's inputs.
func (n *node) varies() bool { return anyVaries(n.args) }

func anyVaries(tensors []*tensor) bool {
	return slices.ContainsFunc(tensors, func(t *tensor) bool { return t != nil && t.varies })
}

// element returns the type in which the operator computes.
func (n *node) element() *element { return commonElement(n.args) }

// commonElement returns the type of the first tensor. Some exporters mix types, and
// then an integer gives way to a float.
func commonElement(tensors []*tensor) *element {
	for _, t := range tensors {
		if t != nil && !t.element.integer {
			return t.element
		}
	}
	return tensors[0].element
}
