package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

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

func (n *node) text(name string) string {
	return string(n.take(name, onnxpb.AttributeProto_STRING).GetS())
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

// single returns a tensor that must be one constant integer.
func (n *node) single(t *tensor, what string) int {
	list, err := n.integersOf(t)
	if err != nil || len(list) != 1 {
		n.failf("%s must be one whole number that does not depend on the inputs", what)
		return 0
	}
	return list[0]
}

// oneOf returns an attribute with fixed values, the first of which is the default.
func (n *node) oneOf(name string, allowed ...string) string {
	value := cmp.Or(n.text(name), allowed[0])
	if !slices.Contains(allowed, value) {
		n.failf("%s %q is not supported; use %s", name, value, strings.Join(allowed, " or "))
		return allowed[0]
	}
	return value
}
