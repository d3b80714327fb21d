package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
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
}

func (g *graph) newNode(source *onnxpb.NodeProto, op operator) (*node, error) {
	n := &node{graph: g, source: source, attributes: map[string]*onnxpb.AttributeProto{}}
	for _, a := range source.Attribute {
		if n.attributes[a.GetName()] != nil {
			return nil, fmt.Errorf("the attribute %q is given twice; export the model again", a.GetName())
		}
		n.attributes[a.GetName()] = a
	}
	if g.opset < 6 {
		delete(n.attributes, "consumed_inputs") // advice on reusing memory
	}
	required, allowed := op.required, op.allowed
	if allowed == variadic {
		required, allowed = max(len(source.Input), 1), max(len(source.Input), 1)
	}
	if len(source.Input) > allowed {
		return nil, fmt.Errorf("there are %d arguments, but the operator takes at most %d; export the model again", len(source.Input), allowed)
	}
	n.args = make([]*tensor, allowed)
	for i := range n.args {
		if i >= len(source.Input) || source.Input[i] == "" {
			if i < required {
				return nil, fmt.Errorf("argument %d is missing; export the model again", i+1)
			}
			continue
		}
		t, err := g.value(source.Input[i])
		if err != nil {
			return nil, err
		}
		if t.notFinite != nil && !op.takesInfinity {
			return nil, fmt.Errorf("tensor %q: %w", source.Input[i], t.notFinite)
		}
		n.args[i] = t
	}
	return n, g.budget.reserve(1)
}

// varies reports whether some argument is computed from the graph's inputs.
func (n *node) varies() bool {
	return slices.ContainsFunc(n.args, func(t *tensor) bool { return t != nil && t.varies })
}

// element returns the type of the first argument. Some exporters mix types, and
// then an integer gives way to a float.
func (n *node) element() *element {
	for _, t := range n.args {
		if t != nil && !t.element.integer {
			return t.element
		}
	}
	return n.args[0].element
}

func (n *node) failf(format string, args ...any) {
	if n.err == nil {
		n.err = fmt.Errorf(format, args...)
	}
}

func (n *node) has(name string) bool { return n.attributes[name] != nil }

// take returns an attribute of the given type, or nil.
func (n *node) take(name string, want onnxpb.AttributeProto_AttributeType) *onnxpb.AttributeProto {
	a := n.attributes[name]
	delete(n.attributes, name)
	if a != nil && a.GetType() != want {
		n.failf("the attribute %q has type %s instead of %s; export the model again", name, a.GetType(), want)
		return nil
	}
	return a
}

func (n *node) integer(name string, otherwise int) int {
	if a := n.take(name, onnxpb.AttributeProto_INT); a != nil {
		return int(a.GetI())
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.integer(name, 0) != 0 }

// integers returns a list, which is nil only if the attribute is missing.
func (n *node) integers(name string) []int {
	if a := n.take(name, onnxpb.AttributeProto_INTS); a != nil {
		return toInts(a.Ints)
	}
	return nil
}

func toInts(list []int64) []int {
	ints := make([]int, len(list))
	for i, x := range list {
		ints[i] = int(x)
	}
	return ints
}

func (n *node) text(name, otherwise string) string {
	if a := n.take(name, onnxpb.AttributeProto_STRING); a != nil {
		return string(a.S)
	}
	return otherwise
}

// float returns an attribute that may be infinite.
func (n *node) float(name string, otherwise float32) float64 {
	if a := n.take(name, onnxpb.AttributeProto_FLOAT); a != nil {
		return float64(a.GetF())
	}
	return float64(otherwise)
}

// number returns a finite attribute. Defaults are float32, like the attributes themselves.
func (n *node) number(name string, otherwise float32) rat.Rat {
	x := n.float(name, otherwise)
	if !rat.Finite(x) {
		n.failf("the attribute %q is %v, but must be finite", name, x)
		x = float64(otherwise)
	}
	return rat.FromFloat(x)
}

// list returns integers that old opsets give as an attribute and new ones as
// argument i. It is nil only if both are missing.
func (n *node) list(name string, i int) []int {
	if n.args[i] == nil {
		return n.integers(name)
	}
	list, err := n.integersOf(n.args[i])
	if err != nil {
		n.failf("%s: %w", name, err)
	}
	return list
}
