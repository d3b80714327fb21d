package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// scope holds the values of the graph, of one run of a subgraph, or of one call of a function.
type scope struct {
	outer     *scope // whose values a subgraph may read
	opset     int64
	values    map[string]*tensor
	pending   map[string]func() (*tensor, error) // values that are decoded, or refused, once they are used
	arguments map[string]*onnxpb.AttributeProto  // the attributes of the call that this is part of
}

func newScope(opset int64) *scope {
	return &scope{opset: opset, values: map[string]*tensor{}, pending: map[string]func() (*tensor, error){}}
}

// opsetOf returns the version of the standard operators among imports.
func opsetOf(imports []*onnxpb.OperatorSetIdProto, otherwise int64) int64 {
	for _, set := range slices.Backward(imports) {
		if isStandard(set.GetDomain()) {
			return set.GetVersion()
		}
	}
	return otherwise
}

func (s *scope) defines(name string) bool {
	_, bound := s.values[name]
	return bound || s.pending[name] != nil
}

func (s *scope) checkNew(name string) error {
	if s.defines(name) {
		return fault.Inputf("the name %q is given to two values; export the model again", name)
	}
	return nil
}

// value returns the tensor of a name. It is nil for an argument that the call of a function leaves out.
func (s *scope) value(name string) (*tensor, error) {
	for s != nil && !s.defines(name) {
		s = s.outer
	}
	if s == nil {
		return nil, fmt.Errorf("the value %q is not defined before it is used; export the model again, "+
			"with its weights", name)
	}
	if t, bound := s.values[name]; bound {
		return t, nil
	}
	t, err := s.pending[name]()
	if err != nil {
		return nil, fmt.Errorf("tensor %q: %w", name, err)
	}
	s.values[name] = t
	return t, nil
}

// results returns the values of names, all of which must be there.
func (s *scope) results(names ...string) ([]*tensor, error) {
	results := make([]*tensor, len(names))
	for i, name := range names {
		t, err := s.value(name)
		if err != nil {
			return nil, err
		}
		if t == nil {
			return nil, fmt.Errorf("the result %q is an argument that was left out; export the model again", name)
		}
		results[i] = t
	}
	return results, nil
}

func (g *graph) bindInitializers(s *scope, file *onnxpb.GraphProto) error {
	for _, t := range file.Initializer {
		if err := s.checkNew(t.GetName()); err != nil {
			return err
		}
		s.pending[t.GetName()] = func() (*tensor, error) { return g.dense(t) }
	}
	for _, t := range file.SparseInitializer {
		if err := s.checkNew(t.Values.GetName()); err != nil {
			return err
		}
		s.pending[t.Values.GetName()] = func() (*tensor, error) { return g.sparse(t) }
	}
	return nil
}
